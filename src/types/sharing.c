#include "types/sharing.h"

#include "types/internal.h"

typedef struct Bindings {
    Type **items;
    uint32_t capacity;
    uint32_t count;
} Bindings;

/* Replacing reference types by one another makes nothing deeper or less valid, so none of this can fail. */
static Type *rebuild(Type *type, TypeList arguments) {
    if (type_lists_equal(arguments, type_arguments(type)))
        return type;
    Error error;
    Type *result = type_with_arguments(type, arguments, &error);
    if (!result)
        fatal("%s", error.message);
    return result;
}

static Type *loaded(Type *type) {
    Error error;
    if (!type_load(type, &error))
        fatal("%s", error.message);
    return type;
}

static void push_canonical_arguments(Loader *loader, TypeList arguments) {
    for (uint32_t i = 0; i < arguments.count; i++) {
        Type *argument = arguments.items[i];
        scratch_push(loader, type_is_reference(argument) ? loader_identify_known(loader, KNOWN_CANON)
                                                         : type_identify_canonical(argument));
    }
}

Type *type_identify_canonical(Type *type) {
    if (type->canonical)
        return type->canonical;
    Loader *loader = type_loader(type);
    if (type->kind == TYPE_PLACEHOLDER)
        return loader_identify_known(loader, KNOWN_CANON);
    if (!type->argument_count || type_has(type, TRAIT_OPEN))
        return type;
    uint32_t mark = scratch_mark(loader);
    push_canonical_arguments(loader, type_arguments(type));
    return type->canonical = rebuild(type, scratch_pop(loader, mark));
}

static bool is_never_shared(const Method *method) {
    return method->traits & TRAIT_OPEN || method->kind == METHOD_INSTANTIATING || method->kind == METHOD_CALLBACK ||
           method->kind == METHOD_STRUCT_MARSHALLING || (method->kind == METHOD_UNBOXING && method->argument_count);
}

bool method_needs_exact_form(const Method *method) {
    return method->traits & (TRAIT_SHARED | TRAIT_PLACEHOLDER) && is_never_shared(method);
}

static __attribute__((noinline)) Method *find_canonical(Method *method) {
    Loader *loader = type_loader(method->owner);
    HOLD_LOADER(loader);
    loader_known(loader, KNOWN_CANON);
    uint32_t mark = scratch_mark(loader);
    push_canonical_arguments(loader, method_context(method).method_arguments);
    Method *canonical = method_with_arguments(method, method->owner->canonical, scratch_pop(loader, mark));
    STORE_RELEASE(method_details(method)->canonical, canonical);
    return canonical;
}

Method *method_canonical(Method *method) {
    if ((!method->argument_count && method->owner->canonical == method->owner) || is_never_shared(method))
        return method;
    Method *canonical = LOAD_ACQUIRE(method_details(method)->canonical);
    return canonical ? canonical : find_canonical(method);
}

static bool argument_is_shared(const Type *argument) {
    return type_is_reference(argument) || type_has(argument->canonical, TRAIT_SHARED);
}

ContextKind method_context_kind(const Method *method) {
    const Type *owner = method->owner;
    bool is_shared = owner->argument_count && type_has(owner->canonical, TRAIT_SHARED);
    for (uint32_t i = 0; i < method->argument_count; i++)
        is_shared |= argument_is_shared(method->arguments[i]);
    if (!is_shared || is_never_shared(method))
        return CONTEXT_NONE;
    if (method->argument_count)
        return CONTEXT_METHOD;
    bool this_is_object = method->kind == METHOD_UNBOXING || !type_has(owner, TRAIT_VALUE_TYPE | TRAIT_INTERFACE);
    return this_is_object && !method_is_static(method) ? CONTEXT_THIS : CONTEXT_TYPE;
}

Method *method_entry_body(Method *method) {
    ContextKind kind = method_context_kind(method);
    return kind == CONTEXT_NONE || kind == CONTEXT_THIS ? method_canonical(method)
                                                        : method_variant(method, METHOD_INSTANTIATING);
}

static Type *number_canons(Type *type, uint32_t *next);

static void push_numbered(Loader *loader, TypeList arguments, uint32_t *next) {
    for (uint32_t i = 0; i < arguments.count; i++)
        scratch_push(loader, number_canons(arguments.items[i], next));
}

static Type *number_canons(Type *type, uint32_t *next) {
    Loader *loader = type_loader(type);
    if (!type_has(type, TRAIT_SHARED))
        return type;
    if (!type->argument_count)
        return type_placeholder(loader, (*next)++);
    uint32_t mark = scratch_mark(loader);
    push_numbered(loader, type_arguments(type), next);
    return loaded(rebuild(type, scratch_pop(loader, mark)));
}

Type *type_with_placeholders(Type *canonical) {
    HOLD_LOADER(type_loader(canonical));
    uint32_t next = 0;
    return number_canons(canonical, &next);
}

Method *method_with_placeholders(Method *canonical) {
    if (!(canonical->traits & TRAIT_SHARED))
        return canonical;
    Loader *loader = type_loader(canonical->owner);
    HOLD_LOADER(loader);
    uint32_t next = 0;
    Type *owner = number_canons(canonical->owner, &next);
    uint32_t mark = scratch_mark(loader);
    push_numbered(loader, method_context(canonical).method_arguments, &next);
    return method_with_arguments(canonical, owner, scratch_pop(loader, mark));
}

static void gather_bindings(Bindings *bindings, TypeList arguments) {
    for (uint32_t i = 0; i < arguments.count; i++) {
        Type *argument = arguments.items[i];
        if (type_is_reference(argument)) {
            if (bindings->count < bindings->capacity)
                bindings->items[bindings->count] = argument;
            bindings->count++;
        } else if (argument_is_shared(argument)) {
            gather_bindings(bindings, type_arguments(argument));
        }
    }
}

uint32_t type_bindings(const Type *exact, Type **bindings, uint32_t capacity) {
    Bindings found = {bindings, capacity, 0};
    gather_bindings(&found, type_arguments(exact));
    return found.count;
}

uint32_t method_bindings(const Method *exact, Type **bindings, uint32_t capacity) {
    Bindings found = {bindings, capacity, 0};
    GenericContext context = method_context(exact);
    gather_bindings(&found, context.type_arguments);
    gather_bindings(&found, context.method_arguments);
    return found.count;
}
