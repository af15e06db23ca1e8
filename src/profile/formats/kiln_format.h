/* kiln's own profile files; docs/profile-format.md describes them. */
#pragma once

#include "profile/profile.h"

bool profile_is_kiln_format(Bytes file);
/* `profile` is empty, and must be freed even after a failure. The message has the offset and the cause. */
MUST_USE bool profile_read_kiln_format(Profile *profile, Bytes file, Error *error);
/* Normalizes the profile, and fills an empty `out` with the whole file. */
void profile_write_kiln_format(Profile *profile, Text *out);
