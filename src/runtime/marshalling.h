/* What marshalling keeps at run time: the function pointers of delegates, and custom marshalers. */
#pragma once

#include "runtime/object.h"

/* The address by which native code calls the delegate. It is always the same, and lasts as long as the delegate. */
void *runtime_function_for_delegate(Object *delegate);
/* The delegate that the address was made for, whatever its type, or else a new one that calls it. */
Object *runtime_delegate_for_function(void *function, Type *type);
/* For the METHOD_CALLBACK variant of Invoke, as soon as it has entered the runtime. */
Object *runtime_called_delegate(void);

/* The one marshaler of this type and cookie, which is interned. `factory` is its GetInstance, or NULL if it has none.
 */
Object *runtime_custom_marshaler(Type *type, Object *(*factory)(String *cookie), String *cookie);
