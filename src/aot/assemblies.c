#include "aot/assemblies.h"

#include "metadata/attribute.h"
#include "metadata/signature.h"

#include <string.h>

static bool takes_string_first(const MdImage *metadata, MdToken member) {
    MdReader reader = md_reader(md_get_blob(metadata, member, MD_MEMBER_REF_SIGNATURE));
    MdMethodHeader header;
    return md_read_method_header(&reader, &header) && md_skip_type(&reader) && md_peek_u8(&reader) == MD_ELEMENT_STRING;
}

/* Whether the assembly can ask for another that is not known until it runs, and that may need any of the framework. */
static bool loads_by_name(const MdImage *metadata) {
    static const struct {
        const char *type;
        const char *method;
    } loaders[] = {
        {"Type", "GetType"},
        {"Assembly", "Load"},
        {"AppDomain", "Load"},
        {"Assembly", "LoadFrom"},
        {"Assembly", "LoadFile"},
        {"Assembly", "UnsafeLoadFrom"},
        {"Assembly", "LoadWithPartialName"},
        {"AppDomain", "ExecuteAssembly"},
        {"AppDomain", "ExecuteAssemblyByName"},
        {"AppDomain", "CreateInstance"},
        {"AppDomain", "CreateInstanceAndUnwrap"},
        {"AppDomain", "CreateInstanceFrom"},
        {"AppDomain", "CreateInstanceFromAndUnwrap"},
        {"Activator", "CreateInstanceFrom"},
        {"AssemblyLoadContext", "LoadFromAssemblyName"},
        {"AssemblyLoadContext", "LoadFromAssemblyPath"},
        {"AssemblyLoadContext", "LoadFromNativeImagePath"},
        {"AssemblyLoadContext", "LoadFromStream"},
        {"AssemblyDependencyResolver", ".ctor"}, /* which kiln serves with System.Text.Json */
    };
    MD_EACH (member, md_all_rows(metadata, MD_TABLE_MEMBER_REF)) {
        const char *type = md_type_name(metadata, md_get(metadata, member, MD_MEMBER_REF_CLASS)).name;
        const char *method = md_get_string(metadata, member, MD_MEMBER_REF_NAME);
        for (size_t i = 0; i < COUNT_OF(loaders); i++)
            if (!strcmp(type, loaders[i].type) && !strcmp(method, loaders[i].method))
                return true;
        /* Its other overloads, which most programs use, take a type. */
        if (!strcmp(type, "Activator") && !strcmp(method, "CreateInstance") && takes_string_first(metadata, member))
            return true;
    }
    return false;
}

static Module *find_assembly(ProjectLoader *loader, const char *name) {
    Error ignored;
    return loader_find_module(&loader->loader, name, NULL, &ignored);
}

static uint32_t parameter_count(const MdImage *metadata, MdToken member) {
    MdReader reader = md_reader(md_get_blob(metadata, member, MD_MEMBER_REF_SIGNATURE));
    MdMethodHeader header;
    return md_read_method_header(&reader, &header) ? header.parameter_count : 0;
}

/* To avoid circular references, the framework reaches some of its own assemblies by name. */
static const char *hidden_dependency(const MdImage *metadata, MdToken member) {
    static const struct {
        const char *type;
        const char *method;
        uint32_t parameter_count;
        const char *assembly;
    } dependencies[] = {
        {"DefaultValueAttribute", ".ctor", 2, "System.ComponentModel.TypeConverter"},
        {"AppDomain", "SetPrincipalPolicy", 1, "System.Security.Claims"},
        {"EventListener", ".ctor", 0, "System.Diagnostics.DiagnosticSource"},
        {"EventSource", "GetSources", 0, "System.Diagnostics.DiagnosticSource"},
        {"AsymmetricAlgorithm", "FromXmlString", 1, "System.Private.Xml.Linq"},
        {"X509Chain", "Build", 1, "System.Net.Http"},
        {"X509Certificate2", "Verify", 0, "System.Net.Http"},
    };
    const char *method = md_get_string(metadata, member, MD_MEMBER_REF_NAME);
    for (size_t i = 0; i < COUNT_OF(dependencies); i++)
        if (!strcmp(method, dependencies[i].method) &&
            !strcmp(md_type_name(metadata, md_get(metadata, member, MD_MEMBER_REF_CLASS)).name, dependencies[i].type) &&
            parameter_count(metadata, member) == dependencies[i].parameter_count)
            return dependencies[i].assembly;
    return NULL;
}

uint32_t assemblies_index(const AssemblyList *list, const Module *module) {
    uint32_t index = 0;
    while (index < list->count && list->items[index] != module)
        index++;
    return index;
}

static void add_alone(AssemblyList *list, ProjectLoader *loader, Module *module) {
    Error ignored;
    if (module && assemblies_index(list, module) == list->count && module_open(module, &ignored))
        ARRAY_PUSH(&loader->arena, list, module);
}

typedef struct Addition {
    AssemblyList *list;
    ProjectLoader *loader;
} Addition;

static void add_mentioned(void *context, Module *module) {
    const Addition *addition = context;
    add_alone(addition->list, addition->loader, module);
}

static void add_accessed(AssemblyList *list, ProjectLoader *loader, const MdImage *metadata) {
    MD_EACH (attribute, md_all_rows(metadata, MD_TABLE_CUSTOM_ATTRIBUTE)) {
        if (!md_attribute_is(metadata, attribute, "System.Runtime.CompilerServices", "UnsafeAccessorTypeAttribute"))
            continue;
        MdReader arguments = md_attribute_arguments(metadata, attribute);
        Bytes name = md_read_attribute_string(&arguments);
        if (name.size)
            project_for_assemblies_in(loader, name, add_mentioned, &(Addition){list, loader});
    }
}

static void add_dependencies(AssemblyList *list, ProjectLoader *loader, Module *module) {
    const MdImage *metadata = module_metadata(module);
    MD_EACH (reference, md_all_rows(metadata, MD_TABLE_ASSEMBLY_REF)) {
        Error ignored;
        add_alone(list, loader, module_resolve_reference(module, reference, &ignored));
    }
    MD_EACH (member, md_all_rows(metadata, MD_TABLE_MEMBER_REF)) {
        const char *name = hidden_dependency(metadata, member);
        if (name)
            add_alone(list, loader, find_assembly(loader, name));
    }
    if (!module->is_framework)
        add_accessed(list, loader, metadata);
}

void assemblies_add(AssemblyList *list, ProjectLoader *loader, Module *module) {
    uint32_t next = list->count;
    for (add_alone(list, loader, module); next < list->count; next++)
        add_dependencies(list, loader, list->items[next]);
}

bool assemblies_choose(AssemblyList *list, ProjectLoader *loader, const AotOptions *options, Error *error) {
    uint32_t count = loader->project->assemblies.count;
    /* The trimmer has left only what it needs. */
    bool keeps_all = options->trimming != AOT_TRIM_SAFE;
    for (uint32_t i = 0; i < count; i++) {
        Module *module = &loader->modules[i];
        if (i > 0 && module->is_framework)
            continue;
        assemblies_add(list, loader, module);
        keeps_all = keeps_all || (module->details && loads_by_name(module_metadata(module)));
    }
    assemblies_add(list, loader, loader->loader.corelib);
    for (uint32_t i = 0; i < options->kept_assembly_count; i++) {
        Module *module = loader_find_module(&loader->loader, options->kept_assemblies[i], NULL, error);
        if (!module)
            return error_set(error, error->kind, "--keep takes the name of one of the program's assemblies: %s",
                             error->message);
        assemblies_add(list, loader, module);
    }
    for (uint32_t i = 0; keeps_all && i < count; i++)
        assemblies_add(list, loader, &loader->modules[i]);
    return true;
}
