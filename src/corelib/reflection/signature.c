/* System.Signature: the types of a method, field or property, and the custom modifiers in its blob. */
#include "corelib/reflection/internal.h"

#include "metadata/signature.h"

BIND_FIELD(signature_parameters, "System.Signature", "_arguments");
BIND_FIELD(signature_owner, "System.Signature", "_declaringType");
BIND_FIELD(signature_result, "System.Signature", "_returnTypeORfieldType");
BIND_FIELD(signature_blob, "System.Signature", "_sig");
BIND_FIELD(signature_blob_size, "System.Signature", "_csig");
BIND_FIELD(signature_convention, "System.Signature", "_managedCallingConventionAndArgIteratorFlags");
BIND_FIELD(signature_method, "System.Signature", "_pMethod");

/* Stands for a member that has no blob, and so no modifiers. */
static const uint8_t no_blob[] = {MD_ELEMENT_END};

static SignatureScope scope_of(Object *signature) {
    Type *owner = runtime_type_from_object(FIELD_OF(Object *, signature, signature_owner));
    Method *method = FIELD_OF(Method *, signature, signature_method);
    GenericContext context = {.type_arguments = reflection_type_arguments(owner)};
    if (method)
        context = method_context(method);
    return (SignatureScope){
        .loader = &runtime_loader, .module = (method ? method->owner : owner)->module, .context = context};
}

static Type *read_type(SignatureScope scope, MdReader *reader) {
    Bytes rest = md_reader_rest(reader);
    Type *type = OR_THROW(resolve_type_signature, scope, &rest);
    *reader = md_reader(rest);
    return type;
}

/* System.Reflection.CallingConventions. */
static uint32_t managed_convention(uint8_t first_byte) {
    enum { STANDARD = 1, VARIABLE_ARGUMENTS = 2 };
    uint32_t kind = (first_byte & MD_SIGNATURE_KIND_MASK) == MD_SIGNATURE_VARARG ? VARIABLE_ARGUMENTS : STANDARD;
    return kind | (first_byte & (MD_SIGNATURE_HAS_THIS | MD_SIGNATURE_EXPLICIT_THIS));
}

static void fill(Object *signature, uint8_t convention, Type *result, TypeList parameters) {
    FIELD_OF(uint32_t, signature, signature_convention) = managed_convention(convention);
    gc_store(bound_place(&signature_parameters, signature), reflection_type_array(parameters, KNOWN_RUNTIME_TYPE));
    gc_store(bound_place(&signature_result, signature), reflection_type_object(result));
}

static void fill_from_blob(Object *signature, Bytes blob) {
    SignatureScope scope = scope_of(signature);
    MdReader reader = md_reader(blob);
    if (md_peek_u8(&reader) == MD_SIGNATURE_FIELD) {
        md_read_u8(&reader);
        gc_store(bound_place(&signature_result, signature), reflection_type_object(read_type(scope, &reader)));
        return;
    }
    MdMethodHeader header;
    if (!md_read_method_header(&reader, &header))
        reflection_throw_bad_image();
    Type *result = read_type(scope, &reader);
    Type **parameters = reflection_scratch(header.parameter_count * sizeof *parameters);
    uint32_t count = 0;
    while (count < header.parameter_count && md_peek_u8(&reader) != MD_ELEMENT_SENTINEL)
        parameters[count++] = read_type(scope, &reader);
    fill(signature, blob.data[0], result, (TypeList){parameters, count});
}

void reflection_signature_init(Object **signature, const uint8_t *data, uint32_t size, Field *field, Method *method) {
    Bytes blob = {data, size};
    if (method && (method->kind == METHOD_DYNAMIC || type_is_array(method->owner)))
        blob = (Bytes){no_blob, sizeof no_blob};
    else if (method)
        blob = md_get_blob(module_metadata(method_module(method)), method->token, MD_METHOD_DEF_SIGNATURE);
    else if (field)
        blob = md_get_blob(module_metadata(field->owner->module), field->token, MD_FIELD_SIGNATURE);
    FIELD_OF(const uint8_t *, *signature, signature_blob) = blob.data;
    FIELD_OF(uint32_t, *signature, signature_blob_size) = (uint32_t)blob.size;
    FIELD_OF(Method *, *signature, signature_method) = method;

    /* A DynamicMethod brings its own types. */
    if (FIELD_OF(Object *, *signature, signature_result))
        return;
    if (blob.data != no_blob) {
        fill_from_blob(*signature, blob);
        return;
    }
    const Signature *types = runtime_signature(method);
    fill(*signature, types->has_this ? MD_SIGNATURE_HAS_THIS : 0, types->result, types->parameters);
}

int32_t reflection_signature_equals(const uint8_t *left, uint32_t left_size, QCALL_TYPE(left_owner),
                                    const uint8_t *right, uint32_t right_size, QCALL_TYPE(right_owner)) {
    return signature_blobs_match(type_from_handle(left_owner)->module, (Bytes){left, left_size},
                                 type_from_handle(right_owner)->module, (Bytes){right, right_size});
}

/* Offsets into a blob, by which CoreLib walks a modified type. */

enum { OFFSET_OF_SUBSTITUTED_TYPE = -1 };

static int32_t offset_after_types(MdReader *reader, const uint8_t *start, int32_t count) {
    while (count-- > 0 && md_skip_type(reader))
        ;
    return reader->failed ? HRESULT_BAD_IMAGE : (int32_t)(reader->next - start);
}

/* A reader after the modifiers of the type at `offset`. */
static MdReader reader_at_type(const uint8_t *data, uint32_t size, uint32_t offset) {
    MdReader reader = md_reader(md_slice_from((Bytes){data, size}, offset));
    md_skip_modifiers(&reader);
    return reader;
}

/* Index 0 is the result. */
int32_t reflection_signature_parameter_offset(const uint8_t *data, uint32_t size, int32_t index) {
    if (data == no_blob)
        return 0;
    MdReader reader = md_reader((Bytes){data, size});
    MdMethodHeader header;
    if (md_peek_u8(&reader) == MD_SIGNATURE_FIELD)
        md_read_u8(&reader);
    else
        md_read_method_header(&reader, &header);
    return offset_after_types(&reader, data, index);
}

int32_t reflection_signature_inner_offset(const uint8_t *data, uint32_t size, uint32_t offset, int32_t index) {
    MdReader reader = reader_at_type(data, size, offset);
    MdMethodHeader header;
    switch (md_read_u8(&reader)) {
    case MD_ELEMENT_FNPTR:
        md_read_method_header(&reader, &header);
        break;
    case MD_ELEMENT_GENERICINST:
        md_skip_type(&reader);
        md_read_compressed(&reader);
        break;
    case MD_ELEMENT_ARRAY:
    case MD_ELEMENT_SZARRAY:
    case MD_ELEMENT_BYREF:
    case MD_ELEMENT_PTR:
        break;
    default:
        return OFFSET_OF_SUBSTITUTED_TYPE;
    }
    return offset_after_types(&reader, data, index);
}

int32_t reflection_signature_pointer_convention(const uint8_t *data, uint32_t size, uint32_t offset) {
    MdReader reader = reader_at_type(data, size, offset);
    return md_read_u8(&reader) == MD_ELEMENT_FNPTR ? md_read_u8(&reader) & MD_SIGNATURE_KIND_MASK : 0;
}

/* The token of the next modifier of the wanted kind, or 0. */
static MdToken next_modifier(MdReader *reader, uint8_t wanted) {
    while (md_peek_u8(reader) == MD_ELEMENT_CMOD_REQD || md_peek_u8(reader) == MD_ELEMENT_CMOD_OPT) {
        uint8_t kind = md_read_u8(reader);
        MdToken token = md_read_type_token(reader);
        if (kind == wanted)
            return token;
    }
    return 0;
}

/* Reflection lists them last first. */
void reflection_signature_modifiers(Object **signature, uint32_t offset, int32_t required, Array **result) {
    Bytes blob = {FIELD_OF(const uint8_t *, *signature, signature_blob),
                  FIELD_OF(uint32_t, *signature, signature_blob_size)};
    uint8_t kind = required ? MD_ELEMENT_CMOD_REQD : MD_ELEMENT_CMOD_OPT;
    MdReader reader = md_reader(md_slice_from(blob, offset));
    uint32_t count = 0;
    for (MdReader ahead = reader; next_modifier(&ahead, kind);)
        count++;

    SignatureScope scope = scope_of(*signature);
    *result = runtime_new_vector_of(runtime_known(KNOWN_TYPE), count);
    while (count-- > 0) {
        MdToken token = next_modifier(&reader, kind);
        Type *modifier = OR_THROW(resolve_type, scope.module, token, scope.context);
        reflection_set_element(*result, count, runtime_type_object(modifier));
    }
}

// clang-format off
ENTRY_POINT_AREA(signature,
    QCALL("Signature_Init", reflection_signature_init),
    QCALL("Signature_AreEqual", reflection_signature_equals),
    FCALL("System.Signature", "GetParameterOffsetInternal", reflection_signature_parameter_offset),
    FCALL("System.Signature", "GetTypeParameterOffsetInternal", reflection_signature_inner_offset),
    FCALL("System.Signature", "GetCallingConventionFromFunctionPointerAtOffsetInternal",
          reflection_signature_pointer_convention),
    QCALL("Signature_GetCustomModifiersAtOffset", reflection_signature_modifiers));
// clang-format on
