/* What AssemblyDependencyResolver asks of libhostpolicy: the assemblies, and the folders of native libraries and of
 * satellites, that a plug-in's deps.json lists. Without that file they are whatever lies in the plug-in's folder. */
#include "corelib/loading/internal.h"
#include "corelib/loading/json.h"

#include "platform/file.h"
#include "platform/system.h"
#include "runtime/delegate.h"

#include <string.h>

#define HOST_POLICY "Interop+HostPolicy"

BIND_METHOD(read_text, "System.IO.File", "ReadAllText", "String");

enum { STATUS_UNREADABLE = (int32_t)0x8000808B, STATUS_NO_COMPONENT = (int32_t)0x80008092 };

typedef enum PathList { LIST_ASSEMBLIES, LIST_NATIVE_FOLDERS, LIST_RESOURCE_FOLDERS, LIST_COUNT } PathList;

/* The sections of a library in deps.json. */
static const char *const asset_types[LIST_COUNT] = {"runtime", "native", "resources"};

typedef struct Component {
    Arena arena;
    const char *directory;
    const char *deps_path;
    Names lists[LIST_COUNT];
} Component;

typedef void ErrorWriter(const void *message);
static _Thread_local ErrorWriter *error_writer;

ErrorWriter *loading_set_error_writer(ErrorWriter *writer) {
    ErrorWriter *previous = error_writer;
    error_writer = writer;
    return previous;
}

/* The host's characters are UTF-16 on Windows, and UTF-8 elsewhere. They last while a local points at them. */
static const void *host_text(Text *text) {
    return runtime_loader.target->system == SYSTEM_WINDOWS ? (const void *)runtime_string_from_text(text)->characters
                                                           : reflection_keep_text(text);
}

static void write_error(const char *message) {
    if (!error_writer)
        return;
    Text text = {0};
    text_append(&text, message);
    const void *characters = host_text(&text);
    gc_enter_native();
    error_writer(characters);
    gc_leave_native();
    gc_keep_alive(characters);
}

static void add_path(Component *component, PathList list, const char *path) {
    ARRAY_EACH (known, &component->lists[list])
        if (strcmp(*known, path) == 0)
            return;
    ARRAY_PUSH(&component->arena, &component->lists[list], path);
}

/* The SDK copies an asset into the folder, and keeps its subfolders only if it is for one runtime. */
static void add_asset(Component *component, PathList list, const char *asset, Object *details) {
    Arena *arena = &component->arena;
    const char *local_path = loading_json_string(loading_json_get(details, "localPath"));
    if (!local_path && list == LIST_RESOURCE_FOLDERS)
        local_path = path_join(arena, path_name(path_directory(arena, asset)), path_name(asset));
    else if (!local_path)
        local_path = loading_json_get(details, "rid") ? asset : path_name(asset);
    const char *path = path_join(arena, component->directory, local_path);
    for (PathList depth = LIST_ASSEMBLIES; depth < list; depth++)
        path = path_directory(arena, path);
    add_path(component, list, path);
}

static bool member_is(Object *object, const char *name, const char *expected) {
    const char *value = loading_json_string(loading_json_get(object, name));
    return value && strcmp(value, expected) == 0;
}

/* With a NULL `runtime_identifier`, adds them all. Returns whether there were any. */
static bool add_section(Component *component, PathList list, Object *section, const char *runtime_identifier) {
    bool has_any = false;
    for (int32_t i = 0, count = loading_json_count(section); i < count; i++) {
        const char *asset;
        Object *details = loading_json_at(section, i, &asset);
        if (runtime_identifier &&
            !(member_is(details, "assetType", asset_types[list]) && member_is(details, "rid", runtime_identifier)))
            continue;
        add_asset(component, list, asset, details);
        has_any = true;
    }
    return has_any;
}

/* A library's assets for the best runtime replace all its others of that type. */
static void add_assets(Component *component, PathList list, Object *library) {
    Object *specific = loading_json_get(library, "runtimeTargets");
    for (const char *const *name = runtime_loader.target->compatible_runtimes; specific && *name; name++)
        if (add_section(component, list, specific, *name))
            return;
    add_section(component, list, loading_json_get(library, asset_types[list]), NULL);
}

static void read_deps(void *argument) {
    Component *component = argument;
    String *(*read)(String *) = bound_entry(&read_text);
    Object *root = loading_json_parse(read(runtime_string_from_utf8(component->deps_path)));
    Object *chosen = loading_json_get(root, "runtimeTarget");
    const char *name = loading_json_string(loading_json_count(chosen) ? loading_json_get(chosen, "name") : chosen);
    Object *target = loading_json_get(loading_json_get(root, "targets"), name);
    for (int32_t i = 0, count = loading_json_count(target); i < count; i++) {
        Object *library = loading_json_at(target, i, &name);
        for (PathList list = LIST_ASSEMBLIES; list < LIST_COUNT; list++)
            add_assets(component, list, library);
    }
}

static void read_folder(Component *component) {
    Names names = file_list(&component->arena, component->directory);
    ARRAY_EACH (name, &names)
        if (path_has_extension(*name, ".dll") || path_has_extension(*name, ".exe"))
            add_path(component, LIST_ASSEMBLIES, path_join(&component->arena, component->directory, *name));
    add_path(component, LIST_NATIVE_FOLDERS, component->directory);
    add_path(component, LIST_RESOURCE_FOLDERS, component->directory);
}

static int32_t find_paths(Component *component, const char *given_path) {
    Arena *arena = &component->arena;
    const char *path = path_resolve(arena, given_path);
    if (!path) {
        write_error(arena_format(arena, "Failed to locate managed application [%s]", given_path));
        return STATUS_NO_COMPONENT;
    }
    component->directory = path_directory(arena, path);
    component->deps_path =
        path_join(arena, component->directory, arena_format(arena, "%s.deps.json", path_stem(arena, path)));
    if (!file_exists(component->deps_path)) {
        read_folder(component);
    } else if (runtime_try(read_deps, component)) {
        write_error(arena_format(arena, "An error occurred while parsing: %s", component->deps_path));
        return STATUS_UNREADABLE;
    }
    return 0;
}

int32_t loading_resolve_component(String *path, Object *receiver) {
    Component component = {0};
    int32_t status = find_paths(&component, reflection_utf8(path->characters));
    Text texts[LIST_COUNT] = {0};
    for (PathList list = LIST_ASSEMBLIES; list < LIST_COUNT; list++)
        ARRAY_EACH (item, &component.lists[list])
            text_format(&texts[list], "%s" PATH_LIST_SEPARATOR, *item);
    arena_free(&component.arena);
    const void *lists[LIST_COUNT];
    for (PathList list = LIST_ASSEMBLIES; list < LIST_COUNT; list++)
        lists[list] = host_text(&texts[list]);
    void *arguments[] = {(void *)&receiver, (void *)&lists[0], (void *)&lists[1], (void *)&lists[2]};
    if (!status)
        runtime_invoke(runtime_delegate_invoke(receiver->type), arguments, NULL);
    return status;
}

// clang-format off
ENTRY_POINT_AREA(components,
    /* Both call libhostpolicy, which is part of the `dotnet` host. */
    OVERRIDE(HOST_POLICY, "corehost_resolve_component_dependencies",
             "String,corehost_resolve_component_dependencies_result_fn", loading_resolve_component),
    OVERRIDE(HOST_POLICY, "corehost_set_error_writer", "IntPtr", loading_set_error_writer));
// clang-format on
