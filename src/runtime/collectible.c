#include "runtime/collectible.h"

#include "gc/control.h"
#include "platform/call.h"
#include "platform/trampoline.h"
#include "runtime/binding.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/frames.h"
#include "support/array.h"

BIND_TYPE(keeper_type, "System.Reflection.LoaderAllocator");

Lifetime *runtime_lifetime_new(bool is_code) {
    Lifetime *lifetime = lifetime_new(&runtime_loader);
    lifetime->group = gc_group_new(lifetime, is_code);
    return lifetime;
}

/* Its constructor is left out, as that only sets up CoreCLR's way of ending it. */
Object *runtime_keeper(Lifetime *lifetime) {
    if (!lifetime)
        return NULL;
    Object *keeper = gc_group_keeper(lifetime->group, NULL);
    return keeper ? keeper : gc_group_keeper(lifetime->group, runtime_new(bound_type(&keeper_type)));
}

void *runtime_allocate_roots(Lifetime *lifetime, size_t size) {
    if (!lifetime)
        return gc_allocate_roots(size);
    void *area = runtime_allocate(lifetime, size);
    gc_group_add_roots(lifetime->group, area, size);
    return area;
}

Object **runtime_keep(Lifetime *lifetime, Object *object) {
    Object **root = runtime_allocate_roots(lifetime, sizeof(Object *));
    *root = object;
    return root;
}

static void release_handle(void *handle) {
    gc_handle_free(handle);
}

GcHandle runtime_adopt_handle(Lifetime *lifetime, GcHandle handle) {
    lifetime_adopt(lifetime, (void *)handle, 0, release_handle);
    return handle;
}

/* A thread that has just jumped to it may have nothing else of the method. */
void *runtime_adopt_trampoline(Lifetime *lifetime, void *trampoline) {
    lifetime_adopt(lifetime, trampoline, TRAMPOLINE_SIZE, trampoline_free);
    return trampoline;
}

typedef struct AdoptedEntry {
    Lock *lock;
    Map *map;
    MapEntry entry;
} AdoptedEntry;

static void release_entry(void *argument) {
    const AdoptedEntry *adopted = argument;
    lock_acquire(adopted->lock);
    map_remove_entry(adopted->map, adopted->entry);
    lock_release(adopted->lock);
}

void runtime_adopt_entry(Lifetime *lifetime, Lock *lock, Map *map, MapEntry entry) {
    if (!lifetime)
        return;
    AdoptedEntry *adopted = runtime_allocate(lifetime, sizeof *adopted);
    *adopted = (AdoptedEntry){lock, map, entry};
    lifetime_adopt(lifetime, adopted, 0, release_entry);
}

static void release_pressure(void *size) {
    gc_add_pressure(-*(const int64_t *)size);
}

void runtime_add_pressure(Lifetime *lifetime, size_t size) {
    if (!lifetime)
        return;
    int64_t *noted = runtime_allocate(lifetime, sizeof *noted);
    *noted = (int64_t)size;
    lifetime_adopt(lifetime, noted, 0, release_pressure);
    gc_add_pressure(*noted);
}

/* The two large caches are swept once for all of them, while their memory can still be read. */
void runtime_free_dead_lifetimes(void) {
    ARRAY(Lifetime *) dead = {0};
    for (Lifetime *lifetime; (lifetime = gc_take_dead_lifetime());) {
        lifetime->is_over = true;
        ARRAY_PUSH(NULL, &dead, lifetime);
    }
    if (!dead.count)
        return;
    runtime_dispatch_forget_unloaded();
    runtime.engine.forget_unloaded();
    ARRAY_EACH (lifetime, &dead)
        lifetime_free(*lifetime);
    ARRAY_FREE(&dead);
}

/* Collectible code is never compiled, so it always has a record. */
static void walk_frames(void *chain) {
    for (const FrameRecord *record = *(FrameRecord **)chain; record; record = record->previous)
        if (record->kind == RECORD_INTERPRETER)
            gc_reach_lifetime(method_lifetime(((const InterpretedFrame *)record)->code->method));
}

void runtime_watch_collectible_frames(void) {
    gc_watch_frames(walk_frames, (void *)&runtime_frame_records);
}
