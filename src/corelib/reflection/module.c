/* ModuleHandle and RuntimeModule, and finding an assembly's types. */
#include "corelib/reflection/internal.h"

#include <string.h>

BIND_METHOD(load_failure, "System.Reflection.ReflectionTypeLoadException", ".ctor", "Type[],Exception[],String");

MdToken reflection_module_token(void) {
    return MD_THIS_MODULE;
}

static const char *scope_name(Module *module) {
    return md_get_string(module_metadata(module), reflection_module_token(), MD_MODULE_NAME);
}

void reflection_module_scope_name(QCALL_MODULE(module), String **result) {
    *result = runtime_string_from_utf8(scope_name(module));
}

void reflection_module_path(QCALL_MODULE(module), String **result) {
    Text text = {0};
    if (module->is_dynamic)
        text_append(&text, "<In Memory Module>");
    else
        reflection_write_location(&text, module);
    if (!text.size)
        text_append(&text, "<Unknown>");
    *result = runtime_string_from_text(&text);
}

Type *reflection_global_type(Module *module) {
    return reflection_defined_type(module, md_token(MD_TABLE_TYPE_DEF, GLOBAL_TYPE_ROW));
}

void reflection_module_global_type(QCALL_MODULE(module), Object **result) {
    *result = runtime_type_object(reflection_global_type(module));
}

int32_t reflection_module_stream_version(QCALL_MODULE(module)) {
    const MdHeaders *headers = md_headers(module_metadata(module));
    return headers->tables_major_version << 16 | headers->tables_minor_version;
}

void reflection_module_kind(QCALL_MODULE(module), uint32_t *kind, uint32_t *machine) {
    enum { IL_ONLY = 1, REQUIRED_32_BIT = 2, PE32_PLUS = 4, PREFERRED_32_BIT = 16 };
    const MdHeaders *headers = md_headers(module_metadata(module));
    *kind = (headers->cli_flags & MD_CLI_IL_ONLY ? IL_ONLY : 0) | (headers->is_pe32_plus ? PE32_PLUS : 0);
    if (headers->cli_flags & MD_CLI_32BIT_REQUIRED)
        *kind |= headers->cli_flags & MD_CLI_32BIT_PREFERRED ? PREFERRED_32_BIT : REQUIRED_32_BIT;
    *machine = headers->machine;
    if (module->is_dynamic)
        *kind = *machine = 0;
}

/* Tokens. */

static GenericContext context_from(void **types, int32_t type_count, void **methods, int32_t method_count) {
    return (GenericContext){reflection_types_from_handles(types, type_count),
                            reflection_types_from_handles(methods, method_count)};
}

void reflection_module_resolve_type(QCALL_MODULE(module), MdToken token, void **types, int32_t type_count,
                                    void **methods, int32_t method_count, Object **result) {
    GenericContext context = context_from(types, type_count, methods, method_count);
    *result = runtime_type_object(OR_THROW(resolve_type, module, token, context));
}

Method *reflection_module_resolve_method(QCALL_MODULE(module), MdToken token, void **types, int32_t type_count,
                                         void **methods, int32_t method_count) {
    return OR_THROW(resolve_method, module, token, context_from(types, type_count, methods, method_count));
}

void reflection_module_resolve_field(QCALL_MODULE(module), MdToken token, void **types, int32_t type_count,
                                     void **methods, int32_t method_count, Object **result) {
    Field *field = OR_THROW(resolve_field, module, token, context_from(types, type_count, methods, method_count));
    /* CoreLib then looks for it in metadata. */
    if (field->storage == FIELD_LITERAL)
        runtime_throw_new("System.MissingFieldException", NULL);
    *result = runtime_field_object(field->owner, field->token);
}

/* Lists of types. */

typedef struct TypeLoad {
    Module *module;
    MdToken token;
    Object *result;
} TypeLoad;

static void load_type_object(void *context) {
    TypeLoad *load = context;
    load->result = runtime_type_object(reflection_defined_type(load->module, load->token));
}

static Array *first_elements(Array *references, uint32_t count) {
    Array *copy = runtime_new_vector(references->type, count);
    for (uint32_t i = 0; i < count; i++)
        reflection_set_element(copy, i, ((Object **)references->data)[i]);
    return copy;
}

void reflection_module_types(QCALL_MODULE(module), Array **result) {
    uint32_t count = MAX(md_row_count(module_metadata(module), MD_TABLE_TYPE_DEF), GLOBAL_TYPE_ROW) - GLOBAL_TYPE_ROW;
    Array *types = runtime_new_vector_of(runtime_known(KNOWN_RUNTIME_TYPE), count);
    Array *failures = runtime_new_vector_of(runtime_known(KNOWN_EXCEPTION), count);
    uint32_t failure_count = 0, type_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        TypeLoad load = {module, md_token(MD_TABLE_TYPE_DEF, GLOBAL_TYPE_ROW + 1 + i), NULL};
        if (md_type_is_trimmed(module_metadata(module), load.token))
            continue;
        Object *failure = runtime_try(load_type_object, &load);
        if (failure)
            reflection_set_element(failures, failure_count++, failure);
        else
            reflection_set_element(types, type_count++, load.result);
    }
    if (type_count + failure_count < count)
        types = first_elements(types, type_count + failure_count);
    if (failure_count) {
        failures = first_elements(failures, failure_count);
        String *message = runtime_string_from_utf8("Unable to load one or more of the requested types.");
        runtime_throw(reflection_construct(bound_method(&load_failure), (void *[]){&types, &failures, &message}));
    }
    *result = types;
}

void reflection_assembly_exported_types(QCALL_MODULE(module), Array **result) {
    const MdImage *image = module_metadata(module);
    Array *types = runtime_new_vector_of(runtime_known(KNOWN_TYPE), md_row_count(image, MD_TABLE_TYPE_DEF));
    uint32_t count = 0;
    MD_EACH (token, md_all_rows(image, MD_TABLE_TYPE_DEF))
        if (reflection_is_exported(image, token))
            reflection_set_element(types, count++, runtime_type_object(reflection_defined_type(module, token)));
    *result = first_elements(types, count);
}

/* Types by name. CoreLib has parsed the name; what is not found is null. */

static bool names_match(const char *left, const char *right, bool ignores_case) {
    if (!ignores_case)
        return strcmp(left, right) == 0;
    return reflection_equal_ignoring_case(string_bytes(left), string_bytes(right));
}

MdTypeName reflection_split_name(const char *full_name) {
    const char *dot = strrchr(full_name, '.');
    if (!dot)
        return (MdTypeName){"", full_name};
    if (dot > full_name && dot[-1] == '.') /* the second dot belongs to the name */
        dot--;
    size_t length = (size_t)(dot - full_name);
    return (MdTypeName){memcpy(reflection_scratch(length + 1), full_name, length), dot + 1};
}

static bool row_is_named(const MdImage *image, MdToken type, MdTypeName wanted, bool ignores_case) {
    MdTypeName name = md_type_name(image, type);
    return names_match(name.name, wanted.name, ignores_case) &&
           names_match(name.namespace_name, wanted.namespace_name, ignores_case);
}

static Type *find_top_level(Module *module, MdTypeName name) {
    Error error;
    Type *type = module_find_type(module, name.namespace_name, name.name, &error);
    if (!type && error.kind != ERROR_TYPE_LOAD)
        runtime_throw_error(&error);
    return type;
}

static Type *find_top_level_ignoring_case(Module *module, MdTypeName name) {
    const MdImage *image = module_metadata(module);
    const MdTable tables[] = {MD_TABLE_TYPE_DEF, MD_TABLE_EXPORTED_TYPE};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        MD_EACH (row, md_all_rows(image, tables[i])) {
            Type *type = row_is_named(image, row, name, true) ? find_top_level(module, md_type_name(image, row)) : NULL;
            if (type)
                return type;
        }
    }
    return NULL;
}

static Type *find_nested(Type *outer, MdTypeName name, bool ignores_case) {
    const MdImage *image = module_metadata(outer->module);
    for (MdToken nested = 0; (nested = md_next_nested_type(image, outer->token, nested));)
        if (row_is_named(image, nested, name, ignores_case))
            return OR_THROW(type_from_definition, outer->module, nested);
    return NULL;
}

void reflection_assembly_type(QCALL_MODULE(module), const char *name, const char **nested, int32_t nested_count,
                              Object **result) {
    Type *type = find_top_level(module, reflection_split_name(name));
    for (int32_t i = 0; type && i < nested_count; i++)
        type = find_nested(type, reflection_split_name(nested[i]), false);
    *result = type ? reflection_type_object(type) : NULL;
}

void reflection_assembly_type_ignoring_case(QCALL_MODULE(module), const uint16_t *name, const uint16_t **nested,
                                            int32_t nested_count, Object **result) {
    Type *type = find_top_level_ignoring_case(module, reflection_split_name(reflection_utf8(name)));
    for (int32_t i = 0; type && i < nested_count; i++)
        type = find_nested(type, reflection_split_name(reflection_utf8(nested[i])), true);
    *result = type ? reflection_type_object(type) : NULL;
}

/* Null for a nested type, which CoreLib reaches from the one that encloses it. */
void reflection_assembly_forwarded_type(QCALL_MODULE(module), MdToken exported, Object **result) {
    const MdImage *image = module_metadata(module);
    if (md_token_table(md_get(image, exported, MD_EXPORTED_TYPE_IMPLEMENTATION)) != MD_TABLE_ASSEMBLY_REF)
        return;
    MdTypeName name = md_type_name(image, exported);
    *result = reflection_type_object(OR_THROW(module_find_type, module, name.namespace_name, name.name));
}

/* An assembly's one module. */

Object *reflection_assembly_module(Object *assembly) {
    return runtime_module_object(runtime_module_from_assembly(assembly));
}

void reflection_assembly_module_slow(Object **assembly, Object **result) {
    *result = reflection_assembly_module(*assembly);
}

void reflection_assembly_module_named(QCALL_MODULE(module), const uint16_t *name, Object **result) {
    if (!name)
        runtime_throw_resource("System.ArgumentNullException", "ArgumentNull_FileName", NULL);
    if (!*name)
        runtime_throw_resource(ARGUMENT_EXCEPTION, "Argument_EmptyFileName", NULL);
    if (names_match(scope_name(module), reflection_utf8(name), true))
        *result = runtime_module_object(module);
}

void reflection_assembly_modules(QCALL_MODULE(module), UNUSED int32_t loads, UNUSED int32_t with_resources,
                                 Array **result) {
    Object *object = runtime_module_object(module);
    *result = runtime_new_vector_of(object->type, 1);
    reflection_set_element(*result, 0, object);
}

// clang-format off
ENTRY_POINT_AREA(module,
    QCALL("ModuleHandle_GetToken", reflection_module_token),
    QCALL("RuntimeModule_GetScopeName", reflection_module_scope_name),
    QCALL("RuntimeModule_GetFullyQualifiedName", reflection_module_path),
    QCALL("ModuleHandle_GetModuleType", reflection_module_global_type),
    QCALL("ModuleHandle_GetMDStreamVersion", reflection_module_stream_version),
    QCALL("ModuleHandle_GetPEKind", reflection_module_kind),
    QCALL("ModuleHandle_ResolveType", reflection_module_resolve_type),
    QCALL("ModuleHandle_ResolveMethod", reflection_module_resolve_method),
    QCALL("ModuleHandle_ResolveField", reflection_module_resolve_field),
    QCALL("RuntimeModule_GetTypes", reflection_module_types),
    QCALL("AssemblyNative_GetExportedTypes", reflection_assembly_exported_types),
    QCALL("AssemblyNative_GetTypeCore", reflection_assembly_type),
    QCALL("AssemblyNative_GetTypeCoreIgnoreCase", reflection_assembly_type_ignoring_case),
    QCALL("AssemblyNative_GetForwardedType", reflection_assembly_forwarded_type),
    FCALL("System.Reflection.RuntimeAssembly", "GetManifestModule", reflection_assembly_module),
    QCALL("AssemblyHandle_GetManifestModuleSlow", reflection_assembly_module_slow),
    QCALL("AssemblyNative_GetModule", reflection_assembly_module_named),
    QCALL("AssemblyNative_GetModules", reflection_assembly_modules));
// clang-format on
