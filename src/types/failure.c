/* The messages of loading failures, worded as `dotnet` words them, since programs print and test them. */
#include "metadata/signature.h"
#include "types/internal.h"
#include "types/name.h"

#include <stdio.h>
#include <string.h>

static bool fail_message(Error *error, ErrorKind kind, const char *message, const char *const *values) {
    Text text = {0};
    for (; *message; message++) {
        if (*message == '%')
            text_append(&text, values[*++message - '1']);
        else
            text_append_char(&text, *message);
    }
    error_set(error, kind, "%s", text_string(&text));
    text_free(&text);
    return false;
}

bool fail_with_texts(Error *error, ErrorKind kind, const char *message, Text texts[4]) {
    const char *values[4];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = text_string(&texts[i]);
    fail_message(error, kind, message, values);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        text_free(&texts[i]);
    return false;
}

static bool fail_named(Error *error, Module *module, const char *name, const char *message, const char *extra) {
    Text assembly = {0};
    module_write_display_name(&assembly, module);
    fail_message(error, ERROR_TYPE_LOAD, message, (const char *[]){name, text_string(&assembly), extra});
    error_set_subject(error, name);
    text_free(&assembly);
    return false;
}

/* Messages name a nested type without what encloses it. */
static void write_row_name(Text *text, Module *module, MdToken token) {
    MdTypeName name = md_type_name(module_metadata(module), token);
    md_append_type_name(text, name);
}

bool fail_definition(Error *error, const Definition *definition, const char *message, const char *extra) {
    Text name = {0};
    write_row_name(&name, definition->module, definition->token);
    fail_named(error, definition->module, text_string(&name), message, extra);
    text_free(&name);
    return false;
}

bool fail_type(Error *error, const Type *type, const char *message) {
    Text name = {0};
    type_write_name(&name, type, type->depth < UINT8_MAX ? NAME_NAMESPACE : 0);
    fail_named(error, type->module, text_string(&name), message, NULL);
    text_free(&name);
    return false;
}

static bool mention_trimming(Error *error, Module *module) {
    size_t length = strlen(error->message);
    if (md_headers(module_metadata(module))->is_pruned)
        snprintf(error->message + length, sizeof error->message - length,
                 " It may have been trimmed from this executable; build with '--keep %s'.", module->name);
    return false;
}

bool fail_missing_type(Error *error, Module *module, const char *full_name) {
    fail_named(error, module, full_name, MESSAGE_CANNOT_LOAD ".", NULL);
    return mention_trimming(error, module);
}

bool fail_missing_assembly(Error *error, const char *display_name) {
    error_set(error, ERROR_FILE_NOT_FOUND,
              "Could not load file or assembly '%s'. The system cannot find the file specified.\n", display_name);
    error_set_subject(error, display_name);
    return false;
}

bool fail_bad_image(Error *error, const char *detail) {
    error_set(error, ERROR_BAD_IMAGE, "An attempt was made to load a program with an incorrect format.\n (0x8007000B)");
    error_set_detail(error, "%s", detail);
    return false;
}

/* Writes a signature from its blob, since the types in it may be what is missing. */
typedef struct SignatureWriter {
    Text *text;
    Module *module;
    MdReader reader;
    GenericContext context;
} SignatureWriter;

static void write_type(SignatureWriter *writer);

static void write_list(SignatureWriter *writer, uint32_t count, const char *open, const char *separator,
                       const char *close) {
    text_append(writer->text, open);
    for (uint32_t i = 0; i < count && !writer->reader.failed; i++) {
        text_append(writer->text, i ? separator : "");
        write_type(writer);
    }
    text_append(writer->text, close);
}

static void write_known(SignatureWriter *writer, KnownType known) {
    if (known != KNOWN_TYPE_COUNT)
        type_write_name(writer->text, loader_identify_known(writer->module->loader, known),
                        known == KNOWN_STRING || known == KNOWN_OBJECT ? NAME_NAMESPACE : 0);
}

static void write_variable(SignatureWriter *writer, TypeList arguments, const char *prefix) {
    uint32_t number = md_read_compressed(&writer->reader);
    if (number < arguments.count)
        type_write_name(writer->text, arguments.items[number],
                        type_has(arguments.items[number], TRAIT_PRIMITIVE) ? 0 : NAME_NAMESPACE);
    else
        text_format(writer->text, "%s%u", prefix, number);
}

static void write_type(SignatureWriter *writer) {
    MdReader *reader = &writer->reader;
    MdReader ahead = *reader;
    if (!md_skip_type(&ahead)) { /* This also bounds the recursion. */
        md_reader_fail(reader);
        return;
    }
    md_skip_modifiers(reader);
    uint8_t element = md_read_u8(reader);
    uint32_t rank;
    MdMethodHeader header;
    switch (element) {
    case MD_ELEMENT_CLASS:
    case MD_ELEMENT_VALUETYPE:
        write_row_name(writer->text, writer->module, md_read_type_token(reader));
        break;
    case MD_ELEMENT_GENERICINST:
        write_type(writer);
        write_list(writer, md_read_compressed(reader), "<", ",", ">");
        break;
    case MD_ELEMENT_VAR:
        write_variable(writer, writer->context.type_arguments, "!");
        break;
    case MD_ELEMENT_MVAR:
        write_variable(writer, writer->context.method_arguments, "!!");
        break;
    case MD_ELEMENT_SZARRAY:
        write_list(writer, 1, "", "", "[]");
        break;
    case MD_ELEMENT_PTR:
        write_list(writer, 1, "", "", "*");
        break;
    case MD_ELEMENT_BYREF:
        write_list(writer, 1, "", "", " ByRef");
        break;
    case MD_ELEMENT_SENTINEL:
        write_list(writer, 1, "..., ", "", "");
        break;
    case MD_ELEMENT_ARRAY:
        write_list(writer, 1, "", "", "[");
        md_read_array_shape(reader, &rank);
        for (uint32_t i = 1; i < MIN(rank, MD_MAX_ARRAY_RANK); i++)
            text_append_char(writer->text, ',');
        text_append_char(writer->text, ']');
        break;
    case MD_ELEMENT_FNPTR:
        md_read_method_header(reader, &header);
        write_type(writer);
        write_list(writer, header.parameter_count, " (", ", ", ")");
        break;
    default:
        write_known(writer, known_from_element(element));
    }
    *reader = ahead;
}

void method_write_description(Text *text, const Method *method) {
    Module *module = method_module(method);
    HOLD_LOADER(module->loader);
    method_write_name(text, method);
    Bytes blob = md_get_blob(module_metadata(module), method->token, MD_METHOD_DEF_SIGNATURE);
    SignatureWriter writer = {text, module, md_reader(blob), method_context(method)};
    MdMethodHeader header;
    if (md_read_method_header(&writer.reader, &header) && md_skip_type(&writer.reader))
        write_list(&writer, header.parameter_count, "(", ", ", ")");
}

bool fail_missing_member(Error *error, const Type *parent, Module *module, MdToken reference) {
    const MdImage *image = module_metadata(module);
    bool is_field = token_is_field(module, reference);
    Text text = {0};
    SignatureWriter writer = {
        .text = &text, .module = module, .reader = md_reader(md_get_blob(image, reference, MD_MEMBER_REF_SIGNATURE))};
    MdMethodHeader header = {0};
    if (!is_field && md_read_method_header(&writer.reader, &header))
        write_list(&writer, 1, "", "", " ");
    if (parent->kind == TYPE_NAMED)
        write_row_name(&text, parent->module, parent->token);
    else
        type_write_name(&text, parent, NAME_NAMESPACE);
    text_format(&text, ".%s", md_get_string(image, reference, MD_MEMBER_REF_NAME));
    if (!is_field)
        write_list(&writer, header.parameter_count, "(", ", ", ")");
    error_set(error, is_field ? ERROR_MISSING_FIELD : ERROR_MISSING_METHOD, "%s not found: '%s'.",
              is_field ? "Field" : "Method", text_string(&text));
    text_free(&text);
    return mention_trimming(error, parent->module);
}
