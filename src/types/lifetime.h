/* The memory of what can be unloaded: a collectible context's assemblies, a RunAndCollect assembly, or one
 * DynamicMethod. A NULL Lifetime stands for the loader's own, which never ends.
 *
 * A type or a method belongs to the newest lifetime among those of its module and its arguments, which then *needs*
 * the others. Whatever is made for it, here or in the runtime, is allocated in that lifetime or adopted by it.
 *
 * The invariant: memory points only into its own lifetime, into one that this needs (directly or not), and into the
 * loader's. A cache that breaks it must drop the entry before the lifetime is freed, and must be looked up only by
 * keys that the asker holds. gc/group.h says when a lifetime may be freed.
 *
 * The collector reads the lists while their writer may be stopped anywhere, so they only grow, by releasing stores. */
#pragma once

#include "support/arena.h"
#include "support/map.h"
#include "types/type.h"

typedef struct Need {
    Lifetime *lifetime;
    struct Need *next;
} Need;

struct Lifetime {
    Loader *loader;
    uint64_t order; /* of creation */
    Arena arena;    /* guarded by the loader's lock, as are the maps */
    Map types;      /* by hash */
    Map methods;    /* by hash */
    Need *needs;
    struct Possession *possessions;

    /* The runtime's. */
    struct GcGroup *group;
    bool is_over; /* it is about to be freed, and caches are being rid of it */
};

Lifetime *lifetime_new(Loader *loader);
/* Releases what it has adopted, the latest first and without the loader's lock. */
void lifetime_free(Lifetime *lifetime);

/* These two take no lock. */
Lifetime *type_lifetime(const Type *type);
Lifetime *method_lifetime(const Method *method);

/* Zeroed. */
void *lifetime_allocate(Loader *loader, Lifetime *lifetime, size_t size);
/* Calls `release(start)` when the lifetime is freed, and so never for NULL. A thread that points into the `size` bytes
 * there puts that off; there may be none. `release` must not touch any other lifetime. */
void lifetime_adopt(Lifetime *lifetime, void *start, size_t size, void (*release)(void *start));
/* Does nothing when `needed` is NULL. Otherwise `lifetime` is not. */
void lifetime_need(Lifetime *lifetime, Lifetime *needed);
void lifetime_need_types(Lifetime *lifetime, TypeList types);
/* Whether `test` accepts any block that it has allocated or adopted. Takes no lock. */
bool lifetime_any_block(const Lifetime *lifetime, BlockTest *test);

/* Whether the memory of `holder` may point into `target` with no more ado. */
static inline bool lifetime_may_point(const Lifetime *holder, const Lifetime *target) {
    return !target || target == holder;
}

static inline bool lifetime_is_over(const Lifetime *lifetime) {
    return lifetime && lifetime->is_over;
}
