/* What is scanned conservatively: stacks, registers and root areas. */
#include "gc/internal.h"

#include "support/map.h"

enum { ROOT_ALIGNMENT = 16, POOL_SIZE = 16 << 10 };

/* From the start of each area to its end. */
static Map areas;
/* Small areas are cut from a pool, of which only the used part is an area. */
static uint8_t *pool, *pool_next;

void gc_add_roots(void *start, size_t size) {
    if (!size)
        return;
    lock_acquire(&gc_heap.lock);
    map_put(&areas, POINTER_KEY(start), (uint8_t *)start + size);
    lock_release(&gc_heap.lock);
}

void gc_remove_roots(void *start) {
    lock_acquire(&gc_heap.lock);
    map_remove(&areas, POINTER_KEY(start));
    lock_release(&gc_heap.lock);
}

void *gc_allocate_roots(size_t size) {
    _Static_assert(2 * sizeof(void *) >= ROOT_ALIGNMENT, "malloc aligns to two words on every target");
    size = align_up(MAX(size, 1), ROOT_ALIGNMENT);
    if (size > POOL_SIZE / 4) {
        void *area = memory_allocate(size);
        gc_add_roots(area, size);
        return area;
    }
    lock_acquire(&gc_heap.lock);
    if (!pool || pool_next + size > pool + POOL_SIZE)
        pool = pool_next = memory_allocate(POOL_SIZE);
    void *area = pool_next;
    pool_next += size;
    gc_add_roots(pool, (size_t)(pool_next - pool));
    lock_release(&gc_heap.lock);
    return area;
}

static void mark_thread(const Mutator *mutator) {
    const GcNativeState *published = &mutator->published;
    gc_mark_conservatively(published->words, published->words + published->word_count);
    const Suspension *suspension = mutator->suspension;
    if (suspension)
        gc_mark_conservatively(suspension->registers, suspension->registers + suspension->register_count);
    uint8_t *top = published->stack_top;
    if (top > mutator->stack.high || top < mutator->stack.low)
        fatal("managed code ran on a stack that is not its thread's");
    gc_mark_conservatively(top, mutator->stack.high);
}

void gc_mark_roots(void) {
    for (const Mutator *mutator = gc_mutators; mutator; mutator = mutator->next)
        mark_thread(mutator);
    MAP_EACH (area, &areas)
        gc_mark_conservatively((void *)area->key, area->value);
}

static inline __attribute__((always_inline)) void clear_below(size_t size) {
    enum { SPARED_SIZE = 32 << 10 };
    size_t room = (size_t)((uint8_t *)__builtin_frame_address(0) - gc_self.stack.low);
    if (room < size + SPARED_SIZE)
        return;
    void *dead = __builtin_alloca(size + room % 2); /* not a constant, so not part of the frame */
    __builtin_memset(dead, 0, size);
    gc_keep_alive(dead);
}

void gc_clear_dead_stack(void) {
    clear_below(16 << 10);
}

void gc_clear_next_frames(void) {
    clear_below(2 << 10);
}
