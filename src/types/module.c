/* Finding a module's types by name, and following its references to those of other modules. */
#include "metadata/attribute.h"
#include "support/hash.h"
#include "types/internal.h"

#include <string.h>

enum { MAX_FORWARDS = 64 };

/* TypeDefs and then ExportedTypes, numbered from 1 and chained by the hash of their simple names. */
typedef struct NameIndex {
    uint32_t *first;
    uint32_t *next;
    uint32_t mask;
    uint32_t definition_count;
} NameIndex;

static MdToken entry_token(const NameIndex *index, uint32_t entry) {
    return entry <= index->definition_count ? md_token(MD_TABLE_TYPE_DEF, entry)
                                            : md_token(MD_TABLE_EXPORTED_TYPE, entry - index->definition_count);
}

static NameIndex *build_name_index(Arena *arena, const MdImage *image) {
    NameIndex *index = ARENA_NEW(arena, NameIndex);
    index->definition_count = md_row_count(image, MD_TABLE_TYPE_DEF);
    uint32_t count = index->definition_count + md_row_count(image, MD_TABLE_EXPORTED_TYPE);
    while (index->mask < count / 2)
        index->mask = index->mask * 2 + 1;
    index->first = ARENA_ARRAY(arena, uint32_t, index->mask + 1);
    index->next = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (uint32_t entry = count; entry; entry--) {
        MdColumn column = entry <= index->definition_count ? MD_TYPE_DEF_NAME : MD_EXPORTED_TYPE_NAME;
        uint32_t bucket = hash_string(md_get_string(image, entry_token(index, entry), column)) & index->mask;
        index->next[entry] = index->first[bucket];
        index->first[bucket] = entry;
    }
    return index;
}

static MdToken enclosing_row(const MdImage *image, MdToken token) {
    if (md_token_table(token) == MD_TABLE_TYPE_DEF)
        return md_enclosing_type(image, token);
    MdToken implementation = md_get(image, token, MD_EXPORTED_TYPE_IMPLEMENTATION);
    return md_token_table(implementation) == MD_TABLE_EXPORTED_TYPE ? implementation : 0;
}

/* A TypeDef or an ExportedType, or 0. */
static MdToken find_row(Module *module, MdToken enclosing, const char *name_space, const char *name) {
    const MdImage *image = module_metadata(module);
    if (module->details->emitted)
        return emitted_find_type(module, enclosing, (MdTypeName){name_space, name});
    if (!module->details->type_names)
        module->details->type_names = build_name_index(module_arena(module), image);
    const NameIndex *index = module->details->type_names;
    for (uint32_t entry = index->first[hash_string(name) & index->mask]; entry; entry = index->next[entry]) {
        MdToken token = entry_token(index, entry);
        MdTypeName found = md_type_name(image, token);
        if (strcmp(found.name, name) == 0 && strcmp(found.namespace_name, name_space) == 0 &&
            enclosing_row(image, token) == enclosing)
            return token;
    }
    return 0;
}

static Definition *own_definition(Module *module, MdToken token, Error *error) {
    Definition *definition = map_get(&module->details->definitions, token);
    if (!definition && module->details->emitted) {
        fail_incomplete_type(error, module, token);
    } else if (!definition) {
        definition = definition_create(module, token);
        map_put(&module->details->definitions, token, definition);
    }
    return definition;
}

Definition *module_find_definition(Module *module, const char *name_space, const char *name, Error *error) {
    Module *current = module;
    for (uint32_t forwards = 0; forwards < MAX_FORWARDS; forwards++) {
        MdToken token = find_row(current, 0, name_space, name);
        if (!token)
            break;
        if (md_token_table(token) == MD_TABLE_TYPE_DEF)
            return own_definition(current, token, error);
        MdToken target = md_get(module_metadata(current), token, MD_EXPORTED_TYPE_IMPLEMENTATION);
        if (md_token_table(target) != MD_TABLE_ASSEMBLY_REF)
            break;
        current = module_resolve_reference(current, target, error);
        if (!current)
            return NULL;
    }
    Text full_name = {0};
    md_append_type_name(&full_name, (MdTypeName){name_space, name});
    fail_missing_type(error, module, text_string(&full_name));
    text_free(&full_name);
    return NULL;
}

Definition *definition_find_nested(Definition *enclosing, const char *name_space, const char *name) {
    MdToken token = find_row(enclosing->module, enclosing->token, name_space, name);
    return token ? module_definition_if_any(enclosing->module, token) : NULL;
}

/* `home` receives the module that the reference points at, before any forwarding. */
static Definition *follow_reference(Module *module, MdToken reference, uint32_t nesting, Module **home, Error *error) {
    const MdImage *image = module_metadata(module);
    if (nesting > MAX_NESTING || !md_is_valid(image, reference)) {
        fail_bad_image(error, "a type reference is out of range, or is nested in itself");
        return NULL;
    }
    MdTypeName name = md_type_name(image, reference);
    MdToken scope = md_get(image, reference, MD_TYPE_REF_SCOPE);
    if (md_token_table(scope) == MD_TABLE_TYPE_REF) {
        Definition *enclosing = follow_reference(module, scope, nesting + 1, home, error);
        if (!enclosing)
            return NULL;
        Definition *nested = definition_find_nested(enclosing, name.namespace_name, name.name);
        if (!nested)
            fail_missing_type(error, *home, name.name);
        return nested;
    }
    *home = md_token_table(scope) == MD_TABLE_ASSEMBLY_REF ? module_resolve_reference(module, scope, error) : module;
    return *home ? module_find_definition(*home, name.namespace_name, name.name, error) : NULL;
}

Definition *module_definition(Module *module, MdToken token, Error *error) {
    MdTable table = md_token_table(token);
    if ((table != MD_TABLE_TYPE_DEF && table != MD_TABLE_TYPE_REF) || !md_is_valid(module_metadata(module), token)) {
        fail_bad_image(error, "a token names no type");
        return NULL;
    }
    if (table == MD_TABLE_TYPE_DEF)
        return own_definition(module, token, error);
    Definition *definition = map_get(&module->details->definitions, token);
    Module *home;
    if (!definition && (definition = follow_reference(module, token, 0, &home, error)))
        map_put(&module->details->definitions, token, definition);
    return definition;
}

Definition *module_definition_if_any(Module *module, MdToken token) {
    Error ignored;
    return module_definition(module, token, &ignored);
}

Definition *module_head_definition(Module *module, MdToken token, Error *error) {
    if (md_token_table(token) == MD_TABLE_TYPE_SPEC) {
        MdReader reader = md_reader(md_get_blob(module_metadata(module), token, MD_TYPE_SPEC_SIGNATURE));
        if (md_read_u8(&reader) == MD_ELEMENT_GENERICINST)
            md_read_u8(&reader);
        token = md_read_type_token(&reader);
    }
    return module_definition(module, token, error);
}

Definition *module_global_definition(Module *module, Error *error) {
    return module_definition(module, MD_GLOBAL_TYPE, error);
}

Type *module_find_type(Module *module, const char *name_space, const char *name, Error *error) {
    IN_ATTEMPTS(module->loader, module_find_type(module, name_space, name, error));
    Definition *definition =
        module_open(module, error) ? module_find_definition(module, name_space, name, error) : NULL;
    return definition ? definition_type(definition, error) : NULL;
}

Type *module_initializer_type(Module *module) {
    HOLD_LOADER(module->loader);
    Error ignored;
    Definition *global = module_global_definition(module, &ignored);
    Type *type = global && definition_survey(global)->class_constructor ? definition_type(global, &ignored) : NULL;
    return type && type_load(type, &ignored) ? type : NULL;
}

bool module_wraps_exceptions(Module *module) {
    const MdImage *image = module_metadata(module);
    MdToken attribute =
        md_find_attribute(image, MD_THIS_ASSEMBLY, "System.Runtime.CompilerServices", "RuntimeCompatibilityAttribute");
    MdNamedArgument argument;
    return attribute &&
           md_find_named_argument(md_attribute_arguments(image, attribute), "WrapNonExceptionThrows", &argument) &&
           md_read_u8(&argument.value) != 0;
}
