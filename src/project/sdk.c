#include "project/sdk.h"

#include "platform/file.h"
#include "platform/process.h"
#include "project/installation.h"
#include "project/json_file.h"

#include <string.h>

static bool is_project_file(const char *path) {
    return path_has_extension(path, ".csproj") || path_has_extension(path, ".fsproj") ||
           path_has_extension(path, ".vbproj");
}

bool project_needs_sdk(const char *input) {
    return is_project_file(input) || path_has_extension(input, ".cs") || file_is_directory(input);
}

static const char *find_project_file(Arena *arena, const char *folder, Error *error) {
    const char *found = NULL;
    Names names = file_list(arena, folder);
    ARRAY_EACH (name, &names) {
        if (!is_project_file(*name))
            continue;
        if (found) {
            error_set(error, ERROR_BAD_PROJECT, "the folder holds several projects, among them %s and %s; name one",
                      found, *name);
            return NULL;
        }
        found = *name;
    }
    if (!found)
        error_set(error, ERROR_BAD_PROJECT, "the folder holds no .csproj or .fsproj; name a project, .cs or .dll file");
    return found ? path_join(arena, folder, found) : NULL;
}

static bool run_build(Arena *arena, const char *source, const char *result_path, const ProjectOptions *options,
                      Error *error) {
    const char *root = installation_find(arena, INSTALLATION_SDK, error);
    if (!root)
        return false;
    const char *const start[] = {
        path_join(arena, root, "dotnet"),
        "build",
        source,
        "--nologo",
        "--configuration",
        options->configuration ? options->configuration : "Release",
        /* With it, as single files have by default, the settings would turn off Reflection.Emit and more. */
        "-p:PublishAot=false",
        "-getTargetResult:Build",
        arena_format(arena, "-getResultOutputFile:%s", result_path),
    };
    Names arguments = {0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        ARRAY_PUSH(arena, &arguments, start[i]);
    for (uint32_t i = 0; i < options->property_count; i++)
        ARRAY_PUSH(arena, &arguments, arena_format(arena, "-p:%s", options->properties[i]));
    ARRAY_PUSH(arena, &arguments, NULL);

    Text output = {0};
    int status;
    bool has_run = process_run(arguments.items, &output, &status, error);
    if (has_run && status != 0) {
        error_set(error, ERROR_BAD_PROJECT, "`dotnet build` failed; correct what it reports, and try again");
        if (options->sdk_output)
            text_append(options->sdk_output, text_string(&output));
    }
    text_free(&output);
    return has_run && status == 0;
}

/* A project with several target frameworks has an output for each. Takes the newest that kiln implements. */
static const char *choose_output(Arena *arena, const json_t *result, Error *error) {
    const json_t *items = json_object_get(json_object_get(json_object_get(result, "TargetResults"), "Build"), "Items");
    const char *chosen = NULL;
    uint32_t best_rank = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        const char *version = json_file_string(item, "TargetFrameworkVersion");
        uint32_t major = version ? version_parse(version).numbers[0] : 0;
        uint32_t rank = major <= DOTNET_MAJOR_VERSION ? major : 0;
        if (!chosen || rank > best_rank) {
            chosen = json_file_string(item, "FullPath");
            best_rank = rank;
        }
    }
    if (!chosen)
        error_set(error, ERROR_BAD_PROJECT, "building it gave no assembly; name the project of an application");
    return chosen ? arena_string(arena, chosen) : NULL;
}

const char *sdk_build(Arena *arena, const ProjectOptions *options, Error *error) {
    const char *source = options->input;
    if (file_is_directory(source) && !(source = find_project_file(arena, source, error)))
        return NULL;
    const char *scratch = file_make_temporary_directory(arena, error);
    if (!scratch)
        return NULL;
    const char *result_path = path_join(arena, scratch, "result.json");
    json_t *result = run_build(arena, source, result_path, options, error) ? json_file_load(result_path, error) : NULL;
    file_remove(scratch);
    const char *assembly = result ? choose_output(arena, result, error) : NULL;
    json_decref(result);
    return assembly;
}
