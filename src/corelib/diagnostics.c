/* Debugging and tracing, answered as `dotnet` answers when no debugger is attached and no tool is listening.
 * EventListeners still receive what managed EventSources write, as that never leaves CoreLib; for the runtime's
 * own events, see runtime_events.c. */
#include "corelib/corelib.h"
#include "platform/thread.h"
#include "runtime/exceptions/exception.h"
#include "support/hash.h"

typedef enum ActivityControl {
    ACTIVITY_GET = 1,
    ACTIVITY_SET,
    ACTIVITY_CREATE,
    ACTIVITY_GET_AND_SET,
    ACTIVITY_CREATE_AND_SET,
} ActivityControl;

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

void corelib_apply_update(void) {
    runtime_throw_new("System.InvalidOperationException", "The assembly can not be edited or changed.");
}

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
    QCALL("EventPipeInternal_DeleteProvider", corelib_ignore),
    QCALL("EventPipeInternal_WriteEventData", corelib_ignore),
    QCALL("EventPipeInternal_EventActivityIdControl", corelib_control_activity),
    QCALL("EventSource_GetClrConfig", corelib_answer_zero),
    QCALL("IsEventSourceLoggingEnabled", corelib_answer_zero),
    QCALL("LogEventSource", corelib_ignore));
// clang-format on
