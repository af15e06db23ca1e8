#include "metadata/attribute.h"

#include "metadata/signature.h"

#include <string.h>

enum { PROLOG = 0x0001, NULL_STRING = 0xFF, ENUM_SIZE = 4 };

MdToken md_attribute_type(const MdImage *image, MdToken attribute) {
    MdToken constructor = md_get(image, attribute, MD_CUSTOM_ATTRIBUTE_CONSTRUCTOR);
    if (md_token_table(constructor) == MD_TABLE_METHOD_DEF)
        return md_owner(image, constructor);
    MdToken type = md_get(image, constructor, MD_MEMBER_REF_CLASS);
    if (md_token_table(type) != MD_TABLE_TYPE_SPEC)
        return type;
    MdReader reader = md_reader(md_get_blob(image, type, MD_TYPE_SPEC_SIGNATURE));
    if (md_read_u8(&reader) == MD_ELEMENT_GENERICINST)
        md_read_u8(&reader); /* class or value type */
    return md_read_type_token(&reader);
}

bool md_attribute_is(const MdImage *image, MdToken attribute, const char *namespace_name, const char *name) {
    MdTypeName actual = md_type_name(image, md_attribute_type(image, attribute));
    return !strcmp(actual.name, name) && !strcmp(actual.namespace_name, namespace_name);
}

MdToken md_find_attribute(const MdImage *image, MdToken parent, const char *namespace_name, const char *name) {
    MD_EACH (attribute, md_custom_attributes(image, parent)) {
        if (md_attribute_is(image, attribute, namespace_name, name))
            return attribute;
    }
    return 0;
}

MdReader md_attribute_arguments(const MdImage *image, MdToken attribute) {
    MdReader reader = md_reader(md_get_blob(image, attribute, MD_CUSTOM_ATTRIBUTE_VALUE));
    if (md_read_u16(&reader) != PROLOG)
        md_reader_fail(&reader);
    return reader;
}

Bytes md_read_attribute_string(MdReader *reader) {
    if (md_peek_u8(reader) != NULL_STRING)
        return md_read_blob(reader);
    md_read_u8(reader);
    return (Bytes){0};
}

typedef struct ArgumentType {
    MdElementType element;
    bool is_array;
} ArgumentType;

static ArgumentType read_argument_type(MdReader *reader) {
    ArgumentType type = {.element = md_read_u8(reader)};
    if (type.element == MD_ELEMENT_SZARRAY)
        type = (ArgumentType){.element = md_read_u8(reader), .is_array = true};
    if (type.element == MD_ELEMENT_ENUM)
        md_read_attribute_string(reader);
    return type;
}

static void skip_value(MdReader *reader, ArgumentType type, unsigned depth) {
    uint32_t count = type.is_array ? md_read_u32(reader) : 1;
    if (depth > MD_MAX_SIGNATURE_DEPTH)
        md_reader_fail(reader);
    if (count == UINT32_MAX)
        return;
    for (; count && !reader->failed; count--) {
        size_t size = type.element == MD_ELEMENT_ENUM ? ENUM_SIZE : md_primitive_size(type.element);
        if (size)
            md_read_bytes(reader, size);
        else if (type.element == MD_ELEMENT_STRING || type.element == MD_ELEMENT_SYSTEM_TYPE)
            md_read_attribute_string(reader);
        else if (type.element == MD_ELEMENT_BOXED)
            skip_value(reader, read_argument_type(reader), depth + 1);
        else
            md_reader_fail(reader);
    }
}

bool md_read_named_argument(MdReader *reader, MdNamedArgument *out) {
    uint8_t kind = md_read_u8(reader);
    if (kind != MD_ELEMENT_NAMED_FIELD && kind != MD_ELEMENT_NAMED_PROPERTY)
        return md_reader_fail(reader);
    ArgumentType type = read_argument_type(reader);
    out->type = type.is_array ? MD_ELEMENT_SZARRAY : type.element;
    out->name = md_read_attribute_string(reader);
    out->value = *reader;
    skip_value(reader, type, 0);
    return !reader->failed;
}

bool md_find_named_argument(MdReader reader, const char *name, MdNamedArgument *out) {
    for (uint16_t count = md_read_u16(&reader); count && md_read_named_argument(&reader, out); count--) {
        if (bytes_equal(out->name, string_bytes(name)))
            return true;
    }
    return false;
}
