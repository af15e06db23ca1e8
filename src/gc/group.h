/* Groups of roots that can end: what a collectible assembly keeps in its statics and its reflection objects.
 *
 * A group's areas are roots like any other until it is released. From then on a full collection scans them only if
 * the group is reached: through its keeper, through an object of a type that names one of its modules, or through a
 * running method. Otherwise the group ends, and its areas are cleared and forgotten. It may be used again after that,
 * and ends again in the same way. */
#pragma once

#include "gc/gc.h"

typedef struct GcGroup GcGroup;

GcGroup *gc_group_new(void);
/* The area must outlive the group's end. */
void gc_group_add_roots(GcGroup *group, void *start, size_t size);
/* The object that the group keeps alive, and that keeps the group alive. A group with none takes `offered`, which may
 * be NULL. */
Object *gc_group_keeper(GcGroup *group, Object *offered);
void gc_group_release(GcGroup *group);
bool gc_group_has_ended(const GcGroup *group);

/* Calls gc_reach_type for the methods that a stopped thread is running. */
typedef void GcFrameWalker(void *frames);
/* For the calling thread, until it detaches. */
void gc_watch_frames(GcFrameWalker *walk, void *frames);
/* Only during a collection. */
void gc_reach_type(const Type *type);
