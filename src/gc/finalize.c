/* Finalization, by CoreCLR's rules: an object is finalized once for each time that it is registered, and suppressing
 * cancels one of those. */
#include "gc/internal.h"
#include "gc/trace.h"

/* The first `old_count` are old. */
static GcList registered;
static size_t old_count;
/* Unreachable objects that wait for their finalizers. */
static GcList ordinary_queue, critical_queue;

static bool *suppression_of(Object *object) {
    return (bool *)object + heap_span(object)->cell_size - GC_FINALIZER_STATE_SIZE;
}

static bool take_suppression(Object *object) {
    return __atomic_exchange_n(suppression_of(object), false, __ATOMIC_RELAXED);
}

static bool is_finalizable(const Object *object) {
    return trace_has_finalizer(object->type) && heap_contains(object);
}

void gc_register_finalizer(Object *object) {
    lock_acquire(&gc_heap.lock);
    gc_list_push(&registered, object);
    lock_release(&gc_heap.lock);
}

void gc_suppress_finalizer(Object *object) {
    if (is_finalizable(object))
        __atomic_store_n(suppression_of(object), true, __ATOMIC_RELAXED);
}

void gc_restore_finalizer(Object *object) {
    if (is_finalizable(object) && !take_suppression(object))
        gc_register_finalizer(object);
}

Object *gc_next_finalizable(void) {
    Object *object = NULL;
    lock_acquire(&gc_heap.lock);
    while (!object && gc_queued_finalizer_count()) {
        object = gc_list_pop(ordinary_queue.count ? &ordinary_queue : &critical_queue);
        if (take_suppression(object))
            object = NULL;
    }
    gc_list_trim(&ordinary_queue);
    gc_list_trim(&critical_queue);
    lock_release(&gc_heap.lock);
    return object;
}

bool gc_has_finalizable(void) {
    lock_acquire(&gc_heap.lock);
    bool has_any = gc_queued_finalizer_count() != 0;
    lock_release(&gc_heap.lock);
    return has_any;
}

uint64_t gc_queued_finalizer_count(void) {
    return ordinary_queue.count + critical_queue.count;
}

static void mark_from(const GcList *queue, size_t first) {
    for (size_t i = first; i < queue->count; i++)
        gc_mark(queue->items[i]);
}

void gc_mark_finalizer_queue(void) {
    mark_from(&ordinary_queue, 0);
    mark_from(&critical_queue, 0);
}

/* Saves a WeakReference from living through another collection. A finalizer that still reaches it finds it empty. */
static void free_weak_handle(Object *weak_reference) {
    enum { TRACKS_RESURRECTION = 1, TAG_BITS = 3 };
    uintptr_t *tagged = trace_tagged_handle(weak_reference);
    GcHandle handle = (GcHandle)(*tagged & ~(uintptr_t)TAG_BITS);
    *tagged &= TRACKS_RESURRECTION;
    if (handle)
        gc_handle_free(handle);
}

static void retire(Object *object) {
    if (type_has(object->type, TRAIT_WEAK_REFERENCE))
        free_weak_handle(object);
    else if (!take_suppression(object))
        gc_list_push(type_has(object->type, TRAIT_CRITICAL_FINALIZER) ? &critical_queue : &ordinary_queue, object);
}

bool gc_queue_finalizers(bool is_full) {
    size_t ordinary_count = ordinary_queue.count, critical_count = critical_queue.count;
    size_t kept = is_full ? 0 : old_count;
    for (size_t i = kept; i < registered.count; i++) {
        Object *object = registered.items[i];
        if (heap_is_marked(object))
            registered.items[kept++] = object;
        else
            retire(object);
    }
    registered.count = old_count = kept;
    mark_from(&ordinary_queue, ordinary_count);
    mark_from(&critical_queue, critical_count);
    return gc_queued_finalizer_count() > ordinary_count + critical_count;
}
