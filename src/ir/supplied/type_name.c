#include "ir/supplied/type_name.h"

#include "metadata/reader.h"
#include "metadata/signature.h"
#include "metadata/tables.h"
#include "support/array.h"

#include <string.h>

typedef struct NameParser {
    MdReader reader;
    Module *module;
    GenericContext context;
    Bytes whole;
    Arena arena;
    Error *error;
    uint32_t depth;
} NameParser;

static Type *parse_type(NameParser *parser, bool may_name_assembly);

static Type *fail(NameParser *parser) {
    error_set(parser->error, ERROR_TYPE_LOAD, "Could not resolve type '%.*s'.", (int)parser->whole.size,
              parser->whole.data);
    return NULL;
}

static bool accept(MdReader *reader, char wanted) {
    while (md_peek_u8(reader) == ' ')
        md_read_u8(reader);
    return md_peek_u8(reader) == (uint8_t)wanted && md_read_u8(reader);
}

static char *read_identifier(NameParser *parser, MdReader *reader) {
    accept(reader, '\0');
    char *text = arena_allocate(&parser->arena, md_reader_rest(reader).size + 1);
    for (char *out = text; !strchr("+,[]&*", md_peek_u8(reader)); out++) {
        *out = (char)md_read_u8(reader);
        if (*out == '\\')
            *out = (char)md_read_u8(reader);
    }
    return text;
}

/* The assembly's name follows the whole type, but is needed first. NULL when there is none. */
static const char *look_ahead_for_assembly(NameParser *parser) {
    MdReader reader = parser->reader;
    int depth = 0;
    for (uint8_t next; depth >= 0 && (next = md_read_u8(&reader));) {
        if (next == '\\')
            md_read_u8(&reader);
        else if (next == ',' && depth == 0)
            return read_identifier(parser, &reader);
        depth += (next == '[') - (next == ']');
    }
    return NULL;
}

static Type *find_top_level(NameParser *parser, const char *assembly, char *full_name) {
    char *dot = strrchr(full_name, '.');
    const char *name_space = dot ? full_name : "", *name = dot ? dot + 1 : full_name;
    if (dot)
        *dot = '\0';
    Loader *loader = parser->module->loader;
    Module *module = assembly ? loader_find_module(loader, assembly, NULL, parser->error) : parser->module;
    Type *type = module ? module_find_type(module, name_space, name, parser->error) : NULL;
    return type || assembly ? type : module_find_type(loader->corelib, name_space, name, parser->error);
}

static Type *find_nested(NameParser *parser, Type *outer, const char *name) {
    const MdImage *image = module_metadata(outer->module);
    for (MdToken nested = 0; (nested = md_next_nested_type(image, outer->token, nested));) {
        if (!strcmp(md_type_name(image, nested).name, name))
            return type_from_definition(outer->module, nested, parser->error);
    }
    return fail(parser);
}

static Type *parse_generic_parameter(NameParser *parser) {
    TypeList list = accept(&parser->reader, '!') ? parser->context.method_arguments : parser->context.type_arguments;
    char *digits = read_identifier(parser, &parser->reader), *end;
    unsigned long number = strtoul(digits, &end, 10);
    return end != digits && !*end && number < list.count ? list.items[number] : fail(parser);
}

static bool starts_arguments(MdReader reader) {
    return accept(&reader, '[') && !accept(&reader, ']') && !accept(&reader, ',') && !accept(&reader, '*');
}

static Type *parse_arguments(NameParser *parser, Type *definition) {
    ARRAY(Type *) arguments = {0};
    accept(&parser->reader, '[');
    do {
        bool is_bracketed = accept(&parser->reader, '[');
        Type *argument = parse_type(parser, is_bracketed);
        if (!argument)
            return NULL;
        if (is_bracketed && !accept(&parser->reader, ']'))
            return fail(parser);
        ARRAY_PUSH(&parser->arena, &arguments, argument);
    } while (accept(&parser->reader, ','));
    if (!accept(&parser->reader, ']') || arguments.count != definition->argument_count)
        return fail(parser);
    return type_instantiate(definition, (TypeList){arguments.items, arguments.count}, parser->error);
}

static Type *parse_named(NameParser *parser, const char *assembly) {
    Type *type = find_top_level(parser, assembly, read_identifier(parser, &parser->reader));
    while (type && accept(&parser->reader, '+'))
        type = find_nested(parser, type, read_identifier(parser, &parser->reader));
    return type && starts_arguments(parser->reader) ? parse_arguments(parser, type) : type;
}

static Type *parse_array(NameParser *parser, Type *element) {
    bool has_bounds = accept(&parser->reader, '*');
    uint32_t rank = 1;
    while (accept(&parser->reader, ','))
        rank++;
    if (!accept(&parser->reader, ']'))
        return fail(parser);
    bool is_vector = rank == 1 && !has_bounds;
    return type_make(is_vector ? TYPE_VECTOR : TYPE_ARRAY, element, is_vector ? 0 : rank, parser->error);
}

static Type *parse_type(NameParser *parser, bool may_name_assembly) {
    if (++parser->depth > MD_MAX_SIGNATURE_DEPTH)
        return fail(parser);
    const char *assembly = may_name_assembly ? look_ahead_for_assembly(parser) : NULL;
    MdReader *reader = &parser->reader;
    Type *type = accept(reader, '!') ? parse_generic_parameter(parser) : parse_named(parser, assembly);
    while (type) {
        if (accept(reader, '*'))
            type = type_make(TYPE_POINTER, type, 0, parser->error);
        else if (accept(reader, '&'))
            type = type_make(TYPE_BYREF, type, 0, parser->error);
        else if (accept(reader, '['))
            type = parse_array(parser, type);
        else
            break;
    }
    while (assembly && md_peek_u8(reader) && md_peek_u8(reader) != ']')
        md_read_u8(reader);
    parser->depth--;
    return type;
}

Type *type_from_attribute_name(Module *module, GenericContext context, Bytes name, Error *error) {
    NameParser parser = {
        .reader = md_reader(name), .module = module, .context = context, .whole = name, .error = error};
    Type *type = parse_type(&parser, true);
    if (type && md_reader_rest(&parser.reader).size)
        type = fail(&parser);
    arena_free(&parser.arena);
    return type && type_load(type, error) ? type : NULL;
}
