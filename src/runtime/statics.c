/* The memory of static fields. */
#include "runtime/statics.h"

#include "runtime/collectible.h"
#include "runtime/exceptions/exception.h"
#include "runtime/image.h"
#include "runtime/runtime.h"
#include "support/array.h"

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

/* Guards what follows, and any thread's table while that grows. */
static Lock statics_lock;
static ARRAY(ThreadStatics *) tables;
static ARRAY(uint32_t) free_indexes;
static uint32_t last_thread_statics_index;

static const StaticsLayout *layout_of(Type *type) {
    return OR_THROW(type_statics_layout, type);
}

static COLD uint8_t *allocate_statics(Type *type) {
    uint32_t answer = 0;
    bool is_answered = image_ask_number(QUESTION_STATICS, type->canonical->hash, &answer);
    const StaticsLayout *layout =
        is_answered ? &(StaticsLayout){.size = answer >> 1, .holds_references = answer & 1} : layout_of(type);
    size_t size = align_up(MAX(layout->size, 1U), BLOCK_ALIGNMENT);
    uint8_t *statics = layout->holds_references ? runtime_allocate_roots(type_lifetime(type), size)
                                                : runtime_allocate(type_lifetime(type), size);
    if (layout->initial.size)
        memcpy(statics, layout->initial.data, layout->initial.size);
    return PUBLISH_FIRST(type->statics, statics);
}

uint8_t *runtime_statics(Type *type) {
    uint8_t *statics = LOAD_ACQUIRE(type->statics);
    return LIKELY(statics) ? statics : allocate_statics(type);
}

static uint8_t *allocate_thread_block(size_t size) {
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

static void release_index(void *argument) {
    uint32_t index = ((const Type *)argument)->thread_statics_index;
    lock_acquire(&statics_lock);
    ARRAY_EACH (table, &tables)
        if (index < (*table)->count)
            (*table)->blocks[index] = NULL;
    ARRAY_PUSH(NULL, &free_indexes, index);
    lock_release(&statics_lock);
}

static void grow_table(ThreadStatics *table, size_t count) {
    if (!table->count)
        ARRAY_PUSH(NULL, &tables, table);
    table->blocks = memory_resize((void *)table->blocks, count * sizeof(uint8_t *));
    memset((void *)(table->blocks + table->count), 0, (count - table->count) * sizeof(uint8_t *));
    table->count = count;
}

/* The type's place in this thread's table. */
static uint8_t **block_place(Type *type) {
    ThreadStatics *table = &runtime_thread_statics_table;
    lock_acquire(&statics_lock);
    bool is_first = !type->thread_statics_index;
    if (is_first)
        STORE_RELEASE(type->thread_statics_index,
                      free_indexes.count ? ARRAY_POP(&free_indexes) : ++last_thread_statics_index);
    size_t index = type->thread_statics_index;
    if (index >= table->count)
        grow_table(table, 2 * index + 8);
    lock_release(&statics_lock);
    if (is_first)
        lifetime_adopt(type_lifetime(type), type, 0, release_index);
    return &table->blocks[index];
}

/* A block among the thread's own roots would keep a collectible type loaded. */
static COLD uint8_t *allocate_thread_statics(Type *type) {
    uint32_t used;
    if (!image_ask_number(QUESTION_THREAD_STATICS, type->canonical->hash, &used))
        used = layout_of(type)->thread_size;
    size_t size = align_up(MAX(used, 1U), BLOCK_ALIGNMENT);
    Lifetime *lifetime = type_lifetime(type);
    uint8_t *block = lifetime ? runtime_allocate_roots(lifetime, size) : allocate_thread_block(size);
    return *block_place(type) = block;
}

ThreadStatics runtime_swap_thread_statics(ThreadStatics other) {
    ThreadStatics *table = &runtime_thread_statics_table;
    lock_acquire(&statics_lock);
    ThreadStatics own = *table;
    for (uint32_t i = 0; i < tables.count; i++)
        if (tables.items[i] == table)
            tables.items[i] = ARRAY_POP(&tables);
    *table = other;
    if (other.count)
        ARRAY_PUSH(NULL, &tables, table);
    lock_release(&statics_lock);
    return own;
}

uint8_t *runtime_thread_statics(Type *type) {
    const ThreadStatics *table = &runtime_thread_statics_table;
    uint32_t index = LOAD_ACQUIRE(type->thread_statics_index);
    return LIKELY(index < table->count && table->blocks[index]) ? table->blocks[index] : allocate_thread_statics(type);
}

void runtime_free_thread_statics(void) {
    free((void *)runtime_swap_thread_statics((ThreadStatics){0}).blocks);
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
