/* Code addresses of methods. All of this may be called from any thread, and throws what cannot be loaded. */
#pragma once

#include "ir/ir.h"
#include "runtime/object.h"

/* The compiled body that runs `method`, which takes the context argument if it has one; NULL when it is interpreted. */
void *runtime_compiled_code(Method *method);
/* The one stable address that calls an exact method with no context argument: what `ldftn` gives. */
void *runtime_entry(Method *method);
/* The reverse, or NULL. Code that finds its context in `this` gives the canonical form. May give a variant. */
Method *runtime_method_from_entry(const void *entry);
/* `method` itself, with the dictionary that shared code expects of a context argument. */
Method *runtime_method_context(Method *method);
/* The run-time value of a handle that has no placeholder, for code of the lifetime `user`. */
void *runtime_handle_value(const IrHandle *handle, Lifetime *user);

/* Calls an exact method, not virtually. `arguments` point at the values, `this` first: the place that holds the
 * object's reference, or the struct's address. A struct result is copied to `result`, which is stack memory. */
void runtime_invoke(Method *method, void *const *arguments, void *result);
/* The same through an entry point that is called as the method's own is, such as an override's. */
void runtime_invoke_entry(Method *method, void *entry, void *const *arguments, void *result);

void runtime_construct_delegate(Object *delegate, Object *target, void *entry);
/* Finds the function that a P/Invoke names, and keeps it as the native_target. Preserves errno. */
void *runtime_bind_native(Method *method);
