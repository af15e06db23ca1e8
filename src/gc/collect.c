/* One collection from start to end, and the figures that it leaves.
 *
 * Marks are sticky: an object that survives once stays marked, and is old. A young collection traces from the roots
 * and from the old objects that were written to; a full one first changes the colour of marks. */
#include "gc/internal.h"

/* Helpers are started once a collection has had to mark this much. */
enum { PARALLEL_SIZE = 2 << 20 };

static GcFigures figures;
static uint64_t start_time, latest_end_time;
static uint64_t allocated_at_latest;
static uint32_t ticket_number;
static bool needs_finalizer_thread;
static GcObserver *observer;

void gc_start(void) {
    start_time = latest_end_time = clock_now();
    gc_heap_reserve();
    gc_attach_thread();
    gc_stress_start();
}

/* Dependent handles and groups may each lead to more of the other. */
static void finish_marking(bool is_full) {
    gc_mark_drain();
    do
        gc_mark_dependents(is_full);
    while (gc_mark_groups());
}

static void mark_strongly(bool is_full) {
    gc_prepare_groups(is_full);
    if (is_full)
        gc_clean_cards();
    else
        gc_mark_cards();
    gc_mark_roots();
    gc_mark_handles(is_full);
    gc_mark_finalizer_queue();
    finish_marking(is_full);
}

static void mark(bool is_full) {
    if (is_full)
        gc_heap.colour ^= GC_MARK_COLOURS;
    mark_strongly(is_full);
    gc_clear_dead_handles(GC_HANDLE_WEAK, is_full);
    if (gc_queue_finalizers(is_full)) {
        gc_request_finalizer_thread();
        finish_marking(is_full);
    }
    gc_end_groups();
    gc_clear_dead_handles(GC_HANDLE_WEAK_TRACKING_RESURRECTION, is_full);
    gc_clear_dead_handles(GC_HANDLE_DEPENDENT, is_full);
    gc_age_handles();
}

static GcSizes sizes_after(const GcCollection *collection) {
    uint64_t elder = collection->before.generations[2];
    if (collection->generation)
        elder = MIN(elder + collection->before.generations[1], gc_old_sizes.small);
    return (GcSizes){.generations = {0, gc_old_sizes.small - elder, elder}, .large = gc_old_sizes.large};
}

static void describe_heap(GcCollection *collection) {
    collection->after = sizes_after(collection);
    uint64_t live = gc_total_size(&collection->after);
    collection->promoted = collection->generation ? live : live - gc_total_size(&figures.latest.after);
    collection->fragmented = (gc_heap.used_blocks << GC_BLOCK_SHIFT) - live;
    collection->pinned_count = gc_pinned_handle_count();
    collection->finalizable_count = gc_queued_finalizer_count();
}

static void record(const GcCollection *collection) {
    figures.latest = *collection;
    *(collection->generation == GC_OLDEST_GENERATION ? &figures.latest_full : &figures.latest_young) = *collection;
    figures.total_pause += collection->pause;
    for (int32_t generation = 0; generation <= collection->generation; generation++)
        __atomic_add_fetch(&figures.counts[generation], 1, __ATOMIC_RELAXED);
    if (collection->generation == GC_OLDEST_GENERATION)
        gc_wake_full_collection_waiters();
}

static __attribute__((noinline)) void run_collection(int32_t generation, GcReason reason) {
    bool is_full = generation > 0;
    uint64_t start = clock_now();
    GcCollection collection = {.index = figures.latest.index + 1, .generation = generation};
    gc_stop_world();
    uint64_t stopped = clock_now();
    uint64_t allocated = gc_allocated_total();
    collection.before = figures.latest.after;
    collection.before.generations[0] = allocated - allocated_at_latest;
    allocated_at_latest = allocated;
    mark(is_full);
    if (UNLIKELY(gc_stress_interval))
        gc_verify();
    gc_sweep(is_full);
    describe_heap(&collection);
    gc_resume_world();

    uint64_t end = clock_now();
    collection.pause = end - start;
    collection.interval = end - latest_end_time;
    latest_end_time = end;
    gc_policy_note_collection(&collection, reason);
    collection.committed = (gc_heap.used_blocks + gc_heap.dirty_free_blocks) << GC_BLOCK_SHIFT;
    record(&collection);
    if (LOAD_ACQUIRE(observer))
        observer(&collection, (GcTimes){start, stopped, end}, reason == GC_FOR_PROGRAM || reason == GC_FOR_SHRINKING);
    if (collection.promoted >= PARALLEL_SIZE || gc_stress_interval)
        gc_start_markers();
}

/* The collector's own frames lie below what is published, so nothing that they hold counts as a root. */
void gc_collect_locked(int32_t generation, GcReason reason) {
    gc_publish_registers();
    run_collection(generation, reason);
    gc_clear_dead_stack();
}

void gc_request_finalizer_thread(void) {
    needs_finalizer_thread = true;
}

void gc_unlock(void) {
    void (*notify)(void) = needs_finalizer_thread ? gc_settings().finalizers_ready : NULL;
    needs_finalizer_thread = false;
    lock_release(&gc_heap.lock);
    if (notify)
        notify();
}

static __attribute__((noinline)) void collect_for_program(int32_t generation, bool shrinks) {
    lock_acquire(&gc_heap.lock);
    gc_collect_locked(generation, shrinks ? GC_FOR_SHRINKING : GC_FOR_PROGRAM);
    gc_unlock();
}

/* A program that asks usually wants to see something die, which the gaps in the frames below could prevent. */
void gc_collect(int32_t generation, bool shrinks) {
    gc_clear_dead_stack();
    collect_for_program(generation, shrinks);
}

int32_t gc_generation_of(Object *object) {
    if (!heap_contains(object) || heap_span(object)->cell_size >= GC_LARGE_OBJECT_SIZE)
        return GC_OLDEST_GENERATION;
    uint8_t mark = *heap_mark(object);
    return mark & GC_MARK_ELDER ? GC_OLDEST_GENERATION : mark != 0;
}

void gc_observe(GcObserver *added) {
    STORE_RELEASE(observer, added);
}

GcFigures gc_figures(void) {
    lock_acquire(&gc_heap.lock);
    GcFigures now = figures;
    now.allocated = gc_allocated_total();
    now.in_use = gc_total_size(&figures.latest.after) + now.allocated - allocated_at_latest;
    now.running_time = clock_now() - start_time;
    gc_policy_budgets(&now);
    lock_release(&gc_heap.lock);
    return now;
}

uint64_t gc_collection_count(int32_t generation) {
    return __atomic_load_n(&figures.counts[generation], __ATOMIC_RELAXED);
}

uint32_t gc_full_collection_ticket(void) {
    return LOAD_ACQUIRE(ticket_number);
}

bool gc_wait_for_full_collection(uint32_t ticket, uint64_t deadline) {
    gc_enter_native();
    bool is_in_time = thread_wait(&ticket_number, ticket, deadline);
    gc_leave_native();
    return is_in_time;
}

void gc_wake_full_collection_waiters(void) {
    __atomic_add_fetch(&ticket_number, 1, __ATOMIC_RELEASE);
    thread_wake(&ticket_number, INT32_MAX);
}
