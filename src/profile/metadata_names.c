#include "profile/metadata_names.h"

#include "metadata/identity.h"
#include "metadata/signature.h"
#include "metadata/tables.h"

#include <string.h>

/* Many rows may share one blob, so its size bounds the work for each. */
enum { MAX_BLOB_SIZE = 8 * PROFILE_MAX_TYPE_SIZE };

const ProfilePrimitive profile_primitives[] = {
    {MD_ELEMENT_VOID, "Void", "void"},
    {MD_ELEMENT_BOOLEAN, "Boolean", "bool"},
    {MD_ELEMENT_CHAR, "Char", "char"},
    {MD_ELEMENT_I1, "SByte", "sbyte"},
    {MD_ELEMENT_U1, "Byte", "byte"},
    {MD_ELEMENT_I2, "Int16", "int16"},
    {MD_ELEMENT_U2, "UInt16", "uint16"},
    {MD_ELEMENT_I4, "Int32", "int"},
    {MD_ELEMENT_U4, "UInt32", "uint"},
    {MD_ELEMENT_I8, "Int64", "long"},
    {MD_ELEMENT_U8, "UInt64", "ulong"},
    {MD_ELEMENT_R4, "Single", "single"},
    {MD_ELEMENT_R8, "Double", "double"},
    {MD_ELEMENT_I, "IntPtr", "intptr"},
    {MD_ELEMENT_U, "UIntPtr", "uintptr"},
    {MD_ELEMENT_STRING, "String", "string"},
    {MD_ELEMENT_OBJECT, "Object", "object"},
    {MD_ELEMENT_TYPEDBYREF, "TypedReference", "typedbyref"},
    {0},
};

const ProfilePrimitive *profile_primitive(uint8_t element) {
    for (const ProfilePrimitive *primitive = profile_primitives; primitive->name; primitive++)
        if (primitive->element == element)
            return primitive;
    return NULL;
}

const ProfileType *profile_name_primitive(Profile *profile, const ProfilePrimitive *primitive) {
    bool is_class = primitive->element == MD_ELEMENT_STRING || primitive->element == MD_ELEMENT_OBJECT;
    return profile_add_type(profile, (ProfileType){.assembly = PROFILE_CORELIB,
                                                   .name_space = "System",
                                                   .name = primitive->name,
                                                   .is_value_type = !is_class});
}

const ProfilePrimitive *profile_as_primitive(const ProfileType *type) {
    if (type->parts.count || strcmp(type->name_space, "System") != 0)
        return NULL;
    for (const ProfilePrimitive *primitive = profile_primitives; primitive->name; primitive++)
        if (strcmp(primitive->name, type->name) == 0)
            return primitive;
    return NULL;
}

const ProfileType *profile_shared_type(Profile *profile) {
    return profile_add_type(profile, (ProfileType){.kind = PROFILE_TYPE_SHARED});
}

const ProfileType *profile_wrap_type(Profile *profile, ProfileTypeKind kind, const ProfileType *part, uint32_t number) {
    return profile_add_type(profile, (ProfileType){.kind = kind, .number = number, .parts = {&part, 1}});
}

typedef struct Namer {
    Profile *profile;
    const MdImage *image;
} Namer;

/* Of a TypeDef or a TypeRef. */
static const ProfileType *name_row(Namer namer, MdToken token, bool is_value_type, uint32_t depth) {
    bool is_reference = md_token_table(token) == MD_TABLE_TYPE_REF;
    if (depth > PROFILE_MAX_TYPE_DEPTH || !md_is_valid(namer.image, token) ||
        (!is_reference && md_token_table(token) != MD_TABLE_TYPE_DEF))
        return NULL;
    MdTypeName name = md_type_name(namer.image, token);
    if (strcmp(name.name, "__Canon") == 0 && strcmp(name.namespace_name, "System") == 0)
        return profile_shared_type(namer.profile);
    ProfileType type = {.name_space = name.namespace_name, .name = name.name, .is_value_type = is_value_type};
    MdToken scope =
        is_reference ? md_get(namer.image, token, MD_TYPE_REF_SCOPE) : md_enclosing_type(namer.image, token);
    const ProfileType *enclosing;
    if (md_token_table(scope) == md_token_table(token)) {
        if (!(enclosing = name_row(namer, scope, false, depth + 1)))
            return NULL;
        type.parts = (ProfileTypeList){&enclosing, 1};
        type.assembly = enclosing->assembly;
    } else if (md_token_table(scope) == MD_TABLE_ASSEMBLY_REF) {
        type.assembly = md_get_string(namer.image, scope, MD_ASSEMBLY_REF_NAME);
    } else {
        type.assembly = md_assembly_name(namer.image).name;
    }
    return profile_add_type(namer.profile, type);
}

static const ProfileType *read_type(Namer namer, MdReader *reader, uint32_t depth);

static bool read_types(Namer namer, MdReader *reader, uint32_t count, uint32_t depth, ProfileTypeArray *out) {
    for (uint32_t i = 0; i < count; i++) {
        const ProfileType *type = read_type(namer, reader, depth);
        if (!type)
            return false;
        ARRAY_PUSH(NULL, out, type);
    }
    return !reader->failed;
}

static const ProfileType *read_compound(Namer namer, MdReader *reader, ProfileTypeKind kind, uint32_t depth) {
    ProfileTypeArray parts = {0};
    MdMethodHeader header = {0};
    bool is_read = kind == PROFILE_TYPE_INSTANCE
                       ? read_types(namer, reader, 1, depth, &parts) &&
                             read_types(namer, reader, md_read_compressed(reader), depth, &parts)
                       : md_read_method_header(reader, &header) &&
                             read_types(namer, reader, header.parameter_count + 1, depth, &parts);
    uint8_t convention = header.convention & MD_SIGNATURE_KIND_MASK;
    ProfileType wanted = {.kind = kind,
                          .number = convention != MD_SIGNATURE_DEFAULT && convention != MD_SIGNATURE_VARARG,
                          .parts = profile_type_list(parts)};
    const ProfileType *type = is_read ? profile_add_type(namer.profile, wanted) : NULL;
    ARRAY_FREE(&parts);
    return type;
}

static const ProfileType *read_array(Namer namer, MdReader *reader, uint32_t depth) {
    const ProfileType *element = read_type(namer, reader, depth);
    uint32_t rank;
    return md_read_array_shape(reader, &rank) ? profile_wrap_type(namer.profile, PROFILE_TYPE_ARRAY, element, rank)
                                              : NULL;
}

static const ProfileType *read_type(Namer namer, MdReader *reader, uint32_t depth) {
    if (depth++ > PROFILE_MAX_TYPE_DEPTH || !md_skip_modifiers(reader))
        return NULL;
    Profile *profile = namer.profile;
    uint8_t element = md_read_u8(reader);
    switch (element) {
    case MD_ELEMENT_CLASS:
    case MD_ELEMENT_VALUETYPE:
        return name_row(namer, md_read_type_token(reader), element == MD_ELEMENT_VALUETYPE, 0);
    case MD_ELEMENT_GENERICINST:
        return read_compound(namer, reader, PROFILE_TYPE_INSTANCE, depth);
    case MD_ELEMENT_FNPTR:
        return read_compound(namer, reader, PROFILE_TYPE_FUNCTION_POINTER, depth);
    case MD_ELEMENT_SZARRAY:
        return profile_wrap_type(profile, PROFILE_TYPE_VECTOR, read_type(namer, reader, depth), 0);
    case MD_ELEMENT_PTR:
        return profile_wrap_type(profile, PROFILE_TYPE_POINTER, read_type(namer, reader, depth), 0);
    case MD_ELEMENT_BYREF:
        return profile_wrap_type(profile, PROFILE_TYPE_BYREF, read_type(namer, reader, depth), 0);
    case MD_ELEMENT_ARRAY:
        return read_array(namer, reader, depth);
    case MD_ELEMENT_VAR:
    case MD_ELEMENT_MVAR:
        return profile_add_type(
            profile,
            (ProfileType){.kind = element == MD_ELEMENT_VAR ? PROFILE_TYPE_PARAMETER : PROFILE_TYPE_METHOD_PARAMETER,
                          .number = md_read_compressed(reader)});
    default:
        return profile_primitive(element) ? profile_name_primitive(profile, profile_primitive(element)) : NULL;
    }
}

static MdReader blob_reader(Bytes blob) {
    return md_reader(blob.size <= MAX_BLOB_SIZE ? blob : (Bytes){0});
}

const ProfileType *profile_name_type_token(Profile *profile, const MdImage *image, MdToken token, bool is_value_type) {
    Namer namer = {profile, image};
    if (md_token_table(token) != MD_TABLE_TYPE_SPEC)
        return name_row(namer, token, is_value_type, 0);
    MdReader reader = blob_reader(md_get_blob(image, token, MD_TYPE_SPEC_SIGNATURE));
    const ProfileType *type = read_type(namer, &reader, 0);
    return reader.failed ? NULL : type;
}

bool profile_name_signature(Profile *profile, const MdImage *image, Bytes blob, ProfileTypeArray *out) {
    MdReader reader = blob_reader(blob);
    MdMethodHeader header;
    return md_read_method_header(&reader, &header) &&
           read_types((Namer){profile, image}, &reader, header.parameter_count + 1, 0, out);
}

static const ProfileMethod *name_member(Namer namer, MdToken token, ProfileTypeList arguments) {
    const MdImage *image = namer.image;
    bool is_reference = md_token_table(token) == MD_TABLE_MEMBER_REF;
    MdToken owner = is_reference ? md_get(image, token, MD_MEMBER_REF_CLASS) : md_owner(image, token);
    Bytes blob = md_get_blob(image, token, is_reference ? MD_MEMBER_REF_SIGNATURE : MD_METHOD_DEF_SIGNATURE);
    ProfileTypeArray signature = {0};
    const ProfileMethod *method = NULL;
    if (profile_name_signature(namer.profile, image, blob, &signature))
        method = profile_add_method(
            namer.profile,
            (ProfileMethod){.owner = profile_name_type_token(namer.profile, image, owner, false),
                            .name = md_get_string(image, token, is_reference ? MD_MEMBER_REF_NAME : MD_METHOD_DEF_NAME),
                            .signature = profile_type_list(signature),
                            .arguments = arguments,
                            .is_static = !(blob.data[0] & MD_SIGNATURE_HAS_THIS)});
    ARRAY_FREE(&signature);
    return method;
}

const ProfileMethod *profile_name_method_token(Profile *profile, const MdImage *image, MdToken token) {
    Namer namer = {profile, image};
    if (md_token_table(token) != MD_TABLE_METHOD_SPEC)
        return name_member(namer, token, (ProfileTypeList){0});
    MdReader reader = blob_reader(md_get_blob(image, token, MD_METHOD_SPEC_INSTANTIATION));
    ProfileTypeArray arguments = {0};
    const ProfileMethod *method = NULL;
    if (md_read_u8(&reader) == MD_SIGNATURE_INSTANTIATION &&
        read_types(namer, &reader, md_read_compressed(&reader), 0, &arguments))
        method = name_member(namer, md_get(image, token, MD_METHOD_SPEC_METHOD), profile_type_list(arguments));
    ARRAY_FREE(&arguments);
    return method;
}
