/* When to collect, and how much memory to keep.
 *
 * The nursery is a budget of bytes rather than a place. It starts small enough to stay in the cache, and grows only
 * while collections take a noticeable share of the time. The whole heap is collected when the old objects have grown
 * by a fraction of what last survived. */
#include "gc/internal.h"

#include "platform/memory.h"

#define MEGABYTES(count) ((uint64_t)(count) << 20)
#define SMALLEST_NURSERY MEGABYTES(4)
#define LARGEST_CACHED_NURSERY MEGABYTES(32) /* beyond this it grows only in proportion to the heap */
#define LARGEST_NURSERY MEGABYTES(256)
#define SMALLEST_OLD_GROWTH MEGABYTES(8)
#define SMALLEST_CONTAINER_LIMIT MEGABYTES(20)
#define SMALLEST_PRESSURE_BUDGET MEGABYTES(4)
/* Lent beyond the limit each time that memory runs out, so that the exception can be made and handled. */
#define GRACE MEGABYTES(1)
#define LARGEST_GRACE MEGABYTES(4)

enum {
    COSTLY_SHARE = 16, /* young collections that take more than this part of the time double the nursery */
    CHEAP_SHARE = 64,  /* and those that take less than this part shrink it */
    AVERAGED_COLLECTIONS = 8,
    PRESSURE_SHARE = 5,
};

static GcSettings settings;
static uint64_t nursery = SMALLEST_NURSERY;
static uint64_t charged; /* since the last collection */
static uint64_t demand;  /* the most that has lately been charged between two collections */
static uint64_t old_threshold = SMALLEST_OLD_GROWTH;

/* Finding the limits reads files, which a short program never needs. */
static struct {
    bool is_known;
    MemoryLimits memory;
    uint64_t hard; /* 0 for none */
    uint64_t soft; /* what the heap should stay within */
    uint64_t grace;
} limits;

static struct {
    uint64_t total;
    uint64_t added; /* since the last full collection */
    uint64_t budget;
    uint64_t quiet_until;
} pressure = {.budget = SMALLEST_PRESSURE_BUDGET};

static struct {
    bool is_active;
    uint64_t size;
    uint64_t alarm_size; /* 0 for none */
    bool has_rung;
} region;

static uint64_t old_size(void) {
    return gc_old_sizes.small + gc_old_sizes.large;
}

/* The rules are CoreCLR's. */
static void find_limits(void) {
    if (limits.is_known)
        return;
    MemoryLimits memory = limits.memory = limits_memory();
    limits.hard = settings.hard_limit;
    if (!limits.hard && settings.hard_limit_percent)
        limits.hard = memory.total / 100 * settings.hard_limit_percent;
    if (!limits.hard && memory.is_restricted)
        limits.hard = MAX(memory.total / 4 * 3, SMALLEST_CONTAINER_LIMIT);
    limits.soft = limits.hard ? limits.hard : memory.total / 4 * 3;
    limits.is_known = true;
}

void gc_configure(GcSettings new_settings) {
    lock_acquire(&gc_heap.lock);
    settings = new_settings;
    limits.is_known = false;
    if (settings.nursery_size)
        nursery = settings.nursery_size;
    lock_release(&gc_heap.lock);
}

GcSettings gc_settings(void) {
    lock_acquire(&gc_heap.lock);
    GcSettings copy = settings;
    lock_release(&gc_heap.lock);
    return copy;
}

uint64_t gc_hard_limit(void) {
    lock_acquire(&gc_heap.lock);
    find_limits();
    uint64_t limit = limits.hard;
    lock_release(&gc_heap.lock);
    return limit;
}

MemoryLimits gc_memory_limits(void) {
    lock_acquire(&gc_heap.lock);
    find_limits();
    MemoryLimits memory = limits.memory;
    lock_release(&gc_heap.lock);
    return memory;
}

static bool has_room_for(uint64_t size) {
    uint64_t wanted = (gc_heap.used_blocks << GC_BLOCK_SHIFT) + size;
    if (!settings.hard_limit && !settings.hard_limit_percent && wanted <= SMALLEST_CONTAINER_LIMIT)
        return true;
    find_limits();
    return !limits.hard || wanted <= limits.hard + limits.grace;
}

bool gc_policy_allows_blocks(size_t count) {
    return has_room_for(count << GC_BLOCK_SHIFT);
}

void gc_policy_note_exhaustion(void) {
    limits.grace = MIN(limits.grace + GRACE, LARGEST_GRACE);
}

int32_t gc_policy_due(size_t size) {
    uint64_t budget = region.is_active ? region.size : nursery;
    /* What is larger than the whole budget gains nothing from a collection just after another. */
    if (charged + size <= budget || (charged < budget / 8 && old_size() < old_threshold && budget == nursery))
        return GC_NO_COLLECTION;
    return old_size() >= old_threshold ? GC_OLDEST_GENERATION : 0;
}

void gc_policy_charge(const Span *span) {
    size_t size = (size_t)(span->cell_count - span->old_count) * span->cell_size;
    /* Free memory that was no use to this object, such as a growing list's earlier arrays, need not add to the peak. */
    if (size > nursery && !span[span->block_count - 1].is_dirty)
        gc_heap_trim(nursery);
    charged += size;
    if (UNLIKELY(region.alarm_size) && charged >= region.alarm_size) {
        region.alarm_size = 0;
        STORE_RELEASE(region.has_rung, true);
        gc_request_finalizer_thread();
    }
}

/* `wanted`, but no more than half of what is left below the soft limit. */
static uint64_t within_headroom(uint64_t wanted) {
    if (old_size() + wanted > SMALLEST_CONTAINER_LIMIT / 2 || settings.hard_limit || settings.hard_limit_percent)
        find_limits();
    if (!limits.is_known)
        return wanted;
    uint64_t headroom = limits.soft > old_size() ? limits.soft - old_size() : 0;
    return MIN(wanted, MAX(headroom / 2, limits.soft / 32));
}

/* It goes by a moving average, since on a busy machine one pause may be long only because a thread was slow to stop. */
static void resize_nursery(const GcCollection *collection) {
    static uint64_t pauses, intervals;
    pauses += collection->pause - pauses / AVERAGED_COLLECTIONS;
    intervals += collection->interval - intervals / AVERAGED_COLLECTIONS;
    if (pauses * COSTLY_SHARE > intervals) {
        nursery *= 2;
        pauses /= 2;
    } else if (pauses * CHEAP_SHARE < intervals) {
        nursery -= nursery / 8;
    }
    uint64_t largest = MIN(MAX(LARGEST_CACHED_NURSERY, old_size() / 4), LARGEST_NURSERY);
    nursery = within_headroom(MAX(MIN(nursery, largest), SMALLEST_NURSERY));
}

static void note_full_collection(const GcCollection *collection) {
    old_threshold = old_size() + within_headroom(MAX(old_size() / 4 * 3, SMALLEST_OLD_GROWTH));
    pressure.added = 0;
    pressure.budget = MAX(pressure.total, SMALLEST_PRESSURE_BUDGET);
    pressure.quiet_until = clock_now() + collection->pause * PRESSURE_SHARE;
    if ((gc_heap.used_blocks << GC_BLOCK_SHIFT) + GRACE < limits.hard)
        limits.grace = 0;
}

/* The free memory that will be needed before the next full collection is kept, unless the program asked for this one.
 */
static uint64_t memory_to_keep(GcReason reason) {
    if (reason == GC_FOR_SHRINKING || reason == GC_FOR_MEMORY)
        return 0;
    return reason == GC_FOR_PROGRAM ? nursery
                                    : 2 * MAX(nursery, demand) + old_threshold - MIN(old_size(), old_threshold);
}

void gc_policy_note_collection(const GcCollection *collection, GcReason reason) {
    demand = MAX(charged, demand / 2);
    charged = 0;
    region.alarm_size = 0;
    region.is_active = false;
    if (collection->generation > 0)
        note_full_collection(collection);
    else if (reason == GC_FOR_BUDGET && !settings.nursery_size)
        resize_nursery(collection);
    gc_heap_trim(memory_to_keep(collection->generation > 0 ? reason : GC_FOR_BUDGET));
}

void gc_policy_budgets(GcFigures *figures) {
    figures->nursery_budget = nursery;
    figures->old_budget = old_threshold;
}

bool gc_is_worth_collecting(int32_t generation) {
    lock_acquire(&gc_heap.lock);
    bool is_worth = generation ? old_size() + charged > old_threshold / 4 * 3 : charged > nursery / 4 * 3;
    lock_release(&gc_heap.lock);
    return is_worth;
}

void gc_add_pressure(int64_t bytes) {
    lock_acquire(&gc_heap.lock);
    if (bytes < 0) {
        pressure.total -= MIN(pressure.total, -(uint64_t)bytes);
        pressure.budget = MIN(pressure.budget, MAX(pressure.total, SMALLEST_PRESSURE_BUDGET));
    } else {
        pressure.total += (uint64_t)bytes;
        pressure.added += (uint64_t)bytes;
        if (pressure.added >= MAX(pressure.budget, old_size() / 2) && !region.is_active &&
            clock_now() >= pressure.quiet_until)
            gc_collect_locked(GC_OLDEST_GENERATION, GC_FOR_BUDGET);
    }
    gc_unlock();
}

/* Budgets are charged a span at a time, and cells are larger than their objects. */
static uint64_t with_slack(uint64_t size) {
    return size + size / 4 + MEGABYTES(1);
}

bool gc_start_region(uint64_t size) {
    lock_acquire(&gc_heap.lock);
    gc_collect_locked(GC_OLDEST_GENERATION, GC_FOR_BUDGET);
    bool has_room = size < gc_heap.reserved && has_room_for(with_slack(size));
    if (has_room) {
        region.is_active = true;
        region.size = with_slack(size);
    }
    gc_unlock();
    return has_room;
}

bool gc_end_region(void) {
    lock_acquire(&gc_heap.lock);
    bool was_active = region.is_active;
    region.is_active = false;
    region.alarm_size = 0;
    lock_release(&gc_heap.lock);
    return was_active;
}

bool gc_is_in_region(void) {
    return __atomic_load_n(&region.is_active, __ATOMIC_RELAXED);
}

bool gc_set_region_alarm(uint64_t size) {
    lock_acquire(&gc_heap.lock);
    bool has_room = size < gc_heap.reserved && has_room_for(with_slack(size));
    if (has_room) {
        region.size = MAX(region.size, with_slack(size));
        region.alarm_size = size;
    }
    lock_release(&gc_heap.lock);
    return has_room;
}

bool gc_has_region_alarm_rung(void) {
    return LOAD_ACQUIRE(region.has_rung);
}

bool gc_take_region_alarm(void) {
    return __atomic_exchange_n(&region.has_rung, false, __ATOMIC_ACQ_REL);
}
