/* TypeBuilder and the builders of members: the rows that define things. */
#include "corelib/emit/internal.h"

#include "corelib/emit/emit.h"
#include "metadata/signature.h"

#include <string.h>

BIND_METHOD(on_type_resolve, "System.Runtime.Loader.AssemblyLoadContext", "OnTypeResolve", "RuntimeAssembly,String");

/* The flags that follow from other metadata, and that a caller cannot set. */
enum {
    RESERVED_TYPE_FLAGS = 0x40800,
    RESERVED_METHOD_FLAGS = 0xD000,
    RESERVED_FIELD_FLAGS = 0x9500,
    RESERVED_PARAM_FLAGS = 0xF000,
    RESERVED_PROPERTY_FLAGS = 0xF400,
    RESERVED_EVENT_FLAGS = 0x0400,
};

static uint16_t settable(uint32_t flags, uint32_t reserved) {
    return (uint16_t)(flags & ~reserved);
}

/* CoreLib has no token for <Module>. */
static MdToken type_or_global(MdToken type) {
    return md_token_row(type) ? type : md_token(MD_TABLE_TYPE_DEF, GLOBAL_TYPE_ROW);
}

/* Types. */

void emit_set_parent(QCALL_MODULE(module), MdToken type, MdToken parent) {
    md_set(module_emitted_image(module), type, MD_TYPE_DEF_EXTENDS, parent);
}

void emit_add_interface(QCALL_MODULE(module), MdToken type, MdToken interface) {
    md_add_unique_row(module_emitted_image(module), MD_TABLE_INTERFACE_IMPL,
                      MD_ROW([MD_INTERFACE_IMPL_CLASS] = type, [MD_INTERFACE_IMPL_INTERFACE] = interface));
}

/* Lists of tokens end with one that has no row, and may be NULL. */
MdToken emit_define_type(QCALL_MODULE(module), const uint16_t *full_name, MdToken parent, uint32_t flags,
                         MdToken enclosing, const MdToken *interfaces) {
    MdTypeName name = reflection_split_name(reflection_utf8(full_name));
    MdToken type = module_declare_type(module, emit_token_or_none(enclosing), name);
    if (!type)
        runtime_throw_resource(ARGUMENT_EXCEPTION, "Argument_DuplicateTypeName", NULL);
    md_set(module_emitted_image(module), type, MD_TYPE_DEF_FLAGS, flags & ~(uint32_t)RESERVED_TYPE_FLAGS);
    emit_set_parent(NULL, module, type, parent);
    for (; interfaces && md_token_row(*interfaces); interfaces++)
        emit_add_interface(NULL, module, type, *interfaces);
    return type;
}

MdToken emit_define_generic_parameter(QCALL_MODULE(module), const uint16_t *name, MdToken owner, uint32_t flags,
                                      uint32_t position, const MdToken *constraints) {
    MdImage *image = module_emitted_image(module);
    MdToken parameter =
        md_add_row(image, MD_TABLE_GENERIC_PARAM,
                   MD_ROW([MD_GENERIC_PARAM_NUMBER] = position, [MD_GENERIC_PARAM_FLAGS] = (uint16_t)flags,
                          [MD_GENERIC_PARAM_OWNER] = owner, [MD_GENERIC_PARAM_NAME] = emit_name(module, name)));
    for (; constraints && md_token_row(*constraints); constraints++)
        md_add_row(image, MD_TABLE_GENERIC_PARAM_CONSTRAINT,
                   MD_ROW([MD_GENERIC_PARAM_CONSTRAINT_OWNER] = parameter, [MD_GENERIC_PARAM_CONSTRAINT_CONSTRAINT] =
                                                                               *constraints));
    return parameter;
}

void emit_set_class_layout(QCALL_MODULE(module), MdToken type, uint32_t packing, uint32_t size) {
    md_put_row(module_emitted_image(module), MD_TABLE_CLASS_LAYOUT,
               MD_ROW([MD_CLASS_LAYOUT_PACKING_SIZE] = (uint16_t)packing, [MD_CLASS_LAYOUT_CLASS_SIZE] = size,
                      [MD_CLASS_LAYOUT_PARENT] = type));
}

void emit_create_type(QCALL_MODULE(module), MdToken type, Object **result) {
    module_complete_type(module, type_or_global(type));
    if (md_token_row(type))
        *result = runtime_type_object(OR_THROW(resolve_type, module, type, (GenericContext){0}));
}

typedef struct AwaitedType {
    Module *module;
    MdToken token;
} AwaitedType;

/* The event names a nested type without what encloses it. */
static void raise_type_resolve(void *context) {
    const AwaitedType *type = context;
    Object *assembly = runtime_assembly_object(type->module);
    Object *(*raise)(Object *, String *) = bound_entry(&on_type_resolve);
    MdTypeName name = md_type_name(module_metadata(type->module), type->token);
    Text text = {0};
    md_append_type_name(&text, name);
    raise(assembly, runtime_string_from_text(&text));
}

/* If a handler throws, the loader reports the type as missing. */
void emit_ask_for_type(UNUSED void *unused, Module *module, MdToken type) {
    runtime_try(raise_type_resolve, &(AwaitedType){module, type});
}

/* Methods. */

MdToken emit_define_method(QCALL_MODULE(module), MdToken type, const uint16_t *utf16_name, const uint8_t *signature,
                           uint32_t size, uint32_t flags) {
    MdImage *image = module_emitted_image(module);
    const char *name = reflection_utf8(utf16_name);
    flags = settable(flags, RESERVED_METHOD_FLAGS);
    if (strcmp(name, ".ctor") == 0 || strcmp(name, ".cctor") == 0)
        flags |= MD_METHOD_SPECIAL_NAME | MD_METHOD_RT_SPECIAL_NAME;
    return md_add_member(image, type_or_global(type), MD_TABLE_METHOD_DEF,
                         MD_ROW([MD_METHOD_DEF_FLAGS] = flags, [MD_METHOD_DEF_NAME] = md_add_string(image, name),
                                [MD_METHOD_DEF_SIGNATURE] = emit_blob(module, signature, size)));
}

MdToken emit_define_parameter(QCALL_MODULE(module), MdToken method, uint32_t position, uint32_t flags,
                              const uint16_t *name) {
    return md_add_member(module_emitted_image(module), method, MD_TABLE_PARAM,
                         MD_ROW([MD_PARAM_FLAGS] = settable(flags, RESERVED_PARAM_FLAGS),
                                [MD_PARAM_SEQUENCE] = (uint16_t)position, [MD_PARAM_NAME] = emit_name(module, name)));
}

void emit_set_implementation_flags(QCALL_MODULE(module), MdToken method, uint32_t flags) {
    md_set(module_emitted_image(module), method, MD_METHOD_DEF_IMPL_FLAGS, (uint16_t)flags);
}

void emit_define_override(QCALL_MODULE(module), MdToken type, MdToken body, MdToken declaration) {
    md_add_row(module_emitted_image(module), MD_TABLE_METHOD_IMPL,
               MD_ROW([MD_METHOD_IMPL_CLASS] = type, [MD_METHOD_IMPL_BODY] = body,
                      [MD_METHOD_IMPL_DECLARATION] = declaration));
}

/* CoreLib's ExceptionHandler. */
typedef struct Handler {
    MdToken catch_type;
    uint32_t try_start;
    uint32_t try_end;
    uint32_t filter_start;
    uint32_t handler_start;
    uint32_t handler_end;
    uint32_t kind;
} Handler;

static MdClause clause_of(const Handler *handler) {
    MdClause clause = {.kind = handler->kind,
                       .try_offset = handler->try_start,
                       .try_length = handler->try_end - handler->try_start,
                       .handler_offset = handler->handler_start,
                       .handler_length = handler->handler_end - handler->handler_start};
    if (handler->kind == MD_CLAUSE_FILTER)
        clause.filter_offset = handler->filter_start;
    else if (handler->kind == MD_CLAUSE_CATCH)
        clause.catch_type = handler->catch_type;
    return clause;
}

/* CoreLib also passes where the IL holds tokens, which is of no use as tokens never change. */
void emit_set_body(QCALL_MODULE(module), MdToken method, int32_t init_locals, const uint8_t *il, uint32_t il_size,
                   const uint8_t *locals, uint32_t locals_size, uint32_t max_stack, const Handler *handlers,
                   uint32_t handler_count) {
    if (!il_size)
        return;
    MdClause *clauses = reflection_scratch(handler_count * sizeof *clauses);
    for (uint32_t i = 0; i < handler_count; i++)
        clauses[i] = clause_of(&handlers[i]);
    MdBody body = {.il = {il, il_size},
                   .max_stack = MIN(max_stack, UINT16_MAX),
                   .locals = emit_signature_token(NULL, module, locals, locals_size),
                   .init_locals = init_locals,
                   .has_fat_clauses = true,
                   .clause_count = handler_count,
                   .clauses = (const uint8_t *)clauses};
    MdImage *image = module_emitted_image(module);
    md_set(image, method, MD_METHOD_DEF_RVA, md_add_body(image, &body));
}

void emit_import_method(Module *module, MdToken method, const char *library, const char *name, uint32_t flags) {
    MdImage *image = module_emitted_image(module);
    MdToken scope =
        md_add_unique_row(image, MD_TABLE_MODULE_REF, MD_ROW([MD_MODULE_REF_NAME] = md_add_string(image, library)));
    md_put_row(image, MD_TABLE_IMPL_MAP,
               MD_ROW([MD_IMPL_MAP_FLAGS] = (uint16_t)flags, [MD_IMPL_MAP_MEMBER] = method,
                      [MD_IMPL_MAP_IMPORT_NAME] = md_add_string(image, name), [MD_IMPL_MAP_IMPORT_SCOPE] = scope));
    md_add_flags(image, method, MD_METHOD_DEF_FLAGS, MD_METHOD_PINVOKE);
}

void emit_set_pinvoke(QCALL_MODULE(module), const uint16_t *library, const uint16_t *name, MdToken method,
                      uint32_t flags) {
    emit_import_method(module, method, reflection_utf8(library), reflection_utf8(name), flags);
}

/* Fields. */

MdToken emit_define_field(QCALL_MODULE(module), MdToken type, const uint16_t *utf16_name, const uint8_t *signature,
                          uint32_t size, uint32_t flags) {
    MdImage *image = module_emitted_image(module);
    const char *name = reflection_utf8(utf16_name);
    flags = settable(flags, RESERVED_FIELD_FLAGS);
    if (strcmp(name, "value__") == 0)
        flags |= MD_FIELD_SPECIAL_NAME | MD_FIELD_RT_SPECIAL_NAME;
    return md_add_member(image, type_or_global(type), MD_TABLE_FIELD,
                         MD_ROW([MD_FIELD_FLAGS] = flags, [MD_FIELD_NAME] = md_add_string(image, name),
                                [MD_FIELD_SIGNATURE] = emit_blob(module, signature, size)));
}

void emit_set_field_offset(QCALL_MODULE(module), MdToken field, uint32_t offset) {
    md_put_row(module_emitted_image(module), MD_TABLE_FIELD_LAYOUT,
               MD_ROW([MD_FIELD_LAYOUT_OFFSET] = offset, [MD_FIELD_LAYOUT_FIELD] = field));
}

/* `data` is NULL for zeros. */
void emit_set_field_data(QCALL_MODULE(module), MdToken field, const uint8_t *data, uint32_t size) {
    MdImage *image = module_emitted_image(module);
    uint32_t rva = md_add_data(image, (Bytes){data, data ? size : 0}, size);
    md_put_row(image, MD_TABLE_FIELD_RVA, MD_ROW([MD_FIELD_RVA_RVA] = rva, [MD_FIELD_RVA_FIELD] = field));
    md_add_flags(image, field, MD_FIELD_FLAGS, MD_FIELD_HAS_RVA);
}

static Bytes constant_bytes(MdElementType type, const void *value) {
    static const uint32_t null_reference = 0;
    if (!value)
        return (Bytes){(const uint8_t *)&null_reference, sizeof null_reference};
    size_t size = md_primitive_size(type);
    for (const uint16_t *character = value; type == MD_ELEMENT_STRING && *character; character++)
        size += sizeof *character;
    return (Bytes){value, size};
}

/* Of a field, a parameter or a property; md_add_flags ignores the columns of the other two. */
void emit_set_constant(QCALL_MODULE(module), MdToken parent, uint32_t type, const void *value) {
    MdImage *image = module_emitted_image(module);
    md_put_row(image, MD_TABLE_CONSTANT,
               MD_ROW([MD_CONSTANT_TYPE] = value ? type : MD_ELEMENT_CLASS, [MD_CONSTANT_PARENT] = parent,
                      [MD_CONSTANT_VALUE] = md_add_blob(image, constant_bytes(type, value))));
    md_add_flags(image, parent, MD_FIELD_FLAGS, MD_FIELD_HAS_DEFAULT);
    md_add_flags(image, parent, MD_PARAM_FLAGS, MD_PARAM_HAS_DEFAULT);
    md_add_flags(image, parent, MD_PROPERTY_FLAGS, MD_PROPERTY_HAS_DEFAULT);
}

/* Properties and events. */

MdToken emit_define_property(QCALL_MODULE(module), MdToken type, const uint16_t *name, uint32_t flags,
                             const uint8_t *signature, uint32_t size) {
    return md_add_member(module_emitted_image(module), type, MD_TABLE_PROPERTY,
                         MD_ROW([MD_PROPERTY_FLAGS] = settable(flags, RESERVED_PROPERTY_FLAGS),
                                [MD_PROPERTY_NAME] = emit_name(module, name),
                                [MD_PROPERTY_SIGNATURE] = emit_blob(module, signature, size)));
}

MdToken emit_define_event(QCALL_MODULE(module), MdToken type, const uint16_t *name, uint32_t flags,
                          MdToken handler_type) {
    return md_add_member(module_emitted_image(module), type, MD_TABLE_EVENT,
                         MD_ROW([MD_EVENT_FLAGS] = settable(flags, RESERVED_EVENT_FLAGS),
                                [MD_EVENT_NAME] = emit_name(module, name), [MD_EVENT_TYPE] = handler_type));
}

void emit_define_accessor(QCALL_MODULE(module), MdToken association, uint32_t semantics, MdToken method) {
    md_add_row(module_emitted_image(module), MD_TABLE_METHOD_SEMANTICS,
               MD_ROW([MD_METHOD_SEMANTICS_SEMANTICS] = semantics, [MD_METHOD_SEMANTICS_METHOD] = method,
                      [MD_METHOD_SEMANTICS_ASSOCIATION] = association));
}

// clang-format off
ENTRY_POINT_AREA(type_builder,
    QCALL("TypeBuilder_DefineType", emit_define_type),
    QCALL("TypeBuilder_SetParentType", emit_set_parent),
    QCALL("TypeBuilder_AddInterfaceImpl", emit_add_interface),
    QCALL("TypeBuilder_DefineGenericParam", emit_define_generic_parameter),
    QCALL("TypeBuilder_SetClassLayout", emit_set_class_layout),
    QCALL("TypeBuilder_TermCreateClass", emit_create_type),
    QCALL("TypeBuilder_DefineMethod", emit_define_method),
    QCALL("TypeBuilder_SetParamInfo", emit_define_parameter),
    QCALL("TypeBuilder_SetMethodImpl", emit_set_implementation_flags),
    QCALL("TypeBuilder_DefineMethodImpl", emit_define_override),
    QCALL("TypeBuilder_SetMethodIL", emit_set_body),
    QCALL("TypeBuilder_SetPInvokeData", emit_set_pinvoke),
    QCALL("TypeBuilder_DefineField", emit_define_field),
    QCALL("TypeBuilder_SetFieldLayoutOffset", emit_set_field_offset),
    QCALL("ModuleBuilder_SetFieldRVAContent", emit_set_field_data),
    QCALL("TypeBuilder_SetConstantValue", emit_set_constant),
    QCALL("TypeBuilder_DefineProperty", emit_define_property),
    QCALL("TypeBuilder_DefineEvent", emit_define_event),
    QCALL("TypeBuilder_DefineMethodSemantics", emit_define_accessor));
// clang-format on
