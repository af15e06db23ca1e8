/* What lets go of a collectible assembly's objects, and what holds on to them meanwhile; see gc/group.h.
 * A NULL group stands for all that is never unloaded. */
#pragma once

#include "gc/group.h"
#include "runtime/object.h"

/* The group that holds a type's or a method's roots. Of several that it names, that is the one of the module that was
 * loaded last, which then keeps the others alive. */
GcGroup *runtime_type_group(const Type *type);
GcGroup *runtime_method_group(const Method *method);

/* CoreLib's LoaderAllocator, which the objects of reflection point at. NULL for no group. */
Object *runtime_group_keeper(GcGroup *group);
/* Cleared memory that is scanned for as long as the group lasts. */
void *runtime_group_allocate(GcGroup *group, size_t size);
/* Keeps the object alive for as long as the group lasts, and returns the root that holds it. */
Object **runtime_group_keep(GcGroup *group, Object *object);
/* Keeps `needed` alive for as long as the group lasts. */
void runtime_group_depend(GcGroup *group, GcGroup *needed);
/* Makes the type's own group keep the others that the type names. */
void runtime_link_groups(const Type *type);

/* A ThreadHook: the methods that this thread runs keep their groups alive. */
void runtime_watch_collectible_frames(void);
