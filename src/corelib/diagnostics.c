/* Debugging and tracing, answered as `dotnet` answers when no debugger is attached and no tool is listening.
 * EventListeners still receive what managed EventSources write, as that never leaves CoreLib. */
#include "corelib/corelib.h"
#include "gc/gc.h"
#include "platform/thread.h"
#include "runtime/exception.h"
#include "support/hash.h"

typedef enum ActivityControl {
    ACTIVITY_GET = 1,
    ACTIVITY_SET,
    ACTIVITY_CREATE,
    ACTIVITY_GET_AND_SET,
    ACTIVITY_CREATE_AND_SET,
} ActivityControl;

typedef struct SessionInfo {
    int64_t start_time;
    int64_t start_timestamp;
    int64_t timestamp_frequency;
} SessionInfo;

enum { NANOSECONDS_PER_MILLISECOND = 1000000, NANOSECONDS_PER_SECOND = 1000000000 };

/* These two stand for functions of any parameters. */
void corelib_ignore(void) {
}

int64_t corelib_answer_zero(void) {
    return 0;
}

/* There is no debugger to start, which `dotnet` does not count as a failure. */
int32_t corelib_launch_debugger(void) {
    return true;
}

/* For providers and events, whose handles CoreLib only passes back, and tests against null. */
const void *corelib_tracing_handle(void) {
    static const char handle;
    return &handle;
}

static Digest new_activity(void) {
    static uint64_t count;
    uint64_t seed[] = {clock_now(), thread_id(), __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED)};
    return hash_digest(seed, sizeof seed);
}

int32_t corelib_control_activity(ActivityControl control, Digest *activity) {
    static _Thread_local Digest current;
    if (!activity || control < ACTIVITY_GET || control > ACTIVITY_CREATE_AND_SET)
        return 1;
    Digest previous = current;
    if (control == ACTIVITY_SET || control == ACTIVITY_GET_AND_SET)
        current = *activity;
    else if (control == ACTIVITY_CREATE_AND_SET)
        current = new_activity();
    if (control != ACTIVITY_SET)
        *activity = control == ACTIVITY_CREATE ? new_activity() : previous;
    return 0;
}

/* A listener that enables the runtime's own events gets a session in which none occurs. It is the word that the
 * listener's thread waits on, and is never freed, as that thread may outlive it. */
uint32_t *corelib_enable_session(void) {
    return memory_allocate(sizeof(uint32_t));
}

int32_t corelib_session_info(UNUSED uint32_t *session, SessionInfo *info) {
    *info = (SessionInfo){.timestamp_frequency = NANOSECONDS_PER_SECOND};
    return true;
}

int32_t corelib_signal_session(uint32_t *session) {
    STORE_RELEASE(*session, true);
    thread_wake(session, INT32_MAX);
    return true;
}

int32_t corelib_wait_for_session(uint32_t *session, int32_t milliseconds) {
    uint64_t deadline =
        milliseconds < 0 ? NO_DEADLINE : clock_now() + (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
    gc_enter_native();
    while (!LOAD_ACQUIRE(*session) && thread_wait(session, false, deadline))
        continue;
    gc_leave_native();
    return (int32_t)LOAD_ACQUIRE(*session);
}

void corelib_apply_update(void) {
    runtime_throw_new("System.InvalidOperationException", "The assembly can not be edited or changed.");
}

#define RUNTIME_EVENT(name) QCALL("NativeRuntimeEventSource_Log" name, corelib_ignore)

// clang-format off
ENTRY_POINT_AREA(diagnostics,
    QCALL("DebugDebugger_Break", corelib_ignore),
    QCALL("DebugDebugger_CustomNotification", corelib_ignore),
    QCALL("DebugDebugger_Log", corelib_ignore),
    QCALL("DebugDebugger_IsLoggingHelper", corelib_answer_zero),
    QCALL("DebugDebugger_IsManagedDebuggerAttached", corelib_answer_zero),
    QCALL("DebugDebugger_Launch", corelib_launch_debugger),
    QCALL("AssemblyNative_IsApplyUpdateSupported", corelib_answer_zero),
    QCALL("AssemblyNative_ApplyUpdate", corelib_apply_update),
    /* No method is ever compiled at run time. */
    FCALL("System.Runtime.JitInfo", "GetCompiledILBytes", corelib_answer_zero),
    FCALL("System.Runtime.JitInfo", "GetCompiledMethodCount", corelib_answer_zero),
    FCALL("System.Runtime.JitInfo", "GetCompilationTimeInTicks", corelib_answer_zero),
    QCALL("EventPipeInternal_CreateProvider", corelib_tracing_handle),
    QCALL("EventPipeInternal_GetProvider", corelib_tracing_handle),
    QCALL("EventPipeInternal_DefineEvent", corelib_tracing_handle),
    QCALL("EventPipeInternal_DeleteProvider", corelib_ignore),
    QCALL("EventPipeInternal_WriteEventData", corelib_ignore),
    QCALL("EventPipeInternal_EventActivityIdControl", corelib_control_activity),
    QCALL("EventPipeInternal_Enable", corelib_enable_session),
    QCALL("EventPipeInternal_Disable", corelib_ignore),
    QCALL("EventPipeInternal_GetSessionInfo", corelib_session_info),
    QCALL("EventPipeInternal_GetNextEvent", corelib_answer_zero),
    QCALL("EventPipeInternal_SignalSession", corelib_signal_session),
    QCALL("EventPipeInternal_WaitForSessionSignal", corelib_wait_for_session),
    QCALL("EventSource_GetClrConfig", corelib_answer_zero),
    QCALL("IsEventSourceLoggingEnabled", corelib_answer_zero),
    QCALL("LogEventSource", corelib_ignore),
    RUNTIME_EVENT("ContentionLockCreated"),
    RUNTIME_EVENT("ContentionStart"),
    RUNTIME_EVENT("ContentionStop"),
    RUNTIME_EVENT("ThreadPoolIODequeue"),
    RUNTIME_EVENT("ThreadPoolIOEnqueue"),
    RUNTIME_EVENT("ThreadPoolIOPack"),
    RUNTIME_EVENT("ThreadPoolMinMaxThreads"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadAdjustmentAdjustment"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadAdjustmentSample"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadAdjustmentStats"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadStart"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadStop"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadWait"),
    RUNTIME_EVENT("ThreadPoolWorkingThreadCount"),
    RUNTIME_EVENT("WaitHandleWaitStart"),
    RUNTIME_EVENT("WaitHandleWaitStop"));
// clang-format on
