#include "gc/group.h"

#include "gc/internal.h"
#include "support/array.h"

#include <string.h>

typedef struct Area {
    uint8_t *start;
    size_t size;
} Area;

struct GcGroup {
    Lifetime *lifetime;
    ARRAY(Area) areas;
    Object *keeper;
    Object *anchor;
    bool is_code;
    bool is_active;
    bool is_released;
    bool has_ended;

    /* In this collection. */
    bool is_reached; /* any marker may set it */
    bool is_scanned;
    bool is_held;
};

/* All that are not dead. */
static GcList groups;
/* Those that a young collection must scan: they have areas, or a keeper that may be young. */
static GcList active;
/* Those that this collection has yet to scan. */
static GcList unscanned;
static GcList dead;

static void activate(GcGroup *group) {
    if (!group->is_active)
        gc_list_push(&active, group);
    group->is_active = true;
}

GcGroup *gc_group_new(Lifetime *lifetime, bool is_code) {
    GcGroup *group = lifetime_allocate(lifetime->loader, lifetime, sizeof *group);
    *group = (GcGroup){.lifetime = lifetime, .is_code = is_code};
    lock_acquire(&gc_heap.lock);
    gc_list_push(&groups, group);
    lock_release(&gc_heap.lock);
    return group;
}

void gc_group_add_roots(GcGroup *group, void *start, size_t size) {
    lock_acquire(&gc_heap.lock);
    ARRAY_PUSH(NULL, &group->areas, (Area){start, size});
    activate(group);
    lock_release(&gc_heap.lock);
}

Object *gc_group_keeper(GcGroup *group, Object *offered) {
    lock_acquire(&gc_heap.lock);
    if (!group->keeper && offered) {
        group->keeper = offered;
        activate(group);
    }
    Object *keeper = group->keeper;
    lock_release(&gc_heap.lock);
    return keeper;
}

void gc_group_release(GcGroup *group, Object *anchor) {
    lock_acquire(&gc_heap.lock);
    group->anchor = anchor;
    group->is_released = true;
    lock_release(&gc_heap.lock);
}

bool gc_group_has_ended(const GcGroup *group) {
    return LOAD_ACQUIRE(group->has_ended);
}

Lifetime *gc_take_dead_lifetime(void) {
    lock_acquire(&gc_heap.lock);
    GcGroup *group = dead.count ? gc_list_pop(&dead) : NULL;
    gc_list_trim(&dead);
    lock_release(&gc_heap.lock);
    if (!group)
        return NULL;
    ARRAY_FREE(&group->areas);
    return group->lifetime;
}

void gc_watch_frames(GcFrameWalker *walk, void *frames) {
    lock_acquire(&gc_heap.lock);
    gc_self.walk_frames = walk;
    gc_self.frames = frames;
    lock_release(&gc_heap.lock);
}

void gc_reach_lifetime(const Lifetime *lifetime) {
    if (lifetime)
        __atomic_store_n(&lifetime->group->is_reached, true, __ATOMIC_RELAXED);
}

static void consult_stacks(void) {
    for (const Mutator *mutator = gc_mutators; mutator; mutator = mutator->next)
        if (mutator->walk_frames)
            mutator->walk_frames(mutator->frames);
    gc_index_stacks();
    for (size_t i = 0; i < groups.count; i++) {
        GcGroup *group = groups.items[i];
        group->is_held = !group->is_reached && lifetime_any_block(group->lifetime, gc_stacks_point_into);
    }
    gc_forget_stacks();
}

void gc_prepare_groups(bool is_full) {
    const GcList *considered = is_full ? &groups : &active;
    bool may_end_any = false;
    for (size_t i = 0; i < considered->count; i++) {
        GcGroup *group = considered->items[i];
        group->is_reached = !is_full || !group->is_released;
        group->is_scanned = false;
        may_end_any |= !group->is_reached;
        gc_list_push(&unscanned, group);
    }
    if (may_end_any)
        consult_stacks();
}

/* A stale word that points at a dynamic method must not keep the assemblies that it names. */
static bool may_be_starting(const GcGroup *group) {
    if (!group->is_code || !group->is_held)
        return false;
    for (const Need *need = group->lifetime->needs; need; need = need->next)
        if (!need->lifetime->group->is_scanned && !need->lifetime->group->is_code)
            return false;
    return true;
}

static void scan(GcGroup *group) {
    group->is_scanned = true;
    gc_mark(group->keeper);
    ARRAY_EACH (area, &group->areas)
        gc_mark_conservatively(area->start, area->start + area->size);
    for (const Need *need = group->lifetime->needs; need; need = need->next)
        gc_reach_lifetime(need->lifetime);
}

bool gc_mark_groups(void) {
    size_t kept = 0, count = unscanned.count;
    for (size_t i = 0; i < count; i++) {
        GcGroup *group = unscanned.items[i];
        if (group->is_reached || (group->keeper && heap_is_marked(group->keeper)) || may_be_starting(group))
            scan(group);
        else
            unscanned.items[kept++] = group;
    }
    unscanned.count = kept;
    gc_mark_drain();
    return kept < count;
}

static void end(GcGroup *group) {
    ARRAY_EACH (area, &group->areas)
        memset(area->start, 0, area->size);
    group->areas.count = 0;
    group->keeper = NULL;
    if (group->anchor && heap_is_marked(group->anchor))
        group->is_held = true;
    else
        group->anchor = NULL;
    STORE_RELEASE(group->has_ended, true);
}

/* Empties `unscanned`. */
static void hold_what_is_needed(void) {
    while (unscanned.count) {
        const GcGroup *group = gc_list_pop(&unscanned);
        for (const Need *need = group->is_held ? group->lifetime->needs : NULL; need; need = need->next) {
            GcGroup *needed = need->lifetime->group;
            if (!needed->is_scanned && !needed->is_held) {
                needed->is_held = true;
                gc_list_push(&unscanned, needed);
            }
        }
    }
}

static void set_dead_aside(void) {
    size_t kept = 0;
    for (size_t i = 0; i < groups.count; i++) {
        GcGroup *group = groups.items[i];
        if (group->is_scanned || group->is_held)
            groups.items[kept++] = group;
        else
            gc_list_push(&dead, group);
    }
    if (kept < groups.count)
        gc_request_finalizer_thread();
    groups.count = kept;
}

/* Every keeper is old by now. */
static void deactivate_those_without_areas(void) {
    size_t kept = 0;
    for (size_t i = 0; i < active.count; i++) {
        GcGroup *group = active.items[i];
        group->is_active = group->areas.count != 0;
        if (group->is_active)
            active.items[kept++] = group;
    }
    active.count = kept;
}

void gc_end_groups(void) {
    bool ends_any = unscanned.count != 0;
    for (size_t i = 0; i < unscanned.count; i++)
        end(unscanned.items[i]);
    hold_what_is_needed();
    if (ends_any)
        set_dead_aside();
    deactivate_those_without_areas();
}
