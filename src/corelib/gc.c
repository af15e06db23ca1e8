/* GC and GCSettings. */
#include "corelib/corelib.h"
#include "gc/control.h"
#include "platform/memory.h"
#include "runtime/binding.h"
#include "runtime/finalizer.h"
#include "runtime/threads/managed_thread.h"

#include <string.h>

#define GC "System.GC"
#define SETTINGS "System.Runtime.GCSettings"
#define MEMORY_INFO "System.GCMemoryInfoData"

BIND_FIELD(first_info_field, MEMORY_INFO, "_highMemoryLoadThresholdBytes");

enum { NANOSECONDS_PER_TICK = 100, HIGH_MEMORY_PERCENT = 90 };

void corelib_gc_collect(int32_t generation, int32_t mode, UNUSED int32_t has_low_memory) {
    enum { OPTIMIZED = 4, AGGRESSIVE = 16 };
    if (generation < 0 || generation > GC_OLDEST_GENERATION)
        generation = GC_OLDEST_GENERATION;
    if (!(mode & OPTIMIZED) || gc_is_worth_collecting(generation))
        gc_collect(generation, mode & AGGRESSIVE);
}

/* Memory is always cleared, and nothing ever moves. */
void corelib_gc_allocate_array(void *type_handle, int32_t length, UNUSED int32_t flags, Object **result) {
    *result = (Object *)runtime_new_vector(type_from_handle(type_handle), length);
}

void corelib_gc_restore_finalizer(Object **object) {
    gc_restore_finalizer(*object);
}

void corelib_gc_remove_pressure(int64_t bytes) {
    gc_add_pressure(-bytes);
}

/* The collector ignores whatever lies outside its heap, so there is nothing to record. */
void *corelib_gc_register_frozen(void *start, UNUSED size_t size) {
    return start;
}

void corelib_gc_unregister_frozen(UNUSED void *segment) {
}

/* Figures. */

int32_t corelib_gc_oldest_generation(void) {
    return GC_OLDEST_GENERATION;
}

/* The special collections are the background and the compacting ones. */
int32_t corelib_gc_collection_count(int32_t generation, int32_t counts_special) {
    return generation > GC_OLDEST_GENERATION || counts_special ? 0 : (int32_t)gc_collection_count(generation);
}

uint64_t corelib_gc_in_use(void) {
    return gc_figures().in_use;
}

uint64_t corelib_gc_allocated(void) {
    return gc_figures().allocated;
}

uint64_t corelib_gc_total_pause(void) {
    return gc_figures().total_pause / NANOSECONDS_PER_TICK;
}

int32_t corelib_gc_latest_pause_percent(void) {
    GcCollection latest = gc_figures().latest;
    return (int32_t)(latest.pause * 100 / MAX(latest.interval, 1));
}

/* After the generations come the large objects, and then the pinned ones, which here are not kept apart. */
static uint64_t size_of_generation(const GcSizes *sizes, int32_t generation) {
    if (generation <= GC_OLDEST_GENERATION)
        return sizes->generations[generation];
    return generation == GC_OLDEST_GENERATION + 1 ? sizes->large : 0;
}

uint64_t corelib_gc_generation_size(int32_t generation) {
    GcSizes sizes = gc_figures().latest.after;
    return size_of_generation(&sizes, generation);
}

uint64_t corelib_gc_generation_budget(int32_t generation) {
    GcFigures figures = gc_figures();
    return generation ? figures.old_budget : figures.nursery_budget;
}

/* CoreLib only rounds sizes up to this, to ask whether they would fit in memory. */
uint64_t corelib_gc_segment_size(void) {
    return 4 << 20;
}

/* GCMemoryInfoData has sequential layout, as CoreCLR too mirrors it. */
typedef struct MemoryInfo {
    uint64_t high_load, available, load, heap_size, fragmented, committed, promoted, pinned_count, finalizable_count;
    uint64_t index;
    int32_t generation;
    int32_t pause_hundredths_of_percent;
    bool has_compacted, was_concurrent;
    struct {
        uint64_t size_before, fragmented_before, size_after, fragmented_after;
    } generations[5];
    uint64_t pauses[2];
} MemoryInfo;

static void describe_collection(MemoryInfo *info, const GcCollection *collection) {
    info->heap_size = gc_total_size(&collection->after) + collection->fragmented;
    info->fragmented = collection->fragmented;
    info->committed = collection->committed;
    info->promoted = collection->promoted;
    info->pinned_count = collection->pinned_count;
    info->finalizable_count = collection->finalizable_count;
    info->index = collection->index;
    info->generation = collection->generation;
    info->pauses[0] = collection->pause / NANOSECONDS_PER_TICK;
    for (int32_t i = 0; i < (int32_t)COUNT_OF(info->generations); i++) {
        info->generations[i].size_before = size_of_generation(&collection->before, i);
        info->generations[i].size_after = size_of_generation(&collection->after, i);
    }
    info->generations[GC_OLDEST_GENERATION].size_after += collection->fragmented;
    info->generations[GC_OLDEST_GENERATION].fragmented_after = collection->fragmented;
}

void corelib_gc_memory_info(Object *data, int32_t kind) {
    ASSERT(data->type->data_size == sizeof(MemoryInfo) && bound_place(&first_info_field, data) == object_data(data));
    MemoryInfo *info = object_data(data);
    GcFigures figures = gc_figures();
    const GcCollection by_kind[] = {figures.latest, figures.latest_young, figures.latest_full, {0} /* background */};
    describe_collection(info, &by_kind[kind]);
    MemoryLimits memory = gc_memory_limits();
    info->available = gc_hard_limit() ? gc_hard_limit() : memory.total;
    info->high_load = memory.total / 100 * HIGH_MEMORY_PERCENT;
    info->load = info->index ? limits_memory_in_use(memory) : 0;
    info->pause_hundredths_of_percent = (int32_t)(figures.total_pause / MAX(figures.running_time / 10000, 1));
}

/* Regions without collections. */

/* GC.NoGCRegionCallbackFinalizerWorkItem. */
typedef struct RegionCallback {
    struct RegionCallback *next;
    void (*run)(struct RegionCallback *self); /* unmanaged; it also frees the item */
    bool is_scheduled;
    bool is_abandoned;
} RegionCallback;

static RegionCallback *region_callback;

/* Unmanaged entry points may be called in the managed state too. */
static void finish_region_callback(bool is_abandoned) {
    RegionCallback *callback = __atomic_exchange_n(&region_callback, NULL, __ATOMIC_ACQ_REL);
    if (callback) {
        callback->is_abandoned = is_abandoned;
        callback->run(callback);
    }
}

static void check_region_alarm(void) {
    if (gc_take_region_alarm())
        finish_region_callback(false);
}

int32_t corelib_gc_end_region(void) {
    enum { ENDED, NOT_IN_PROGRESS };
    bool was_active = gc_end_region();
    if (!gc_has_region_alarm_rung())
        finish_region_callback(true);
    return was_active ? ENDED : NOT_IN_PROGRESS;
}

/* As under CoreCLR, trying to start a second region ends the first. */
int32_t corelib_gc_start_region(int64_t size, UNUSED int32_t knows_large_size, UNUSED int64_t large_size,
                                UNUSED int32_t forbids_full_collection) {
    enum { STARTED, NO_MEMORY, TOO_LARGE, IN_PROGRESS };
    bool was_active = gc_is_in_region();
    corelib_gc_end_region();
    if (was_active)
        return IN_PROGRESS;
    return gc_start_region((uint64_t)size) ? STARTED : NO_MEMORY;
}

int32_t corelib_gc_set_region_callback(RegionCallback *callback, int64_t size) {
    enum { REGISTERED, NOT_STARTED, NO_BUDGET, ALREADY_REGISTERED };
    RegionCallback *none = NULL;
    if (!gc_is_in_region())
        return NOT_STARTED;
    if (!__atomic_compare_exchange_n(&region_callback, &none, callback, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return ALREADY_REGISTERED;
    runtime_set_finalizer_chore(check_region_alarm);
    if (gc_set_region_alarm((uint64_t)size))
        return REGISTERED;
    STORE_RELEASE(region_callback, NULL);
    return NO_BUDGET;
}

/* Notifications. A full collection comes with no warning, so its approach and its end are both told afterwards. */

static bool notifies;
static uint64_t approaches_seen, completions_seen;

int32_t corelib_gc_start_notifying(UNUSED int32_t oldest_percent, UNUSED int32_t large_percent) {
    approaches_seen = completions_seen = gc_collection_count(GC_OLDEST_GENERATION);
    STORE_RELEASE(notifies, true);
    return true;
}

int32_t corelib_gc_stop_notifying(void) {
    STORE_RELEASE(notifies, false);
    gc_wake_full_collection_waiters();
    return true;
}

static int32_t await_notification(uint64_t *seen, int32_t milliseconds) {
    enum { SUCCEEDED = 0, CANCELED = 2, TIMED_OUT = 3, NOT_APPLICABLE = 4 };
    uint64_t deadline = runtime_deadline(milliseconds);
    for (bool has_waited = false;; has_waited = true) {
        uint32_t ticket = gc_full_collection_ticket();
        uint64_t count = gc_collection_count(GC_OLDEST_GENERATION);
        if (!LOAD_ACQUIRE(notifies))
            return has_waited ? CANCELED : NOT_APPLICABLE;
        if (__atomic_exchange_n(seen, count, __ATOMIC_RELAXED) != count)
            return SUCCEEDED;
        if (!gc_wait_for_full_collection(ticket, deadline))
            return TIMED_OUT;
    }
}

int32_t corelib_gc_await_approach(int32_t milliseconds) {
    return await_notification(&approaches_seen, milliseconds);
}

int32_t corelib_gc_await_completion(int32_t milliseconds) {
    return await_notification(&completions_seen, milliseconds);
}

/* Settings. The modes are remembered, and change nothing: there is no background collection and no compaction. */

enum { LATENCY_BATCH = 0, LATENCY_INTERACTIVE = 1, LATENCY_NO_COLLECTIONS = 4, COMPACTION_DEFAULT = 1 };

static int32_t latency_mode = -1;
static int32_t compaction_mode = COMPACTION_DEFAULT;
static uint64_t compaction_mode_time; /* in full collections, the next of which ends it */

static bool is_concurrency_allowed(void) {
    const char *setting = runtime_setting("System.GC.Concurrent");
    return !setting || strcmp(setting, "false") != 0;
}

int32_t corelib_gc_is_server(void) {
    return false;
}

int32_t corelib_gc_latency_mode(void) {
    if (gc_is_in_region())
        return LATENCY_NO_COLLECTIONS;
    if (latency_mode >= 0)
        return latency_mode;
    return is_concurrency_allowed() ? LATENCY_INTERACTIVE : LATENCY_BATCH;
}

/* Nonzero when it is refused. */
int32_t corelib_gc_set_latency_mode(int32_t mode) {
    if (gc_is_in_region())
        return true;
    latency_mode = mode;
    return false;
}

int32_t corelib_gc_compaction_mode(void) {
    return compaction_mode_time == gc_collection_count(GC_OLDEST_GENERATION) ? compaction_mode : COMPACTION_DEFAULT;
}

void corelib_gc_set_compaction_mode(int32_t mode) {
    compaction_mode_time = gc_collection_count(GC_OLDEST_GENERATION);
    compaction_mode = mode;
}

/* The callback is an unmanaged entry point. */
void corelib_gc_list_settings(void *context, void (*add)(void *context, const char *name, const char *key, int32_t type,
                                                         int64_t value)) {
    enum { INTEGER = 0, BOOLEAN = 2 };
    const struct {
        const char *name, *key;
        int32_t type;
        uint64_t value;
    } values[] = {
        {"ServerGC", "System.GC.Server", BOOLEAN, false},
        {"ConcurrentGC", "System.GC.Concurrent", BOOLEAN, false},
        {"RetainVM", "System.GC.RetainVM", BOOLEAN, false},
        {"HeapCount", "System.GC.HeapCount", INTEGER, 1},
        {"LOHThreshold", "System.GC.LOHThreshold", INTEGER, GC_LARGE_OBJECT_SIZE},
        {"GCHighMemPercent", "System.GC.HighMemoryPercent", INTEGER, HIGH_MEMORY_PERCENT},
        {"GCHeapHardLimit", "System.GC.HeapHardLimit", INTEGER, gc_hard_limit()},
        {"GCHeapHardLimitPercent", "System.GC.HeapHardLimitPercent", INTEGER, gc_settings().hard_limit_percent},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        add(context, values[i].name, values[i].key, values[i].type, (int64_t)values[i].value);
}

/* GC.GCHeapHardLimitInfo. What the program has not set is UINT64_MAX. */
typedef struct LimitRequest {
    uint64_t bytes, percent;
    uint64_t part_bytes[3], part_percents[3]; /* for small, large and pinned objects, which here share one heap */
} LimitRequest;

static uint64_t requested(uint64_t whole, const uint64_t parts[3], uint64_t otherwise) {
    uint64_t sum = 0;
    for (size_t i = 0; i < 3; i++)
        sum += parts[i] == UINT64_MAX ? 0 : parts[i];
    if (sum)
        return sum;
    return whole == UINT64_MAX ? otherwise : whole;
}

int32_t corelib_gc_refresh_limit(const LimitRequest *request) {
    enum { REFRESHED, TOO_LOW, INVALID };
    GcSettings settings = gc_settings();
    uint64_t percent = requested(request->percent, request->part_percents, settings.hard_limit_percent);
    if (percent >= 100)
        return INVALID;
    settings.hard_limit_percent = (uint32_t)percent;
    settings.hard_limit = requested(request->bytes, request->part_bytes, settings.hard_limit);
    if (settings.hard_limit && settings.hard_limit < gc_figures().in_use)
        return TOO_LOW;
    gc_configure(settings);
    return REFRESHED;
}

// clang-format off
ENTRY_POINT_AREA(gc,
    QCALL("GCInterface_Collect", corelib_gc_collect),
    QCALL("GCInterface_AllocateNewArray", corelib_gc_allocate_array),
    FCALL(GC, "SuppressFinalizeInternal", gc_suppress_finalizer),
    QCALL("GCInterface_ReRegisterForFinalize", corelib_gc_restore_finalizer),
    QCALL("GCInterface_GetNextFinalizableObject", runtime_next_finalizer),
    QCALL("GCInterface_WaitForPendingFinalizers", runtime_wait_for_finalizers),
    QCALL("GCInterface_AddMemoryPressure", gc_add_pressure),
    QCALL("GCInterface_RemoveMemoryPressure", corelib_gc_remove_pressure),
    QCALL("GCInterface_RegisterFrozenSegment", corelib_gc_register_frozen),
    QCALL("GCInterface_UnregisterFrozenSegment", corelib_gc_unregister_frozen),
    FCALL(GC, "GetMaxGeneration", corelib_gc_oldest_generation),
    FCALL(GC, "GetGenerationInternal", gc_generation_of),
    FCALL(GC, "_CollectionCount", corelib_gc_collection_count),
    QCALL("GCInterface_GetTotalMemory", corelib_gc_in_use),
    FCALL(GC, "GetTotalAllocatedBytesApproximate", corelib_gc_allocated),
    QCALL("GCInterface_GetTotalAllocatedBytesPrecise", corelib_gc_allocated),
    FCALL(GC, "GetAllocatedBytesForCurrentThread", gc_allocated_by_this_thread),
    FCALL(GC, "_GetTotalPauseDuration", corelib_gc_total_pause),
    FCALL(GC, "GetLastGCPercentTimeInGC", corelib_gc_latest_pause_percent),
    FCALL(GC, "GetGenerationSize", corelib_gc_generation_size),
    QCALL("GCInterface_GetGenerationBudget", corelib_gc_generation_budget),
    FCALL(GC, "GetSegmentSize", corelib_gc_segment_size),
    FCALL(GC, "GetMemoryInfo", corelib_gc_memory_info),
    QCALL("GCInterface_StartNoGCRegion", corelib_gc_start_region),
    QCALL("GCInterface_EndNoGCRegion", corelib_gc_end_region),
    QCALL("GCInterface_EnableNoGCRegionCallback", corelib_gc_set_region_callback),
    FCALL(GC, "_RegisterForFullGCNotification", corelib_gc_start_notifying),
    FCALL(GC, "_CancelFullGCNotification", corelib_gc_stop_notifying),
    QCALL("GCInterface_WaitForFullGCApproach", corelib_gc_await_approach),
    QCALL("GCInterface_WaitForFullGCComplete", corelib_gc_await_completion),
    FCALL(SETTINGS, "get_IsServerGC", corelib_gc_is_server),
    FCALL(SETTINGS, "GetGCLatencyMode", corelib_gc_latency_mode),
    FCALL(SETTINGS, "SetGCLatencyMode", corelib_gc_set_latency_mode),
    FCALL(SETTINGS, "GetLOHCompactionMode", corelib_gc_compaction_mode),
    FCALL(SETTINGS, "SetLOHCompactionMode", corelib_gc_set_compaction_mode),
    QCALL("GCInterface_EnumerateConfigurationValues", corelib_gc_list_settings),
    QCALL("GCInterface_RefreshMemoryLimit", corelib_gc_refresh_limit));
// clang-format on
