/* Shared generics. Instantiations that differ only in reference types share one body of compiled code.
 *
 * - The exact form is what the program sees:        Dictionary<string, KeyValuePair<object, int>>
 * - The canonical form names the code and layout:   Dictionary<__Canon, KeyValuePair<__Canon, int>>
 * - The placeholder form is what that code is translated from: Dictionary<$0, KeyValuePair<$1, int>>
 *
 * Placeholders number the __Canons from left to right, the owner's before the method's. To the rest of types/ a
 * placeholder is an ordinary class that derives from Object, so shared code is translated and inlined like any other,
 * and only what still contains a placeholder at the end has to be looked up at run time.
 * The interpreter always runs exact forms. Nothing here can fail for a loaded type. */
#pragma once

#include "types/member.h"

/* Where shared code learns its exact instantiation. It is the same for all three forms of a method. */
typedef enum ContextKind {
    CONTEXT_NONE,   /* the code is not shared */
    CONTEXT_THIS,   /* from the type of `this`: non-generic instance methods of classes, and of boxes */
    CONTEXT_TYPE,   /* a last argument, the exact owner: other non-generic methods */
    CONTEXT_METHOD, /* a last argument, the exact Method: generic methods */
} ContextKind;

ContextKind method_context_kind(const Method *method);
/* Some variants are never shared, so each is its own canonical form: METHOD_INSTANTIATING, METHOD_CALLBACK, and
 * METHOD_UNBOXING of a generic method. Nor is an open method. */
Method *method_canonical(Method *method);
/* Whether it is such a variant, and is not exact. It then has no code: only its exact forms can be called. */
bool method_needs_exact_form(const Method *method);
/* What must be called through a code pointer, which carries no context: the canonical form when that takes no context
 * argument, and otherwise the METHOD_INSTANTIATING variant. `method` is exact, or takes no context argument. */
Method *method_entry_body(Method *method);

/* From a canonical form. */
Type *type_with_placeholders(Type *canonical);
Method *method_with_placeholders(Method *canonical);

/* What $0, $1, ... stand for in an exact form. Returns how many there are, and writes at most `capacity`. */
uint32_t type_bindings(const Type *exact, Type **bindings, uint32_t capacity);
uint32_t method_bindings(const Method *exact, Type **bindings, uint32_t capacity);
