#include "project/packs.h"

#include "platform/file.h"
#include "platform/process.h"
#include "project/installation.h"

#include <ctype.h>
#include <string.h>

typedef struct Pack {
    const char *name;
    const char *version;
    const char *packages;
} Pack;

const char *packs_folder(Arena *arena) {
    const char *packages = getenv("NUGET_PACKAGES"), *home = getenv("HOME");
    return packages ? packages : home ? path_join(arena, home, ".nuget/packages") : NULL;
}

static bool write_project(Arena *arena, const char *path, Pack pack, Error *error) {
    const char *text = arena_format(arena,
                                    "<Project Sdk=\"Microsoft.NET.Sdk\">\n"
                                    "  <PropertyGroup><TargetFramework>net%d.0</TargetFramework></PropertyGroup>\n"
                                    "  <ItemGroup><PackageDownload Include=\"%s\" Version=\"[%s]\" /></ItemGroup>\n"
                                    "</Project>\n",
                                    DOTNET_MAJOR_VERSION, pack.name, pack.version);
    return file_write(path, string_bytes(text), FILE_PLAIN, error);
}

/* The sources are those of the nuget.config files that apply to the application. */
static bool run_restore(const Project *project, Arena *arena, const char *path, Pack pack, Error *error) {
    const char *root = installation_find(arena, INSTALLATION_SDK, error);
    if (!root)
        return false;
    const char *const command[] = {path_join(arena, root, "dotnet"),
                                   "restore",
                                   path,
                                   "--verbosity:quiet",
                                   "--disable-build-servers",
                                   "--packages",
                                   pack.packages,
                                   arena_format(arena, "-p:RestoreRootConfigDirectory=%s", project->directory),
                                   NULL};
    Text output = {0};
    int status;
    bool is_restored = process_run(command, &output, &status, error);
    if (is_restored && status != 0) {
        const char *cause = strstr(text_string(&output), "error ");
        cause = cause ? cause : text_string(&output);
        is_restored = error_set(error, ERROR_TOOL, "%.*s", (int)strcspn(cause, "\n"), cause);
    }
    text_free(&output);
    return is_restored;
}

static bool restore(const Project *project, Arena *arena, Pack pack, Error *error) {
    const char *scratch = file_make_temporary_directory(arena, error);
    if (!scratch)
        return false;
    const char *path = path_join(arena, scratch, "pack.csproj");
    bool is_restored = write_project(arena, path, pack, error) && run_restore(project, arena, path, pack, error);
    file_remove(scratch);
    return is_restored;
}

const char *packs_find(const Project *project, Arena *arena, const char *framework, const char *flavour,
                       const char *version, Error *error) {
    const char *runtime = project_target(project)->runtime_identifier;
    Pack pack = {arena_format(arena, "%s.Runtime.%s%s", framework, flavour, runtime), version, packs_folder(arena)};
    if (!pack.packages) {
        error_set(error, ERROR_TOOL, "there is no folder for the package %s; set NUGET_PACKAGES or HOME", pack.name);
        return NULL;
    }
    char *subfolder = arena_format(arena, "%s/%s", pack.name, version);
    for (char *letter = subfolder; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const char *folder = path_join(arena, pack.packages, subfolder);
    /* NuGet writes this file last. */
    Error cause = {0};
    if (file_exists(path_join(arena, folder, ".nupkg.metadata")) || restore(project, arena, pack, &cause)) {
        const char *found = path_resolve(arena, arena_format(arena, "%s/runtimes/%s", folder, runtime));
        if (found)
            return found;
        error_set(&cause, ERROR_TOOL, "'%s' is incomplete", folder);
    }
    error_set(error, ERROR_TOOL, "the NuGet package %s %s is needed; add a source that has it, or restore it: %s",
              pack.name, version, cause.message);
    return NULL;
}
