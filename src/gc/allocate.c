/* Allocation. A thread owns one span of each size class that it uses, and bumps through the span's runs of free cells,
 * clearing each just before it is used. It takes the lock only to change spans.
 *
 * The thread may be stopped anywhere outside the lock. The collector then leaves its spans with it, and never looks at
 * a cell whose header is zero or that is unmarked and at or above the cursor. */
#include "gc/internal.h"
#include "gc/trace.h"

#include <string.h>

_Thread_local GcRun gc_inline_runs[GC_INLINE_CLASS_COUNT];

static uint64_t allocated_by_ended_threads;

static size_t class_of(size_t size) {
    if (size <= GC_LARGEST_INLINE_CELL)
        return (MAX(size, GC_SMALLEST_CELL) + GC_CELL_UNIT - 1) / GC_CELL_UNIT;
    size_t doubling = 63 - (size_t)__builtin_clzll((size - 1) / GC_LARGEST_INLINE_CELL);
    size_t step = (GC_LARGEST_INLINE_CELL / GC_CLASSES_PER_DOUBLING);
    size_t steps = ((size - 1) >> doubling) / step - GC_CLASSES_PER_DOUBLING;
    return GC_INLINE_CLASS_COUNT + doubling * GC_CLASSES_PER_DOUBLING + steps;
}

static size_t cell_size_of(size_t size_class) {
    if (size_class < GC_INLINE_CLASS_COUNT)
        return size_class * GC_CELL_UNIT;
    size_t doubling = (size_class - GC_INLINE_CLASS_COUNT) / GC_CLASSES_PER_DOUBLING;
    size_t steps = (size_class - GC_INLINE_CLASS_COUNT) % GC_CLASSES_PER_DOUBLING + 1;
    return (GC_LARGEST_INLINE_CELL + steps * (GC_LARGEST_INLINE_CELL / GC_CLASSES_PER_DOUBLING)) << doubling;
}

/* The fewest that waste no more than an eighth. */
static size_t blocks_for(size_t cell_size) {
    size_t size = align_up(cell_size, GC_BLOCK_SIZE);
    while (cell_size <= GC_LARGEST_CELL && size % cell_size > size / 8)
        size += GC_BLOCK_SIZE;
    return size >> GC_BLOCK_SHIFT;
}

static GcRun *run_of(Mutator *mutator, size_t size_class) {
    return size_class < GC_INLINE_CLASS_COUNT ? &mutator->inline_runs[size_class]
                                              : &mutator->other_runs[size_class - GC_INLINE_CLASS_COUNT];
}

static Span *make_span(size_t size_class, size_t cell_size) {
    size_t block_count = blocks_for(cell_size);
    Span *span = gc_policy_allows_blocks(block_count) ? gc_heap_take_blocks(block_count) : NULL;
    if (!span)
        return NULL;
    bool is_large = size_class == GC_LARGE_CLASS;
    span->size_class = (uint8_t)size_class;
    span->cell_size = cell_size;
    span->cell_count = is_large ? 1 : (uint16_t)((block_count << GC_BLOCK_SHIFT) / cell_size);
    span->reciprocal = is_large ? 0 : (uint32_t)((((uint64_t)1 << GC_RECIPROCAL_SHIFT) + cell_size - 1) / cell_size);
    return span;
}

static Span *find_span(size_t size_class, size_t cell_size) {
    Span *span = gc_heap.available[size_class];
    if (!span)
        return make_span(size_class, cell_size);
    gc_heap.available[size_class] = span->next;
    return span;
}

/* A span with at least one free cell, which the caller then owns; NULL when memory is exhausted. */
static Span *take_span(size_t size_class, size_t cell_size) {
    lock_acquire(&gc_heap.lock);
    int32_t generation = gc_policy_due(cell_size);
    if (generation != GC_NO_COLLECTION)
        gc_collect_locked(generation, GC_FOR_BUDGET);
    Span *span = find_span(size_class, cell_size);
    if (!span) {
        gc_collect_locked(GC_OLDEST_GENERATION, GC_FOR_MEMORY);
        span = find_span(size_class, cell_size);
    }
    if (span) {
        span->is_owned = true;
        span->next = gc_heap.young;
        gc_heap.young = span;
        gc_policy_charge(span);
    } else {
        gc_policy_note_exhaustion();
    }
    gc_unlock();
    return span;
}

static void disown(Span *span) {
    STORE_RELEASE(span->is_owned, false);
}

/* Makes the span's next free cells the run. False when it has none left. */
static bool advance_run(Span *span, GcRun *run) {
    size_t size = span->cell_size, count = span->cell_count, first = span->cursor, end = count;
    if (span->old_count) {
        const uint8_t *marks = gc_heap.marks;
        size_t offset = heap_offset(span_cell(span, first));
        for (; first < count && marks[offset >> GC_MARK_SHIFT]; first++)
            offset += size;
        for (end = first; end < count && !marks[offset >> GC_MARK_SHIFT]; end++)
            offset += size;
    }
    if (first == count)
        return false;
    if (UNLIKELY(gc_stress_interval))
        end = first + 1; /* so that every allocation comes here to be counted */
    uint8_t *start = (uint8_t *)span_cell(span, first);
    size_t run_size = (end - first) * size;
    if (!span->is_clear)
        memset(start, 0, run_size);
    STORE_RELEASE(span->cursor, (uint16_t)end);
    gc_self.granted += run_size;
    *run = (GcRun){.next = start, .limit = start + run_size};
    return true;
}

static bool refill(size_t size_class, GcRun *run) {
    Span *span = gc_self.spans[size_class];
    while (!span || !advance_run(span, run)) {
        if (span)
            disown(span);
        gc_self.spans[size_class] = NULL;
        span = take_span(size_class, cell_size_of(size_class));
        if (!span)
            return false;
        gc_self.spans[size_class] = span;
    }
    return true;
}

/* The header comes last, as it is what makes the cell an object. */
static inline Object *initialize(void *cell, Type *type, uint32_t length) {
    Object *object = cell;
    *(uint32_t *)((uint8_t *)cell + OBJECT_LENGTH_OFFSET) = length;
    STORE_RELEASE(object->type, type);
    return object;
}

/* Fresh blocks are left untouched, so a huge array takes memory only as it is used. */
static void clear_large(const Span *span) {
    uint8_t *start = span_start(span);
    for (size_t i = 0; i < span->block_count; i++) {
        size_t offset = i << GC_BLOCK_SHIFT;
        if (span[i].is_dirty)
            memset(start + offset, 0, MIN(span->cell_size - offset, GC_BLOCK_SIZE));
    }
}

static Object *allocate_large(Type *type, size_t size, uint32_t length) {
    Span *span = size < gc_heap.reserved ? take_span(GC_LARGE_CLASS, align_up(size, GC_CELL_UNIT)) : NULL;
    if (!span)
        return NULL;
    clear_large(span);
    gc_self.granted += span->cell_size;
    STORE_RELEASE(span->cursor, 1);
    Object *object = initialize(span_start(span), type, length);
    disown(span);
    gc_keep_alive(object);
    return object;
}

static __attribute__((noinline)) Object *allocate_slowly(Type *type, size_t size, uint32_t length) {
    if (UNLIKELY(gc_stress_interval))
        gc_stress_note_allocation();
    if (size > GC_LARGEST_CELL)
        return allocate_large(type, size, length);
    size_t size_class = class_of(size);
    GcRun *run = run_of(&gc_self, size_class);
    if (run->next == run->limit && !refill(size_class, run))
        return NULL;
    uint8_t *cell = run->next;
    run->next = cell + cell_size_of(size_class);
    return initialize(cell, type, length);
}

static inline Object *allocate(Type *type, size_t size, uint32_t length) {
    if (LIKELY(size <= GC_LARGEST_INLINE_CELL)) {
        size_t size_class = class_of(size);
        GcRun *run = &gc_inline_runs[size_class];
        uint8_t *cell = run->next;
        if (LIKELY(cell != run->limit)) {
            run->next = cell + size_class * GC_CELL_UNIT;
            return initialize(cell, type, length);
        }
    }
    return allocate_slowly(type, size, length);
}

static __attribute__((noinline)) Object *allocate_finalizable(Type *type, size_t size) {
    Object *object = allocate(type, size + GC_FINALIZER_STATE_SIZE, 0);
    if (object)
        gc_register_finalizer(object);
    return object;
}

Object *gc_allocate(Type *type, size_t size) {
    return UNLIKELY(trace_has_finalizer(type)) ? allocate_finalizable(type, size) : allocate(type, size, 0);
}

Object *gc_allocate_sequence(Type *type, size_t size, uint32_t length) {
    /* A pointer just past the last element must lie in the cell. A string's terminator sees to that. */
    return allocate(type, size + type_is_array(type), length);
}

/* Another thread's figure may be a run behind or ahead. */
static uint64_t allocated_by(Mutator *mutator) {
    uint64_t allocated = mutator->granted;
    for (size_t size_class = 0; size_class < GC_CLASS_COUNT; size_class++) {
        const GcRun *run = run_of(mutator, size_class);
        uint64_t unused = (uintptr_t)run->limit - (uintptr_t)run->next;
        if (unused <= MIN(allocated, 8 * GC_LARGEST_CELL))
            allocated -= unused;
    }
    return allocated;
}

void gc_release_runs(Mutator *mutator) {
    for (size_t size_class = 0; size_class < GC_CLASS_COUNT; size_class++) {
        if (!mutator->spans[size_class])
            continue;
        GcRun *run = run_of(mutator, size_class);
        mutator->granted -= (size_t)(run->limit - run->next);
        *run = (GcRun){0};
        disown(mutator->spans[size_class]);
        mutator->spans[size_class] = NULL;
    }
}

void gc_retire_allocator(Mutator *mutator) {
    gc_release_runs(mutator);
    allocated_by_ended_threads += mutator->granted;
}

uint64_t gc_allocated_total(void) {
    static uint64_t highest;
    uint64_t total = allocated_by_ended_threads;
    for (Mutator *mutator = gc_mutators; mutator; mutator = mutator->next)
        total += allocated_by(mutator);
    highest = MAX(highest, total);
    return highest;
}

uint64_t gc_allocated_by_this_thread(void) {
    return allocated_by(&gc_self);
}
