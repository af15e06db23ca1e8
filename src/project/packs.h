/* Microsoft's runtime packs, which hold the frameworks of other targets. */
#pragma once

#include "project/project.h"

/* The folder `runtimes/RID` of the pack `FRAMEWORK.Runtime.RID`, for the project's target. Has the SDK restore the pack
 * unless NuGet's folder of packages has it. `flavour` is "" or, for the shims as archives, "NativeAOT.". */
const char *packs_find(const Project *project, Arena *arena, const char *framework, const char *flavour,
                       const char *version, Error *error);
/* NuGet's folder of packages; NULL when there is no telling. */
const char *packs_folder(Arena *arena);
