/* From signature blobs (ECMA-335 II.23.2) to types. */
#include "metadata/signature.h"
#include "types/internal.h"

#include <string.h>

typedef struct Parser {
    const SignatureScope *scope;
    MdReader *reader;
    Error *error;
    uint32_t depth;
    bool erases_references;
} Parser;

static Type *parse_type(Parser *parser);

static Type *malformed(Parser *parser, const char *detail) {
    fail_bad_image(parser->error, detail);
    return NULL;
}

/* Pushes the types on the scratch stack; the caller pops them, whether or not this succeeds. */
static bool parse_types(Parser *parser, uint32_t count) {
    for (; count; count--) {
        Type *type = parse_type(parser);
        if (!type)
            return false;
        scratch_push(parser->scope->loader, type);
    }
    return true;
}

static Type *parse_internal(Parser *parser) {
    void *handle = NULL;
    Bytes bytes = md_read_bytes(parser->reader, sizeof handle);
    if (bytes.data && (parser->scope->trusted || !parser->scope->module))
        memcpy(&handle, bytes.data, sizeof handle);
    return handle ? type_from_handle(handle) : malformed(parser, "a signature holds a raw type handle");
}

/* What follows CLASS, VALUETYPE or INTERNAL. */
static Definition *parse_definition(Parser *parser, uint8_t element) {
    if (element == MD_ELEMENT_INTERNAL) {
        Type *type = parse_internal(parser);
        if (!type || type->kind == TYPE_NAMED)
            return type ? definition_of(type) : NULL;
    }
    if ((element != MD_ELEMENT_CLASS && element != MD_ELEMENT_VALUETYPE) || !parser->scope->module) {
        malformed(parser, "a signature names no type where it must");
        return NULL;
    }
    Definition *definition =
        module_definition(parser->scope->module, md_read_type_token(parser->reader), parser->error);
    if (definition && (element == MD_ELEMENT_VALUETYPE) != ((definition->traits & TRAIT_VALUE_TYPE) != 0)) {
        fail_definition(parser->error, definition, MESSAGE_CANNOT_LOAD " due to value type mismatch.", NULL);
        return NULL;
    }
    return definition;
}

static Type *parse_instantiation(Parser *parser) {
    Loader *loader = parser->scope->loader;
    Definition *definition = parse_definition(parser, md_read_u8(parser->reader));
    if (!definition)
        return NULL;
    uint32_t mark = scratch_mark(loader);
    bool parsed = parse_types(parser, md_read_compressed(parser->reader));
    TypeList arguments = scratch_pop(loader, mark);
    return parsed ? definition_instantiate(definition, arguments, parser->error) : NULL;
}

static Type *parse_function_pointer(Parser *parser) {
    Loader *loader = parser->scope->loader;
    MdMethodHeader header;
    if (!md_read_method_header(parser->reader, &header))
        return malformed(parser, "a function pointer's signature is cut short");
    uint32_t mark = scratch_mark(loader);
    bool parsed = parse_types(parser, header.parameter_count + 1);
    TypeList types = scratch_pop(loader, mark);
    uint8_t convention = header.convention & MD_SIGNATURE_KIND_MASK;
    bool is_unmanaged = convention != MD_SIGNATURE_DEFAULT && convention != MD_SIGNATURE_VARARG;
    return parsed ? type_function_pointer(types, is_unmanaged, parser->error) : NULL;
}

static Type *parse_constructed(Parser *parser, TypeKind kind) {
    Type *element = parse_type(parser);
    uint32_t rank = 0;
    if (element && kind == TYPE_ARRAY && !md_read_array_shape(parser->reader, &rank))
        return malformed(parser, "an array's shape is cut short");
    return element ? type_make(kind, element, rank, parser->error) : NULL;
}

static Type *parse_variable(Parser *parser, TypeList arguments) {
    uint32_t number = md_read_compressed(parser->reader);
    if (parser->reader->failed || number >= arguments.count)
        return malformed(parser, "a signature names a generic parameter that does not exist");
    return arguments.items[number];
}

static Type *parse_element(Parser *parser) {
    uint8_t element = md_read_u8(parser->reader);
    switch (element) {
    case MD_ELEMENT_CLASS:
    case MD_ELEMENT_VALUETYPE: {
        Definition *definition = parse_definition(parser, element);
        return definition ? definition_type(definition, parser->error) : NULL;
    }
    case MD_ELEMENT_GENERICINST:
        return parse_instantiation(parser);
    case MD_ELEMENT_VAR:
        return parse_variable(parser, parser->scope->context.type_arguments);
    case MD_ELEMENT_MVAR:
        return parse_variable(parser, parser->scope->context.method_arguments);
    case MD_ELEMENT_SZARRAY:
        return parse_constructed(parser, TYPE_VECTOR);
    case MD_ELEMENT_ARRAY:
        return parse_constructed(parser, TYPE_ARRAY);
    case MD_ELEMENT_PTR:
        return parse_constructed(parser, TYPE_POINTER);
    case MD_ELEMENT_BYREF:
        return parse_constructed(parser, TYPE_BYREF);
    case MD_ELEMENT_FNPTR:
        return parse_function_pointer(parser);
    case MD_ELEMENT_INTERNAL:
        return parse_internal(parser);
    case MD_ELEMENT_SENTINEL:
    case MD_ELEMENT_PINNED:
        return parse_type(parser);
    default: {
        KnownType known = known_from_element(element);
        return known == KNOWN_TYPE_COUNT ? malformed(parser, "a signature is cut short, or has an unknown element")
                                         : loader_identify_known(parser->scope->loader, known);
    }
    }
}

static bool is_at_reference_type(MdReader reader) {
    uint8_t element = md_read_u8(&reader);
    return element_scalar(element == MD_ELEMENT_GENERICINST ? md_read_u8(&reader) : element) == SCALAR_REFERENCE;
}

static Type *parse_type(Parser *parser) {
    if (parser->depth >= MD_MAX_SIGNATURE_DEPTH || !md_skip_modifiers(parser->reader))
        return malformed(parser, "a signature is cut short, or nests too deeply");
    if (parser->erases_references && is_at_reference_type(*parser->reader) && md_skip_type(parser->reader))
        return loader_identify_known(parser->scope->loader, KNOWN_CANON);
    parser->depth++;
    Type *type = parse_element(parser);
    parser->depth--;
    return type;
}

Type *identify_type(SignatureScope scope, MdReader *reader, Error *error) {
    return parse_type(&(Parser){.scope = &scope, .reader = reader, .error = error});
}

Type *identify_type_for_layout(SignatureScope scope, MdReader *reader, Error *error) {
    return parse_type(&(Parser){.scope = &scope, .reader = reader, .error = error, .erases_references = true});
}

Type *identify_type_token(SignatureScope scope, MdToken token, Error *error) {
    if (md_token_table(token) == MD_TABLE_TYPE_SPEC) {
        MdReader reader = md_reader(md_get_blob(module_metadata(scope.module), token, MD_TYPE_SPEC_SIGNATURE));
        return identify_type(scope, &reader, error);
    }
    Definition *definition = module_definition(scope.module, token, error);
    return definition ? definition_type(definition, error) : NULL;
}

MdReader field_signature_reader(const MdImage *image, MdToken field) {
    MdReader reader = md_reader(md_get_blob(image, field, MD_FIELD_SIGNATURE));
    if ((md_read_u8(&reader) & MD_SIGNATURE_KIND_MASK) != MD_SIGNATURE_FIELD)
        md_reader_fail(&reader);
    md_skip_modifiers(&reader);
    return reader;
}

static Type *read_loaded_type(SignatureScope scope, MdReader *reader, Error *error) {
    Type *type = identify_type(scope, reader, error);
    return type && type_load(type, error) ? type : NULL;
}

static Loader *scope_loader(SignatureScope *scope) {
    if (!scope->loader)
        scope->loader = scope->module->loader;
    return scope->loader;
}

Type *resolve_type_signature(SignatureScope scope, Bytes *blob, Error *error) {
    IN_ATTEMPTS(scope_loader(&scope), resolve_type_signature(scope, blob, error));
    MdReader reader = md_reader(*blob);
    Type *type = read_loaded_type(scope, &reader, error);
    if (type)
        *blob = md_reader_rest(&reader);
    return type;
}

/* `reader` is at the result, whose modifiers refine an unmanaged convention. */
static bool suppresses_transition(const SignatureScope *scope, MdReader reader) {
    while (scope->module &&
           (md_peek_u8(&reader) == MD_ELEMENT_CMOD_OPT || md_peek_u8(&reader) == MD_ELEMENT_CMOD_REQD)) {
        md_read_u8(&reader);
        MdTypeName name = md_type_name(module_metadata(scope->module), md_read_type_token(&reader));
        if (strcmp(name.name, "CallConvSuppressGCTransition") == 0 &&
            strcmp(name.namespace_name, "System.Runtime.CompilerServices") == 0)
            return true;
    }
    return false;
}

const Signature *resolve_method_signature(SignatureScope scope, Bytes blob, Arena *arena, Error *error) {
    IN_ATTEMPTS(scope_loader(&scope), resolve_method_signature(scope, blob, arena, error));
    MdReader reader = md_reader(blob);
    MdMethodHeader header;
    bool is_whole = md_read_method_header(&reader, &header);
    uint8_t convention = header.convention & MD_SIGNATURE_KIND_MASK;
    if (!is_whole || convention == MD_SIGNATURE_FIELD || convention == MD_SIGNATURE_LOCALS ||
        convention > MD_SIGNATURE_UNMANAGED) {
        fail_bad_image(error, "a blob is not a method's signature");
        return NULL;
    }
    struct {
        Signature signature;
        Type *parameters[];
    } *block = arena_allocate(arena, sizeof *block + header.parameter_count * sizeof(Type *));
    Signature *signature = &block->signature;
    signature->parameters = (TypeList){block->parameters, header.parameter_count};
    /* An explicit `this` is already among the parameters. */
    signature->has_this =
        (header.convention & (MD_SIGNATURE_HAS_THIS | MD_SIGNATURE_EXPLICIT_THIS)) == MD_SIGNATURE_HAS_THIS;
    signature->convention = convention;
    signature->suppresses_transition = convention != MD_SIGNATURE_DEFAULT && suppresses_transition(&scope, reader);
    if (!(signature->result = read_loaded_type(scope, &reader, error)))
        return NULL;
    for (uint32_t i = 0; i < header.parameter_count; i++) {
        if (!(block->parameters[i] = read_loaded_type(scope, &reader, error)))
            return NULL;
        if (block->parameters[i]->element_type == MD_ELEMENT_VOID) {
            fail_bad_image(error, "a parameter is void");
            return NULL;
        }
    }
    return signature;
}

bool resolve_locals(SignatureScope scope, Bytes blob, Arena *arena, Local **locals, uint32_t *count, Error *error) {
    IN_ATTEMPTS(scope_loader(&scope), resolve_locals(scope, blob, arena, locals, count, error));
    MdReader reader = md_reader(blob);
    uint8_t kind = md_read_u8(&reader);
    *count = md_read_compressed(&reader);
    if (reader.failed || kind != MD_SIGNATURE_LOCALS || *count > md_reader_rest(&reader).size)
        return fail_bad_image(error, "a blob is not a signature of locals");
    *locals = ARENA_ARRAY(arena, Local, *count);
    for (uint32_t i = 0; i < *count; i++) {
        Local *local = &(*locals)[i];
        local->is_pinned = md_skip_modifiers(&reader) && md_peek_u8(&reader) == MD_ELEMENT_PINNED;
        if (!(local->type = read_loaded_type(scope, &reader, error)))
            return false;
    }
    return true;
}
