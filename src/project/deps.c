#include "project/deps.h"

#include "project/files.h"
#include "project/json_file.h"

#include <string.h>

typedef struct Library {
    Project *project;
    Names probing_paths;
    const json_t *assets;
    const char *package_path; /* under a probing path; may be NULL */
    bool is_runtime_pack;
} Library;

static bool member_is(const json_t *object, const char *key, const char *expected) {
    const char *value = json_file_string(object, key);
    return value && !strcmp(value, expected);
}

static const char *locate(const Library *library, const char *asset, const char *local_path) {
    Arena *arena = &library->project->arena;
    const char *path = path_join(arena, library->project->directory, local_path);
    if (file_exists(path))
        return path;
    ARRAY_EACH (folder, &library->probing_paths) {
        path = library->package_path ? arena_format(arena, "%s/%s/%s", *folder, library->package_path, asset) : "";
        if (file_exists(path))
            return path_resolve(arena, path);
    }
    return NULL;
}

/* The SDK copies an asset into the application's folder, and keeps its subfolders only if it is for one runtime. */
static const char *local_path_of(Arena *arena, const char *asset, const json_t *details) {
    const char *given = json_file_string(details, "localPath"), *culture = json_file_string(details, "locale");
    if (given || json_object_get(details, "rid"))
        return arena_string(arena, given ? given : asset);
    return path_join(arena, culture ? culture : "", path_name(asset));
}

static void add_asset(const Library *library, const char *type, const char *asset, const json_t *details) {
    const char *local_path = local_path_of(&library->project->arena, asset, details);
    const char *path = locate(library, asset, local_path);
    if (!path)
        return;
    /* A native library is copied under its name, which must not lead out of the output's folder. */
    bool stays_inside = path_stays_inside(local_path);
    if (library->is_runtime_pack)
        files_add_framework_file(library->project, path);
    else if (!strcmp(type, "native"))
        files_add_native_library(library->project, stays_inside ? local_path : path_name(local_path), path);
    else
        files_add_assembly(library->project, path, false);
}

static bool add_specific_assets(const Library *library, const char *type, const char *runtime) {
    bool has_any = false;
    const char *asset;
    json_t *details, *assets = json_object_get(library->assets, "runtimeTargets");
    json_object_foreach (assets, asset, details) {
        if (member_is(details, "assetType", type) && member_is(details, "rid", runtime)) {
            add_asset(library, type, asset, details);
            has_any = true;
        }
    }
    return has_any;
}

/* A library's assets for the best runtime replace all its others of that type. */
static void add_assets(const Library *library, const char *type) {
    for (const char *const *runtime = project_target(library->project)->compatible_runtimes; *runtime; runtime++) {
        if (add_specific_assets(library, type, *runtime))
            return;
    }
    const char *asset;
    json_t *details, *assets = json_object_get(library->assets, type);
    json_object_foreach (assets, asset, details)
        add_asset(library, type, asset, details);
}

static json_t *find_target(const json_t *root) {
    const json_t *target = json_object_get(root, "runtimeTarget");
    const char *name = json_is_string(target) ? json_string_value(target) : json_file_string(target, "name");
    return name ? json_object_get(json_object_get(root, "targets"), name) : NULL;
}

bool deps_read(Project *project, const char *path, DepsOptions options, Error *error) {
    json_t *root = json_file_load(path, error);
    if (!root)
        return false;
    const char *name;
    json_t *assets, *target = find_target(root);
    json_object_foreach (target, name, assets) {
        const json_t *description = json_object_get(json_object_get(root, "libraries"), name);
        Library library = {.project = project,
                           .probing_paths = options.probing_paths,
                           .assets = assets,
                           .package_path = json_file_string(description, "path"),
                           .is_runtime_pack = member_is(description, "type", "runtimepack")};
        if (library.is_runtime_pack && !options.uses_runtime_pack)
            continue;
        add_assets(&library, "runtime");
        add_assets(&library, "native");
    }
    json_decref(root);
    return true;
}

static const char *const groups[] = {"runtime", "native", "resources", "runtimeTargets"};

static void list_group(Arena *arena, json_t *group, Names *paths) {
    const char *asset;
    const json_t *details;
    json_object_foreach (group, asset, details)
        ARRAY_PUSH(arena, paths, local_path_of(arena, asset, details));
}

Names deps_list_assets(Arena *arena, const char *path) {
    Names paths = {0};
    Error unreadable;
    const char *name;
    json_t *assets, *root = json_file_load(path, &unreadable), *target = find_target(root);
    json_object_foreach (target, name, assets) {
        for (size_t i = 0; i < COUNT_OF(groups); i++)
            list_group(arena, json_object_get(assets, groups[i]), &paths);
    }
    json_decref(root);
    return paths;
}

DepsPackages deps_list_packages(Arena *arena, const char *path) {
    DepsPackages packages = {0};
    Error unreadable;
    const char *name;
    json_t *assets, *root = json_file_load(path, &unreadable), *target = find_target(root);
    json_object_foreach (target, name, assets) {
        const json_t *description = json_object_get(json_object_get(root, "libraries"), name);
        const char *folder = json_file_string(description, "path");
        size_t count = 0;
        for (size_t i = 0; i < COUNT_OF(groups); i++)
            count += json_object_size(json_object_get(assets, groups[i]));
        if (count && member_is(description, "type", "package"))
            ARRAY_PUSH(arena, &packages,
                       (DepsPackage){arena_string(arena, name), arena_string(arena, folder ? folder : name)});
    }
    json_decref(root);
    return packages;
}
