#include "types/internal.h"

typedef struct Possession {
    void *start;
    size_t size;
    void (*release)(void *start);
    struct Possession *next;
} Possession;

/* It lies in its own arena, so that a pointer to it counts as one into it. */
Lifetime *lifetime_new(Loader *loader) {
    Arena arena = {0};
    Lifetime *lifetime = ARENA_NEW(&arena, Lifetime);
    HOLD_LOADER(loader);
    *lifetime = (Lifetime){.loader = loader, .order = ++loader->details->lifetime_count, .arena = arena};
    return lifetime;
}

void lifetime_free(Lifetime *lifetime) {
    for (const Possession *possession = lifetime->possessions; possession; possession = possession->next)
        possession->release(possession->start);
    map_free(&lifetime->types);
    map_free(&lifetime->methods);
    Arena arena = lifetime->arena;
    arena_free(&arena);
}

Lifetime *type_lifetime(const Type *type) {
    return type_has(type, TRAIT_COLLECTIBLE) ? type->details->lifetime : NULL;
}

Lifetime *method_lifetime(const Method *method) {
    const MethodDetails *details = LOAD_ACQUIRE(method->details);
    return details ? details->lifetime : NULL;
}

Lifetime *lifetime_newest(Lifetime *lifetime, TypeList arguments) {
    ARRAY_EACH (argument, &arguments) {
        Lifetime *other = type_lifetime(*argument);
        if (other && (!lifetime || other->order > lifetime->order))
            lifetime = other;
    }
    return lifetime;
}

void *lifetime_allocate(Loader *loader, Lifetime *lifetime, size_t size) {
    HOLD_LOADER(loader);
    return arena_allocate(&lifetime_or_lasting(loader, lifetime)->arena, size);
}

void lifetime_adopt(Lifetime *lifetime, void *start, size_t size, void (*release)(void *start)) {
    if (!lifetime)
        return;
    HOLD_LOADER(lifetime->loader);
    Possession *possession = ARENA_NEW(&lifetime->arena, Possession);
    *possession = (Possession){start, size, release, lifetime->possessions};
    STORE_RELEASE(lifetime->possessions, possession);
}

void lifetime_need(Lifetime *lifetime, Lifetime *needed) {
    if (lifetime_may_point(lifetime, needed))
        return;
    HOLD_LOADER(lifetime->loader);
    for (const Need *need = lifetime->needs; need; need = need->next)
        if (need->lifetime == needed)
            return;
    Need *need = ARENA_NEW(&lifetime->arena, Need);
    *need = (Need){needed, lifetime->needs};
    STORE_RELEASE(lifetime->needs, need);
}

void lifetime_need_types(Lifetime *lifetime, TypeList types) {
    ARRAY_EACH (type, &types)
        lifetime_need(lifetime, type_lifetime(*type));
}

bool lifetime_any_block(const Lifetime *lifetime, BlockTest *test) {
    for (const Possession *possession = lifetime->possessions; possession; possession = possession->next)
        if (possession->size && test(possession->start, possession->size))
            return true;
    return arena_any_chunk(&lifetime->arena, test);
}
