/* Sweeping reads only marks: it counts each span's survivors and decides what the span is good for. Dead cells are
 * cleared when they are next allocated. A young collection sweeps only the spans that were allocated from. */
#include "gc/internal.h"

#include <string.h>

enum { MARK_WORDS_PER_BLOCK = (GC_BLOCK_SIZE >> GC_MARK_SHIFT) / sizeof(uint64_t), POISON = 0xDB };

#define EVERY_BYTE 0x0101010101010101u

OldSizes gc_old_sizes;

static size_t sum_bytes(uint64_t word) {
    const uint64_t even = 0x00FF00FF00FF00FFu;
    return ((word & even) + (word >> 8 & even)) * 0x0001000100010001u >> 48;
}

/* Eight marks at a time. No byte of the sum can overflow. */
static size_t sweep_block_marks(uint64_t *marks) {
    _Static_assert(MARK_WORDS_PER_BLOCK <= UINT8_MAX, "a byte counts a column of marks");
    unsigned shift = (unsigned)__builtin_ctz(gc_heap.colour);
    uint64_t sums = 0, any = 0;
    for (size_t i = 0; i < MARK_WORDS_PER_BLOCK; i++) {
        sums += marks[i] >> shift & EVERY_BYTE;
        any |= marks[i];
    }
    if (any & (gc_heap.colour ^ GC_MARK_COLOURS) * EVERY_BYTE)
        for (size_t i = 0; i < MARK_WORDS_PER_BLOCK; i++)
            marks[i] &= (marks[i] >> shift & EVERY_BYTE) * 0xFF;
    return sum_bytes(sums);
}

/* Clears the marks of the dead, and counts the living. */
static size_t sweep_marks(const Span *span) {
    if (span->size_class != GC_LARGE_CLASS && span->size_class < GC_INLINE_CLASS_COUNT)
        return sweep_block_marks((uint64_t *)heap_mark(span_start(span)));
    size_t count = 0;
    for (size_t i = 0; i < span->cell_count; i++) {
        uint8_t *mark = heap_mark(span_cell(span, i));
        if (*mark & gc_heap.colour)
            count++;
        else if (*mark)
            *mark = 0;
    }
    return count;
}

/* An owned span keeps its cursor, so the dead below it must stop looking like young objects. A cell with no header yet
 * may be one that the owner is about to use. */
static void erase_dead_headers(const Span *span) {
    for (size_t i = 0; i < span->cursor; i++) {
        Object *cell = span_cell(span, i);
        if (!*heap_mark(cell) && cell->type)
            cell->type = NULL;
    }
}

/* Makes any use of a dead object fail soon. Runs before the marks of the dead are cleared. */
static void poison_dead_objects(const Span *span) {
    for (size_t i = 0; i < span->cell_count; i++) {
        Object *cell = span_cell(span, i);
        if (!heap_is_marked(cell) && heap_find_object(cell))
            memset(cell, POISON, MIN(span->cell_size, GC_BLOCK_SIZE));
    }
}

static void count_survivors(Span *span) {
    size_t count = sweep_marks(span);
    uint64_t *size = span->cell_size >= GC_LARGE_OBJECT_SIZE ? &gc_old_sizes.large : &gc_old_sizes.small;
    *size += (count - span->old_count) * span->cell_size;
    span->old_count = (uint16_t)count;
}

static void push(Span **list, Span *span) {
    span->next = *list;
    *list = span;
}

static void sweep_span(Span *span) {
    if (UNLIKELY(gc_stress_interval))
        poison_dead_objects(span);
    count_survivors(span);
    if (span->is_owned) {
        erase_dead_headers(span);
        push(&gc_heap.young, span);
        return;
    }
    if (!span->old_count) {
        gc_heap_free_blocks(span);
        return;
    }
    span->cursor = 0;
    span->is_clear = false;
    /* Runs in a span that is nearly full are too short to pay for finding them. */
    if ((span->cell_count - span->old_count) * 8 >= span->cell_count)
        push(&gc_heap.available[span->size_class], span);
}

void gc_sweep(bool is_full) {
    Span *young = gc_heap.young;
    gc_heap.young = NULL;
    if (is_full) {
        memset(gc_heap.available, 0, sizeof gc_heap.available);
        EACH_SPAN (span)
            sweep_span(span);
        return;
    }
    for (Span *next; young; young = next) {
        next = young->next;
        sweep_span(young);
    }
}
