/* Marking. An object's mark is set when it is found, which touches only the side bytes, and the object itself is read
 * some time after a prefetch. A young collection finds old objects already marked, and so stops at them.
 *
 * Several threads may mark at once, with no atomic operation: two that find an object together write the same mark,
 * and merely trace it twice. */
#include "gc/internal.h"
#include "gc/team.h"
#include "gc/trace.h"

#include <string.h>

enum {
    PREFETCH_DISTANCE = 16,
    SLICE_LENGTH = 256,          /* a long array is traced this many elements at a time, to keep the stack short */
    SLICE_TAG = 1,               /* on a pending item that is the element to go on from */
    STEPS_PER_ROUND = 128,       /* between looks at what the rest of the team needs */
    ROUNDS_ALONE = 64,           /* about as long as waking a helper takes */
    CARD_CHUNK_SIZE = 256 << 10, /* of the heap, claimed by one marker at a time */
    CARD_SIZE = 1 << GC_CARD_SHIFT,
    CARDS_PER_BLOCK = GC_BLOCK_SIZE / CARD_SIZE,
};

#define CARD_REACH ((size_t)GC_CARD_COUNT << GC_CARD_SHIFT)

/* The collecting thread's marked objects that are yet to be traced. Each helper has its own. */
static GcList own_pending;
/* How far into the heap the cards have been claimed, and how far they need to be. */
static size_t next_card_chunk, card_chunks_end;

/* Copies of globals, which can stay in registers although stores of marks may alias anything. */
typedef struct Marker {
    uint8_t *base;
    size_t size;
    uint8_t *marks;
    uint8_t colour;
    GcList *pending;
    void **top, **limit;
} Marker;

static inline Marker marker_open(GcList *pending) {
    return (Marker){.base = gc_heap.base,
                    .size = gc_heap.size,
                    .marks = gc_heap.marks,
                    .colour = gc_heap.colour,
                    .pending = pending,
                    .top = pending->items + pending->count,
                    .limit = pending->items + pending->capacity};
}

static inline void marker_close(const Marker *marker) {
    marker->pending->count = (size_t)(marker->top - marker->pending->items);
}

TRACE_INLINE void push(Marker *marker, void *item) {
    if (UNLIKELY(marker->top == marker->limit)) {
        marker_close(marker);
        gc_list_grow(marker->pending);
        *marker = marker_open(marker->pending);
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
    uint8_t before = __atomic_load_n(mark, __ATOMIC_RELAXED);
    if (before & marker->colour)
        return;
    __atomic_store_n(mark, marker->colour | (before ? GC_MARK_ELDER : 0), __ATOMIC_RELAXED);
    push(marker, object);
}

TRACE_INLINE void trace_array_from(Marker *marker, Object *array, size_t first) {
    size_t end = trace_length(array);
    if (end - first > SLICE_LENGTH) {
        end = first + SLICE_LENGTH;
        push(marker, trace_elements(array) + end * trace_element_size(array) + SLICE_TAG);
    }
    trace_slice(array, first, end, visit, marker);
}

TRACE_INLINE void trace_item(Marker *marker, uint8_t *item) {
    Object *object = (Object *)item;
    if (UNLIKELY((uintptr_t)item & SLICE_TAG)) {
        Object *array = heap_find_object(item);
        trace_array_from(marker, array, (size_t)(item - trace_elements(array)) / trace_element_size(array));
        return;
    }
    if (UNLIKELY(type_has(object->type, TRAIT_COLLECTIBLE)))
        gc_reach_lifetime(type_lifetime(object->type));
    if (!type_is_array(object->type)) {
        trace_object(object, visit, marker);
    } else if (trace_array_has_references(object)) {
        trace_array_from(marker, object, 0);
    }
}

/* Traces until nothing is pending, or for a number of rounds. */
static void trace_pending(GcList *pending, size_t round_count) {
    Marker marker = marker_open(pending);
    uint8_t *queue[PREFETCH_DISTANCE];
    size_t head = 0, tail = 0;
    for (;;) {
        void **bottom = pending->items;
        while (tail - head < PREFETCH_DISTANCE && marker.top != bottom && round_count) {
            uint8_t *item = queue[tail++ % PREFETCH_DISTANCE] = *--marker.top;
            __builtin_prefetch(item);
        }
        if (head == tail)
            break;
        trace_item(&marker, queue[head++ % PREFETCH_DISTANCE]);
        if (LIKELY(head % STEPS_PER_ROUND))
            continue;
        round_count--;
        marker_close(&marker);
        if (__atomic_load_n(&gc_team_is_hungry, __ATOMIC_RELAXED) && pending->count >= PREFETCH_DISTANCE)
            gc_team_give(pending);
        marker = marker_open(pending);
    }
    marker_close(&marker);
}

void gc_mark(Object *object) {
    Marker marker = marker_open(&own_pending);
    visit(&marker, &object);
    marker_close(&marker);
}

void gc_mark_conservatively(const void *start, const void *end) {
    Marker marker = marker_open(&own_pending);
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

/* False when the block has no old object. */
static bool trace_dirty_cards(GcList *pending, uint8_t *block) {
    const Span *span = heap_span(block);
    /* An owned span too has had its objects counted, at the collection that made them old. */
    if (!span->old_count)
        return false;
    Marker marker = marker_open(pending);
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
    return true;
}

static void clean_cards(const uint8_t *block) {
    memset(gc_card_of(block), 0, CARDS_PER_BLOCK);
}

static bool has_dirty_card(const uint8_t *block) {
    uint64_t words[CARDS_PER_BLOCK / sizeof(uint64_t)], any = 0;
    memcpy(words, gc_card_of(block), sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        any |= words[i];
    return any != 0;
}

/* Returns how many blocks had dirty cards, or SIZE_MAX when no chunk is left. Blocks that lie as far apart as the card
 * table reaches share their cards, so they are visited together. */
static size_t trace_card_chunk(GcList *pending) {
    if (__atomic_load_n(&next_card_chunk, __ATOMIC_RELAXED) >= card_chunks_end)
        return SIZE_MAX;
    size_t start = __atomic_fetch_add(&next_card_chunk, CARD_CHUNK_SIZE, __ATOMIC_RELAXED), dirty_count = 0;
    for (size_t offset = start; offset < MIN(start + CARD_CHUNK_SIZE, card_chunks_end); offset += GC_BLOCK_SIZE) {
        if (!has_dirty_card(gc_heap.base + offset))
            continue;
        for (size_t alias = offset; alias < gc_heap.size; alias += CARD_REACH)
            dirty_count += trace_dirty_cards(pending, gc_heap.base + alias);
        clean_cards(gc_heap.base + offset);
    }
    return dirty_count;
}

void gc_mark_cards(void) {
    next_card_chunk = 0;
    card_chunks_end = MIN(gc_heap.size, CARD_REACH);
}

void gc_clean_cards(void) {
    for (size_t offset = 0; offset < MIN(gc_heap.size, CARD_REACH); offset += GC_BLOCK_SIZE)
        if (has_dirty_card(gc_heap.base + offset))
            clean_cards(gc_heap.base + offset);
}

/* Cards come first: once a young object is marked, a dirty card would have it traced as well. */
static void finish_work(GcList *pending) {
    while (trace_card_chunk(pending) != SIZE_MAX)
        continue;
    trace_pending(pending, SIZE_MAX);
}

static void work_in_team(GcList *pending) {
    do
        finish_work(pending);
    while (gc_team_take(pending));
}

/* False when there proves to be enough to share. */
static bool try_alone(void) {
    size_t rounds = 0;
    for (size_t dirty_count; (dirty_count = trace_card_chunk(&own_pending)) != SIZE_MAX;)
        if ((rounds += dirty_count) >= ROUNDS_ALONE)
            return false;
    trace_pending(&own_pending, ROUNDS_ALONE - rounds);
    return !own_pending.count;
}

void gc_mark_drain(void) {
    if (try_alone())
        return;
    if (gc_team_open())
        work_in_team(&own_pending);
    else
        finish_work(&own_pending);
    gc_list_trim(&own_pending);
}

void gc_start_markers(void) {
    gc_team_start(work_in_team);
}
