/* Marking. An object's mark is set when it is found, which touches only the side bytes, and the object itself is read
 * some time after a prefetch. A young collection finds old objects already marked, and so stops at them. */
#include "gc/internal.h"
#include "gc/trace.h"

#include <string.h>

enum {
    PREFETCH_DISTANCE = 16,
    SLICE_LENGTH = 256, /* a long array is traced this many elements at a time, to keep the stack short */
    SLICE_TAG = 1,      /* on an array in the stack that has, below it, the index to go on from */
    CARD_SIZE = 1 << GC_CARD_SHIFT,
    CARDS_PER_BLOCK = GC_BLOCK_SIZE / CARD_SIZE,
};

/* Marked objects that are yet to be traced. */
static GcList pending;

/* Copies of globals, which can stay in registers although stores of marks may alias anything. */
typedef struct Marker {
    uint8_t *base;
    size_t size;
    uint8_t *marks;
    uint8_t colour;
    void **top, **limit;
} Marker;

static inline Marker marker_open(void) {
    return (Marker){.base = gc_heap.base,
                    .size = gc_heap.size,
                    .marks = gc_heap.marks,
                    .colour = gc_heap.colour,
                    .top = pending.items + pending.count,
                    .limit = pending.items + pending.capacity};
}

static inline void marker_close(const Marker *marker) {
    pending.count = (size_t)(marker->top - pending.items);
}

TRACE_INLINE void push(Marker *marker, void *item) {
    if (UNLIKELY(marker->top == marker->limit)) {
        marker_close(marker);
        gc_list_grow(&pending);
        *marker = marker_open();
    }
    *marker->top++ = item;
}

TRACE_INLINE void visit(void *context, Object **place) {
    Marker *marker = context;
    Object *object = *place;
    size_t offset = (uintptr_t)object - (uintptr_t)marker->base;
    if (offset >= marker->size)
        return;
    uint8_t *mark = &marker->marks[offset >> GC_MARK_SHIFT];
    uint8_t before = *mark;
    if (before & marker->colour)
        return;
    *mark = marker->colour | (before ? GC_MARK_ELDER : 0);
    push(marker, object);
}

TRACE_INLINE void trace_array_from(Marker *marker, Object *array, size_t first) {
    size_t end = trace_length(array);
    if (end - first > SLICE_LENGTH) {
        end = first + SLICE_LENGTH;
        push(marker, (void *)end);
        push(marker, (uint8_t *)array + SLICE_TAG);
    }
    trace_slice(array, first, end, visit, marker);
}

TRACE_INLINE void trace_one(Marker *marker, Object *object) {
    if (!type_is_array(object->type))
        trace_object(object, visit, marker);
    else if (trace_array_has_references(object))
        trace_array_from(marker, object, 0);
}

void gc_mark_drain(void) {
    Marker marker = marker_open();
    Object *queue[PREFETCH_DISTANCE];
    size_t head = 0, tail = 0;
    for (;;) {
        while (tail - head < PREFETCH_DISTANCE && marker.top != pending.items) {
            uint8_t *item = *--marker.top;
            if (UNLIKELY((uintptr_t)item & SLICE_TAG)) {
                size_t first = (size_t)*--marker.top;
                trace_array_from(&marker, (Object *)(item - SLICE_TAG), first);
                continue;
            }
            __builtin_prefetch(item);
            queue[tail++ % PREFETCH_DISTANCE] = (Object *)item;
        }
        if (head == tail)
            break;
        trace_one(&marker, queue[head++ % PREFETCH_DISTANCE]);
    }
    marker_close(&marker);
    gc_list_trim(&pending);
}

void gc_mark(Object *object) {
    Marker marker = marker_open();
    visit(&marker, &object);
    marker_close(&marker);
}

void gc_mark_conservatively(const void *start, const void *end) {
    Marker marker = marker_open();
    for (void *const *word = (void *const *)align_up((uintptr_t)start, sizeof(void *)); word + 1 <= (void *const *)end;
         word++) {
        if ((uintptr_t)*word - (uintptr_t)marker.base >= marker.size)
            continue;
        Object *object = heap_find_object(*word);
        visit(&marker, &object);
    }
    marker_close(&marker);
}

/* The part of an object between two addresses. Only an array can be large enough for the rest to be worth skipping. */
TRACE_INLINE void trace_between(Marker *marker, Object *object, const uint8_t *start, const uint8_t *end) {
    if (!type_is_array(object->type)) {
        trace_object(object, visit, marker);
        return;
    }
    const uint8_t *elements = trace_elements(object);
    if (end <= elements || !trace_array_has_references(object))
        return;
    size_t size = trace_element_size(object);
    size_t first = start > elements ? (size_t)(start - elements) / size : 0;
    size_t last = (size_t)(end - 1 - elements) / size;
    trace_slice(object, first, MIN(last + 1, trace_length(object)), visit, marker);
}

TRACE_INLINE void trace_old_objects(Marker *marker, const Span *span, const uint8_t *start, const uint8_t *end) {
    size_t size = span->cell_size;
    const uint8_t *limit = MIN(end, (uint8_t *)span_cell(span, span->cell_count));
    for (uint8_t *cell = (uint8_t *)span_cell(span, span_index(span, start)); cell < limit; cell += size)
        if (marker->marks[(size_t)(cell - marker->base) >> GC_MARK_SHIFT])
            trace_between(marker, (Object *)cell, start, end);
}

static void trace_dirty_cards(uint8_t *block) {
    const Span *span = heap_span(block);
    /* An owned span too has had its objects counted, at the collection that made them old. */
    if (!span->old_count)
        return;
    Marker marker = marker_open();
    const uint8_t *cards = gc_card_of(block);
    for (size_t first = 0; first < CARDS_PER_BLOCK; first++) {
        if (!cards[first])
            continue;
        size_t end = first + 1;
        while (end < CARDS_PER_BLOCK && cards[end])
            end++;
        trace_old_objects(&marker, span, block + first * CARD_SIZE, block + end * CARD_SIZE);
        first = end;
    }
    marker_close(&marker);
}

static bool has_dirty_card(const uint8_t *block) {
    uint64_t words[CARDS_PER_BLOCK / sizeof(uint64_t)], any = 0;
    memcpy(words, gc_card_of(block), sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        any |= words[i];
    return any != 0;
}

/* Blocks that lie as far apart as the card table reaches share their cards, so they are visited together. */
void gc_mark_cards(bool scans) {
    const size_t reach = (size_t)GC_CARD_COUNT << GC_CARD_SHIFT;
    for (size_t offset = 0; offset < MIN(gc_heap.size, reach); offset += GC_BLOCK_SIZE) {
        if (!has_dirty_card(gc_heap.base + offset))
            continue;
        for (size_t alias = offset; scans && alias < gc_heap.size; alias += reach)
            trace_dirty_cards(gc_heap.base + alias);
        memset(gc_card_of(gc_heap.base + offset), 0, CARDS_PER_BLOCK);
    }
}
