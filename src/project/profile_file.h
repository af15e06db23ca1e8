/* Profiles in files: kiln's own format, Mono's .aotprofile and Microsoft's .mibc. Messages name the file. */
#pragma once

#include "profile/profile.h"

typedef enum ProfileFormat { PROFILE_FORMAT_KILN, PROFILE_FORMAT_AOTPROFILE, PROFILE_FORMAT_MIBC } ProfileFormat;

/* "kiln", "aotprofile" or "mibc". */
const char *profile_format_name(ProfileFormat format);
/* kiln's own, unless the extension is another's. */
ProfileFormat profile_format_of_path(const char *path);

/* `profile` is empty, and must be freed even after a failure, whose message has an offset and a cause but no file. */
MUST_USE bool profile_read(Profile *profile, Bytes file, ProfileFormat *format, Error *error);
/* Merges the file into `profile`, which a failure leaves alone. The content tells the format; `format` may be NULL. */
MUST_USE bool profile_load(Profile *profile, const char *path, double weight, ProfileFormat *format, Error *error);
/* Replaces the file whole, or not at all. `left_out` gets the number of entries that the format cannot name. */
MUST_USE bool profile_save(Profile *profile, const char *path, ProfileFormat format, uint32_t *left_out, Error *error);
