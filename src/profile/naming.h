/* From loaded types and methods to a profile's names. Reads metadata, and neither loads nor runs anything. */
#pragma once

#include "profile/profile.h"

/* Any form will do (types/sharing.h), and is named as it is; a placeholder is named as __Canon. The result is NULL for
 * what no later run could find, as it is dynamic, open, or from a module that Reflection.Emit made, and for what is
 * past the limits of a name. */
const ProfileType *profile_name_type(Profile *profile, const Type *type);
const ProfileMethod *profile_name_method(Profile *profile, const Method *method);

/* Of the method's IL and clauses, with names in place of tokens. 0 when metadata gives it no body. */
uint64_t profile_hash_il(const Method *method);
