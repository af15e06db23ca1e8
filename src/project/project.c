#include "project/project.h"

#include "metadata/identity.h"
#include "metadata/tables.h"
#include "project/deps.h"
#include "project/files.h"
#include "project/installation.h"
#include "project/packs.h"
#include "project/runtime_config.h"
#include "project/sdk.h"

#include <string.h>

/* The main assembly's path with another extension. */
static const char *companion_path(Project *project, const char *path, const char *extension) {
    Arena *arena = &project->arena;
    return path_join(arena, path_directory(arena, path),
                     arena_format(arena, "%s%s", path_stem(arena, path), extension));
}

static bool explain_bad_image(Project *project, const char *path, Error *error) {
    if (error->kind != ERROR_BAD_IMAGE)
        return false;
    /* The launcher that the SDK puts beside NAME.dll is NAME, which may have dots in it, or NAME.exe. */
    const char *assembly = path_has_extension(path, ".exe") ? companion_path(project, path, ".dll")
                                                            : arena_format(&project->arena, "%s.dll", path);
    const char *remedy = "name a .cs file or a project, or the .dll that it builds";
    if (file_exists(assembly))
        remedy = arena_format(&project->arena, "name %s instead", path_name(assembly));
    else if (path_has_extension(path, ".dll"))
        remedy = "build or copy it again, or name the program's own .dll";
    const char *reason = arena_string(&project->arena, error->message);
    return error_set(error, ERROR_BAD_IMAGE, "this is not a whole .NET assembly, as %s; %s", reason, remedy);
}

/* Sets `is_library`. */
static bool add_main_assembly(Project *project, const char *path, bool *is_library, Error *error) {
    MappedAssembly assembly;
    if (!files_map_assembly(path, &assembly, error))
        return explain_bad_image(project, path, error);
    const char *name = arena_string(&project->arena, md_assembly_name(assembly.image).name);
    *is_library = !md_entry_point(assembly.image);
    files_unmap_assembly(&assembly);
    if (!*name)
        return error_set(error, ERROR_BAD_IMAGE, "this module has no assembly manifest; name the assembly instead");
    project->directory = path_directory(&project->arena, path);
    ARRAY_PUSH(&project->arena, &project->assemblies, (ProjectFile){.name = name, .path = path});
    return true;
}

static const FrameworkReference *find_reference(const RuntimeConfig *config, const char *name) {
    ARRAY_EACH (reference, &config->frameworks) {
        if (!strcmp(reference->name, name))
            return reference;
    }
    return NULL;
}

/* A self-contained application that is for another version or OS runs on the installed framework instead. */
static bool has_own_framework(Project *project, const RuntimeConfig *config) {
    const FrameworkReference *base = find_reference(config, BASE_FRAMEWORK);
    if (!config->is_self_contained || !target_is_current(project_target(project)) || !base ||
        version_parse(base->version).numbers[0] != DOTNET_MAJOR_VERSION ||
        !file_exists(path_join(&project->arena, project->directory, "libSystem.Native.so")))
        return false;
    project->framework_version = base->version;
    return true;
}

/* A library does not record its frameworks or carry its packages, so it gets those that a build of it would see. */
static void assume_library_references(Arena *arena, const char *root, RuntimeConfig *config) {
    Names names = file_list(arena, path_join(arena, root, "shared"));
    ARRAY_EACH (name, &names) {
        Error unusable;
        if (!find_reference(config, *name) && installation_find_framework(arena, root, *name, "0.0.0", &unusable))
            ARRAY_PUSH(arena, &config->frameworks, (FrameworkReference){*name, "0.0.0"});
    }
    const char *packages = packs_folder(arena);
    if (packages)
        ARRAY_PUSH(arena, &config->probing_paths, packages);
}

/* Another target gets the same version as is installed, from its runtime pack. */
static bool add_framework(Project *project, const char *name, const char *folder, Error *error) {
    Arena *arena = &project->arena;
    if (!target_is_current(project_target(project))) {
        const char *pack = packs_find(project, arena, name, "", path_name(folder), error);
        if (!pack)
            return false;
        files_add_shims(project, path_join(arena, pack, "native"));
        folder = arena_format(arena, "%s/lib/net%d.0", pack, DOTNET_MAJOR_VERSION);
    }
    files_add_framework(project, folder);
    ARRAY_PUSH(arena, &project->framework_deps_files, arena_format(arena, "%s/%s.deps.json", folder, name));
    return true;
}

/* A program for an older .NET rolls forward, as with DOTNET_ROLL_FORWARD=Major: kiln implements one version. */
static bool add_installed_frameworks(Project *project, RuntimeConfig *config, bool is_library, Error *error) {
    Arena *arena = &project->arena;
    const char *root = installation_find(arena, INSTALLATION_RUNTIME, error);
    if (!root)
        return false;
    if (is_library)
        assume_library_references(arena, root, config);
    if (!find_reference(config, BASE_FRAMEWORK))
        ARRAY_PUSH(arena, &config->frameworks, (FrameworkReference){BASE_FRAMEWORK, "0.0.0"});
    ARRAY_EACH (reference, &config->frameworks) {
        const char *folder = installation_find_framework(arena, root, reference->name, reference->version, error);
        if (!folder || !add_framework(project, reference->name, folder, error))
            return false;
        if (!strcmp(reference->name, BASE_FRAMEWORK))
            project->framework_version = path_name(folder);
    }
    return true;
}

static bool add_dependencies(Project *project, const char *main_path, bool is_library, Error *error) {
    RuntimeConfig config = {0};
    if (!runtime_config_read(project, companion_path(project, main_path, ".runtimeconfig.json"), &config, error) ||
        !runtime_config_read(project, companion_path(project, main_path, ".runtimeconfig.dev.json"), &config, error))
        return false;
    const char *deps_path = companion_path(project, main_path, ".deps.json");
    bool has_deps = file_exists(deps_path), is_self_contained = has_own_framework(project, &config);
    if (!is_self_contained && !add_installed_frameworks(project, &config, is_library, error))
        return false;
    DepsOptions options = {.probing_paths = config.probing_paths, .uses_runtime_pack = is_self_contained};
    if (has_deps && !deps_read(project, deps_path, options, error))
        return false;
    if (!has_deps && is_self_contained)
        files_add_framework(project, project->directory);
    else if (!has_deps)
        files_add_local_assemblies(project);
    files_add_probed(project);
    files_finish(project);
    return true;
}

static bool refers_to_event_tracing(const char *path) {
    MappedAssembly assembly;
    Error damage; /* reported if the program needs this assembly */
    if (!files_map_assembly(path, &assembly, &damage))
        return false;
    bool is_found = false;
    MD_EACH (reference, md_all_rows(assembly.image, MD_TABLE_TYPE_REF)) {
        MdTypeName type = md_type_name(assembly.image, reference);
        is_found |= (!strcmp(type.name, "EventListener") || !strcmp(type.name, "EventSource")) &&
                    !strcmp(type.namespace_name, "System.Diagnostics.Tracing");
    }
    files_unmap_assembly(&assembly);
    return is_found;
}

static bool uses_event_tracing(const Project *project) {
    ARRAY_EACH (file, &project->assemblies) {
        if (!file->is_framework && !file->culture && refers_to_event_tracing(file->path))
            return true;
    }
    return false;
}

static void add_default_settings(Project *project) {
    /* Otherwise reflection emits a stub for each method that it calls twice, which would then be interpreted. */
    runtime_config_add_default(project, "Switch.System.Reflection.ForceInterpretedInvoke", "true");
    /* The framework's own event sources are a fifth of a small program, and only a listener can observe them. */
    if (!uses_event_tracing(project))
        runtime_config_add_default(project, "System.Diagnostics.Tracing.EventSource.IsSupported", "false");
}

static bool not_found(Error *error) {
    return error_set(error, ERROR_FILE_NOT_FOUND, "there is no such file or folder; check the path, or build it first");
}

bool project_open(Project *project, const ProjectOptions *options, Error *error) {
    *project = (Project){.options = *options};
    project->options.sdk_output = NULL;
    const char *path = path_resolve(&project->arena, options->input);
    if (!path)
        return not_found(error);
    if (project_needs_sdk(options->input) && !(path = sdk_build(project, options->sdk_output, error)))
        return false;
    for (uint32_t i = 0; i < options->descriptor_count; i++)
        ARRAY_PUSH(&project->arena, &project->root_descriptors, options->descriptors[i]);
    bool is_library = false;
    if (!add_main_assembly(project, path, &is_library, error))
        return false;
    if (is_library && !options->accepts_library && !options->wants_library)
        return error_set(
            error, ERROR_BAD_PROJECT,
            "this is a library with no entry point; name an application, set OutputType to Exe, or use --lib");
    if (!add_dependencies(project, path, is_library, error))
        return false;
    add_default_settings(project);
    return true;
}

const Target *project_target(const Project *project) {
    return project->options.target ? project->options.target : target_current();
}

void project_close(Project *project) {
    arena_free(&project->arena);
    *project = (Project){0};
}
