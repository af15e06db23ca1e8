/* Which method a virtual call reaches. All types are loaded, and may be in any form of types/sharing.h.
 * A result is the declared method on its exact owner, never a variant, instantiated like `method`. */
#pragma once

#include "types/member.h"

/* The vtable slot of a class's virtual method, or the index of an interface's method in its interface. Slots depend
 * only on the type's definition and its ancestors', and agree with CoreCLR's rules for hiding and overriding.
 * Generic virtual methods have slots too, though no call goes through them. UINT16_MAX for any other method. */
uint32_t method_slot(Method *method);
/* The method that fills a slot, which may be abstract or a generic definition. */
Method *type_slot_method(Type *type, uint32_t slot, Error *error);

/* For a virtual method of a class or an interface, static ones included. Covers generic virtual methods, variance,
 * default implementations and the generic interfaces of vectors. Fails as `dotnet` does when there is no
 * implementation or no most specific one. */
Method *type_dispatch(Type *type, Method *method, Error *error);
/* As type_dispatch when the answer is the same whatever placeholders stand for, and otherwise NULL. */
Method *type_dispatch_certain(Type *type, Method *method);

/* What a vtable or an interface call enters for a result of type_dispatch: its METHOD_UNBOXING variant when it is an
 * instance method of a value type. */
Method *method_for_object(Method *method);
