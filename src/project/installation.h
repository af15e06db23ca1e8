/* The .NET installation: its shared frameworks and its SDK. Strings that are returned live in the given arena. */
#pragma once

#include "support/arena.h"
#include "support/error.h"

#define BASE_FRAMEWORK "Microsoft.NETCore.App"

/* The major version of the class library whose private contract the runtime implements. */
enum { DOTNET_MAJOR_VERSION = 10 };

typedef struct Version {
    uint32_t numbers[3];
    const char *prerelease; /* from the dash on; "" for a release */
} Version;

/* What is missing or malformed reads as 0. The result points into `text`. */
Version version_parse(const char *text);
int version_compare(Version a, Version b);

typedef enum InstallationNeed { INSTALLATION_RUNTIME, INSTALLATION_SDK } InstallationNeed;

/* The root folder of an installation that has what is needed, in the right major version. If DOTNET_ROOT names a
 * folder, it is the only candidate; otherwise `dotnet` on PATH comes first, and then the usual places. */
const char *installation_find(Arena *arena, InstallationNeed need, Error *error);
/* The folder of the newest version of a shared framework that kiln can use, which must be `minimum` or newer. */
const char *installation_find_framework(Arena *arena, const char *root, const char *name, const char *minimum,
                                        Error *error);
