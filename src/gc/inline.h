/* What generated code knows of the collector: how to allocate, and the write barrier. */
#pragma once

#include "support/base.h"

enum {
    GC_CELL_UNIT = 8,
    GC_SMALLEST_CELL = 16,
    GC_LARGEST_INLINE_CELL = 256, /* up to here, every multiple of GC_CELL_UNIT is a size class */
    GC_CARD_SHIFT = 9,
    GC_CARD_COUNT = 1 << 26,
};

/* Free, cleared cells of one size. Both are null when there are none. */
typedef struct GcRun {
    uint8_t *next;
    uint8_t *limit;
} GcRun;

/* Indexed by cell size / GC_CELL_UNIT. To allocate: if next + size <= limit, store that sum to `next`, and then the
 * type to the cell's first word; otherwise call the runtime. The thread may be stopped between any two instructions. */
extern _Thread_local GcRun gc_inline_runs[GC_LARGEST_INLINE_CELL / GC_CELL_UNIT + 1];

/* After a reference is stored at any address, the byte gc_cards[(address >> GC_CARD_SHIFT) % GC_CARD_COUNT] is set to
 * 1, and the reference stays in a register or on the stack until then. */
extern uint8_t gc_cards[GC_CARD_COUNT];

/* Generated code calls these around a native call that may block, from a frame that lasts until the call returns.
 * The first publishes the registers, and the second waits for a collection to end. Both preserve errno. */
void gc_enter_native(void);
void gc_leave_native(void);

/* Copies memory that may hold references, with the barrier. The areas are word-aligned and may overlap. */
void gc_copy_references(void *destination, const void *source, size_t size);
