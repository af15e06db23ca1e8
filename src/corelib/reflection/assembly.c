/* RuntimeAssembly: an assembly's name, place, references and resources. */
#include "corelib/reflection/internal.h"

#include "metadata/identity.h"
#include "platform/system.h"
#include "types/name.h"

#include <string.h>

BIND_METHOD(name_from_parts, "System.Reflection.AssemblyName", ".ctor", "NativeAssemblyNameParts*");
BIND_METHOD(on_resource_resolve, "System.Runtime.Loader.AssemblyLoadContext", "OnResourceResolve",
            "RuntimeAssembly,String");

Object *reflection_assembly_name(const MdAssemblyName *name) {
    AssemblyNameParts parts = {.name = reflection_utf16(name->name),
                               .culture = reflection_utf16(name->culture),
                               .public_key = name->public_key.data ? name->public_key.data : (const uint8_t *)"",
                               .public_key_size = (int32_t)name->public_key.size,
                               .flags = name->flags};
    memcpy(parts.version, name->version, sizeof parts.version);
    const AssemblyNameParts *argument = &parts;
    return reflection_construct(bound_method(&name_from_parts), (void *[]){&argument});
}

MdAssemblyName reflection_name_from_parts(const AssemblyNameParts *parts) {
    MdAssemblyName name = {.name = parts->name ? reflection_utf8(parts->name) : "",
                           .culture = parts->culture ? reflection_utf8(parts->culture) : "",
                           .flags = parts->flags,
                           .public_key = {parts->public_key, (size_t)parts->public_key_size}};
    memcpy(name.version, parts->version, sizeof name.version);
    return name;
}

static MdAssemblyName name_of(Module *module) {
    return md_assembly_name(module_metadata(module));
}

MdToken reflection_assembly_token(void) {
    return MD_THIS_ASSEMBLY;
}

void reflection_assembly_full_name(QCALL_MODULE(module), String **result) {
    Text text = {0};
    module_write_display_name(&text, module);
    *result = runtime_string_from_text(&text);
}

void reflection_assembly_simple_name(QCALL_MODULE(module), String **result) {
    *result = runtime_string_from_utf8(name_of(module).name);
}

void reflection_assembly_culture(QCALL_MODULE(module), String **result) {
    *result = runtime_string_from_utf8(name_of(module).culture);
}

void reflection_assembly_version(QCALL_MODULE(module), int32_t *major, int32_t *minor, int32_t *build,
                                 int32_t *revision) {
    MdAssemblyName name = name_of(module);
    *major = name.version[0];
    *minor = name.version[1];
    *build = name.version[2];
    *revision = name.version[3];
}

void reflection_assembly_public_key(QCALL_MODULE(module), Array **result) {
    *result = reflection_byte_array(name_of(module).public_key);
}

uint32_t reflection_assembly_flags(QCALL_MODULE(module)) {
    return name_of(module).flags;
}

uint32_t reflection_assembly_hash_algorithm(QCALL_MODULE(module)) {
    return md_get(module_metadata(module), reflection_assembly_token(), MD_ASSEMBLY_HASH_ALGORITHM);
}

void reflection_assembly_runtime_version(QCALL_MODULE(module), String **result) {
    *result = runtime_string_from_utf8(md_headers(module_metadata(module))->runtime_version);
}

static bool has_location(const Module *module) {
    return module->path || runtime_program_has(module);
}

void reflection_write_location(Text *text, const Module *module) {
    if (!has_location(module))
        return;
    if (module->path) {
        text_append(text, module->path);
        return;
    }
    text_append(text, runtime.base_directory);
    if (module->culture)
        text_format(text, "%s" PATH_SEPARATOR, module->culture);
    text_format(text, "%s.dll", module->name);
}

void reflection_assembly_location(QCALL_MODULE(module), String **result) {
    Text text = {0};
    reflection_write_location(&text, module);
    *result = runtime_string_from_text(&text);
}

int32_t reflection_assembly_code_base(QCALL_MODULE(module), String **result) {
    Text text = {0};
    text_append(&text, "file://");
    reflection_write_location(&text, module);
    *result = runtime_string_from_text(&text);
    return has_location(module);
}

void reflection_assembly_entry_point(QCALL_MODULE(module), Object **result) {
    MdToken token = md_entry_point(module_metadata(module));
    if (token)
        *result = runtime_method_object(OR_THROW(resolve_method, module, token, (GenericContext){0}));
}

void reflection_assembly_references(QCALL_MODULE(module), Array **result) {
    const MdImage *image = module_metadata(module);
    MdRange rows = md_all_rows(image, MD_TABLE_ASSEMBLY_REF);
    *result = runtime_new_vector_of(bound_type(&name_from_parts), rows.count);
    for (uint32_t i = 0; i < rows.count; i++) {
        MdAssemblyName name = md_assembly_ref_name(image, md_range_at(rows, i));
        reflection_set_element(*result, i, reflection_assembly_name(&name));
    }
}

int32_t reflection_assembly_metadata(QCALL_MODULE(module), const uint8_t **start, uint32_t *size) {
    Bytes bytes = module->is_dynamic ? (Bytes){0} : md_metadata_bytes(module_metadata(module));
    *start = bytes.data;
    *size = (uint32_t)bytes.size;
    return bytes.data != NULL;
}

/* Manifest resources. */

void reflection_assembly_resource_names(QCALL_MODULE(module), Array **result) {
    const MdImage *image = module_metadata(module);
    MdRange rows = md_all_rows(image, MD_TABLE_MANIFEST_RESOURCE);
    *result = runtime_new_vector_of(runtime_known(KNOWN_STRING), rows.count);
    for (uint32_t i = 0; i < rows.count; i++) {
        const char *name = md_get_string(image, md_range_at(rows, i), MD_MANIFEST_RESOURCE_NAME);
        reflection_set_element(*result, i, runtime_string_from_utf8(name));
    }
}

typedef struct Resource {
    Module *module;
    Bytes bytes; /* `data` is NULL when there is none */
} Resource;

static Resource find_declared_resource(Module *module, const char *name) {
    /* The bound ends a circle of assemblies that each point to the next. */
    for (uint32_t left = runtime.program->module_count; left > 0; left--) {
        const MdImage *image = module_metadata(module);
        MdToken row = md_find_resource(image, name);
        MdToken elsewhere = md_get(image, row, MD_MANIFEST_RESOURCE_IMPLEMENTATION);
        if (md_token_table(elsewhere) != MD_TABLE_ASSEMBLY_REF)
            return (Resource){module, row ? md_resource_bytes(image, row) : (Bytes){0}};
        module = OR_THROW(module_resolve_reference, module, elsewhere);
    }
    return (Resource){0};
}

static Resource find_resource(Module *module, const uint16_t *name_utf16) {
    if (!name_utf16)
        runtime_throw_resource("System.ArgumentNullException", "ArgumentNull_String", NULL);
    if (!*name_utf16)
        runtime_throw_resource(ARGUMENT_EXCEPTION, "Format_StringZeroLength", NULL);
    const char *name = reflection_utf8(name_utf16);
    Resource resource = find_declared_resource(module, name);
    if (resource.bytes.data)
        return resource;
    Object *(*ask)(Object *, String *) = bound_entry(&on_resource_resolve);
    Object *offered = ask(runtime_assembly_object(module), runtime_string_from_utf8(name));
    return offered ? find_declared_resource(runtime_module_from_assembly(offered), name) : resource;
}

const uint8_t *reflection_assembly_resource(QCALL_MODULE(module), const uint16_t *name, uint32_t *size) {
    Bytes bytes = find_resource(module, name).bytes;
    *size = (uint32_t)bytes.size;
    return bytes.data;
}

/* Returns a ResourceLocation. */
int32_t reflection_assembly_resource_info(QCALL_MODULE(module), const uint16_t *name, Object **container,
                                          UNUSED String **file_name) {
    enum { ABSENT = -1, EMBEDDED = 1, IN_ANOTHER_ASSEMBLY = 2, IN_MANIFEST_FILE = 4 };
    Resource resource = find_resource(module, name);
    if (!resource.bytes.data)
        return ABSENT;
    if (resource.module == module)
        return EMBEDDED | IN_MANIFEST_FILE;
    *container = runtime_assembly_object(resource.module);
    return EMBEDDED | IN_MANIFEST_FILE | IN_ANOTHER_ASSEMBLY;
}

void reflection_entry_assembly(Object **result) {
    *result = runtime_assembly_object(&runtime.program->modules[0]);
}

void reflection_executing_assembly(const StackMark *mark, Object **result) {
    Method *caller = reflection_find_caller(*mark);
    *result = runtime_assembly_object(caller ? method_module(caller) : runtime_loader.corelib);
}

// clang-format off
ENTRY_POINT_AREA(assembly,
    FCALL("System.Reflection.RuntimeAssembly", "GetTokenInternal", reflection_assembly_token),
    QCALL("AssemblyNative_GetFullName", reflection_assembly_full_name),
    QCALL("AssemblyNative_GetSimpleName", reflection_assembly_simple_name),
    QCALL("AssemblyNative_GetLocale", reflection_assembly_culture),
    QCALL("AssemblyNative_GetVersion", reflection_assembly_version),
    QCALL("AssemblyNative_GetPublicKey", reflection_assembly_public_key),
    QCALL("AssemblyNative_GetFlags", reflection_assembly_flags),
    QCALL("AssemblyNative_GetHashAlgorithm", reflection_assembly_hash_algorithm),
    QCALL("AssemblyNative_GetImageRuntimeVersion", reflection_assembly_runtime_version),
    QCALL("AssemblyNative_GetLocation", reflection_assembly_location),
    QCALL("AssemblyNative_GetCodeBase", reflection_assembly_code_base),
    QCALL("AssemblyNative_GetEntryPoint", reflection_assembly_entry_point),
    QCALL("AssemblyNative_GetReferencedAssemblies", reflection_assembly_references),
    QCALL("AssemblyNative_InternalTryGetRawMetadata", reflection_assembly_metadata),
    QCALL("AssemblyNative_GetManifestResourceNames", reflection_assembly_resource_names),
    QCALL("AssemblyNative_GetResource", reflection_assembly_resource),
    QCALL("AssemblyNative_GetManifestResourceInfo", reflection_assembly_resource_info),
    QCALL("AssemblyNative_GetEntryAssembly", reflection_entry_assembly),
    QCALL("AssemblyNative_GetExecutingAssembly", reflection_executing_assembly));
// clang-format on
