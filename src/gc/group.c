#include "gc/group.h"

#include "gc/internal.h"
#include "support/array.h"

#include <string.h>

typedef struct Area {
    uint8_t *start;
    size_t size;
} Area;

struct GcGroup {
    ARRAY(Area) areas;
    Object *keeper;
    GcGroup *next;
    bool is_listed;
    bool is_released;
    bool has_ended;
    bool is_reached; /* in this collection; any marker may set it */
    bool is_scanned;
};

/* Those that hold something. */
static GcGroup *groups;
/* Those whose lists are yet to be freed, which cannot be done while the world is stopped. */
static GcList ended;

static void lock_group(GcGroup *group) {
    lock_acquire(&gc_heap.lock);
    while (ended.count) {
        GcGroup *emptied = gc_list_pop(&ended);
        ARRAY_FREE(&emptied->areas);
    }
    if (group->is_listed)
        return;
    group->is_listed = true;
    group->next = groups;
    groups = group;
}

GcGroup *gc_group_new(void) {
    return memory_allocate(sizeof(GcGroup));
}

void gc_group_add_roots(GcGroup *group, void *start, size_t size) {
    lock_group(group);
    ARRAY_PUSH(NULL, &group->areas, (Area){start, size});
    lock_release(&gc_heap.lock);
}

Object *gc_group_keeper(GcGroup *group, Object *offered) {
    lock_group(group);
    if (!group->keeper)
        group->keeper = offered;
    Object *keeper = group->keeper;
    lock_release(&gc_heap.lock);
    return keeper;
}

void gc_group_release(GcGroup *group) {
    lock_group(group);
    group->is_released = true;
    lock_release(&gc_heap.lock);
}

bool gc_group_has_ended(const GcGroup *group) {
    return LOAD_ACQUIRE(group->has_ended);
}

void gc_watch_frames(GcFrameWalker *walk, void *frames) {
    lock_acquire(&gc_heap.lock);
    gc_self.walk_frames = walk;
    gc_self.frames = frames;
    lock_release(&gc_heap.lock);
}

void gc_reach_type(const Type *type) {
    if (!type_has(type, TRAIT_COLLECTIBLE))
        return;
    if (type->module->group)
        __atomic_store_n(&type->module->group->is_reached, true, __ATOMIC_RELAXED);
    for (uint32_t i = 0; i < type->argument_count; i++)
        gc_reach_type(type->arguments[i]);
}

void gc_prepare_groups(bool is_full) {
    bool may_end_any = false;
    for (GcGroup *group = groups; group; group = group->next) {
        group->is_reached = !is_full || !group->is_released;
        group->is_scanned = false;
        may_end_any |= !group->is_reached;
    }
    for (const Mutator *mutator = gc_mutators; may_end_any && mutator; mutator = mutator->next)
        if (mutator->walk_frames)
            mutator->walk_frames(mutator->frames);
}

bool gc_mark_groups(void) {
    bool found_any = false;
    for (GcGroup *group = groups; group; group = group->next) {
        if (group->is_scanned || !(group->is_reached || (group->keeper && heap_is_marked(group->keeper))))
            continue;
        group->is_scanned = found_any = true;
        gc_mark(group->keeper);
        ARRAY_EACH (area, &group->areas)
            gc_mark_conservatively(area->start, area->start + area->size);
    }
    gc_mark_drain();
    return found_any;
}

void gc_end_groups(void) {
    for (GcGroup **link = &groups; *link;) {
        GcGroup *group = *link;
        if (group->is_scanned) {
            link = &group->next;
            continue;
        }
        ARRAY_EACH (area, &group->areas)
            memset(area->start, 0, area->size);
        group->keeper = NULL;
        group->is_listed = false;
        STORE_RELEASE(group->has_ended, true);
        *link = group->next;
        gc_list_push(&ended, group);
    }
}
