/* The memory of static fields. */
#include "runtime/statics.h"

#include "runtime/collectible.h"
#include "runtime/exception.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

enum { THREAD_CHUNK_SIZE = 1024, BLOCK_ALIGNMENT = 16 };

/* A root area that one thread's blocks are cut from. */
typedef struct ThreadChunk {
    struct ThreadChunk *previous;
    size_t size;
    size_t used;
    _Alignas(BLOCK_ALIGNMENT) uint8_t data[];
} ThreadChunk;

_Thread_local ThreadStatics runtime_thread_statics_table;
static _Thread_local ThreadChunk *thread_chunks;

static Lock statics_lock;
static uint32_t last_thread_statics_index;

static const StaticsLayout *layout_of(Type *type) {
    return OR_THROW(type_statics_layout, type);
}

static COLD uint8_t *allocate_statics(Type *type) {
    const StaticsLayout *layout = layout_of(type);
    size_t size = align_up(MAX(layout->size, 1U), BLOCK_ALIGNMENT);
    uint8_t *statics = layout->holds_references ? runtime_group_allocate(runtime_type_group(type), size)
                                                : loader_allocate(&runtime_loader, size);
    if (layout->initial.size)
        memcpy(statics, layout->initial.data, layout->initial.size);
    uint8_t *earlier = NULL;
    bool is_first =
        __atomic_compare_exchange_n(&type->statics, &earlier, statics, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return is_first ? statics : earlier;
}

uint8_t *runtime_statics(Type *type) {
    uint8_t *statics = LOAD_ACQUIRE(type->statics);
    return LIKELY(statics) ? statics : allocate_statics(type);
}

static uint8_t *allocate_thread_block(size_t size) {
    size = align_up(MAX(size, 1U), BLOCK_ALIGNMENT);
    ThreadChunk *chunk = thread_chunks;
    if (!chunk || size > chunk->size - chunk->used) {
        size_t chunk_size = MAX(size, (size_t)THREAD_CHUNK_SIZE);
        chunk = memory_allocate(sizeof *chunk + chunk_size);
        chunk->previous = thread_chunks;
        chunk->size = chunk_size;
        gc_add_roots(chunk->data, chunk_size);
        thread_chunks = chunk;
    }
    chunk->used += size;
    return chunk->data + chunk->used - size;
}

static uint32_t thread_statics_index(Type *type) {
    lock_acquire(&statics_lock);
    if (!type->thread_statics_index)
        STORE_RELEASE(type->thread_statics_index, ++last_thread_statics_index);
    lock_release(&statics_lock);
    return type->thread_statics_index;
}

static COLD uint8_t *allocate_thread_statics(Type *type) {
    uint32_t size = layout_of(type)->thread_size;
    size_t index = thread_statics_index(type);
    ThreadStatics *table = &runtime_thread_statics_table;
    if (index >= table->count) {
        size_t count = 2 * index + 8;
        table->blocks = memory_resize((void *)table->blocks, count * sizeof(uint8_t *));
        memset((void *)(table->blocks + table->count), 0, (count - table->count) * sizeof(uint8_t *));
        table->count = count;
    }
    /* A block among the thread's own roots would keep a collectible type loaded. */
    GcGroup *group = runtime_type_group(type);
    table->blocks[index] =
        group ? runtime_group_allocate(group, align_up(MAX(size, 1U), BLOCK_ALIGNMENT)) : allocate_thread_block(size);
    return table->blocks[index];
}

uint8_t *runtime_thread_statics(Type *type) {
    const ThreadStatics *table = &runtime_thread_statics_table;
    uint32_t index = LOAD_ACQUIRE(type->thread_statics_index);
    return LIKELY(index < table->count && table->blocks[index]) ? table->blocks[index] : allocate_thread_statics(type);
}

void runtime_free_thread_statics(void) {
    free((void *)runtime_thread_statics_table.blocks);
    runtime_thread_statics_table = (ThreadStatics){0};
    while (thread_chunks) {
        ThreadChunk *chunk = thread_chunks;
        thread_chunks = chunk->previous;
        gc_remove_roots(chunk->data);
        free(chunk);
    }
}

void *runtime_static_address(Field *field) {
    if (field->storage == FIELD_DATA) {
        Bytes data;
        OR_THROW(field_data, field, &data);
        return (void *)data.data;
    }
    layout_of(field->owner);
    bool is_per_thread = field->storage == FIELD_THREAD_STATIC;
    return (is_per_thread ? runtime_thread_statics(field->owner) : runtime_statics(field->owner)) + field->offset;
}
