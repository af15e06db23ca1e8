#include "corelib/corelib.h"
#include "metadata/prune.h"
#include "metadata/strip.h"
#include "metadata/writer.h"
#include "project/runtime_config.h"
#include "support/hash.h"
#include "trim/internal.h"

#include <string.h>
#include <strings.h>

void trim_add_default_settings(Project *project) {
    static const char *const switched_off[] = {
        "System.Diagnostics.Debugger.IsSupported",
        "System.Reflection.Metadata.MetadataUpdater.IsSupported",
        "System.Resources.ResourceManager.AllowCustomResourceTypes",
        "System.Runtime.InteropServices.BuiltInComInterop.IsSupported",
        "System.Runtime.InteropServices.EnableConsumingManagedCodeFromNativeHosting",
        "System.Runtime.Serialization.EnableUnsafeBinaryFormatterSerialization",
        "System.StartupHookProvider.IsSupported",
        "System.Text.Encoding.EnableUnsafeUTF7Encoding",
    };
    for (size_t i = 0; i < COUNT_OF(switched_off); i++)
        runtime_config_add_default(project, switched_off[i], "false");
}

static bool has_kept_accessor(Trimmer *trimmer, Item item) {
    MD_EACH (row, md_method_semantics(item_image(item), item.token))
        if (is_marked(trimmer, item_beside(item, md_get(item_image(item), row, MD_METHOD_SEMANTICS_METHOD)), NEED_ROW))
            return true;
    return false;
}

static bool forwards_kept_type(Trimmer *trimmer, Item forwarder) {
    MdTypeName name = md_type_name(item_image(forwarder), forwarder.token);
    MdToken target = md_get(item_image(forwarder), forwarder.token, MD_EXPORTED_TYPE_IMPLEMENTATION);
    return md_token_table(target) == MD_TABLE_ASSEMBLY_REF &&
           map_get(&trimmer->type_names, hash_combine(hash_string(name.namespace_name), hash_string(name.name)));
}

/* Rows that follow from others which do not refer to them. */
static void mark_dependent_rows(Trimmer *trimmer, Module *module) {
    static const struct {
        MdTable table;
        bool (*stays)(Trimmer *trimmer, Item item);
    } rules[] = {{MD_TABLE_PROPERTY, has_kept_accessor},
                 {MD_TABLE_EVENT, has_kept_accessor},
                 {MD_TABLE_EXPORTED_TYPE, forwards_kept_type}};
    trimmer->cause = (Cause){{module, MD_THIS_MODULE}, "belongs to", false};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        MD_EACH (row, md_all_rows(module_metadata(module), rules[i].table))
            if (!is_marked(trimmer, (Item){module, row}, NEED_ROW) && rules[i].stays(trimmer, (Item){module, row}))
                mark(trimmer, (Item){module, row}, NEED_ROW);
}

static void close_marks(Trimmer *trimmer) {
    do {
        finish_marking(trimmer);
        mark_runtime_consequences(trimmer);
        follow_optional_types(trimmer);
        for (uint32_t i = 0; i < trimmer->loader->project->assemblies.count; i++)
            if (trimmer->modules[i].is_needed)
                mark_dependent_rows(trimmer, &trimmer->loader->modules[i]);
    } while (trimmer->next_work < trimmer->queue.count);
}

/* This comes first, since less of a whole assembly's IL is changed. */
static bool choose_whole_modules(Trimmer *trimmer, Error *error) {
    const Project *project = trimmer->loader->project;
    uint32_t option_count = trimmer->options.kept_assembly_count;
    if (!module_open(&trimmer->loader->modules[0], error))
        return false;
    trimmer->modules[0].is_whole = true;
    for (uint32_t i = 0; i < option_count + project->root_assemblies.count; i++) {
        const char *name =
            i < option_count ? trimmer->options.kept_assemblies[i] : project->root_assemblies.items[i - option_count];
        Module *module = loader_find_module(&trimmer->loader->loader, name, NULL, error);
        if (!module)
            return error_set(error, error->kind, "%s takes the name of one of the program's assemblies: %s",
                             i < option_count ? "--keep" : "TrimmerRootAssembly", error->message);
        trim_module(trimmer, module)->is_whole = true;
        trim_module(trimmer, module)->is_verbatim |= i < option_count || module->is_framework;
    }
    return true;
}

/* In the order in which a chain should rather end. */
static bool mark_roots(Trimmer *trimmer, Error *error) {
    ProjectLoader *loader = trimmer->loader;
    remove_unused_by_runtime(trimmer);
    trimmer->cause = (Cause){.relation = "is the entry point"};
    mark(trimmer, (Item){loader->modules, md_entry_point(module_metadata(loader->modules))}, NEED_BODY);
    mark_module(trimmer, loader->loader.corelib);
    finish_marking(trimmer);
    mark_runtime_roots(trimmer);
    finish_marking(trimmer);
    trimmer->cause = (Cause){.relation = "is in an assembly that is kept whole"};
    for (uint32_t i = 0; i < loader->project->assemblies.count; i++)
        if (trimmer->modules[i].is_whole)
            mark_whole_module(trimmer, &loader->modules[i]);
    ARRAY_EACH (path, &loader->project->root_descriptors)
        if (!follow_descriptor_file(trimmer, *path, error))
            return false;
    return true;
}

static const char *find_setting(void *project, const char *name) {
    return project_setting(project, name);
}

Trimmer *trim_search(ProjectLoader *loader, const TrimOptions *options, Error *error) {
    Trimmer *trimmer = memory_allocate(sizeof *trimmer);
    *trimmer = (Trimmer){
        .loader = loader,
        .options = *options,
        .environment = {.context = (void *)loader->project,
                        .find_native = corelib_find_native,
                        .find_setting = find_setting},
    };
    trimmer->modules = ARENA_ARRAY(&trimmer->arena, TrimModule, loader->project->assemblies.count);
    if (!choose_whole_modules(trimmer, error) || !mark_roots(trimmer, error)) {
        trim_free(trimmer);
        return NULL;
    }
    close_marks(trimmer);
    return trimmer;
}

bool trim_is_uncertain(const Trimmer *trimmer) {
    return trimmer->is_uncertain;
}

void trim_free(Trimmer *trimmer) {
    for (uint32_t i = 0; i < trimmer->loader->project->assemblies.count; i++) {
        TrimModule *module = &trimmer->modules[i];
        for (size_t table = 0; table < MD_TABLE_COUNT; table++)
            free(module->marks[table]);
        text_free(&module->added_strings);
        map_free(&module->user_strings);
        map_free(&module->bodies);
        map_free(&module->substitutions);
        map_free(&module->constants);
    }
    ARRAY_FREE(&trimmer->queue);
    map_free(&trimmer->followers);
    map_free(&trimmer->families);
    map_free(&trimmer->fillers);
    map_free(&trimmer->type_names);
    arena_free(&trimmer->arena);
    free(trimmer);
}

typedef struct Output {
    Trimmer *trimmer;
    Module *module;
} Output;

static bool keeps(void *context, MdToken token) {
    const Output *output = context;
    const TrimModule *module = trim_module(output->trimmer, output->module);
    Item item = {output->module, token};
    if (md_token_table(token) == MD_TABLE_MANIFEST_RESOURCE)
        return !map_get(&module->substitutions, token) && !is_instruction_resource(item);
    if (module->is_whole)
        return true;
    if (md_token_table(token) == MD_TABLE_USER_STRING)
        return map_get(&module->user_strings, token);
    return is_marked(output->trimmer, item, NEED_ROW);
}

static Bytes kept_body(void *context, MdToken token) {
    static const uint8_t damaged[] = {0};
    const Output *output = context;
    const Bytes *changed = map_get(&trim_module(output->trimmer, output->module)->bodies, token);
    if (changed || !is_marked(output->trimmer, (Item){output->module, token}, NEED_BODY))
        return changed ? *changed : (Bytes){0};
    MdBody body;
    Error ignored;
    return md_method_body(module_metadata(output->module), token, &body, &ignored) ? body.whole
                                                                                   : (Bytes){damaged, sizeof damaged};
}

static bool is_satellite_of_needed(Trimmer *trimmer, const Module *satellite) {
    for (uint32_t i = 0; satellite->culture && i < trimmer->loader->project->assemblies.count; i++) {
        const char *name = trimmer->loader->modules[i].name;
        if (trimmer->modules[i].is_needed && !strncasecmp(satellite->name, name, strlen(name)) &&
            !strcasecmp(satellite->name + strlen(name), ".resources"))
            return true;
    }
    return false;
}

Bytes *trim_write(Trimmer *trimmer, Arena *arena) {
    uint32_t count = trimmer->loader->project->assemblies.count;
    Bytes *files = ARENA_ARRAY(arena, Bytes, count);
    Text file = {0};
    for (uint32_t i = 0; i < count; i++) {
        Module *module = &trimmer->loader->modules[i];
        Error ignored;
        const TrimModule *state = &trimmer->modules[i];
        bool is_changed =
            !state->is_whole || (!state->is_verbatim && (state->bodies.count || state->substitutions.count));
        if (state->is_needed && is_changed)
            md_prune(module_metadata(module),
                     &(MdPruning){&(Output){trimmer, module}, keeps, kept_body, MD_BODY_TRIMMED,
                                  text_bytes(&state->added_strings)},
                     &file);
        else if (state->is_whole || (is_satellite_of_needed(trimmer, module) && module_open(module, &ignored)))
            md_strip(module_metadata(module), &file);
        else
            continue;
        uint8_t *copy = arena_allocate(arena, file.size + MD_STRIP_ALIGNMENT);
        copy += -(uintptr_t)copy % MD_STRIP_ALIGNMENT;
        files[i] = (Bytes){memcpy(copy, file.data, file.size), file.size};
    }
    text_free(&file);
    return files;
}
