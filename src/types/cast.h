/* Compatibility between loaded types (ECMA-335 I.8.7, with CoreCLR's additions). */
#pragma once

#include "types/member.h"

typedef enum Certainty { CERTAINLY_NOT, CERTAINLY, UNCERTAIN } Certainty;

/* Whether an object whose type is `from` is a `to`. Knows nothing of IDynamicInterfaceCastable, and does not take a
 * T for a Nullable<T>. */
bool type_casts_to(Type *from, Type *to);
/* The same for types that may contain placeholders. */
Certainty type_may_cast_to(Type *from, Type *to);
Certainty type_may_equal(Type *a, Type *b);
/* Whether `unbox to` accepts a box of `from`: the same type, or an enum and its underlying type. */
bool type_unboxes_to(Type *from, Type *to);
/* Whether no other type casts to it: a sealed class or a value type without variance, or an array of such a class. */
bool type_is_final(Type *type);

/* Fail with ERROR_TYPE_LOAD and ERROR_VERIFICATION. */
MUST_USE bool type_check_constraints(Type *instantiation, Error *error);
MUST_USE bool method_check_constraints(Method *instantiation, Error *error);
/* Whether `argument` meets the constraints of one TYPE_PARAMETER, which are read in `context`. */
bool type_satisfies_parameter(Type *argument, Type *parameter, GenericContext context);
