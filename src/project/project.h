/* A program to build or run: its assemblies, native libraries and settings, found as the `dotnet` host finds them. */
#pragma once

#include "runtime/runtime.h"
#include "support/array.h"
#include "support/error.h"
#include "support/text.h"
#include "types/target.h"

typedef struct ProjectFile {
    const char *name;    /* an assembly's simple name; otherwise the path relative to the application's folder */
    const char *path;    /* absolute */
    const char *culture; /* a satellite assembly's; otherwise NULL */
    bool is_framework;
} ProjectFile;

typedef ARRAY(ProjectFile) ProjectFiles;

/* What goes beside an executable: the application's content, or its whole folder. */
typedef enum ProjectLayout { LAYOUT_FILE, LAYOUT_FOLDER } ProjectLayout;

typedef struct ProjectOptions {
    const char *input;             /* a .dll, .csproj, .fsproj, .cs, or a project's folder */
    const Target *target;          /* NULL for the current one */
    const char *configuration;     /* NULL for Release */
    const char *const *properties; /* NAME=VALUE, for MSBuild */
    uint32_t property_count;
    const char *const *descriptors; /* ILLink descriptors, besides those of a project */
    uint32_t descriptor_count;
    ProjectLayout layout;
    bool accepts_library; /* an assembly with no entry point */
    bool wants_library;   /* likewise, and the SDK may build a .cs file as one */
    Text *sdk_output;     /* receives what the SDK printed when its build fails; may be NULL */
} ProjectOptions;

typedef struct Project {
    Arena arena;                              /* owns everything below */
    ProjectOptions options;                   /* as it was opened, but for `sdk_output` */
    const char *source;                       /* the project or .cs file that the SDK built, absolute; otherwise NULL */
    const char *chosen_framework;             /* of the source's list of target frameworks; otherwise NULL */
    const char *directory;                    /* the application's folder, absolute, with no trailing slash */
    const char *framework_version;            /* of Microsoft.NETCore.App */
    ProjectFiles assemblies;                  /* the main one first, then by name; each name and culture once */
    ProjectFiles native_libraries;            /* the framework's shims, and the packages' own for this target */
    ARRAY(const char *) framework_deps_files; /* the paths of the shared frameworks' */
    ARRAY(Setting) settings;                  /* runtimeconfig.json's configProperties over kiln's defaults */
    ARRAY(const char *) root_assemblies;      /* the names in TrimmerRootAssembly, when the SDK built it */
    ARRAY(const char *) root_descriptors;     /* likewise the paths in TrimmerRootDescriptor */
} Project;

/* Builds the input with the SDK first, unless it is an assembly. Close the project whatever the result.
 * A message names the cause and the remedy, and does not repeat the name of the input. */
MUST_USE bool project_open(Project *project, const ProjectOptions *options, Error *error);
void project_close(Project *project);
/* Whether opening this input starts the SDK, which takes seconds. */
bool project_needs_sdk(const char *input);
const Target *project_target(const Project *project);
/* NULL when it is not set. */
const char *project_setting(const Project *project, const char *name);
