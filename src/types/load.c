/* Loading: filling in a Type, and every type that it points at.
 *
 * Filling one type needs no other to be loaded, so the types that point at each other are simply filled one after
 * another, and are published together once all have succeeded. A failure leaves them filled and unpublished. */
#include "types/internal.h"

typedef enum LoadState {
    STATE_IDENTIFIED,
    STATE_FILLED,
    STATE_REACHED,   /* filled, and in the loader's `loading` list */
    STATE_ANNOUNCED, /* the host has been told of it */
} LoadState;

/* CoreCLR's MethodTable flags. The first four exist only in types that have no component size. */
enum {
    FLAG_INSTANTIATION = 0x10,
    FLAG_SHARED_INSTANTIATION = 0x20,
    FLAG_GENERIC_DEFINITION = 0x30,
    FLAG_DEFAULT_CONSTRUCTOR = 0x200,
    FLAG_BYREF_LIKE = 0x1000,
    CATEGORY_STRUCT = 0x40000,
    CATEGORY_NULLABLE = 0x50000,
    CATEGORY_ENUM = 0x60000,
    CATEGORY_PRIMITIVE = 0x70000,
    CATEGORY_ARRAY = 0x80000,
    CATEGORY_VECTOR = 0xA0000,
    CATEGORY_INTERFACE = 0xC0000,
    FLAG_FINALIZER = 0x100000,
    FLAG_CONTAINS_REFERENCES = 0x1000000,
    FLAG_DYNAMIC_CASTABLE = 0x10000000,
    FLAG_CONTAINS_GENERIC_VARIABLES = 0x20000000,
};
static const uint32_t FLAG_COMPONENT_SIZE = 0x80000000;

enum { OBJECT_OVERHEAD = 16, MINIMUM_BASE_SIZE = 24, STRING_BASE_SIZE = 22, MAX_COMPONENT_SIZE = 0xFFFF };

/* A type whose supertypes nest this much deeper than itself is taken to expand for ever (ECMA-335 II.9.2). */
enum { MAX_EXPANSION = 128 };

static uint32_t category(const Type *type) {
    if (type_has(type, TRAIT_INTERFACE))
        return CATEGORY_INTERFACE;
    if (type_has(type, TRAIT_NULLABLE))
        return CATEGORY_NULLABLE;
    if (type_has(type, TRAIT_ENUM))
        return CATEGORY_ENUM;
    if (!type_has(type, TRAIT_VALUE_TYPE))
        return 0;
    return type_is_struct(type) ? CATEGORY_STRUCT : CATEGORY_PRIMITIVE;
}

static uint32_t named_flags(const Type *type, const Definition *definition) {
    uint32_t flags = category(type);
    if (type->argument_count && type == definition->type)
        flags |= FLAG_GENERIC_DEFINITION;
    else if (type->argument_count)
        flags |= type_has(type, TRAIT_SHARED) ? FLAG_SHARED_INSTANTIATION : FLAG_INSTANTIATION;
    flags |= definition->survey.default_constructor ? FLAG_DEFAULT_CONSTRUCTOR : 0;
    flags |= type_has(type, TRAIT_BYREF_LIKE) ? FLAG_BYREF_LIKE : 0;
    flags |= type_has(type, TRAIT_FINALIZER) ? FLAG_FINALIZER : 0;
    flags |= type->reference_count ? FLAG_CONTAINS_REFERENCES : 0;
    if (type_has(type, TRAIT_DYNAMIC_CASTABLE) && !type_has(type, TRAIT_INTERFACE))
        flags |= FLAG_DYNAMIC_CASTABLE;
    return flags;
}

static bool fill_supertypes(Type *type, const Definition *definition, Error *error) {
    GenericContext context = type_context(type);
    if (definition->ancestors.count &&
        !(type->parent = type_substitute(definition->ancestors.items[0], context, error)))
        return false;
    type->interface_count = definition->interfaces.count;
    type->interfaces = definition->interfaces.items;
    if (!type->argument_count || !type->interface_count)
        return true;
    type->interfaces = ARENA_ARRAY(type_arena(type), Type *, type->interface_count);
    for (uint32_t i = 0; i < type->interface_count; i++)
        if (!(type->interfaces[i] = type_substitute(definition->interfaces.items[i], context, error)))
            return false;
    return true;
}

static bool fill_nullable(Type *type, const Layout *layout, Error *error) {
    enum { VALUE_FIELD = 1 };
    Storage value;
    if (!type_storage(type->arguments[0], &value, error))
        return false;
    type->per_instantiation = &type->arguments;
    type->nullable.value_offset = layout->field_offsets[VALUE_FIELD];
    type->nullable.value_size = value.size;
    return true;
}

static bool fill_named(Type *type, Error *error) {
    const Layout *layout = type_layout(type, error);
    if (!layout)
        return false;
    const Definition *definition = prepared_definition_of(type);
    if (!fill_supertypes(type, definition, error))
        return false;
    type->traits |= definition->traits;
    type->element_type = definition->element_type;
    type->slot_count = definition->slot_count;
    type->data_size = layout->size;
    type->base_size = MAX(align_up(OBJECT_OVERHEAD + layout->size, TARGET_POINTER_SIZE), MINIMUM_BASE_SIZE);
    type->reference_count = layout->references.count;
    type->reference_offsets = layout->references.items;
    type->flags = named_flags(type, definition);
    if (type_is(type, KNOWN_STRING)) {
        type->flags = FLAG_COMPONENT_SIZE | sizeof(uint16_t);
        type->base_size = STRING_BASE_SIZE;
    }
    return !type_has(type, TRAIT_NULLABLE) || fill_nullable(type, layout, error);
}

/* For a type that has no members of its own. */
static void derive_from(Type *type, KnownType known) {
    type->parent = loader_identify_known(type_loader(type), known);
    const Definition *parent = prepared_definition_of(type->parent);
    type->slot_count = parent->slot_count;
    type->interfaces = parent->interfaces.items;
    type->interface_count = parent->interfaces.count;
    type->base_size = MINIMUM_BASE_SIZE;
}

static bool fill_array(Type *type, Error *error) {
    Storage element;
    if (!type_storage(type_element(type), &element, error))
        return false;
    if (element.is_byref_like)
        return fail_type(error, type,
                         "Could not create array type '%1' from assembly '%2' because the element type is ByRef-like.");
    if (element.size > MAX_COMPONENT_SIZE)
        return fail_type(
            error, type_element(type),
            "Array of type '%1' from assembly '%2' cannot be created because base value type is too large.");
    derive_from(type, KNOWN_ARRAY);
    bool is_vector = type->kind == TYPE_VECTOR;
    type->traits |= TRAIT_SEALED;
    type->element_type = is_vector ? MD_ELEMENT_SZARRAY : MD_ELEMENT_ARRAY;
    type->element_handle = type_to_handle(type_element(type));
    type->base_size += is_vector ? 0 : 2 * sizeof(int32_t) * type->number;
    type->flags = FLAG_COMPONENT_SIZE | element.size | (is_vector ? CATEGORY_VECTOR : CATEGORY_ARRAY);
    if (element.scalar == SCALAR_REFERENCE || (element.layout && element.layout->references.count))
        type->flags |= FLAG_CONTAINS_REFERENCES;
    return true;
}

static bool fill_by_kind(Type *type, Error *error) {
    switch ((TypeKind)type->kind) {
    case TYPE_NAMED:
        return fill_named(type, error);
    case TYPE_VECTOR:
    case TYPE_ARRAY:
        return fill_array(type, error);
    case TYPE_POINTER:
        type->element_type = MD_ELEMENT_PTR;
        return true;
    case TYPE_BYREF:
        type->element_type = MD_ELEMENT_BYREF;
        return true;
    case TYPE_FUNCTION_POINTER:
        type->element_type = MD_ELEMENT_FNPTR;
        return true;
    case TYPE_PARAMETER:
        derive_from(type, KNOWN_OBJECT);
        return true;
    case TYPE_PLACEHOLDER:
        type->element_type = MD_ELEMENT_CLASS;
        derive_from(type, KNOWN_OBJECT);
        return true;
    }
    UNREACHABLE();
}

static bool fill(Type *type, Error *error) {
    Storage storage;
    if (!type_storage(type, &storage, error) || !fill_by_kind(type, error))
        return false;
    type->scalar = storage.scalar;
    type->value_size = storage.size;
    type->alignment = storage.alignment;
    type->flags |= type_has(type, TRAIT_OPEN) ? FLAG_CONTAINS_GENERIC_VARIABLES : 0;
    type->auxiliary.flags = type_has(type, TRAIT_CLASS_CONSTRUCTOR) ? 0 : AUXILIARY_INITIALIZED;
    type->canonical = type_identify_canonical(type);
    return true;
}

static void push_unreached(Loader *loader, TypeList types) {
    for (uint32_t i = 0; i < types.count; i++)
        if (types.items[i]->state < STATE_REACHED)
            scratch_push(loader, types.items[i]);
}

static COLD void fail_endless(Type *root, bool is_too_wide, Error *error) {
    if (root->kind == TYPE_NAMED)
        fail_definition(error, definition_of(root), MESSAGE_RECURSIVE, NULL);
    else
        fail_type(error, root, MESSAGE_RECURSIVE);
    if (is_too_wide)
        error_set_detail(error, "the type needs more than %d other types", MAX_TYPES_AT_ONCE);
}

/* Depth first, so that an endless expansion meets its limit before it has branched far. */
static bool reach_all(Type *root, Error *error) {
    Loader *loader = type_loader(root);
    uint32_t mark = scratch_mark(loader);
    uint32_t first = loader->details->loading.count;
    scratch_push(loader, root);
    while (scratch_mark(loader) > mark) {
        Type *type = ARRAY_POP(&loader->details->scratch);
        if (type->state >= STATE_REACHED)
            continue;
        bool is_too_wide = loader->details->loading.count - first > MAX_TYPES_AT_ONCE;
        bool is_endless = is_too_wide || type_depth(type) > type_depth(root) + MAX_EXPANSION;
        if (is_endless)
            fail_endless(root, is_too_wide, error);
        if (is_endless || (type->state == STATE_IDENTIFIED && !fill(type, error))) {
            scratch_pop(loader, mark);
            return false;
        }
        type->state = STATE_REACHED;
        ARRAY_PUSH(NULL, &loader->details->loading, type);
        push_unreached(loader, (TypeList){&type->canonical, 1});
        push_unreached(loader, (TypeList){&type->parent, type->parent != NULL});
        push_unreached(loader, type_interfaces(type));
        push_unreached(loader, type_arguments(type));
    }
    return true;
}

static void announce(Type *type) {
    if (!type || type->state != STATE_REACHED)
        return;
    type->state = STATE_ANNOUNCED;
    announce(type->parent);
    announce(type->canonical);
    const LoaderHost *host = &type_loader(type)->host;
    if (host->type_loaded)
        host->type_loaded(host->context, type);
}

/* The host may load more types when it is told of one. Those are published with the outermost load's. */
static __attribute__((noinline)) bool load(Type *type, Error *error) {
    IN_ATTEMPTS(type_loader(type), load(type, error));
    TypeArray *loading = &type_loader(type)->details->loading;
    uint32_t first = loading->count;
    if (!reach_all(type, error)) {
        while (loading->count > first)
            ARRAY_POP(loading)->state = STATE_FILLED;
        return false;
    }
    for (uint32_t i = first; i < loading->count; i++)
        announce(loading->items[i]);
    while (first == 0 && loading->count) {
        Type *loaded = ARRAY_POP(loading);
        STORE_RELEASE(loaded->state, TYPE_STATE_LOADED);
    }
    return true;
}

bool type_load(Type *type, Error *error) {
    return LOAD_ACQUIRE(type->state) == TYPE_STATE_LOADED || load(type, error);
}
