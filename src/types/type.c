/* The identity of types: one Type for each structural key. */
#include "metadata/signature.h"
#include "support/hash.h"
#include "types/internal.h"

#include <string.h>

_Static_assert(offsetof(Type, flags) == 0 && offsetof(Type, base_size) == 4 && offsetof(Type, interface_count) == 14 &&
                   offsetof(Type, parent) == 16 && offsetof(Type, auxiliary_pointer) == 32 &&
                   offsetof(Type, element_handle) == 48 && offsetof(Type, interfaces) == 56 &&
                   offsetof(Type, nullable.value_size) == 60,
               "CoreLib reads a Type as a MethodTable");
_Static_assert(offsetof(TypeAuxiliary, module) == 8 && offsetof(TypeAuxiliary, type_object) == 16,
               "CoreLib reads a TypeAuxiliary as MethodTableAuxiliaryData");

enum { TYPE_DESC_TAG = 2, TYPE_DESC_OFFSET = offsetof(Type, auxiliary.module) };

typedef struct TypeKey {
    Module *module;
    MdToken token;
    TypeKind kind;
    uint32_t number;
    TypeList arguments;
} TypeKey;

static uint64_t hash_key(const TypeKey *key) {
    uint64_t hash =
        hash_combine(key->module->hash, key->token | (uint64_t)key->number << 32 | (uint64_t)key->kind << 48);
    for (uint32_t i = 0; i < key->arguments.count; i++)
        hash = hash_combine(hash, key->arguments.items[i]->hash);
    return hash;
}

bool type_lists_equal(TypeList a, TypeList b) {
    if (a.count != b.count)
        return false;
    for (uint32_t i = 0; i < a.count; i++)
        if (a.items[i] != b.items[i])
            return false;
    return true;
}

static bool has_key(const void *value, const void *wanted) {
    const Type *type = value;
    const TypeKey *key = wanted;
    return type->module == key->module && type->token == key->token && type->kind == key->kind &&
           type->number == key->number && type_lists_equal(type_arguments(type), key->arguments);
}

uint32_t type_depth(const Type *type) {
    return type->depth == UINT8_MAX && type->details ? MAX(type->details->depth, type->depth) : type->depth;
}

static uint32_t part_count(const Type *type) {
    return type_has(type, TRAIT_OPEN | TRAIT_PLACEHOLDER) && type->details ? MAX(type->details->parts, 1) : 1;
}

static Type *create_type(const TypeKey *key, Lifetime *lifetime, uint64_t hash, uint32_t traits, Error *error) {
    uint32_t depth = 0;
    uint64_t parts = 1;
    traits |= lifetime ? TRAIT_COLLECTIBLE : 0;
    for (uint32_t i = 0; i < key->arguments.count; i++) {
        traits |= key->arguments.items[i]->traits & CONTAINED_TRAITS;
        depth = MAX(depth, type_depth(key->arguments.items[i]) + 1);
        parts += part_count(key->arguments.items[i]);
    }
    if (depth > MAX_TYPE_DEPTH || parts > MAX_TYPE_PARTS) {
        Type refused = {.module = key->module, .token = key->token};
        fail_type(error, key->kind == TYPE_NAMED ? &refused : key->arguments.items[0], MESSAGE_CANNOT_LOAD ".");
        if (depth > MAX_TYPE_DEPTH)
            error_set_detail(error, "the type nests more than %d deep", MAX_TYPE_DEPTH);
        else
            error_set_detail(error, "the type has more than %d parts when it is written out", MAX_TYPE_PARTS);
        return NULL;
    }
    struct {
        Type type;
        TypeDetails details;
        Type *arguments[];
    } *block = arena_allocate(&lifetime_or_lasting(key->module->loader, lifetime)->arena,
                              sizeof *block + key->arguments.count * sizeof(Type *));
    for (uint32_t i = 0; i < key->arguments.count; i++)
        block->arguments[i] = key->arguments.items[i];
    block->details = (TypeDetails){.lifetime = lifetime, .depth = depth, .parts = parts};
    lifetime_need(lifetime, key->module->lifetime);
    lifetime_need_types(lifetime, key->arguments);
    Type *type = &block->type;
    type->traits = traits;
    type->auxiliary_pointer = &type->auxiliary;
    type->auxiliary.module = type->module = key->module;
    type->arguments = key->arguments.count ? block->arguments : NULL;
    type->argument_count = key->arguments.count;
    type->token = key->token;
    type->number = key->number;
    type->kind = key->kind;
    type->depth = MIN(depth, UINT8_MAX);
    type->hash = hash;
    type->details = &block->details;
    return type;
}

/* `traits` are those that the type has whatever its arguments. */
static Type *intern(const TypeKey *key, uint32_t traits, Error *error) {
    Loader *loader = key->module->loader;
    uint64_t hash = hash_key(key);
    Lifetime *lifetime = lifetime_newest(key->module->lifetime, key->arguments);
    Map *types = &lifetime_or_lasting(loader, lifetime)->types;
    Type *type = map_find(types, hash, has_key, key);
    if (type)
        return type;
    if (loader->host.find_prebuilt_type) {
        type = loader->host.find_prebuilt_type(loader->host.context, hash);
        if (type && has_key(type, key))
            return type;
    }
    type = create_type(key, lifetime, hash, traits, error);
    if (type)
        map_add(types, hash, type);
    return type;
}

TypeDetails *type_details(Type *type) {
    if (!type->details)
        STORE_RELEASE(type->details, ARENA_NEW(loader_arena(type_loader(type)), TypeDetails));
    return type->details;
}

static Type *intern_named(Definition *definition, TypeList arguments, Error *error) {
    TypeKey key = {definition->module, definition->token, TYPE_NAMED, 0, arguments};
    return intern(&key, definition->traits & (TRAIT_VALUE_TYPE | TRAIT_INTERFACE | TRAIT_SHARED | TRAIT_RESTRICTED),
                  error);
}

Type *definition_type(Definition *definition, Error *error) {
    if (definition->type)
        return definition->type;
    Loader *loader = definition->module->loader;
    uint32_t mark = scratch_mark(loader);
    MD_EACH (row, md_generic_params(definition->image, definition->token)) {
        Type *parameter = type_parameter(definition->module, row, error);
        if (!parameter || parameter->number != scratch_mark(loader) - mark) {
            scratch_pop(loader, mark);
            fail_definition(error, definition, MESSAGE_BAD_FORMAT, NULL);
            return NULL;
        }
        scratch_push(loader, parameter);
    }
    return definition->type = intern_named(definition, scratch_pop(loader, mark), error);
}

Type *type_from_definition(Module *module, MdToken type_definition, Error *error) {
    IN_ATTEMPTS(module->loader, type_from_definition(module, type_definition, error));
    Definition *definition = module_open(module, error) ? module_definition(module, type_definition, error) : NULL;
    return definition ? definition_type(definition, error) : NULL;
}

bool type_can_be_argument(const Type *type) {
    return type->kind != TYPE_POINTER && type->kind != TYPE_BYREF && type->kind != TYPE_FUNCTION_POINTER &&
           !type_has(type, TRAIT_RESTRICTED);
}

Type *definition_instantiate(Definition *definition, TypeList arguments, Error *error) {
    if (arguments.count != definition->parameter_count) {
        fail_definition(error, definition,
                        "The generic type '%1' was used with the wrong number of generic arguments in assembly '%2'.",
                        NULL);
        return NULL;
    }
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (!type_can_be_argument(arguments.items[i])) {
            fail_definition(error, definition,
                            "The generic type '%1' was used with an invalid instantiation in assembly '%2'.", NULL);
            return NULL;
        }
    }
    return intern_named(definition, arguments, error);
}

Type *type_instantiate(Type *definition, TypeList arguments, Error *error) {
    HOLD_LOADER(type_loader(definition));
    if (definition->kind != TYPE_NAMED) {
        fail_type(error, definition, MESSAGE_BAD_FORMAT);
        return NULL;
    }
    return definition_instantiate(definition_of(definition), arguments, error);
}

/* NULL when the type may be made. */
static const char *element_objection(TypeKind kind, const Type *element, uint32_t rank) {
    if (kind == TYPE_BYREF)
        return element->kind == TYPE_BYREF ? "Could not create a ByRef of a ByRef. Type: '%1'. Assembly: '%2'." : NULL;
    if (kind == TYPE_POINTER)
        return element->kind == TYPE_BYREF ? "Could not create a pointer to a ByRef. Type: '%1'. Assembly: '%2'."
                                           : NULL;
    if (element->kind == TYPE_BYREF)
        return "Could not create array type '%1' from assembly '%2' because the element type is ByRef.";
    if (type_has(element, TRAIT_RESTRICTED) && type_is(element, KNOWN_VOID))
        return "Could not create array type '%1' from assembly '%2' because the element type is System.Void.";
    return rank == 0 || rank > MD_MAX_ARRAY_RANK ? "'%1' from assembly '%2' has too many dimensions." : NULL;
}

Type *type_make(TypeKind kind, Type *element, uint32_t rank, Error *error) {
    HOLD_LOADER(type_loader(element));
    TypeKey key = {element->module, 0, kind, kind == TYPE_ARRAY ? rank : kind == TYPE_VECTOR, {&element, 1}};
    const char *objection = element_objection(kind, element, key.number);
    if (!objection)
        return intern(&key, 0, error);
    /* The message names the type that cannot be made, or the byref that it would be made of. */
    Type refused = {.module = key.module, .arguments = &element, .kind = kind, .number = MIN(key.number, UINT8_MAX)};
    fail_type(error, element->kind == TYPE_BYREF ? element : &refused, objection);
    return NULL;
}

Type *type_function_pointer(TypeList result_and_parameters, bool is_unmanaged, Error *error) {
    Loader *loader = type_loader(result_and_parameters.items[0]);
    HOLD_LOADER(loader);
    return intern(&(TypeKey){loader->corelib, 0, TYPE_FUNCTION_POINTER, is_unmanaged, result_and_parameters}, 0, error);
}

Type *type_parameter(Module *module, MdToken generic_parameter, Error *error) {
    HOLD_LOADER(module->loader);
    const MdImage *image = module_metadata(module);
    if (md_token_table(generic_parameter) != MD_TABLE_GENERIC_PARAM || !md_is_valid(image, generic_parameter)) {
        fail_bad_image(error, "a token names no generic parameter");
        return NULL;
    }
    uint32_t number = md_get(image, generic_parameter, MD_GENERIC_PARAM_NUMBER);
    Type *parameter = intern(&(TypeKey){module, generic_parameter, TYPE_PARAMETER, number, {0}}, TRAIT_OPEN, error);
    if (!parameter->element_type) { /* Substitution needs it before the type is loaded. */
        MdToken owner = md_get(image, generic_parameter, MD_GENERIC_PARAM_OWNER);
        parameter->element_type = md_token_table(owner) == MD_TABLE_TYPE_DEF ? MD_ELEMENT_VAR : MD_ELEMENT_MVAR;
    }
    return parameter;
}

Type *type_placeholder(Loader *loader, uint32_t number) {
    ASSERT(number <= UINT16_MAX);
    HOLD_LOADER(loader);
    Error error;
    Type *type = intern(&(TypeKey){loader->corelib, 0, TYPE_PLACEHOLDER, number, {0}}, TRAIT_PLACEHOLDER, &error);
    if (!type_load(type, &error))
        fatal("%s", error.message);
    return type;
}

Type *type_definition(Type *type) {
    if (type->kind != TYPE_NAMED || !type->argument_count)
        return type;
    HOLD_LOADER(type_loader(type));
    Error error;
    Type *definition = definition_type(definition_of(type), &error);
    return definition ? definition : type;
}

Type *type_with_arguments(Type *type, TypeList arguments, Error *error) {
    switch (type->kind) {
    case TYPE_NAMED:
        return definition_instantiate(definition_of(type), arguments, error);
    case TYPE_FUNCTION_POINTER:
        return type_function_pointer(arguments, type->number, error);
    default:
        return type_make(type->kind, arguments.items[0], type->number, error);
    }
}

static Type *substitute(Type *type, const GenericContext *context, Error *error) {
    if (!type_has(type, TRAIT_OPEN))
        return type;
    if (type->kind == TYPE_PARAMETER) {
        TypeList list = type->element_type == MD_ELEMENT_VAR ? context->type_arguments : context->method_arguments;
        return type->number < list.count ? list.items[type->number] : type;
    }
    Loader *loader = type_loader(type);
    uint32_t mark = scratch_mark(loader);
    for (uint32_t i = 0; i < type->argument_count; i++) {
        Type *argument = substitute(type->arguments[i], context, error);
        if (!argument) {
            scratch_pop(loader, mark);
            return NULL;
        }
        scratch_push(loader, argument);
    }
    return type_with_arguments(type, scratch_pop(loader, mark), error);
}

Type *type_substitute(Type *type, GenericContext context, Error *error) {
    if (!type_has(type, TRAIT_OPEN))
        return type;
    HOLD_LOADER(type_loader(type));
    return substitute(type, &context, error);
}

bool type_is(const Type *type, KnownType known) {
    return type->kind == TYPE_NAMED && row_is_known(type->module, type->token, known);
}

bool type_is_core(const Type *type, const char *name_space, const char *name) {
    if (type->kind != TYPE_NAMED || type->module != type_loader(type)->corelib)
        return false;
    MdTypeName own = md_type_name(module_metadata(type->module), type->token);
    return !strcmp(own.name, name) && !strcmp(own.namespace_name, name_space);
}

bool type_is_reference(const Type *type) {
    if (type->kind == TYPE_NAMED)
        return !type_has(type, TRAIT_VALUE_TYPE);
    return type_is_array(type) || type->kind == TYPE_PLACEHOLDER;
}

bool type_is_struct(const Type *type) {
    return type->element_type == MD_ELEMENT_VALUETYPE;
}

bool type_holds_references(const Type *type) {
    return type->scalar == SCALAR_REFERENCE || type->reference_count != 0;
}

bool type_holds_byrefs(Type *type) {
    if (!type_has(type, TRAIT_BYREF_LIKE))
        return type->scalar == SCALAR_BYREF;
    return loaded_type_layout(type)->byrefs.count != 0;
}

TypeList type_interfaces(const Type *type) {
    return type_has(type, TRAIT_NULLABLE) ? (TypeList){0} : (TypeList){type->interfaces, type->interface_count};
}

Type *type_enum_underlying(Type *type) {
    return type_has(type, TRAIT_ENUM) ? loader_known(type_loader(type), known_from_element(type->element_type)) : type;
}

Type *type_find_ancestor(Type *type, const Type *ancestor) {
    while (type && type != ancestor && !type_same_definition(type, ancestor))
        type = type->parent;
    return type;
}

Type *type_ancestor_of(Type *type, const Definition *definition) {
    while (type && (type->token != definition->token || type->module != definition->module))
        type = type->parent;
    return type;
}

void *type_to_handle(Type *type) {
    bool has_method_table = type->kind == TYPE_NAMED || type_is_array(type) || type->kind == TYPE_PLACEHOLDER;
    return has_method_table ? (void *)type : (char *)type + TYPE_DESC_OFFSET + TYPE_DESC_TAG;
}

Type *type_from_handle(void *handle) {
    return (uintptr_t)handle & TYPE_DESC_TAG ? (Type *)((char *)handle - TYPE_DESC_OFFSET - TYPE_DESC_TAG) : handle;
}
