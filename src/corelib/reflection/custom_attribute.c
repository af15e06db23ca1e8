/* Making attribute objects from their blobs (ECMA-335 II.23.3). CoreLib chooses the rows and sets named arguments. */
#include "corelib/reflection/internal.h"

#include "metadata/attribute.h"
#include "metadata/signature.h"
#include "types/access.h"

#include <string.h>

BIND_METHOD(find_type, "System.Reflection.TypeNameResolver", "GetTypeReferencedByCustomAttribute",
            "String,RuntimeModule");

typedef struct Decoder {
    Module *module;
    MdReader reader;
    uint32_t depth;
} Decoder;

static _Noreturn void throw_malformed(void) {
    runtime_throw_new("System.Reflection.CustomAttributeFormatException", NULL);
}

static Decoder start_decoding(Module *module, const uint8_t *start, const uint8_t *end) {
    return (Decoder){.module = module, .reader = md_reader((Bytes){start, (size_t)(end - start)})};
}

static void check(const Decoder *decoder) {
    if (decoder->reader.failed || decoder->depth > MD_MAX_SIGNATURE_DEPTH)
        throw_malformed();
}

static String *read_string(Decoder *decoder) {
    Bytes utf8 = md_read_attribute_string(&decoder->reader);
    check(decoder);
    return utf8.data ? runtime_string_from_bytes(utf8) : NULL;
}

/* A RuntimeType, or null. */
static Object *read_type_name(Decoder *decoder) {
    String *name = read_string(decoder);
    Object *(*find)(String *, Object *) = bound_entry(&find_type);
    return name ? find(name, runtime_module_object(decoder->module)) : NULL;
}

static Type *read_element_type(Decoder *decoder) {
    static const KnownType simple[] = {
        [MD_ELEMENT_BOOLEAN] = KNOWN_BOOLEAN, [MD_ELEMENT_CHAR] = KNOWN_CHAR,  [MD_ELEMENT_I1] = KNOWN_INT8,
        [MD_ELEMENT_U1] = KNOWN_UINT8,        [MD_ELEMENT_I2] = KNOWN_INT16,   [MD_ELEMENT_U2] = KNOWN_UINT16,
        [MD_ELEMENT_I4] = KNOWN_INT32,        [MD_ELEMENT_U4] = KNOWN_UINT32,  [MD_ELEMENT_I8] = KNOWN_INT64,
        [MD_ELEMENT_U8] = KNOWN_UINT64,       [MD_ELEMENT_R4] = KNOWN_FLOAT32, [MD_ELEMENT_R8] = KNOWN_FLOAT64,
        [MD_ELEMENT_STRING] = KNOWN_STRING,
    };
    uint8_t code = md_read_u8(&decoder->reader);
    if (code >= MD_ELEMENT_BOOLEAN && code < COUNT_OF(simple))
        return runtime_known(simple[code]);
    if (code == MD_ELEMENT_SYSTEM_TYPE || code == MD_ELEMENT_BOXED)
        return runtime_known(code == MD_ELEMENT_BOXED ? KNOWN_OBJECT : KNOWN_TYPE);
    Object *named = code == MD_ELEMENT_ENUM ? read_type_name(decoder) : NULL;
    if (!named || !type_has(runtime_type_from_object(named), TRAIT_ENUM))
        throw_malformed();
    return runtime_type_from_object(named);
}

/* FieldOrPropType. */
static Type *read_type(Decoder *decoder) {
    if (md_peek_u8(&decoder->reader) != MD_ELEMENT_SZARRAY)
        return read_element_type(decoder);
    md_read_u8(&decoder->reader);
    return runtime_load(OR_THROW(type_make, TYPE_VECTOR, read_element_type(decoder), 0));
}

static void read_value(Decoder *decoder, Type *type, void *place);

static Object *read_boxed(Decoder *decoder, Type *type) {
    uint64_t value = 0;
    read_value(decoder, type, &value);
    return runtime_box(type, &value);
}

static Array *read_array(Decoder *decoder, Type *type) {
    uint32_t length = md_read_u32(&decoder->reader);
    if (length == UINT32_MAX)
        return NULL;
    if (length > md_reader_rest(&decoder->reader).size)
        throw_malformed();
    Type *element = runtime_load(type_element(type));
    Array *array = runtime_new_vector(type, length);
    for (uint32_t i = 0; i < length; i++)
        read_value(decoder, element, array->data + (size_t)i * element->value_size);
    return array;
}

static void *read_reference(Decoder *decoder, Type *type) {
    if (type->kind == TYPE_VECTOR)
        return read_array(decoder, type);
    if (type_is(type, KNOWN_STRING))
        return read_string(decoder);
    if (type_is(type, KNOWN_TYPE))
        return read_type_name(decoder);
    if (!type_is(type, KNOWN_OBJECT))
        throw_malformed();
    return read_boxed(decoder, read_type(decoder));
}

/* No value is wider than a word. */
static void read_value(Decoder *decoder, Type *type, void *place) {
    size_t size = md_primitive_size(type->element_type);
    decoder->depth++;
    check(decoder);
    if (size) {
        Bytes value = md_read_bytes(&decoder->reader, size);
        check(decoder);
        memcpy(place, value.data, size);
    } else {
        gc_store(place, read_reference(decoder, type));
    }
    decoder->depth--;
}

enum { PROLOG = 1 };

void reflection_attribute_create(QCALL_MODULE(module), UNUSED Object **type, Object **constructor_info,
                                 const uint8_t **blob, const uint8_t *end, int32_t *named_count, Object **result) {
    Method *constructor = runtime_method_from_object(*constructor_info);
    TypeList parameters = runtime_signature(constructor)->parameters;
    Decoder decoder = start_decoding(module, *blob, end);
    bool is_empty = *blob == end && parameters.count == 0;
    if (!is_empty && md_read_u16(&decoder.reader) != PROLOG)
        throw_malformed();

    uint64_t values[parameters.count + 1];
    void *places[parameters.count + 1];
    for (uint32_t i = 0; i < parameters.count; i++) {
        places[i] = &values[i];
        read_value(&decoder, parameters.items[i], places[i]);
    }
    *named_count = md_reader_rest(&decoder.reader).size ? md_read_u16(&decoder.reader) : 0;
    check(&decoder);
    if (*named_count == 0 && md_reader_rest(&decoder.reader).size)
        throw_malformed();
    *blob = decoder.reader.next;
    *result = reflection_construct(constructor, places);
}

void reflection_attribute_named_argument(QCALL_MODULE(module), const uint8_t **blob, const uint8_t *end, String **name,
                                         int32_t *is_property, Object **type_object, Object **value) {
    Decoder decoder = start_decoding(module, *blob, end);
    uint8_t kind = md_read_u8(&decoder.reader);
    if (kind != MD_ELEMENT_NAMED_FIELD && kind != MD_ELEMENT_NAMED_PROPERTY)
        throw_malformed();
    *is_property = kind == MD_ELEMENT_NAMED_PROPERTY;
    Type *type = read_type(&decoder);
    *type_object = runtime_type_object(type);
    *name = read_string(&decoder);
    *value = read_boxed(&decoder, type);
    check(&decoder);
    *blob = decoder.reader.next;
}

static int32_t named_flag(MdReader reader, const char *name, bool otherwise) {
    MdNamedArgument argument;
    return md_find_named_argument(reader, name, &argument) ? md_read_u8(&argument.value) != 0 : otherwise;
}

int32_t reflection_attribute_usage(const uint8_t *data, uint32_t size, uint32_t *targets, int32_t *allows_multiple,
                                   int32_t *is_inherited) {
    MdReader reader = md_reader((Bytes){data, size});
    bool has_prolog = md_read_u16(&reader) == PROLOG;
    *targets = md_read_u32(&reader);
    *allows_multiple = named_flag(reader, "AllowMultiple", false);
    *is_inherited = named_flag(reader, "Inherited", true);
    return has_prolog && !reader.failed;
}

int32_t reflection_attribute_is_visible(QCALL_TYPE(attribute), Method *constructor, QCALL_TYPE(decorated),
                                        QCALL_MODULE(module)) {
    if (!constructor)
        constructor = type_default_constructor(type_from_handle(attribute));
    if (!constructor)
        runtime_throw_new("System.MissingMethodException", ".ctor");
    return access_allows_constructor(decorated ? type_from_handle(decorated) : reflection_global_type(module),
                                     constructor);
}

// clang-format off
ENTRY_POINT_AREA(custom_attribute,
    QCALL("CustomAttribute_CreateCustomAttributeInstance", reflection_attribute_create),
    QCALL("CustomAttribute_CreatePropertyOrFieldData", reflection_attribute_named_argument),
    QCALL("CustomAttribute_ParseAttributeUsageAttribute", reflection_attribute_usage),
    QCALL("RuntimeMethodHandle_IsCAVisibleFromDecoratedType", reflection_attribute_is_visible));
// clang-format on
