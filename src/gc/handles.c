/* Handles live in aligned chunks of one kind each. Every survivor becomes old, so a young collection can skip the
 * chunks in which nothing has been stored since the last one. */
#include "gc/internal.h"
#include "platform/memory.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 2048, KIND_COUNT = GC_HANDLE_DEPENDENT + 1, TARGET = 0, DEPENDENT = 1 };

typedef struct Chunk {
    struct Chunk *next;
    uint16_t used_count; /* of slots, some of which may be free again; those hold null */
    uint8_t kind;
    volatile bool is_young;
    Object *slots[(CHUNK_SIZE - 16) / sizeof(Object *)];
} Chunk;

_Static_assert(sizeof(Chunk) == CHUNK_SIZE, "a slot's address gives its chunk");

typedef struct Pool {
    Chunk *chunks;
    GcList free_handles;
    uint64_t live_count;
} Pool;

static Pool pools[KIND_COUNT];

#define EACH_HANDLE(handle, kind, is_full)                              \
    for (Chunk *chunk = pools[kind].chunks; chunk; chunk = chunk->next) \
        if ((is_full) || chunk->is_young)                               \
            for (GcHandle handle = chunk->slots; handle < chunk->slots + chunk->used_count; handle += width_of(kind))

static size_t width_of(GcHandleKind kind) {
    return kind == GC_HANDLE_DEPENDENT ? 2 : 1;
}

static Chunk *chunk_of(GcHandle handle) {
    return (Chunk *)((uintptr_t)handle & ~(uintptr_t)(CHUNK_SIZE - 1));
}

/* The write barrier of handles. */
static void note_store(GcHandle handle, Object *object) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    chunk_of(handle)->is_young = true;
    gc_keep_alive(object);
}

static GcHandle take_unused(Pool *pool, GcHandleKind kind) {
    Chunk *chunk = pool->chunks;
    if (!chunk || chunk->used_count + width_of(kind) > COUNT_OF(chunk->slots)) {
        chunk = aligned_allocate(CHUNK_SIZE, CHUNK_SIZE);
        if (!chunk)
            fatal("out of memory for handles");
        *chunk = (Chunk){.next = pool->chunks, .kind = (uint8_t)kind};
        pool->chunks = chunk;
    }
    GcHandle handle = &chunk->slots[chunk->used_count];
    chunk->used_count += width_of(kind);
    return handle;
}

GcHandle gc_handle_new(GcHandleKind kind, Object *target) {
    ASSERT((unsigned)kind < KIND_COUNT);
    Pool *pool = &pools[kind];
    lock_acquire(&gc_heap.lock);
    GcHandle handle = pool->free_handles.count ? gc_list_pop(&pool->free_handles) : take_unused(pool, kind);
    pool->live_count++;
    lock_release(&gc_heap.lock);
    gc_handle_set(handle, target);
    return handle;
}

void gc_handle_free(GcHandle handle) {
    GcHandleKind kind = chunk_of(handle)->kind;
    lock_acquire(&gc_heap.lock);
    for (size_t i = 0; i < width_of(kind); i++)
        STORE_RELEASE(handle[i], NULL);
    gc_list_push(&pools[kind].free_handles, handle);
    pools[kind].live_count--;
    lock_release(&gc_heap.lock);
}

void gc_handle_set(GcHandle handle, Object *target) {
    STORE_RELEASE(handle[TARGET], target);
    note_store(handle, target);
}

Object *gc_handle_compare_exchange(GcHandle handle, Object *target, Object *expected) {
    if (__atomic_compare_exchange_n(handle, &expected, target, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        note_store(handle, target);
    return expected;
}

Object *gc_handle_dependent(GcHandle handle) {
    Object *target = LOAD_ACQUIRE(handle[TARGET]);
    Object *dependent = target ? LOAD_ACQUIRE(handle[DEPENDENT]) : NULL;
    gc_keep_alive(target);
    return dependent;
}

void gc_handle_set_dependent(GcHandle handle, Object *dependent) {
    STORE_RELEASE(handle[DEPENDENT], dependent);
    note_store(handle, dependent);
}

void gc_mark_handles(bool is_full) {
    for (GcHandleKind kind = GC_HANDLE_STRONG; kind <= GC_HANDLE_PINNED; kind++)
        EACH_HANDLE (handle, kind, is_full)
            gc_mark(*handle);
}

static GcList waiting;

/* Marks the dependents of the waiting handles whose targets are marked, and keeps the others, in reverse order. */
static bool mark_waiting_dependents(void) {
    size_t kept = 0, count = waiting.count;
    for (size_t i = 0; i < count; i++) {
        GcHandle handle = waiting.items[i];
        if (!heap_is_marked(handle[TARGET])) {
            waiting.items[kept++] = handle;
            continue;
        }
        gc_mark(handle[DEPENDENT]);
        gc_mark_drain();
    }
    for (size_t i = 0; i < kept / 2; i++) {
        void *swapped = waiting.items[i];
        waiting.items[i] = waiting.items[kept - 1 - i];
        waiting.items[kept - 1 - i] = swapped;
    }
    waiting.count = kept;
    return kept < count;
}

/* A dependent may be another handle's target. Passes go in alternate directions, so that a chain which was built from
 * either end takes few. */
void gc_mark_dependents(bool is_full) {
    EACH_HANDLE (handle, GC_HANDLE_DEPENDENT, is_full)
        if (handle[TARGET] && !heap_is_marked(handle[DEPENDENT]))
            gc_list_push(&waiting, handle);
    while (mark_waiting_dependents())
        continue;
    waiting.count = 0;
    gc_list_trim(&waiting);
}

void gc_clear_dead_handles(GcHandleKind kind, bool is_full) {
    EACH_HANDLE (handle, kind, is_full) {
        if (!heap_is_marked(handle[TARGET]))
            handle[TARGET] = NULL;
        if (kind == GC_HANDLE_DEPENDENT && !handle[TARGET])
            handle[DEPENDENT] = NULL;
    }
}

void gc_age_handles(void) {
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        for (Chunk *chunk = pools[kind].chunks; chunk; chunk = chunk->next)
            chunk->is_young = false;
}

uint64_t gc_pinned_handle_count(void) {
    return pools[GC_HANDLE_PINNED].live_count;
}
