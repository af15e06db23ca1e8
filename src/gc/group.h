/* Decides when a Lifetime (types/lifetime.h) is over. Each has a group of roots: what a collectible assembly keeps in
 * its statics and its reflection objects.
 *
 * A group's areas are roots like any other until it is released. From then on a full collection scans them only if
 * the group is *reached*: through its keeper, through an object of one of its types, through a running method, or
 * through a reached lifetime that needs it. Otherwise the group *ends*, and its areas are cleared and forgotten.
 *
 * Its memory must outlast that, as C and compiled code hold types and methods by plain pointers. It is *held* while any
 * word of a thread's stack or registers points into it, its anchor is alive, or a held lifetime needs it. Such words
 * are often stale, which is why they do not keep the objects. A held group may be used again, and ends again in the
 * same way. One that is neither reached nor held is *dead*: nothing but a cache can point into it, then or later. */
#pragma once

#include "gc/gc.h"
#include "types/lifetime.h"

typedef struct GcGroup GcGroup;

/* With `is_code`, the group is also reached when it is held and all that it needs is reached. That suits a dynamic
 * method, which needs its keeper from the moment that it is called, before it has a frame. */
GcGroup *gc_group_new(Lifetime *lifetime, bool is_code);
/* The area lies in the lifetime's memory. */
void gc_group_add_roots(GcGroup *group, void *start, size_t size);
/* The object that the group keeps alive, and that keeps the group alive. A group with none takes `offered`, which may
 * be NULL. */
Object *gc_group_keeper(GcGroup *group, Object *offered);
/* `anchor`, which may be NULL, is an object that points into the lifetime's memory. The group's areas hold it. */
void gc_group_release(GcGroup *group, Object *anchor);
bool gc_group_has_ended(const GcGroup *group);

/* A collection that finds dead groups asks for the finalizer thread. This frees one, and returns its lifetime, or NULL
 * when there is none. */
Lifetime *gc_take_dead_lifetime(void);

/* Calls gc_reach_lifetime for the methods that a stopped thread is running. */
typedef void GcFrameWalker(void *frames);
/* For the calling thread, until it detaches. */
void gc_watch_frames(GcFrameWalker *walk, void *frames);
/* Only during a collection. NULL is ignored. */
void gc_reach_lifetime(const Lifetime *lifetime);
