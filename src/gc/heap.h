/* The heap: one range of addresses, cut into blocks. A span is one or more blocks that hold cells of one size, or one
 * large object. Private to the collector; gc_heap.lock guards all of it unless a comment says otherwise.
 *
 * Between collections, a cell holds an object exactly when its header is not zero and it is either marked (old) or
 * lies below its span's cursor (young). Any other cell may hold the remains of a dead object, which nothing may trace.
 */
#pragma once

#include "gc/gc.h"
#include "platform/lock.h"

enum {
    GC_BLOCK_SHIFT = 14,
    GC_BLOCK_SIZE = 1 << GC_BLOCK_SHIFT,
    GC_MARK_SHIFT = 4, /* no two cells start within the same GC_SMALLEST_CELL bytes */
    GC_RECIPROCAL_SHIFT = 35,

    /* Size classes: the inline ones are indexed as gc_inline_runs is, and each doubling after them has eight. */
    GC_INLINE_CLASS_COUNT = GC_LARGEST_INLINE_CELL / GC_CELL_UNIT + 1,
    GC_CLASSES_PER_DOUBLING = 8,
    GC_DOUBLING_COUNT = 7,
    GC_LARGEST_CELL = GC_LARGEST_INLINE_CELL << GC_DOUBLING_COUNT,
    GC_CLASS_COUNT = GC_INLINE_CLASS_COUNT + GC_DOUBLING_COUNT * GC_CLASSES_PER_DOUBLING,
    GC_LARGE_CLASS = 0,
};

/* A mark byte. A full collection changes which of the two colours means "marked", so that it need not clear them, and
 * can still tell an old object from a dead one. Its sweep clears what kept the other colour. */
enum { GC_MARK_COLOURS = 1 | 2, GC_MARK_ELDER = 4 /* was already old at a full collection */ };

/* There is one for every block. All but `distance` and `is_dirty` are zero unless it is the first of a span. */
typedef struct Span {
    uint64_t cell_size;
    uint32_t reciprocal; /* 2^GC_RECIPROCAL_SHIFT / cell_size, rounded up; 0 for a large object */
    uint32_t distance;   /* in blocks, from the first of the span */
    uint32_t block_count;
    uint16_t cell_count;
    uint16_t old_count;
    uint16_t cursor; /* in cells; written by the owner, without the lock */
    uint8_t size_class;
    bool is_owned; /* by a thread that allocates from it */
    bool is_dirty; /* the block may hold something other than zeros */
    bool is_clear; /* the span had no dirty block when it was made, and has not been swept since */
    struct Span *next;
} Span;

typedef struct Heap {
    uint8_t *base;
    size_t size; /* of the usable part, which only grows */
    uint8_t *marks;
    Span *spans;
    uint8_t colour;
    size_t reserved;
    size_t used_blocks;
    size_t dirty_free_blocks;
    Span *young;                     /* the spans that were taken since the last collection, or are still owned */
    Span *available[GC_CLASS_COUNT]; /* spans of old objects with cells to spare */
    Lock lock;
} Heap;

extern Heap gc_heap;

void gc_heap_reserve(void);
/* A span with only its blocks set; NULL when the system has no memory for it. */
Span *gc_heap_take_blocks(size_t count);
void gc_heap_free_blocks(Span *span);
/* Gives the memory of free blocks back to the system, all but the `kept` bytes that will be used first. */
void gc_heap_trim(size_t kept);
/* The span after `previous`, or the first when that is NULL. `previous` may have been freed. */
Span *gc_heap_next_span(Span *previous);

#define EACH_SPAN(span) for (Span *span = gc_heap_next_span(NULL); span; span = gc_heap_next_span(span))

static inline size_t heap_offset(const void *address) {
    return (uintptr_t)address - (uintptr_t)gc_heap.base;
}

static inline bool heap_contains(const void *address) {
    return heap_offset(address) < gc_heap.size;
}

static inline uint8_t *heap_mark(const void *cell) {
    return &gc_heap.marks[heap_offset(cell) >> GC_MARK_SHIFT];
}

/* Null, and anything else outside the heap, counts as marked. */
static inline bool heap_is_marked(const Object *object) {
    return !heap_contains(object) || (*heap_mark(object) & gc_heap.colour);
}

/* For a free block, a span of no cells. */
static inline Span *heap_span(const void *address) {
    Span *block = &gc_heap.spans[heap_offset(address) >> GC_BLOCK_SHIFT];
    return block - block->distance;
}

static inline uint8_t *span_start(const Span *span) {
    return gc_heap.base + ((size_t)(span - gc_heap.spans) << GC_BLOCK_SHIFT);
}

static inline Object *span_cell(const Span *span, size_t index) {
    return (Object *)(span_start(span) + index * span->cell_size);
}

/* May be past the last cell. */
static inline size_t span_index(const Span *span, const void *address) {
    return (size_t)((const uint8_t *)address - span_start(span)) * span->reciprocal >> GC_RECIPROCAL_SHIFT;
}

/* The object that any word points into, or NULL. */
static inline Object *heap_find_object(const void *address) {
    if (!heap_contains(address))
        return NULL;
    const Span *span = heap_span(address);
    size_t index = span_index(span, address);
    if (index >= span->cell_count)
        return NULL;
    Object *cell = span_cell(span, index);
    return *heap_mark(cell) || (index < span->cursor && cell->type) ? cell : NULL;
}
