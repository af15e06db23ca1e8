/* The assembly in Microsoft's .mibc, whose methods hold the profile as IL; docs/profile-format.md describes it.
 * The zip archive around it is project/profile_file.h's. */
#pragma once

#include "profile/profile.h"

#define MIBC_DICTIONARY "AssemblyDictionary"
#define MIBC_CONFIGURATION "MibcConfig"
#define MIBC_VERSION "FormatVersion"
#define MIBC_SAMPLES "ExclusiveWeight"
#define MIBC_CALLEES "WeightedCallData"
#define MIBC_RECORDS "InstrumentationDataStart"
#define MIBC_RECORDS_END "InstrumentationDataEnd"

bool profile_is_mibc(Bytes file);
/* `profile` is empty, and must be freed even after a failure. The message has the offset and the cause. */
MUST_USE bool profile_read_mibc(Profile *profile, Bytes file, Error *error);
/* Normalizes the profile, and fills an empty `out` with an assembly called `name`. Returns the number of entries that
 * it cannot name. */
uint32_t profile_write_mibc(Profile *profile, const char *name, Text *out);
