#include "project/files.h"

#include "metadata/identity.h"
#include "platform/file.h"

#include <string.h>
#include <strings.h>

#define SHIM_PREFIX "libSystem."

bool files_map_assembly(const char *path, MappedAssembly *out, Error *error) {
    if (!file_map(path, &out->file, error))
        return false;
    out->image = md_open(out->file, error);
    if (!out->image)
        file_unmap(out->file);
    return out->image != NULL;
}

void files_unmap_assembly(MappedAssembly *assembly) {
    md_close(assembly->image);
    file_unmap(assembly->file);
}

/* False for a file that is not an assembly. The result has no key. */
static bool read_identity(Arena *arena, const char *path, MdAssemblyName *out) {
    MappedAssembly assembly;
    Error error;
    if (!files_map_assembly(path, &assembly, &error))
        return false;
    *out = md_assembly_name(assembly.image);
    out->name = arena_string(arena, out->name);
    out->culture = arena_string(arena, out->culture);
    out->public_key = (Bytes){0};
    files_unmap_assembly(&assembly);
    return *out->name;
}

static bool has_file(const ProjectFiles *files, const char *name) {
    ARRAY_EACH (file, files) {
        if (!strcasecmp(file->name, name))
            return true;
    }
    return false;
}

void files_add_assembly(Project *project, const char *path, bool is_framework) {
    ProjectFile file = {.name = path_stem(&project->arena, path), .path = path, .is_framework = is_framework};
    ARRAY_PUSH(&project->arena, &project->assemblies, file);
}

static void add_native(Project *project, ProjectFile file) {
    if (!has_file(&project->native_libraries, file.name))
        ARRAY_PUSH(&project->arena, &project->native_libraries, file);
}

void files_add_native_library(Project *project, const char *name, const char *path) {
    add_native(project, (ProjectFile){.name = arena_string(&project->arena, name), .path = path});
}

static bool is_shim(const char *name) {
    return (starts_with(name, SHIM_PREFIX) &&
            (path_has_extension(name, ".so") || path_has_extension(name, ".dylib"))) ||
           (starts_with(name, "System.") && path_has_extension(name, ".Native.dll"));
}

void files_add_framework_file(Project *project, const char *path) {
    const char *name = path_name(path);
    if (is_shim(name))
        add_native(project, (ProjectFile){.name = name, .path = path, .is_framework = true});
    else if (path_has_extension(name, ".dll"))
        files_add_assembly(project, path, true);
}

void files_add_shims(Project *project, const char *directory) {
    Names names = file_list(&project->arena, directory);
    ARRAY_EACH (name, &names)
        if (is_shim(*name))
            files_add_framework_file(project, path_join(&project->arena, directory, *name));
}

void files_add_framework(Project *project, const char *directory) {
    Names names = file_list(&project->arena, directory);
    ARRAY_EACH (name, &names)
        files_add_framework_file(project, path_join(&project->arena, directory, *name));
}

void files_add_local_assemblies(Project *project) {
    Arena *arena = &project->arena;
    Names names = file_list(arena, project->directory);
    ARRAY_EACH (name, &names) {
        if (!path_has_extension(*name, ".dll") && !path_has_extension(*name, ".exe"))
            continue;
        const char *path = path_join(arena, project->directory, *name);
        MdAssemblyName identity;
        bool is_main = !strcmp(path, project->assemblies.items[0].path);
        if (!is_main && !has_file(&project->assemblies, path_stem(arena, *name)) &&
            read_identity(arena, path, &identity))
            files_add_assembly(project, path, false);
    }
}

/* Saves listing folders that cannot be a culture's: a language of two or three letters comes first. */
static bool may_be_culture(const char *name) {
    size_t length = strcspn(name, "-.");
    return (length == 2 || length == 3) && name[length] != '.';
}

static void add_satellites(Project *project, const char *culture) {
    Arena *arena = &project->arena;
    const char *folder = path_join(arena, project->directory, culture);
    Names names = file_list(arena, folder);
    ARRAY_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);
        MdAssemblyName identity;
        if (path_has_extension(*name, ".resources.dll") && read_identity(arena, path, &identity) &&
            !strcasecmp(identity.culture, culture)) {
            files_add_assembly(project, path, false);
            ARRAY_LAST(&project->assemblies).culture = identity.culture;
        }
    }
}

/* A self-contained folder also holds CoreCLR and its host. */
static bool is_own_native_library(const char *name) {
    static const char *const runtime_prefixes[] = {SHIM_PREFIX,  "libclr",        "libcoreclr",
                                                   "libhostfxr", "libhostpolicy", "libmscor"};
    for (size_t i = 0; i < COUNT_OF(runtime_prefixes); i++) {
        if (starts_with(name, runtime_prefixes[i]))
            return false;
    }
    return path_has_extension(name, ".so") || path_has_extension(name, ".dylib") || strstr(name, ".so.");
}

void files_add_probed(Project *project) {
    Names names = file_list(&project->arena, project->directory);
    ARRAY_EACH (name, &names) {
        const char *path = path_join(&project->arena, project->directory, *name);
        if (is_own_native_library(*name) && file_exists(path))
            files_add_native_library(project, *name, path);
        else if (may_be_culture(*name))
            add_satellites(project, *name);
    }
}

static int compare_identities(const ProjectFile *a, const ProjectFile *b) {
    int order = strcasecmp(a->name, b->name);
    return order ? order : strcasecmp(a->culture ? a->culture : "", b->culture ? b->culture : "");
}

/* Among files of one identity, a framework's comes first. */
static int compare_files(const void *left, const void *right) {
    const ProjectFile *a = left, *b = right;
    int order = compare_identities(a, b);
    if (!order)
        order = b->is_framework - a->is_framework;
    return order ? order : strcmp(a->path, b->path);
}

/* As under `dotnet`, a package replaces an assembly of the framework only with a newer version of it. */
static bool is_newer(Arena *arena, const ProjectFile *file, const ProjectFile *other) {
    MdAssemblyName name, other_name;
    return read_identity(arena, file->path, &name) && read_identity(arena, other->path, &other_name) &&
           md_compare_versions(name.version, other_name.version) > 0;
}

void files_finish(Project *project) {
    ProjectFiles *files = &project->assemblies;
    ProjectFile *main = &files->items[0], *last = main;
    qsort(main + 1, files->count - 1, sizeof *main, compare_files);
    for (const ProjectFile *file = main + 1; file < files->items + files->count; file++) {
        if (!strcmp(file->path, main->path))
            main->is_framework |= file->is_framework;
        else if (!compare_identities(file, main))
            continue;
        else if (compare_identities(file, last))
            *++last = *file;
        else if (is_newer(&project->arena, file, last))
            *last = *file;
    }
    files->count = (uint32_t)(last - main) + 1;
}
