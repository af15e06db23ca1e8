/* Whether code may name a type or a member (ECMA-335 I.8.5.3), with InternalsVisibleTo and IgnoresAccessChecksTo.
 * The framework's own code and dynamic methods pass at once. Generic arguments are checked too, except those that
 * the caller was itself instantiated with. */
#pragma once

#include "types/member.h"

/* These fail with ERROR_TYPE_ACCESS, ERROR_METHOD_ACCESS and ERROR_FIELD_ACCESS. */
MUST_USE bool access_check_type(Method *caller, Type *type, Error *error);
MUST_USE bool access_check_method(Method *caller, Method *method, Error *error);
MUST_USE bool access_check_field(Method *caller, Field *field, Error *error);
/* Whether the code of a named type may call a constructor: reflection hides the attributes that it could not make. */
bool access_allows_constructor(Type *caller, Method *constructor);
