#include "types/emitted.h"

#include "metadata/builder.h"
#include "metadata/signature.h"
#include "metadata/writer.h"
#include "support/hash.h"
#include "types/internal.h"

#include <string.h>

typedef struct EmittedModule {
    Map types;      /* hash of the name to the tokens of TypeDefs */
    Map references; /* Module to the token of its AssemblyRef */
} EmittedModule;

void module_open_emitted(Module *module, MdImage *image) {
    HOLD_LOADER(module->loader);
    module_attach_image(module, image, memory_allocate(sizeof(EmittedModule)));
    module_complete_type(module, MD_GLOBAL_TYPE);
}

void emitted_module_free(EmittedModule *emitted) {
    map_free(&emitted->types);
    map_free(&emitted->references);
    free(emitted);
}

MdImage *module_emitted_image(Module *module) {
    ASSERT(module->details->emitted);
    return module->details->image;
}

/* Types. */

typedef struct WantedType {
    const MdImage *image;
    MdToken enclosing;
    MdTypeName name;
} WantedType;

static bool is_wanted_type(const void *value, const void *context) {
    const WantedType *wanted = context;
    MdTypeName name = md_type_name(wanted->image, map_number_in(value));
    return strcmp(name.name, wanted->name.name) == 0 && strcmp(name.namespace_name, wanted->name.namespace_name) == 0 &&
           md_enclosing_type(wanted->image, map_number_in(value)) == wanted->enclosing;
}

static uint64_t hash_type_name(MdToken enclosing, MdTypeName name) {
    return hash_combine(hash_combine(hash_string(name.name), hash_string(name.namespace_name)), enclosing);
}

MdToken emitted_find_type(Module *module, MdToken enclosing, MdTypeName name) {
    WantedType wanted = {module->details->image, enclosing, name};
    return map_number_in(
        map_find(&module->details->emitted->types, hash_type_name(enclosing, name), is_wanted_type, &wanted));
}

MdToken module_declare_type(Module *module, MdToken enclosing, MdTypeName name) {
    HOLD_LOADER(module->loader);
    if (emitted_find_type(module, enclosing, name))
        return 0;
    MdImage *image = module_emitted_image(module);
    MdToken type =
        md_add_row(image, MD_TABLE_TYPE_DEF,
                   MD_ROW([MD_TYPE_DEF_NAME] = md_add_string(image, name.name), [MD_TYPE_DEF_NAMESPACE] = md_add_string(
                                                                                    image, name.namespace_name)));
    if (enclosing)
        md_add_row(image, MD_TABLE_NESTED_CLASS,
                   MD_ROW([MD_NESTED_CLASS_NESTED] = type, [MD_NESTED_CLASS_ENCLOSING] = enclosing));
    map_add(&module->details->emitted->types, hash_type_name(enclosing, name), map_value_of(type));
    return type;
}

/* Dynamic methods belong to <Module>, so it may have been loaded before it had any member. All its members are static,
 * and so change nothing else about it. */
static void forget_members(Definition *global) {
    global->survey = (MethodSurvey){0};
    if (!global->type)
        return;
    TypeDetails *details = type_details(global->type);
    details->fields = NULL;
    details->statics = NULL;
}

/* A type is complete when it has a Definition. */
void module_complete_type(Module *module, MdToken type) {
    HOLD_LOADER(module->loader);
    Definition *definition = map_get(&module->details->definitions, type);
    if (!definition)
        map_put(&module->details->definitions, type, definition_create(module, type));
    else if (md_token_row(type) == 1)
        forget_members(definition);
}

bool fail_incomplete_type(Error *error, Module *module, MdToken token) {
    Attempt *attempt = module->loader->details->attempt;
    if (attempt)
        attempt->awaited = (Reference){module, token};
    return fail_definition(error, &(Definition){.module = module, .token = token}, MESSAGE_CANNOT_LOAD ".", NULL);
}

/* References. */

static MdToken import_assembly(Module *module, Module *home) {
    Map *references = &module->details->emitted->references;
    MdToken token = map_number_in(map_get(references, POINTER_KEY(home)));
    if (!token) {
        MdAssemblyName name = md_assembly_name(module_metadata(home));
        token = md_add_assembly_ref(module_emitted_image(module), &name);
        map_put(references, POINTER_KEY(home), map_value_of(token));
        map_put(&module->details->definitions, token, home);
    }
    return token;
}

MdToken module_import_type(Module *module, Module *home, MdToken enclosing, MdTypeName name, Error *error) {
    HOLD_LOADER(module->loader);
    if (home == module) {
        MdToken own = emitted_find_type(module, enclosing, name);
        if (!own)
            fail_missing_type(error, module, name.name);
        return own;
    }
    MdImage *image = module_emitted_image(module);
    return md_add_unique_row(image, MD_TABLE_TYPE_REF,
                             MD_ROW([MD_TYPE_REF_SCOPE] = enclosing ? enclosing : import_assembly(module, home),
                                    [MD_TYPE_REF_NAME] = md_add_string(image, name.name),
                                    [MD_TYPE_REF_NAMESPACE] = md_add_string(image, name.namespace_name)));
}

/* Copies a signature from one module to another. It goes by names and finds no type, as some may be incomplete. */
typedef struct Import {
    Module *module;
    Module *source;
    uint32_t depth;
    Error *error;
} Import;

static bool fail_import(Import *import) {
    return fail_bad_image(import->error, "a signature is damaged");
}

/* Of a TypeDef or a TypeRef. `home` receives the module that is said to have the type. */
static MdToken import_name(Import *import, MdToken token, uint32_t nesting, Module **home) {
    const MdImage *image = module_metadata(import->source);
    if (nesting > MD_MAX_SIGNATURE_DEPTH || !md_is_valid(image, token))
        return fail_import(import);
    MdToken scope = md_token_table(token) == MD_TABLE_TYPE_DEF ? md_enclosing_type(image, token)
                                                               : md_get(image, token, MD_TYPE_REF_SCOPE);
    MdTable table = md_token_table(scope);
    MdToken enclosing = 0;
    *home = table == MD_TABLE_ASSEMBLY_REF ? module_resolve_reference(import->source, scope, import->error)
                                           : import->source;
    if ((table == MD_TABLE_TYPE_DEF || table == MD_TABLE_TYPE_REF) &&
        !(enclosing = import_name(import, scope, nesting + 1, home)))
        return 0;
    return *home ? module_import_type(import->module, *home, enclosing, md_type_name(image, token), import->error) : 0;
}

typedef bool Copy(Import *import, MdReader *reader, Text *out);
static Copy copy_type;

/* Returns an index into the #Blob heap, or 0. */
static uint32_t import_blob(Import *import, Copy *copy, MdToken token, MdColumn column) {
    MdReader reader = md_reader(md_get_blob(module_metadata(import->source), token, column));
    Text out = {0};
    uint32_t index = copy(import, &reader, &out) ? md_add_blob(import->module->details->image, text_bytes(&out)) : 0;
    text_free(&out);
    return index;
}

static bool copy_token(Import *import, MdReader *reader, Text *out) {
    MdToken token = md_read_type_token(reader);
    Module *home;
    if (md_token_table(token) == MD_TABLE_TYPE_SPEC) {
        uint32_t blob = import_blob(import, copy_type, token, MD_TYPE_SPEC_SIGNATURE);
        token = blob ? md_add_unique_row(import->module->details->image, MD_TABLE_TYPE_SPEC,
                                         MD_ROW([MD_TYPE_SPEC_SIGNATURE] = blob))
                     : 0;
    } else {
        token = import_name(import, token, 0, &home);
    }
    md_write_type_token(out, token);
    return token != 0;
}

/* Copies what has been read since `start`. */
static bool copy_read(Import *import, const MdReader *reader, const uint8_t *start, Text *out) {
    md_write_bytes(out, (Bytes){start, (size_t)(reader->next - start)});
    return !reader->failed || fail_import(import);
}

static bool copy_types(Import *import, MdReader *reader, uint32_t count, Text *out) {
    while (count && copy_type(import, reader, out))
        count--;
    return count == 0;
}

static bool copy_method(Import *import, MdReader *reader, Text *out) {
    const uint8_t *start = reader->next;
    MdMethodHeader header;
    md_read_method_header(reader, &header);
    return copy_read(import, reader, start, out) && copy_types(import, reader, header.parameter_count + 1, out);
}

static bool copy_field(Import *import, MdReader *reader, Text *out) {
    text_append_char(out, (char)md_read_u8(reader));
    return copy_type(import, reader, out);
}

static bool copy_number(Import *import, MdReader *reader, uint32_t *number, Text *out) {
    const uint8_t *start = reader->next;
    *number = md_read_compressed(reader);
    return copy_read(import, reader, start, out);
}

static bool copy_array_shape(Import *import, MdReader *reader, Text *out) {
    const uint8_t *start = reader->next;
    uint32_t rank;
    md_read_array_shape(reader, &rank);
    return copy_read(import, reader, start, out);
}

static bool copy_element(Import *import, MdReader *reader, Text *out) {
    uint8_t element = md_read_u8(reader);
    text_append_char(out, (char)element);
    uint32_t number;
    switch (element) {
    case MD_ELEMENT_CMOD_REQD:
    case MD_ELEMENT_CMOD_OPT:
        return copy_token(import, reader, out) && copy_type(import, reader, out);
    case MD_ELEMENT_CLASS:
    case MD_ELEMENT_VALUETYPE:
        return copy_token(import, reader, out);
    case MD_ELEMENT_PTR:
    case MD_ELEMENT_BYREF:
    case MD_ELEMENT_SZARRAY:
    case MD_ELEMENT_SENTINEL:
        return copy_type(import, reader, out);
    case MD_ELEMENT_VAR:
    case MD_ELEMENT_MVAR:
        return copy_number(import, reader, &number, out);
    case MD_ELEMENT_ARRAY:
        return copy_type(import, reader, out) && copy_array_shape(import, reader, out);
    case MD_ELEMENT_GENERICINST:
        return copy_type(import, reader, out) && copy_number(import, reader, &number, out) &&
               copy_types(import, reader, number, out);
    case MD_ELEMENT_FNPTR:
        return copy_method(import, reader, out);
    default:
        return known_from_element(element) != KNOWN_TYPE_COUNT || fail_import(import);
    }
}

static bool copy_type(Import *import, MdReader *reader, Text *out) {
    bool succeeded =
        ++import->depth <= MD_MAX_SIGNATURE_DEPTH ? copy_element(import, reader, out) : fail_import(import);
    import->depth--;
    return succeeded;
}

MdToken module_import_member(Module *module, MdToken parent, Module *home, MdToken member, Error *error) {
    IN_ATTEMPTS(module->loader, module_import_member(module, parent, home, member, error));
    bool is_field = md_token_table(member) == MD_TABLE_FIELD;
    Import import = {.module = module, .source = home, .error = error};
    uint32_t signature = is_field ? import_blob(&import, copy_field, member, MD_FIELD_SIGNATURE)
                                  : import_blob(&import, copy_method, member, MD_METHOD_DEF_SIGNATURE);
    if (!signature)
        return 0;
    MdImage *image = module_emitted_image(module);
    const char *name = md_get_string(module_metadata(home), member, is_field ? MD_FIELD_NAME : MD_METHOD_DEF_NAME);
    return md_add_unique_row(image, MD_TABLE_MEMBER_REF,
                             MD_ROW([MD_MEMBER_REF_CLASS] = parent, [MD_MEMBER_REF_NAME] = md_add_string(image, name),
                                    [MD_MEMBER_REF_SIGNATURE] = signature));
}
