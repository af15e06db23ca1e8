#include "project/sdk.h"

#include "platform/file.h"
#include "platform/process.h"
#include "project/installation.h"
#include "project/json_file.h"

#include <string.h>

bool sdk_is_project_file(const char *path) {
    return path_has_extension(path, ".csproj") || path_has_extension(path, ".fsproj") ||
           path_has_extension(path, ".vbproj");
}

bool project_needs_sdk(const char *input) {
    return sdk_is_project_file(input) || path_has_extension(input, ".cs") || file_is_directory(input);
}

static const char *find_project_file(Arena *arena, const char *folder, Error *error) {
    const char *found = NULL;
    Names names = file_list(arena, folder);
    ARRAY_EACH (name, &names) {
        if (!sdk_is_project_file(*name))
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

/* Runs `dotnet VERB` on the project's source. `flags` ends with NULL. */
static bool run_sdk(Arena *arena, const Project *project, const char *verb, const char *const *flags, Text *log,
                    Error *error) {
    const char *root = installation_find(arena, INSTALLATION_SDK, error);
    if (!root)
        return false;
    const ProjectOptions *options = &project->options;
    const char *const start[] = {
        path_join(arena, root, "dotnet"),
        verb,
        project->source,
        "--nologo",
        "--verbosity:quiet",
        "--configuration",
        options->configuration ? options->configuration : "Release",
        /* With it, as single files have by default, the settings would turn off Reflection.Emit and more. */
        "-p:PublishAot=false",
    };
    Names arguments = {0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        ARRAY_PUSH(arena, &arguments, start[i]);
    for (; *flags; flags++)
        ARRAY_PUSH(arena, &arguments, *flags);
    if (project->chosen_framework)
        ARRAY_PUSH(arena, &arguments, arena_format(arena, "--framework:%s", project->chosen_framework));
    for (uint32_t i = 0; i < options->property_count; i++)
        ARRAY_PUSH(arena, &arguments, arena_format(arena, "-p:%s", options->properties[i]));
    ARRAY_PUSH(arena, &arguments, NULL);

    Text output = {0};
    int status;
    bool has_run = process_run(arguments.items, &output, &status, error);
    if (has_run && status != 0 && log) {
        error_set(error, ERROR_BAD_PROJECT, "`dotnet %s` failed; correct what it reports, and try again", verb);
        text_append(log, text_string(&output));
    } else if (has_run && status != 0) {
        const char *cause = strstr(text_string(&output), "error ");
        error_set(error, ERROR_BAD_PROJECT, "`dotnet %s` failed: %s", verb, cause ? cause : text_string(&output));
    }
    text_free(&output);
    return has_run && status == 0;
}

typedef struct BuildResult {
    char *assembly; /* "" when the project has a list of frameworks and none was chosen */
    char *frameworks;
} BuildResult;

static char *read_property(Arena *arena, const json_t *result, const char *name) {
    const char *value = json_file_string(json_object_get(result, "Properties"), name);
    return arena_string(arena, value ? value : "");
}

static void read_trimming_roots(Project *project, const json_t *items) {
    Arena *arena = &project->arena;
    size_t index;
    const json_t *item;
    project->root_assemblies.count = project->root_descriptors.count = 0;
    json_array_foreach(json_object_get(items, "TrimmerRootAssembly"), index, item) {
        const char *name = json_file_string(item, "Identity");
        if (name)
            ARRAY_PUSH(arena, &project->root_assemblies,
                       path_has_extension(name, ".dll") ? path_stem(arena, name) : arena_string(arena, name));
    }
    json_array_foreach(json_object_get(items, "TrimmerRootDescriptor"), index, item) {
        if (json_file_string(item, "FullPath"))
            ARRAY_PUSH(arena, &project->root_descriptors, arena_string(arena, json_file_string(item, "FullPath")));
    }
}

/* The result comes through a file, since a project may print what it likes. */
static bool build(Project *project, Text *log, BuildResult *out, Error *error) {
    Arena *arena = &project->arena;
    const char *scratch = file_make_temporary_directory(arena, error);
    if (!scratch)
        return false;
    const char *path = path_join(arena, scratch, "result.json");
    const char *const flags[] = {"-getTargetResult:Build", "-getProperty:TargetPath,TargetFrameworks",
                                 "-getItem:TrimmerRootAssembly,TrimmerRootDescriptor",
                                 arena_format(arena, "-getResultOutputFile:%s", path), NULL};
    json_t *result = run_sdk(arena, project, "build", flags, log, error) ? json_file_load(path, error) : NULL;
    file_remove(scratch);
    if (!result)
        return false;
    *out = (BuildResult){read_property(arena, result, "TargetPath"), read_property(arena, result, "TargetFrameworks")};
    read_trimming_roots(project, json_object_get(result, "Items"));
    json_decref(result);
    return true;
}

/* The newest "netN.0" of a list that kiln implements; the others are for one OS, or are not .NET at all. */
static const char *choose_framework(char *list) {
    const char *chosen = NULL;
    uint32_t newest = 0;
    for (const char *name; (name = strsep(&list, "; \t\r\n"));) {
        uint32_t major = strncmp(name, "net", 3) ? 0 : version_parse(name + 3).numbers[0];
        if (major > newest && major <= DOTNET_MAJOR_VERSION && !strchr(name, '-')) {
            chosen = name;
            newest = major;
        }
    }
    return chosen;
}

/* A single file has no project to say that it is a library, which shows only when the compiler misses its Main. */
static bool build_as_it_needs(Project *project, Text *log, BuildResult *out, Error *error) {
    ProjectOptions *options = &project->options;
    if (build(project, log, out, error))
        return true;
    if (!options->wants_library || !log || !path_has_extension(project->source, ".cs") ||
        !strstr(text_string(log), "error CS5001"))
        return false;
    text_truncate(log, 0);
    const char **properties = ARENA_ARRAY(&project->arena, const char *, options->property_count + 1);
    for (uint32_t i = 0; i < options->property_count; i++)
        properties[i] = options->properties[i];
    properties[options->property_count++] = "OutputType=Library";
    options->properties = properties;
    return build(project, log, out, error);
}

const char *sdk_build(Project *project, Text *log, Error *error) {
    Arena *arena = &project->arena;
    const char *source = project->options.input;
    if (file_is_directory(source) && !(source = find_project_file(arena, source, error)))
        return NULL;
    /* A link to the file itself stays, as the SDK looks for sources beside the link. */
    const char *folder = path_resolve(arena, path_directory(arena, source));
    project->source = folder ? path_join(arena, folder, path_name(source)) : source;
    BuildResult result;
    if (!build_as_it_needs(project, log, &result, error))
        return NULL;
    project->chosen_framework = *result.assembly ? NULL : choose_framework(result.frameworks);
    if (project->chosen_framework && !build(project, log, &result, error))
        return NULL;
    const char *assembly = path_resolve(arena, result.assembly);
    if (!assembly)
        error_set(error, ERROR_BAD_PROJECT, "building it gave no assembly; choose one with -p:TargetFramework=NAME");
    return assembly;
}

bool sdk_publish(const Project *project, const char *folder, Error *error) {
    Arena arena = {0};
    /* The other ways to publish are slow, and look for a build that was made for one runtime. */
    const char *const flags[] = {
        "--no-build",
        "--output",
        folder,
        "-p:PublishKiln=false",
        "-p:PublishTrimmed=false",
        "-p:PublishSingleFile=false",
        "-p:PublishReadyToRun=false",
        "-p:PublishSelfContained=false",
        "-p:IsTransformWebConfigDisabled=true",
        NULL,
    };
    bool is_published = run_sdk(&arena, project, "publish", flags, NULL, error);
    arena_free(&arena);
    return is_published;
}
