/* What holds on to the objects and the memory of a Lifetime, and what lets go of them; see types/lifetime.h and
 * gc/group.h. A NULL lifetime stands for all that is never unloaded. */
#pragma once

#include "gc/group.h"
#include "runtime/runtime.h"

/* With its group, which has yet to be released. See gc_group_new. */
Lifetime *runtime_lifetime_new(bool is_code);

/* What the objects of reflection point at: CoreLib's LoaderAllocator, or a dynamic method's resolver. NULL for NULL. */
Object *runtime_keeper(Lifetime *lifetime);

static inline void *runtime_allocate(Lifetime *lifetime, size_t size) {
    return lifetime_allocate(&runtime_loader, lifetime, size);
}

/* Cleared memory that is scanned for as long as the lifetime's group lasts. */
void *runtime_allocate_roots(Lifetime *lifetime, size_t size);
/* Keeps the object alive for that long, and returns the root that holds it. */
Object **runtime_keep(Lifetime *lifetime, Object *object);

/* These three give something to the lifetime, which frees it. */
GcHandle runtime_adopt_handle(Lifetime *lifetime, GcHandle handle);
void *runtime_adopt_trampoline(Lifetime *lifetime, void *trampoline);
/* The entry of a map that `lock` guards. */
void runtime_adopt_entry(Lifetime *lifetime, Lock *lock, Map *map, MapEntry entry);
/* Has the collector count memory that the lifetime will free. May collect. */
void runtime_add_pressure(Lifetime *lifetime, size_t size);

/* Frees the lifetimes that are dead. For the finalizer thread. */
void runtime_free_dead_lifetimes(void);
/* A ThreadHook: the methods that this thread runs keep their groups alive. */
void runtime_watch_collectible_frames(void);
