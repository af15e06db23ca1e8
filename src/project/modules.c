#include "project/modules.h"

#include "platform/file.h"
#include "support/hash.h"

#include <string.h>
#include <strings.h>

Module *project_make_modules(const Project *project, Loader *loader, Arena *arena) {
    Module *modules = ARENA_ARRAY(arena, Module, project->assemblies.count);
    for (uint32_t i = 0; i < project->assemblies.count; i++) {
        const ProjectFile *file = &project->assemblies.items[i];
        modules[i] = (Module){.loader = loader,
                              .name = file->name,
                              .culture = file->culture,
                              .path = file->path,
                              .hash = hash_string(file->name),
                              .is_framework = file->is_framework};
    }
    return modules;
}

static Module *find_module(void *context, const char *name, const char *culture) {
    ProjectLoader *loader = context;
    for (uint32_t i = 0; i < loader->project->assemblies.count; i++) {
        Module *module = &loader->modules[i];
        if (!strcasecmp(module->name, name) &&
            !strcasecmp(module->culture ? module->culture : "", culture ? culture : ""))
            return !loader->files || loader->files[i].size ? module : NULL;
    }
    return NULL;
}

static bool read_module(void *context, Module *module, Error *error) {
    const ProjectLoader *loader = context;
    if (!loader->files)
        return file_map(module->path, &module->bytes, error);
    module->bytes = loader->files[module - loader->modules];
    return true;
}

static void release_modules(ProjectLoader *loader) {
    for (uint32_t i = 0; !loader->files && i < loader->project->assemblies.count; i++)
        file_unmap(loader->modules[i].bytes);
    arena_free(&loader->arena);
}

bool project_loader_start(ProjectLoader *loader, const Project *project, const Target *target, Error *error) {
    return project_loader_start_with(loader, project, target, NULL, error);
}

bool project_loader_start_with(ProjectLoader *loader, const Project *project, const Target *target, const Bytes *files,
                               Error *error) {
    *loader = (ProjectLoader){.project = project, .files = files};
    loader->modules = project_make_modules(project, &loader->loader, &loader->arena);
    LoaderHost host = {.context = loader, .find_module = find_module, .read_module = read_module};
    if (loader_start(&loader->loader, target, host, error))
        return true;
    release_modules(loader);
    return false;
}

void project_loader_stop(ProjectLoader *loader) {
    loader_free(&loader->loader);
    release_modules(loader);
}

/* An assembly's name follows a comma. */
void project_for_assemblies_in(ProjectLoader *loader, Bytes type_name, void (*visit)(void *context, Module *module),
                               void *context) {
    const char *text = arena_substring(&loader->arena, type_name.data, type_name.size);
    while ((text = strchr(text, ','))) {
        text += strspn(text, ", ");
        Error ignored;
        const char *name = arena_substring(&loader->arena, text, strcspn(text, ",] "));
        Module *module = loader_find_module(&loader->loader, name, NULL, &ignored);
        if (module)
            visit(context, module);
    }
}
