/* NAME.deps.json: the assemblies and native libraries of an application and its packages. */
#pragma once

#include "platform/file.h"
#include "project/project.h"

typedef struct DepsOptions {
    Names probing_paths;    /* folders of packages, for what is not in the application's folder */
    bool uses_runtime_pack; /* take the framework that a self-contained application lists */
} DepsOptions;

/* Adds the assets for the current target. One whose file is missing is left out: as under `dotnet`, that is an error
 * only when the program needs it. */
MUST_USE bool deps_read(Project *project, const char *path, DepsOptions options, Error *error);
/* Where the SDK puts each asset that the file lists, for any runtime, relative to the application's folder. None when
 * the file cannot be read. */
Names deps_list_assets(Arena *arena, const char *path);

typedef struct DepsPackage {
    const char *name; /* "Id/Version" */
    const char *path; /* under NuGet's folder of packages; untrusted */
} DepsPackage;

typedef ARRAY(DepsPackage) DepsPackages;

/* The NuGet packages that have assets in the file. None when it cannot be read. */
DepsPackages deps_list_packages(Arena *arena, const char *path);
