/* MetadataImport: CoreLib's own reads of metadata by token. Its scope is the MdImage. */
#include "corelib/reflection/internal.h"

#include "ir/marshal/descriptor.h"
#include "metadata/reader.h"

#include <string.h>

/* CoreLib's ConstArray, whose layout is the loader's to choose. */
typedef struct ConstArray ConstArray;

BIND_FIELD(array_length, "System.Reflection.ConstArray", "m_length");
BIND_FIELD(array_start, "System.Reflection.ConstArray", "m_constArray");

static void set_blob(ConstArray *array, Bytes blob) {
    *(uint32_t *)((uint8_t *)array + bound_field(&array_length)->offset) = (uint32_t)blob.size;
    *(const uint8_t **)((uint8_t *)array + bound_field(&array_start)->offset) = blob.data;
}

static int32_t status(const MdImage *image, MdToken token) {
    return md_is_valid(image, token) ? HRESULT_OK : HRESULT_BAD_IMAGE;
}

/* The column that holds one fact in each table that has it. */
typedef struct TableColumn {
    MdTable table;
    MdColumn column;
} TableColumn;

#define IN_TABLE(table, column) {MD_TABLE_##table, MD_##table##_##column}

static const TableColumn name_columns[] = {
    IN_TABLE(METHOD_DEF, NAME), IN_TABLE(TYPE_DEF, NAME),      IN_TABLE(FIELD, NAME),    IN_TABLE(PROPERTY, NAME),
    IN_TABLE(EVENT, NAME),      IN_TABLE(PARAM, NAME),         IN_TABLE(MODULE, NAME),   IN_TABLE(MODULE_REF, NAME),
    IN_TABLE(MEMBER_REF, NAME), IN_TABLE(GENERIC_PARAM, NAME), IN_TABLE(TYPE_REF, NAME),
};
static const TableColumn signature_columns[] = {
    IN_TABLE(METHOD_DEF, SIGNATURE), IN_TABLE(FIELD, SIGNATURE),           IN_TABLE(MEMBER_REF, SIGNATURE),
    IN_TABLE(TYPE_SPEC, SIGNATURE),  IN_TABLE(STAND_ALONE_SIG, SIGNATURE),
};
static const TableColumn parent_columns[] = {
    IN_TABLE(GENERIC_PARAM, OWNER),
    IN_TABLE(METHOD_SPEC, METHOD),
    IN_TABLE(MEMBER_REF, CLASS),
    IN_TABLE(CUSTOM_ATTRIBUTE, PARENT),
};

static const TableColumn *find_column(const TableColumn *columns, size_t count, MdToken token) {
    for (size_t i = 0; i < count; i++)
        if (columns[i].table == md_token_table(token))
            return &columns[i];
    return NULL;
}

const MdImage *reflection_import_scope(Object *module) {
    return module_metadata(runtime_module_from_object(module));
}

int32_t reflection_import_is_valid(const MdImage *image, MdToken token) {
    return md_is_valid(image, token);
}

int32_t reflection_import_name(const MdImage *image, MdToken token, const char **name) {
    const TableColumn *found = find_column(name_columns, COUNT_OF(name_columns), token);
    if (!found)
        return HRESULT_BAD_IMAGE;
    *name = md_get_string(image, token, found->column);
    return status(image, token);
}

int32_t reflection_import_namespace(const MdImage *image, MdToken token, const char **name) {
    *name = md_type_name(image, token).namespace_name;
    return status(image, token);
}

int32_t reflection_import_signature(const MdImage *image, MdToken token, ConstArray *signature) {
    const TableColumn *found = find_column(signature_columns, COUNT_OF(signature_columns), token);
    if (!found)
        return HRESULT_BAD_IMAGE;
    set_blob(signature, md_get_blob(image, token, found->column));
    return status(image, token);
}

int32_t reflection_import_parent(const MdImage *image, MdToken token, MdToken *parent) {
    const TableColumn *found = find_column(parent_columns, COUNT_OF(parent_columns), token);
    if (found)
        *parent = md_get(image, token, found->column);
    else if (md_token_table(token) == MD_TABLE_TYPE_DEF)
        *parent = md_token(MD_TABLE_TYPE_DEF, md_token_row(md_enclosing_type(image, token)));
    else
        *parent = md_owner(image, token);
    return status(image, token);
}

int32_t reflection_import_constant(const MdImage *image, MdToken token, uint64_t *value, const uint8_t **string,
                                   uint32_t *length, uint32_t *element_type) {
    MdToken row = md_constant(image, token);
    Bytes blob = md_get_blob(image, row, MD_CONSTANT_VALUE);
    *element_type = row ? md_get(image, row, MD_CONSTANT_TYPE) : MD_ELEMENT_VOID;
    bool is_string = *element_type == MD_ELEMENT_STRING;
    *value = 0;
    *string = is_string ? blob.data : NULL;
    *length = (uint32_t)(is_string ? blob.size / sizeof(uint16_t) : blob.size);
    if (!is_string && blob.size)
        memcpy(value, blob.data, MIN(blob.size, sizeof *value));
    return HRESULT_OK;
}

int32_t reflection_import_user_string(const MdImage *image, MdToken token, const uint8_t **string, uint32_t *length) {
    Bytes text = md_user_string(image, token);
    *string = text.data;
    *length = (uint32_t)(text.size / sizeof(uint16_t));
    return status(image, token);
}

int32_t reflection_import_event(const MdImage *image, MdToken token, const char **name, uint32_t *flags) {
    *flags = md_get(image, token, MD_EVENT_FLAGS);
    return reflection_import_name(image, token, name);
}

int32_t reflection_import_property(const MdImage *image, MdToken token, const char **name, uint32_t *flags,
                                   ConstArray *signature) {
    *flags = md_get(image, token, MD_PROPERTY_FLAGS);
    set_blob(signature, md_get_blob(image, token, MD_PROPERTY_SIGNATURE));
    return reflection_import_name(image, token, name);
}

int32_t reflection_import_field(const MdImage *image, MdToken token, uint32_t *flags) {
    *flags = md_get(image, token, MD_FIELD_FLAGS);
    return status(image, token);
}

int32_t reflection_import_parameter(const MdImage *image, MdToken token, uint32_t *sequence, uint32_t *flags) {
    *sequence = md_get(image, token, MD_PARAM_SEQUENCE);
    *flags = md_get(image, token, MD_PARAM_FLAGS);
    return status(image, token);
}

int32_t reflection_import_generic_parameter(const MdImage *image, MdToken token, uint32_t *flags) {
    *flags = md_get(image, token, MD_GENERIC_PARAM_FLAGS);
    return status(image, token);
}

int32_t reflection_import_mvid(const MdImage *image, MdGuid *mvid) {
    *mvid = md_mvid(image);
    return HRESULT_OK;
}

int32_t reflection_import_attribute(const MdImage *image, MdToken token, MdToken *constructor, ConstArray *value) {
    *constructor = md_get(image, token, MD_CUSTOM_ATTRIBUTE_CONSTRUCTOR);
    set_blob(value, md_get_blob(image, token, MD_CUSTOM_ATTRIBUTE_VALUE));
    return status(image, token);
}

int32_t reflection_import_class_layout(const MdImage *image, MdToken type, uint32_t *packing, uint32_t *size) {
    MdToken row = md_class_layout(image, type);
    *packing = md_get(image, row, MD_CLASS_LAYOUT_PACKING_SIZE);
    *size = md_get(image, row, MD_CLASS_LAYOUT_CLASS_SIZE);
    return HRESULT_OK;
}

int32_t reflection_import_field_offset(const MdImage *image, UNUSED MdToken type, MdToken field, uint32_t *offset,
                                       bool *found) {
    MdToken row = md_field_layout(image, field);
    *offset = md_get(image, row, MD_FIELD_LAYOUT_OFFSET);
    *found = row != 0;
    return HRESULT_OK;
}

int32_t reflection_import_marshal(const MdImage *image, MdToken token, ConstArray *native_type) {
    set_blob(native_type, md_get_blob(image, md_field_marshal(image, token), MD_FIELD_MARSHAL_NATIVE_TYPE));
    return HRESULT_OK;
}

int32_t reflection_import_pinvoke(const MdImage *image, MdToken method, uint32_t *flags, const char **name,
                                  const char **library) {
    MdToken row = md_impl_map(image, method);
    *flags = md_get(image, row, MD_IMPL_MAP_FLAGS);
    *name = md_get_string(image, row, MD_IMPL_MAP_IMPORT_NAME);
    *library = md_get_string(image, md_get(image, row, MD_IMPL_MAP_IMPORT_SCOPE), MD_MODULE_REF_NAME);
    return status(image, row);
}

/* Enumeration. */

/* Counts every value, and stores those that fit. */
typedef struct TokenSink {
    uint32_t *items;
    uint32_t capacity;
    uint32_t count;
} TokenSink;

static void add_token(TokenSink *sink, uint32_t value) {
    if (sink->count < sink->capacity)
        sink->items[sink->count] = value;
    sink->count++;
}

static MdRange child_rows(const MdImage *image, MdTable table, MdToken parent) {
    switch (table) {
    case MD_TABLE_FIELD:
        return md_fields(image, parent);
    case MD_TABLE_METHOD_DEF:
        return md_methods(image, parent);
    case MD_TABLE_PARAM:
        return md_params(image, parent);
    case MD_TABLE_PROPERTY:
        return md_properties(image, parent);
    case MD_TABLE_EVENT:
        return md_events(image, parent);
    case MD_TABLE_CUSTOM_ATTRIBUTE:
        return md_custom_attributes(image, parent);
    default:
        return md_all_rows(image, table);
    }
}

static void enumerate(const MdImage *image, MdTable table, MdToken parent, TokenSink *sink) {
    bool has_accessors = md_token_table(parent) == MD_TABLE_PROPERTY || md_token_table(parent) == MD_TABLE_EVENT;
    if (table == MD_TABLE_TYPE_DEF) {
        for (MdToken nested = 0; (nested = md_next_nested_type(image, parent, nested));)
            add_token(sink, nested);
    } else if (table == MD_TABLE_METHOD_DEF && has_accessors) {
        MD_EACH (row, md_method_semantics(image, parent)) {
            add_token(sink, md_get(image, row, MD_METHOD_SEMANTICS_METHOD));
            add_token(sink, md_get(image, row, MD_METHOD_SEMANTICS_SEMANTICS));
        }
    } else {
        MD_EACH (row, child_rows(image, table, parent))
            add_token(sink, row);
    }
}

void reflection_import_enumerate(const MdImage *image, MdToken kind, MdToken parent, uint32_t *capacity_and_count,
                                 uint32_t *few, Array **many) {
    TokenSink sink = {.items = few, .capacity = *capacity_and_count};
    enumerate(image, md_token_table(kind), parent, &sink);
    *capacity_and_count = sink.count;
    if (sink.count <= sink.capacity)
        return;
    *many = runtime_new_vector_of(runtime_known(KNOWN_INT32), sink.count);
    enumerate(image, md_token_table(kind), parent, &(TokenSink){.items = array_data(*many), .capacity = sink.count});
}

/* MarshalAsAttribute, from a marshalling descriptor (ECMA-335 II.23.4). */

static uint32_t read_optional(MdReader *reader) {
    return md_reader_rest(reader).size ? md_read_compressed(reader) : 0;
}

/* What concerns COM is left at zero, as CoreCLR leaves it outside Windows. */
// NOLINTNEXTLINE(readability-function-size): CoreLib chose the parameters.
int32_t reflection_import_marshal_as(const uint8_t *data, uint32_t size, uint32_t *native_type, uint32_t *com_element,
                                     const uint8_t **com_name, uint32_t *com_name_size, uint32_t *element,
                                     uint32_t *count_parameter, uint32_t *count, const uint8_t **marshaler,
                                     uint32_t *marshaler_size, const uint8_t **cookie, uint32_t *cookie_size,
                                     uint32_t *com_parameter) {
    MdReader reader = md_reader((Bytes){data, size});
    Bytes marshaler_name = {0}, cookie_text = {0};
    *com_element = *com_name_size = *com_parameter = *element = *count_parameter = *count = 0;
    *com_name = NULL;
    switch (*native_type = md_read_u8(&reader)) {
    case UNMANAGED_FIXED_STRING:
        *count = md_read_compressed(&reader);
        break;
    case UNMANAGED_FIXED_ARRAY:
        *count = md_read_compressed(&reader);
        *element = read_optional(&reader);
        break;
    case UNMANAGED_ARRAY:
        *element = read_optional(&reader);
        *count_parameter = read_optional(&reader);
        *count = read_optional(&reader);
        break;
    case UNMANAGED_CUSTOM:
        md_read_blob(&reader); /* a GUID and a native type name, both unused */
        md_read_blob(&reader);
        marshaler_name = md_read_blob(&reader);
        cookie_text = md_read_blob(&reader);
        break;
    }
    *marshaler = marshaler_name.data;
    *marshaler_size = (uint32_t)marshaler_name.size;
    *cookie = cookie_text.data;
    *cookie_size = (uint32_t)cookie_text.size;
    return !reader.failed;
}

/* The caller's local keeps the copy alive. */
static const uint8_t *terminated(const uint8_t *text, uint32_t size) {
    return text ? memcpy(reflection_scratch(size + 1), text, size) : NULL;
}

/* The FCall that earlier patch releases have in place of that QCall. It returns no lengths. */
int32_t reflection_import_marshal_as_terminated(const uint8_t *data, uint32_t size, uint32_t *native_type,
                                                uint32_t *com_element, const uint8_t **com_name, uint32_t *element,
                                                uint32_t *count_parameter, uint32_t *count, const uint8_t **marshaler,
                                                const uint8_t **cookie, uint32_t *com_parameter) {
    uint32_t com_name_size, marshaler_size, cookie_size;
    int32_t is_valid = reflection_import_marshal_as(data, size, native_type, com_element, com_name, &com_name_size,
                                                    element, count_parameter, count, marshaler, &marshaler_size, cookie,
                                                    &cookie_size, com_parameter);
    *marshaler = terminated(*marshaler, marshaler_size);
    *cookie = terminated(*cookie, cookie_size);
    return is_valid;
}

int32_t reflection_utf8_equals_ignoring_case(const uint8_t *left, const uint8_t *right, uint32_t size) {
    return reflection_equal_ignoring_case((Bytes){left, size}, (Bytes){right, size});
}

#define IMPORT_FCALL(name, function) FCALL("System.Reflection.MetadataImport", name, function)

// clang-format off
ENTRY_POINT_AREA(metadata_import,
    IMPORT_FCALL("GetMetadataImport", reflection_import_scope),
    IMPORT_FCALL("IsValidToken", reflection_import_is_valid),
    IMPORT_FCALL("GetScopeProps", reflection_import_mvid),
    IMPORT_FCALL("GetName", reflection_import_name),
    IMPORT_FCALL("GetNamespace", reflection_import_namespace),
    IMPORT_FCALL("GetSigOfMethodDef", reflection_import_signature),
    IMPORT_FCALL("GetSigOfFieldDef", reflection_import_signature),
    IMPORT_FCALL("GetSignatureFromToken", reflection_import_signature),
    IMPORT_FCALL("GetMemberRefProps", reflection_import_signature),
    IMPORT_FCALL("GetParentToken", reflection_import_parent),
    IMPORT_FCALL("GetDefaultValue", reflection_import_constant),
    IMPORT_FCALL("GetUserString", reflection_import_user_string),
    IMPORT_FCALL("GetEventProps", reflection_import_event),
    IMPORT_FCALL("GetPropertyProps", reflection_import_property),
    IMPORT_FCALL("GetFieldDefProps", reflection_import_field),
    IMPORT_FCALL("GetParamDefProps", reflection_import_parameter),
    IMPORT_FCALL("GetGenericParamProps", reflection_import_generic_parameter),
    IMPORT_FCALL("GetCustomAttributeProps", reflection_import_attribute),
    IMPORT_FCALL("GetClassLayout", reflection_import_class_layout),
    IMPORT_FCALL("GetFieldOffset", reflection_import_field_offset),
    IMPORT_FCALL("GetFieldMarshal", reflection_import_marshal),
    IMPORT_FCALL("GetPInvokeMap", reflection_import_pinvoke),
    QCALL("MetadataImport_Enum", reflection_import_enumerate),
    QCALL("MetadataImport_GetMarshalAs", reflection_import_marshal_as),
    IMPORT_FCALL("GetMarshalAs", reflection_import_marshal_as_terminated),
    QCALL("MdUtf8String_EqualsCaseInsensitive", reflection_utf8_equals_ignoring_case));
// clang-format on
