/* Types and signatures as Mono prints them. The text is untrusted. */
#pragma once

#include "profile/metadata_names.h"

/* Namespace.Outer/Inner, without arguments. NULL when it is past the limits of a name. */
const ProfileType *mono_read_class(Profile *profile, const char *assembly, const char *text);
/* Result(First,Second). Appends the types, whose assemblies are unknown. */
MUST_USE bool mono_read_signature(Profile *profile, const char *text, ProfileTypeArray *out);

/* Whether Mono has no way to name the type as a generic argument, so that Object, which shares its code, stands in. */
bool mono_argument_is_object(const ProfileType *type);
/* With the method's generic arguments put in. */
void mono_write_signature(Text *out, const ProfileMethod *method);
