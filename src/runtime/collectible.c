#include "runtime/collectible.h"

#include "ir/il/source.h"
#include "runtime/binding.h"
#include "runtime/frames.h"

BIND_TYPE(keeper_type, "System.Reflection.LoaderAllocator");

static const Module *latest_module(const Type *type, const Module *latest) {
    if (!type_has(type, TRAIT_COLLECTIBLE))
        return latest;
    if (type->module->group && (!latest || type->module->load_order > latest->load_order))
        latest = type->module;
    for (uint32_t i = 0; i < type->argument_count; i++)
        latest = latest_module(type->arguments[i], latest);
    return latest;
}

GcGroup *runtime_type_group(const Type *type) {
    const Module *latest = latest_module(type, NULL);
    return latest ? latest->group : NULL;
}

GcGroup *runtime_method_group(const Method *method) {
    const Module *latest = latest_module(method->owner, NULL);
    for (uint32_t i = 0; i < method->argument_count; i++)
        latest = latest_module(method->arguments[i], latest);
    return latest ? latest->group : NULL;
}

/* Its constructor is left out, as that only sets up CoreCLR's way of ending it. */
Object *runtime_group_keeper(GcGroup *group) {
    if (!group)
        return NULL;
    Object *keeper = gc_group_keeper(group, NULL);
    return keeper ? keeper : gc_group_keeper(group, runtime_new(bound_type(&keeper_type)));
}

void *runtime_group_allocate(GcGroup *group, size_t size) {
    if (!group)
        return gc_allocate_roots(size);
    void *area = loader_allocate(&runtime_loader, size);
    gc_group_add_roots(group, area, size);
    return area;
}

Object **runtime_group_keep(GcGroup *group, Object *object) {
    Object **root = runtime_group_allocate(group, sizeof(Object *));
    *root = object;
    return root;
}

void runtime_group_depend(GcGroup *group, GcGroup *needed) {
    if (needed && needed != group)
        runtime_group_keep(group, runtime_group_keeper(needed));
}

static void keep_groups_of(GcGroup *group, const Type *type) {
    if (!type_has(type, TRAIT_COLLECTIBLE))
        return;
    runtime_group_depend(group, type->module->group);
    for (uint32_t i = 0; i < type->argument_count; i++)
        keep_groups_of(group, type->arguments[i]);
}

void runtime_link_groups(const Type *type) {
    keep_groups_of(runtime_type_group(type), type);
}

/* Collectible code is never compiled, so it always has a record. */
static void walk_frames(void *chain) {
    for (const FrameRecord *record = *(FrameRecord **)chain; record; record = record->previous) {
        if (record->kind != RECORD_INTERPRETER)
            continue;
        const Method *method = ((const InterpretedFrame *)record)->code->method;
        const IlProvider *provider = method->kind == METHOD_DYNAMIC ? method_dynamic_payload(method) : NULL;
        gc_reach_type(provider && provider->collectible ? provider->collectible : method->owner);
        for (uint32_t i = 0; i < method->argument_count; i++)
            gc_reach_type(method->arguments[i]);
    }
}

void runtime_watch_collectible_frames(void) {
    gc_watch_frames(walk_frames, (void *)&runtime_frame_records);
}
