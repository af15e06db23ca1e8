/* The fast paths of operations on objects, which match those of compiled code. Only the dispatch loop includes this. */
#pragma once

#include "runtime/dispatch.h"
#include "runtime/statics.h"

static inline void initialize(Type *type) {
    if (UNLIKELY(!type_is_initialized(type)))
        runtime_initialize(type);
}

static inline Object *new_object(Type *type) {
    size_t size = MAX(align_up(type->base_size - OBJECT_DATA_OFFSET, GC_CELL_UNIT), GC_SMALLEST_CELL);
    if (size > GC_LARGEST_INLINE_CELL || type_has(type, TRAIT_FINALIZER | TRAIT_WEAK_REFERENCE))
        return runtime_new(type);
    volatile GcRun *run = &gc_inline_runs[size / GC_CELL_UNIT];
    uint8_t *cell = run->next;
    if (UNLIKELY((uintptr_t)cell + size > (uintptr_t)run->limit))
        return runtime_new(type);
    run->next = cell + size;
    ((volatile Object *)cell)->type = type;
    return (Object *)cell;
}

/* The entry of the object's DispatchTable where `key` would first be looked for. */
static inline const DispatchEntry *dispatch_entry(const Object *object, uint64_t hash) {
    const DispatchTable *table = LOAD_ACQUIRE(object->type->dispatch);
    return (const DispatchEntry *)((const uint8_t *)table->entries + (hash & table->byte_mask));
}

static inline void *find_dynamic(Object *object, Method *method) {
    const DispatchEntry *entry = dispatch_entry(object, method->hash);
    return LIKELY(LOAD_ACQUIRE(entry->key) == method) ? entry->value : runtime_find_dynamic(object, method);
}

static inline bool is_instance(Object *object, Type *type) {
    if (!object || object->type == type)
        return object != NULL;
    const DispatchEntry *entry = dispatch_entry(object, type->hash);
    return LOAD_ACQUIRE(entry->key) == type ? entry->value != NULL : runtime_is_instance(object, type) != 0;
}

static inline void check_cast(Object *object, Type *type) {
    if (!object || object->type == type)
        return;
    const DispatchEntry *entry = dispatch_entry(object, type->hash);
    if (LOAD_ACQUIRE(entry->key) != type || !entry->value)
        runtime_check_cast(object, type);
}

static inline void check_unbox(Object *object, Type *type) {
    if (object->type != type)
        runtime_check_unbox(object, type);
}

static inline void check_element(Array *array, Object *object) {
    if (object && object->type != array->type->element_handle)
        runtime_check_element(array, object);
}

static inline uint8_t *thread_statics(Type *type) {
    uint32_t index = type->thread_statics_index;
    uint8_t *block = index < runtime_thread_statics_table.count ? runtime_thread_statics_table.blocks[index] : NULL;
    return LIKELY(block) ? block : runtime_thread_statics(type);
}

static inline Object *type_object(Type *type) {
    Object *object = LOAD_ACQUIRE(type->auxiliary.type_object);
    return LIKELY(object) ? object : runtime_type_object(type);
}
