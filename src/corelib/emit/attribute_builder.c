/* SetCustomAttribute. A pseudo attribute (ECMA-335 II.21.2.1) becomes the flags or rows that it stands for. */
#include "corelib/emit/internal.h"

#include "ir/marshal/descriptor.h"
#include "metadata/attribute.h"
#include "metadata/signature.h"
#include "metadata/writer.h"

#include <string.h>

#define INTEROP "System.Runtime.InteropServices"
#define COMPILER "System.Runtime.CompilerServices"

typedef struct Attribute {
    Module *module;
    MdImage *image;
    MdToken parent;
    Bytes argument; /* the constructor's only one, a string or a number; empty when it has none */
    MdReader named;
} Attribute;

static uint32_t number_from(Bytes bytes) {
    uint32_t number = 0;
    for (size_t i = MIN(bytes.size, sizeof number); i > 0; i--)
        number = number << 8 | bytes.data[i - 1];
    return number;
}

/* Any type but a primitive or a string is an enum here. */
static Bytes read_value(MdReader *reader, MdElementType type) {
    if (type == MD_ELEMENT_STRING || type == MD_ELEMENT_SYSTEM_TYPE)
        return md_read_attribute_string(reader);
    return md_read_bytes(reader, md_primitive_size(type) ? md_primitive_size(type) : sizeof(uint32_t));
}

/* `data` is NULL when it is not given. */
static Bytes named_value(const Attribute *attribute, const char *name) {
    MdNamedArgument argument;
    return md_find_named_argument(attribute->named, name, &argument) ? read_value(&argument.value, argument.type)
                                                                     : (Bytes){0};
}

static uint32_t named_number(const Attribute *attribute, const char *name, uint32_t otherwise) {
    Bytes value = named_value(attribute, name);
    return value.data ? number_from(value) : otherwise;
}

static const char *terminated(Bytes text) {
    return text.size ? memcpy(reflection_scratch(text.size + 1), text.data, text.size) : "";
}

static void replace_flags(const Attribute *attribute, MdColumn column, uint32_t mask, uint32_t flags) {
    uint32_t others = md_get(attribute->image, attribute->parent, column) & ~mask;
    md_set(attribute->image, attribute->parent, column, others | flags);
}

/* CharSet. */
enum { CHARSET_NONE = 1, CHARSET_ANSI, CHARSET_UNICODE, CHARSET_AUTO };

/* For an option that has one flag for true and the next one for false. */
static uint32_t switch_flags(const Attribute *attribute, const char *name, uint32_t enabled) {
    Bytes value = named_value(attribute, name);
    return !value.data ? 0 : number_from(value) ? enabled : enabled << 1;
}

static void apply_dll_import(const Attribute *attribute) {
    enum { BEST_FIT = 0x10, THROW_ON_UNMAPPABLE = 0x1000 };
    uint32_t charset = named_number(attribute, "CharSet", CHARSET_NONE);
    uint32_t flags = named_number(attribute, "CallingConvention", 1) * MD_PINVOKE_WINAPI & MD_PINVOKE_CONVENTION_MASK;
    flags |= charset ? (charset - CHARSET_NONE) * MD_PINVOKE_CHAR_SET_ANSI & MD_PINVOKE_CHAR_SET_MASK : 0;
    flags |= named_number(attribute, "ExactSpelling", false) ? MD_PINVOKE_NO_MANGLE : 0;
    flags |= named_number(attribute, "SetLastError", false) ? MD_PINVOKE_SET_LAST_ERROR : 0;
    flags |= switch_flags(attribute, "BestFitMapping", BEST_FIT);
    flags |= switch_flags(attribute, "ThrowOnUnmappableChar", THROW_ON_UNMAPPABLE);
    Bytes entry = named_value(attribute, "EntryPoint");
    const char *name =
        entry.data ? terminated(entry) : md_get_string(attribute->image, attribute->parent, MD_METHOD_DEF_NAME);
    emit_import_method(attribute->module, attribute->parent, terminated(attribute->argument), name, flags);
    replace_flags(attribute, MD_METHOD_DEF_IMPL_FLAGS, MD_IMPL_PRESERVE_SIG,
                  named_number(attribute, "PreserveSig", true) ? MD_IMPL_PRESERVE_SIG : 0);
}

static void apply_method_impl(const Attribute *attribute) {
    uint32_t code_type = named_number(attribute, "MethodCodeType", MD_IMPL_IL) & MD_IMPL_CODE_TYPE_MASK;
    replace_flags(attribute, MD_METHOD_DEF_IMPL_FLAGS, MD_IMPL_CODE_TYPE_MASK,
                  (uint16_t)number_from(attribute->argument) | code_type);
}

static void apply_struct_layout(const Attribute *attribute) {
    enum { LAYOUT_SEQUENTIAL = 0, LAYOUT_EXPLICIT = 2 };
    uint32_t kind = number_from(attribute->argument);
    replace_flags(attribute, MD_TYPE_DEF_FLAGS, MD_TYPE_LAYOUT_MASK,
                  kind == LAYOUT_SEQUENTIAL ? MD_TYPE_SEQUENTIAL_LAYOUT
                  : kind == LAYOUT_EXPLICIT ? MD_TYPE_EXPLICIT_LAYOUT
                                            : MD_TYPE_AUTO_LAYOUT);
    uint32_t charset = named_number(attribute, "CharSet", CHARSET_NONE);
    if (charset >= CHARSET_ANSI && charset <= CHARSET_AUTO)
        replace_flags(attribute, MD_TYPE_DEF_FLAGS, MD_TYPE_STRING_FORMAT_MASK,
                      (charset - CHARSET_ANSI) * MD_TYPE_UNICODE_CLASS);
    MdToken old = md_class_layout(attribute->image, attribute->parent);
    uint32_t packing = named_number(attribute, "Pack", md_get(attribute->image, old, MD_CLASS_LAYOUT_PACKING_SIZE));
    uint32_t size = named_number(attribute, "Size", md_get(attribute->image, old, MD_CLASS_LAYOUT_CLASS_SIZE));
    if (old || packing || size)
        emit_set_class_layout(NULL, attribute->module, attribute->parent, packing, size);
}

static void apply_field_offset(const Attribute *attribute) {
    emit_set_field_offset(NULL, attribute->module, attribute->parent, number_from(attribute->argument));
}

static void write_array_marshal(const Attribute *attribute, Text *blob) {
    enum { NO_ELEMENT_TYPE = 0x50 };
    md_write_compressed(blob, named_number(attribute, "ArraySubType", NO_ELEMENT_TYPE));
    Bytes parameter = named_value(attribute, "SizeParamIndex"), count = named_value(attribute, "SizeConst");
    if (parameter.data || count.data)
        md_write_compressed(blob, number_from(parameter));
    if (count.data) {
        md_write_compressed(blob, number_from(count));
        md_write_compressed(blob, parameter.data != NULL);
    }
}

/* ECMA-335 II.23.4. What only COM uses is left out. */
static void write_marshal(const Attribute *attribute, Text *blob) {
    uint32_t native_type = number_from(attribute->argument);
    md_write_compressed(blob, native_type);
    if (native_type == UNMANAGED_FIXED_STRING || native_type == UNMANAGED_FIXED_ARRAY)
        md_write_compressed(blob, named_number(attribute, "SizeConst", 1));
    if (native_type == UNMANAGED_FIXED_ARRAY && named_value(attribute, "ArraySubType").data)
        md_write_compressed(blob, named_number(attribute, "ArraySubType", 0));
    if (native_type == UNMANAGED_ARRAY)
        write_array_marshal(attribute, blob);
    if (native_type == UNMANAGED_CUSTOM) {
        Bytes marshaler = named_value(attribute, "MarshalType");
        md_write_blob(blob, (Bytes){0}); /* a GUID and a native type name, both unused */
        md_write_blob(blob, (Bytes){0});
        md_write_blob(blob, marshaler.data ? marshaler : named_value(attribute, "MarshalTypeRef"));
        md_write_blob(blob, named_value(attribute, "MarshalCookie"));
    }
}

static void apply_marshal_as(const Attribute *attribute) {
    Text blob = {0};
    write_marshal(attribute, &blob);
    md_put_row(attribute->image, MD_TABLE_FIELD_MARSHAL,
               MD_ROW([MD_FIELD_MARSHAL_PARENT] = attribute->parent, [MD_FIELD_MARSHAL_NATIVE_TYPE] = md_add_blob(
                                                                         attribute->image, text_bytes(&blob))));
    text_free(&blob);
}

/* A row for each table that an attribute may be applied to. */
static const struct PseudoAttribute {
    const char *namespace_name;
    const char *name;
    MdTable table;
    MdColumn column;
    uint32_t flags;
    void (*apply)(const Attribute *attribute);
} pseudo_attributes[] = {
    {"System", "SerializableAttribute", MD_TABLE_TYPE_DEF, MD_TYPE_DEF_FLAGS, MD_TYPE_SERIALIZABLE, NULL},
    {"System", "NonSerializedAttribute", MD_TABLE_FIELD, MD_FIELD_FLAGS, MD_FIELD_NOT_SERIALIZED, NULL},
    {INTEROP, "ComImportAttribute", MD_TABLE_TYPE_DEF, MD_TYPE_DEF_FLAGS, MD_TYPE_IMPORT, NULL},
    {INTEROP, "InAttribute", MD_TABLE_PARAM, MD_PARAM_FLAGS, MD_PARAM_IN, NULL},
    {INTEROP, "OutAttribute", MD_TABLE_PARAM, MD_PARAM_FLAGS, MD_PARAM_OUT, NULL},
    {INTEROP, "OptionalAttribute", MD_TABLE_PARAM, MD_PARAM_FLAGS, MD_PARAM_OPTIONAL, NULL},
    {INTEROP, "PreserveSigAttribute", MD_TABLE_METHOD_DEF, MD_METHOD_DEF_IMPL_FLAGS, MD_IMPL_PRESERVE_SIG, NULL},
    {INTEROP, "MarshalAsAttribute", MD_TABLE_FIELD, MD_FIELD_FLAGS, MD_FIELD_HAS_MARSHAL, apply_marshal_as},
    {INTEROP, "MarshalAsAttribute", MD_TABLE_PARAM, MD_PARAM_FLAGS, MD_PARAM_HAS_MARSHAL, apply_marshal_as},
    {INTEROP, "DllImportAttribute", MD_TABLE_METHOD_DEF, .apply = apply_dll_import},
    {INTEROP, "StructLayoutAttribute", MD_TABLE_TYPE_DEF, .apply = apply_struct_layout},
    {INTEROP, "FieldOffsetAttribute", MD_TABLE_FIELD, .apply = apply_field_offset},
    {COMPILER, "MethodImplAttribute", MD_TABLE_METHOD_DEF, .apply = apply_method_impl},
    {COMPILER, "SpecialNameAttribute", MD_TABLE_TYPE_DEF, MD_TYPE_DEF_FLAGS, MD_TYPE_SPECIAL_NAME, NULL},
    {COMPILER, "SpecialNameAttribute", MD_TABLE_METHOD_DEF, MD_METHOD_DEF_FLAGS, MD_METHOD_SPECIAL_NAME, NULL},
    {COMPILER, "SpecialNameAttribute", MD_TABLE_FIELD, MD_FIELD_FLAGS, MD_FIELD_SPECIAL_NAME, NULL},
    {COMPILER, "SpecialNameAttribute", MD_TABLE_PROPERTY, MD_PROPERTY_FLAGS, MD_PROPERTY_SPECIAL_NAME, NULL},
    {COMPILER, "SpecialNameAttribute", MD_TABLE_EVENT, MD_EVENT_FLAGS, MD_EVENT_SPECIAL_NAME, NULL},
};

static const struct PseudoAttribute *find_pseudo_attribute(const MdImage *image, MdToken parent, MdToken constructor) {
    MdTypeName name = md_type_name(image, md_get(image, constructor, MD_MEMBER_REF_CLASS));
    for (size_t i = 0; i < COUNT_OF(pseudo_attributes); i++) {
        const struct PseudoAttribute *pseudo = &pseudo_attributes[i];
        if (pseudo->table == md_token_table(parent) && strcmp(pseudo->name, name.name) == 0 &&
            strcmp(pseudo->namespace_name, name.namespace_name) == 0)
            return pseudo;
    }
    return NULL;
}

static Attribute read_attribute(Module *module, MdToken parent, MdToken constructor, Bytes value) {
    Attribute attribute = {module, module_emitted_image(module), parent, .named = md_reader(value)};
    MdReader signature = md_reader(md_get_blob(attribute.image, constructor, MD_MEMBER_REF_SIGNATURE));
    MdMethodHeader header;
    md_read_u16(&attribute.named); /* the prolog */
    if (md_read_method_header(&signature, &header) && header.parameter_count && md_skip_type(&signature))
        attribute.argument = read_value(&attribute.named, md_read_u8(&signature));
    if (attribute.named.failed)
        runtime_throw_new("System.Reflection.CustomAttributeFormatException", NULL);
    return attribute;
}

void emit_define_attribute(QCALL_MODULE(module), MdToken parent, MdToken constructor, const uint8_t *value,
                           uint32_t size) {
    MdImage *image = module_emitted_image(module);
    const struct PseudoAttribute *pseudo = find_pseudo_attribute(image, parent, constructor);
    if (!pseudo) {
        md_add_row(image, MD_TABLE_CUSTOM_ATTRIBUTE,
                   MD_ROW([MD_CUSTOM_ATTRIBUTE_PARENT] = parent, [MD_CUSTOM_ATTRIBUTE_CONSTRUCTOR] = constructor,
                          [MD_CUSTOM_ATTRIBUTE_VALUE] = emit_blob(module, value, size)));
        return;
    }
    if (pseudo->apply) {
        Attribute attribute = read_attribute(module, parent, constructor, (Bytes){value, size});
        pseudo->apply(&attribute);
    }
    if (pseudo->flags)
        md_add_flags(image, parent, pseudo->column, pseudo->flags);
}

ENTRY_POINT_AREA(attribute_builder, QCALL("TypeBuilder_DefineCustomAttribute", emit_define_attribute));
