/* Mono's .aotprofile, which lists methods and has no counts; docs/profile-format.md describes it. */
#pragma once

#include "profile/profile.h"

/* Stands for each type of a signature that could not be taken apart, and so matches any type. */
#define PROFILE_UNKNOWN_TYPE "?"

bool profile_is_aotprofile(Bytes file);
/* `profile` is empty, and must be freed even after a failure. The message has the offset and the cause. */
MUST_USE bool profile_read_aotprofile(Profile *profile, Bytes file, Error *error);
/* Fills an empty `out` with the whole file. Returns the number of entries that it cannot name. */
uint32_t profile_write_aotprofile(const Profile *profile, Text *out);
