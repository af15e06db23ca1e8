/* KILN_GC_STRESS=N: a collection every N allocations, others from a timer, which stop threads where no allocation
 * would, and a check of the whole heap at each. */
#include "gc/internal.h"
#include "gc/trace.h"

#include <stdlib.h>

enum { FULL_INTERVAL = 8, SHORTEST_TIMER_NANOSECONDS = 1000000, TIMER_SHARE = 4 };

uint32_t gc_stress_interval;

static void collect(void) {
    static uint32_t count;
    lock_acquire(&gc_heap.lock);
    if (!gc_is_in_region())
        gc_collect_locked(++count % FULL_INTERVAL ? 0 : GC_OLDEST_GENERATION, GC_FOR_STRESS);
    gc_unlock();
}

void gc_stress_note_allocation(void) {
    static uint64_t count;
    if (__atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) % gc_stress_interval == 0)
        collect();
}

/* It sleeps several times as long as it collects, so that the program gets on however large its heap is. */
static void *run_timer(UNUSED void *argument) {
    gc_attach_thread();
    for (uint32_t never = 0;;) {
        uint64_t rest = MAX(gc_figures().latest.pause * TIMER_SHARE, SHORTEST_TIMER_NANOSECONDS);
        gc_enter_native();
        thread_wait(&never, 0, clock_now() + rest);
        gc_leave_native();
        collect();
    }
    return NULL;
}

void gc_stress_start(void) {
    const char *text = getenv("KILN_GC_STRESS");
    if (!text || !*text)
        return;
    char *end;
    unsigned long long interval = strtoull(text, &end, 10);
    if (*end || interval > UINT32_MAX)
        fatal("KILN_GC_STRESS must be a number of allocations, not '%s'", text);
    gc_stress_interval = (uint32_t)interval;
    if (interval && !thread_start(run_timer, NULL, 0))
        fatal("cannot start the timer thread of KILN_GC_STRESS");
}

static void verify_reference(void *context, Object **place) {
    Object *holder = context, *object = *place;
    const char *fault = NULL;
    if (!heap_contains(object))
        fault = (uintptr_t)object % sizeof(void *) ? "is misaligned" : NULL;
    else if (heap_find_object(object) != object)
        fault = "is not an object";
    else if (!heap_is_marked(object))
        fault = "was stored without the write barrier";
    if (fault)
        fatal("heap check: %p, at offset %td of object %p whose type has token 0x%08x, %s", (void *)object,
              (uint8_t *)place - (uint8_t *)holder, (void *)holder, (unsigned)holder->type->token, fault);
}

static void verify_object(const Span *span, Object *object) {
    const Type *type = object->type;
    if (!type || (uintptr_t)type % sizeof(void *) || heap_contains(type) || type->state != TYPE_STATE_LOADED)
        fatal("heap check: object %p has the header %p, which is no loaded type", (void *)object, (const void *)type);
    if (trace_size(object) > span->cell_size)
        fatal("heap check: object %p is larger than its cell", (void *)object);
    trace_object(object, verify_reference, object);
}

void gc_verify(void) {
    EACH_SPAN (span)
        for (size_t i = 0; i < span->cell_count; i++)
            if (heap_is_marked(span_cell(span, i)))
                verify_object(span, span_cell(span, i));
}
