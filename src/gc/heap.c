/* Blocks are handed out lowest first, so the heap stays dense and the same memory serves each round of young objects.
 */
#include "gc/heap.h"

#include "platform/cpu.h"
#include "platform/memory.h"

#define LARGEST_RESERVATION ((size_t)512 << 30)
#define MODEST_RESERVATION ((size_t)16 << 30)

enum {
    GROWTH_STEP = 8 << 20,
    HUGE_PAGE_SIZE = 2 << 20,
    WORD_BITS = 64,
    HINT_COUNT = 16,
};

Heap gc_heap;
uint8_t gc_cards[GC_CARD_COUNT];

/* A bit for each block, set while it is in a span. */
static uint64_t *used_bits;
/* No free stretch of this many blocks starts below the hint. */
static size_t hints[HINT_COUNT];
static bool has_freed_blocks;

static size_t block_count(void) {
    return gc_heap.size >> GC_BLOCK_SHIFT;
}

static size_t marks_size(size_t heap_size) {
    return heap_size >> GC_MARK_SHIFT;
}

static size_t spans_size(size_t heap_size) {
    return (heap_size >> GC_BLOCK_SHIFT) * sizeof(Span);
}

static size_t bits_size(size_t heap_size) {
    return (heap_size >> GC_BLOCK_SHIFT) / 8;
}

static size_t reservation_size(size_t heap_size) {
    size_t size = heap_size + marks_size(heap_size) + spans_size(heap_size) + bits_size(heap_size);
    return align_up(size, HUGE_PAGE_SIZE) + HUGE_PAGE_SIZE;
}

static size_t wanted_reservation(void) {
    if (CPU_RESERVES_FREELY)
        return LARGEST_RESERVATION;
    size_t size = MODEST_RESERVATION;
    for (uint64_t memory = limits_memory().total; size < LARGEST_RESERVATION && size < memory + memory / 4;)
        size *= 2;
    return size;
}

void gc_heap_reserve(void) {
    size_t wanted = wanted_reservation(), size = wanted;
    uint8_t *start;
    while (!(start = pages_reserve(reservation_size(size)))) {
        size /= 2;
        if (size < GROWTH_STEP)
            fatal("there is no address space for the heap");
    }
    /* Where address space is limited, stacks and libraries need some too. */
    if (size < wanted && size > GROWTH_STEP) {
        pages_free(start + reservation_size(size / 2), reservation_size(size) - reservation_size(size / 2));
        size /= 2;
    }
    pages_avoid_huge(start, reservation_size(size));
    pages_avoid_huge(gc_cards, sizeof gc_cards);
    gc_heap.base = (uint8_t *)align_up((uintptr_t)start, HUGE_PAGE_SIZE);
    gc_heap.marks = gc_heap.base + size;
    gc_heap.spans = (Span *)(gc_heap.marks + marks_size(size));
    used_bits = (uint64_t *)((uint8_t *)gc_heap.spans + spans_size(size));
    gc_heap.reserved = size;
    gc_heap.colour = 1;
}

/* Huge pages save most page faults and TLB misses, but would make a small program large, so its part has none. */
static void prefer_huge_pages(uint8_t *start, size_t size) {
    if (size > HUGE_PAGE_SIZE)
        pages_prefer_huge(start + HUGE_PAGE_SIZE, size - HUGE_PAGE_SIZE);
}

static bool grow(size_t wanted_blocks) {
    size_t size = align_up(wanted_blocks << GC_BLOCK_SHIFT, GROWTH_STEP);
    if (size > gc_heap.reserved || !pages_commit(gc_heap.base, size) ||
        !pages_commit(gc_heap.marks, marks_size(size)) || !pages_commit(gc_heap.spans, spans_size(size)) ||
        !pages_commit(used_bits, bits_size(size)))
        return false;
    prefer_huge_pages(gc_heap.base, size);
    prefer_huge_pages(gc_heap.marks, marks_size(size));
    gc_heap.size = size;
    return true;
}

/* The first block from `from` on that is used, or that is free; the number of blocks when there is none. */
static size_t find_block(size_t from, size_t end, bool is_used) {
    for (; from < end; from = align_up(from + 1, WORD_BITS)) {
        uint64_t word = (is_used ? used_bits[from / WORD_BITS] : ~used_bits[from / WORD_BITS]) >> from % WORD_BITS;
        if (word)
            return MIN(from + (size_t)__builtin_ctzll(word), end);
    }
    return end;
}

/* The stretch may run past the usable part of the heap. */
static size_t find_free_stretch(size_t count) {
    if (has_freed_blocks) {
        __builtin_memset(hints, 0, sizeof hints);
        has_freed_blocks = false;
    }
    size_t first = hints[MIN(count, HINT_COUNT - 1)];
    for (;;) {
        first = find_block(first, block_count(), false);
        size_t end = MIN(first + count, block_count());
        size_t obstacle = find_block(first, end, true);
        if (obstacle == end)
            break;
        first = obstacle;
    }
    if (count < HINT_COUNT)
        hints[count] = first;
    return first;
}

Span *gc_heap_take_blocks(size_t count) {
    size_t first = find_free_stretch(count);
    if (first + count > block_count() && !grow(first + count))
        return NULL;
    Span *span = &gc_heap.spans[first];
    size_t dirty_count = 0;
    for (size_t i = 0; i < count; i++) {
        used_bits[(first + i) / WORD_BITS] |= (uint64_t)1 << (first + i) % WORD_BITS;
        span[i].distance = (uint32_t)i;
        dirty_count += span[i].is_dirty;
    }
    span->block_count = (uint32_t)count;
    span->is_clear = !dirty_count;
    gc_heap.used_blocks += count;
    gc_heap.dirty_free_blocks -= dirty_count;
    return span;
}

void gc_heap_free_blocks(Span *span) {
    size_t first = (size_t)(span - gc_heap.spans);
    size_t count = span->block_count;
    for (size_t i = 0; i < count; i++) {
        used_bits[(first + i) / WORD_BITS] &= ~((uint64_t)1 << (first + i) % WORD_BITS);
        span[i] = (Span){.is_dirty = true};
    }
    gc_heap.used_blocks -= count;
    gc_heap.dirty_free_blocks += count;
    has_freed_blocks = true;
}

static void discard_blocks(size_t first, size_t end) {
    size_t blocks_per_page = MAX(pages_size() >> GC_BLOCK_SHIFT, 1);
    first = align_up(first, blocks_per_page);
    end -= end % blocks_per_page;
    size_t dirty_count = 0;
    for (size_t i = first; i < end; i++) {
        if (gc_heap.spans[i].is_dirty) {
            gc_heap.spans[i].is_dirty = false;
            dirty_count++;
        }
    }
    if (!dirty_count)
        return;
    uint8_t *start = span_start(&gc_heap.spans[first]);
    size_t size = (end - first) << GC_BLOCK_SHIFT;
    pages_discard(start, size);
    pages_discard(heap_mark(start), marks_size(size));
    gc_heap.dirty_free_blocks -= dirty_count;
}

void gc_heap_trim(size_t kept) {
    size_t kept_blocks = kept >> GC_BLOCK_SHIFT;
    if (gc_heap.dirty_free_blocks <= kept_blocks)
        return;
    for (size_t first = 0; (first = find_block(first, block_count(), false)) < block_count();) {
        size_t end = find_block(first, block_count(), true);
        size_t kept_here = MIN(kept_blocks, end - first);
        kept_blocks -= kept_here;
        discard_blocks(first + kept_here, end);
        first = end;
    }
}

Span *gc_heap_next_span(Span *previous) {
    size_t from = previous ? (size_t)(previous - gc_heap.spans) + previous->block_count : 0;
    size_t next = find_block(from, block_count(), true);
    return next < block_count() ? &gc_heap.spans[next] : NULL;
}
