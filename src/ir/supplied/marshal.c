#include "ir/supplied/marshal.h"

#include "metadata/attribute.h"
#include "types/name.h"

/* The values of UnmanagedType that are understood (ECMA-335 II.23.4). */
typedef enum UnmanagedType {
    UNMANAGED_DEFAULT = 0,
    UNMANAGED_BOOL = 2,
    UNMANAGED_I1 = 3,
    UNMANAGED_U1 = 4,
    UNMANAGED_I2 = 5,
    UNMANAGED_U2 = 6,
    UNMANAGED_STRUCT = 27,
    UNMANAGED_ARRAY = 42,
} UnmanagedType;

static IrValue as_it_is(UNUSED IrBuilder *builder, UNUSED const Marshalling *marshalling, IrValue value) {
    return value;
}

static IrValue normalize_boolean(IrBuilder *builder, UNUSED const Marshalling *marshalling, IrValue value) {
    return ir_compare(builder, IR_NOT_EQUAL, value, ir_int32(builder->function, 0));
}

static IrValue call_character_marshaller(IrBuilder *builder, const Marshalling *marshalling, const char *name,
                                         IrValue value) {
    Method *method =
        stub_core_method(type_loader(marshalling->managed), "System.StubHelpers.AnsiCharMarshaler", name, NULL);
    IrValue arguments[] = {value, ir_int32(builder->function, true) /* best fit */, ir_int32(builder->function, false)};
    return ir_call_direct(builder, method, arguments, 0);
}

static IrValue character_to_native(IrBuilder *builder, const Marshalling *marshalling, IrValue value) {
    return call_character_marshaller(builder, marshalling, "ConvertToNative", value);
}

static IrValue character_to_managed(IrBuilder *builder, const Marshalling *marshalling, IrValue value) {
    return call_character_marshaller(builder, marshalling, "ConvertToManaged", value);
}

static IrValue byref_to_native(IrBuilder *builder, UNUSED const Marshalling *marshalling, IrValue value) {
    return ir_reinterpret(builder, IR_INT64, value);
}

static IrValue byref_to_managed(IrBuilder *builder, UNUSED const Marshalling *marshalling, IrValue value) {
    return ir_reinterpret(builder, IR_BYREF, value);
}

/* Null stays null. */
static IrValue vector_to_native(IrBuilder *builder, UNUSED const Marshalling *marshalling, IrValue value) {
    IrFunction *function = builder->function;
    IrValue address = ir_reinterpret(builder, IR_INT64, value);
    IrValue exists = stub_widen(builder, ir_compare(builder, IR_NOT_EQUAL, address, ir_int64(function, 0)), false);
    return ir_binary(builder, IR_ADD, address,
                     ir_binary(builder, IR_MULTIPLY, exists, ir_int64(function, ARRAY_DATA_OFFSET)));
}

/* Objects never move, so keeping one alive pins it. */
static void keep_alive(IrBuilder *builder, UNUSED const Marshalling *marshalling, IrValue managed,
                       UNUSED IrValue native) {
    ir_unary(builder, IR_KEEP_ALIVE, IR_VOID, managed);
}

static const Marshaller blittable = {as_it_is, as_it_is, NULL};
static const Marshaller boolean = {normalize_boolean, normalize_boolean, NULL};
static const Marshaller narrow_character = {character_to_native, character_to_managed, NULL};
static const Marshaller pinned_byref = {byref_to_native, byref_to_managed, keep_alive};
static const Marshaller pinned_vector = {vector_to_native, NULL, keep_alive};

static bool is_blittable(Type *type, bool is_unicode);

static bool has_blittable_fields(Type *type) {
    const MdImage *image = module_metadata(type->module);
    uint32_t attributes = md_get(image, type->token, MD_TYPE_DEF_FLAGS);
    if ((attributes & MD_TYPE_LAYOUT_MASK) == MD_TYPE_AUTO_LAYOUT)
        return false;
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        if (fields.items[i].storage != FIELD_INSTANCE)
            continue;
        Error error;
        Type *member = field_type(&fields.items[i], &error);
        if (!member || !is_blittable(member, (attributes & MD_TYPE_STRING_FORMAT_MASK) == MD_TYPE_UNICODE_CLASS))
            return false;
    }
    return true;
}

static bool is_blittable(Type *type, bool is_unicode) {
    if (type->scalar == SCALAR_REFERENCE || type->scalar == SCALAR_BYREF || type_is(type, KNOWN_BOOLEAN))
        return false;
    if (type_is(type, KNOWN_CHAR))
        return is_unicode;
    return !type_is_struct(type) || has_blittable_fields(type);
}

static bool disables_marshalling(Module *module) {
    return md_find_attribute(module_metadata(module), md_token(MD_TABLE_ASSEMBLY, 1), "System.Runtime.CompilerServices",
                             "DisableRuntimeMarshallingAttribute");
}

/* `position` is 0 for the result. */
static UnmanagedType requested_type(const MarshalRules *rules, uint32_t position) {
    const MdImage *image = module_metadata(rules->module);
    MD_EACH (parameter, md_params(image, rules->method)) {
        if (md_get(image, parameter, MD_PARAM_SEQUENCE) != position)
            continue;
        Bytes descriptor = md_get_blob(image, md_field_marshal(image, parameter), MD_FIELD_MARSHAL_NATIVE_TYPE);
        return descriptor.size ? descriptor.data[0] : UNMANAGED_DEFAULT;
    }
    return UNMANAGED_DEFAULT;
}

static Marshalling unchanged(Type *type) {
    return (Marshalling){&blittable, type, {type->scalar, type_is_struct(type) ? type : NULL}};
}

/* The marshaller is NULL when there is none. */
static Marshalling choose(const MarshalRules *rules, Type *type, UnmanagedType requested) {
    bool asks_for_byte = requested == UNMANAGED_I1 || requested == UNMANAGED_U1;
    bool asks_for_two_bytes = requested == UNMANAGED_I2 || requested == UNMANAGED_U2;
    bool is_unicode = asks_for_two_bytes || (rules->is_unicode && !asks_for_byte);
    if (type_is(type, KNOWN_BOOLEAN) && (asks_for_byte || requested <= UNMANAGED_BOOL))
        return (Marshalling){&boolean, type, {asks_for_byte ? SCALAR_UINT8 : SCALAR_INT32, NULL}};
    if (type_is(type, KNOWN_CHAR) && !is_unicode)
        return (Marshalling){&narrow_character, type, {SCALAR_UINT8, NULL}};
    if (is_blittable(type, is_unicode) &&
        (!type_is_struct(type) || requested == UNMANAGED_DEFAULT || requested == UNMANAGED_STRUCT))
        return unchanged(type);
    if (type->kind == TYPE_BYREF && is_blittable(type_element(type), is_unicode))
        return (Marshalling){&pinned_byref, type, {SCALAR_INT64, NULL}};
    if (type->kind == TYPE_VECTOR && is_blittable(type_element(type), is_unicode) &&
        (requested == UNMANAGED_DEFAULT || requested == UNMANAGED_ARRAY))
        return (Marshalling){&pinned_vector, type, {SCALAR_INT64, NULL}};
    return (Marshalling){0};
}

static bool refuse(Error *error, ErrorKind kind, uint32_t position, const char *reason) {
    if (position == 0)
        return error_set(error, kind, "Cannot marshal 'return value': %s", reason);
    return error_set(error, kind, "Cannot marshal 'parameter #%u': %s", position, reason);
}

static bool refuse_unimplemented(Error *error, uint32_t position, Type *type) {
    Text reason = {0};
    text_append(&reason, "kiln does not implement the marshalling of ");
    type_write_name(&reason, type, NAME_NAMESPACE);
    text_append_char(&reason, '.');
    refuse(error, ERROR_NOT_SUPPORTED, position, text_string(&reason));
    text_free(&reason);
    return false;
}

bool marshal_signature(const MarshalRules *rules, const Signature *signature, Marshalling *marshallings, Error *error) {
    bool is_disabled = disables_marshalling(rules->module);
    for (uint32_t position = 0; position <= signature->parameters.count; position++) {
        Type *type = position ? signature->parameters.items[position - 1] : signature->result;
        if (is_disabled && (type_holds_references(type) || type_holds_byrefs(type)))
            return error_set(error, ERROR_MARSHAL_DIRECTIVE,
                             "Cannot marshal managed types when the runtime marshalling system is disabled.");
        if (type_is(type, KNOWN_OBJECT))
            return refuse(error, ERROR_MARSHAL_DIRECTIVE, position,
                          "Invalid managed/unmanaged type combination (Marshaling to and from COM VARIANTs isn't "
                          "supported).");
        marshallings[position] = is_disabled ? unchanged(type) : choose(rules, type, requested_type(rules, position));
        const Marshaller *marshaller = marshallings[position].marshaller;
        bool comes_from_native = (position == 0) != rules->is_callback;
        if (!marshaller || (comes_from_native && !marshaller->to_managed))
            return refuse_unimplemented(error, position, type);
    }
    return true;
}
