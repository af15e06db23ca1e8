/* The part of EventPipe that brings the runtime's events to EventListeners, and the events that CoreLib itself raises.
 */
#include "corelib/corelib.h"
#include "platform/calendar.h"
#include "platform/thread.h"
#include "runtime/events.h"
#include "runtime/threads/managed_thread.h"
#include "support/hash.h"

/* These three mirror EventPipeProviderConfigurationNative, EventPipeSessionInfo and EventPipeEventInstanceData. */
typedef struct Provider {
    const uint16_t *name;
    uint64_t keywords;
    uint32_t level;
    const uint16_t *filter;
} Provider;

typedef struct SessionInfo {
    int64_t start_time;
    int64_t start_timestamp;
    int64_t timestamp_frequency;
} SessionInfo;

typedef struct EventInstance {
    const void *provider;
    uint32_t id;
    uint32_t thread;
    int64_t timestamp;
    Digest activities[2];
    const uint8_t *payload;
    uint32_t payload_size;
} EventInstance;

/* For providers and events, whose handles CoreLib only passes back, and compares. */
const void *corelib_tracing_handle(void) {
    static const char handle;
    return &handle;
}

/* CoreLib asks for one provider, the runtime's, and for no file. */
EventSession *corelib_enable_session(UNUSED const uint16_t *file, UNUSED int32_t format, uint32_t megabytes,
                                     const Provider *providers, uint32_t count) {
    return count ? events_open(providers->keywords, providers->level, (size_t)megabytes << 20) : NULL;
}

int32_t corelib_session_info(UNUSED EventSession *session, SessionInfo *info) {
    *info = (SessionInfo){calendar_now(), (int64_t)clock_now(), NANOSECONDS_PER_SECOND};
    return true;
}

int32_t corelib_next_event(EventSession *session, EventInstance *instance) {
    const Event *event = events_take(session);
    if (event)
        *instance = (EventInstance){corelib_tracing_handle(),  event->id,  event->thread, (int64_t)event->time,
                                    .payload = event->payload, event->size};
    return event != NULL;
}

int32_t corelib_signal_session(EventSession *session) {
    events_wake(session);
    return true;
}

int32_t corelib_wait_for_session(EventSession *session, int32_t milliseconds) {
    return events_wait(session, runtime_deadline(milliseconds));
}

/* Each also gets the runtime's instance number, which is always 0. */
/*    CoreLib's name, parameters, and the arguments of events_write */
// clang-format off
#define LOGGED_EVENTS(X) \
    X(ContentionLockCreated, (void *lock, void *object), EVENT_LOCK_CREATED, "88_", lock, object) \
    X(ContentionStart, (uint8_t flags, UNUSED uint16_t instance, void *lock, void *object, uint64_t owner), \
      EVENT_CONTENTION_START, "1_888", flags, lock, object, owner) \
    X(ContentionStop, (uint8_t flags, UNUSED uint16_t instance, double time), EVENT_CONTENTION_STOP, "1_d", flags, time) \
    X(ThreadPoolIODequeue, (void *native, void *managed), EVENT_IO_DEQUEUE, "88_", native, managed) \
    X(ThreadPoolIOEnqueue, (void *native, void *managed, int32_t many), EVENT_IO_ENQUEUE, "884_", native, managed, many) \
    X(ThreadPoolIOPack, (void *native, void *managed), EVENT_IO_PACK, "88_", native, managed) \
    X(ThreadPoolMinMaxThreads, (uint16_t least, uint16_t most, uint16_t least_io, uint16_t most_io), \
      EVENT_POOL_LIMITS, "2222_", least, most, least_io, most_io) \
    X(ThreadPoolWorkerThreadAdjustmentAdjustment, (double throughput, uint32_t count, uint32_t reason), \
      EVENT_POOL_ADJUSTMENT, "d44_", throughput, count, reason) \
    X(ThreadPoolWorkerThreadAdjustmentSample, (double throughput), EVENT_POOL_SAMPLE, "d_", throughput) \
    X(ThreadPoolWorkerThreadAdjustmentStats, \
      (double duration, double throughput, double thread_wave, double throughput_wave, double error, \
       double mean_error, double ratio, double confidence, double setting, uint16_t magnitude), \
      EVENT_POOL_STATISTICS, "ddddddddd2_", duration, throughput, thread_wave, throughput_wave, error, mean_error, \
      ratio, confidence, setting, magnitude) \
    X(ThreadPoolWorkerThreadStart, (uint32_t active, uint32_t retired), EVENT_WORKER_START, "44_", active, retired) \
    X(ThreadPoolWorkerThreadStop, (uint32_t active, uint32_t retired), EVENT_WORKER_STOP, "44_", active, retired) \
    X(ThreadPoolWorkerThreadWait, (uint32_t active, uint32_t retired), EVENT_WORKER_WAIT, "44_", active, retired) \
    X(ThreadPoolWorkingThreadCount, (uint32_t count), EVENT_WORKING_COUNT, "4_", count) \
    X(WaitHandleWaitStart, (uint8_t source, void *object), EVENT_WAIT_START, "18_", source, object) \
    X(WaitHandleWaitStop, (void), EVENT_WAIT_STOP, "_")

#define AS_FUNCTION(name, parameters, ...) void corelib_log_##name parameters { events_write(__VA_ARGS__); }
LOGGED_EVENTS(AS_FUNCTION)

#define AS_ENTRY_POINT(name, ...) QCALL("NativeRuntimeEventSource_Log" #name, corelib_log_##name),
ENTRY_POINT_AREA(runtime_events,
    LOGGED_EVENTS(AS_ENTRY_POINT)
    QCALL("EventPipeInternal_CreateProvider", corelib_tracing_handle),
    QCALL("EventPipeInternal_GetProvider", corelib_tracing_handle),
    QCALL("EventPipeInternal_DefineEvent", corelib_tracing_handle),
    QCALL("EventPipeInternal_Enable", corelib_enable_session),
    QCALL("EventPipeInternal_Disable", events_close),
    QCALL("EventPipeInternal_GetSessionInfo", corelib_session_info),
    QCALL("EventPipeInternal_GetNextEvent", corelib_next_event),
    QCALL("EventPipeInternal_SignalSession", corelib_signal_session),
    QCALL("EventPipeInternal_WaitForSessionSignal", corelib_wait_for_session));
// clang-format on
