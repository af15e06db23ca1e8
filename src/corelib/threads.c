/* Thread, Monitor and Interlocked. A ThreadHandle is the ManagedThread, and a BOOL an int32_t. */
#include "corelib/corelib.h"
#include "runtime/binding.h"
#include "runtime/exceptions/exception.h"
#include "runtime/threads/abort.h"
#include "runtime/threads/managed_thread.h"
#include "runtime/threads/monitor.h"
#include "support/unicode.h"

#define THREAD "System.Threading.Thread"
#define MONITOR "System.Threading.Monitor"
#define INTERLOCKED "System.Threading.Interlocked"

BIND_FIELD(priority_field, THREAD, "_priority");

void corelib_thread_current(Object **result) {
    *result = runtime_current_thread();
}

void corelib_thread_initialize(Object **thread) {
    runtime_thread_initialize(*thread);
}

void corelib_thread_set_name(ManagedThread *thread, const uint16_t *name, int32_t length) {
    Text text = {0};
    text_append_utf16(&text, name, (size_t)length);
    runtime_thread_set_name(thread, text_string(&text));
    text_free(&text);
}

/* The name has been given already, when it was set. Without privileges, Linux has no priorities to apply. */
void corelib_thread_start(ManagedThread *thread, int32_t stack_size, UNUSED int32_t priority, UNUSED int32_t is_pooled,
                          UNUSED const uint16_t *name) {
    runtime_thread_start(thread, (size_t)stack_size);
}

int32_t corelib_thread_join(Object **thread, int32_t milliseconds) {
    return runtime_thread_join(runtime_thread_of(*thread), milliseconds);
}

int32_t corelib_thread_state(ManagedThread *thread) {
    return (int32_t)LOAD_ACQUIRE(thread->state);
}

int32_t corelib_thread_is_background(ManagedThread *thread) {
    return (corelib_thread_state(thread) & THREAD_BACKGROUND) != 0;
}

void corelib_thread_set_background(ManagedThread *thread, int32_t is_background) {
    runtime_thread_set_background(thread, is_background);
}

void corelib_thread_set_priority(Object **thread, int32_t priority) {
    if (corelib_thread_state(runtime_thread_of(*thread)) & THREAD_STOPPED)
        runtime_throw_resource("System.Threading.ThreadStateException", "ThreadState_Dead_Priority", NULL);
    if (priority < 0 || priority > THREAD_PRIORITY_HIGHEST)
        runtime_throw_resource("System.ArgumentOutOfRangeException", "Argument_InvalidFlag", NULL);
    FIELD_OF(int32_t, *thread, priority_field) = priority;
}

uint64_t corelib_thread_system_id(void) {
    return thread_id();
}

int32_t corelib_thread_yield(void) {
    thread_yield();
    runtime_check_abort();
    return true;
}

void corelib_thread_sleep(int32_t milliseconds) {
    const bool never = false;
    if (milliseconds)
        runtime_sleep(&never, runtime_deadline(milliseconds), true);
    else
        thread_yield();
    runtime_check_interrupt();
}

/* CoreLib counts on an iteration of some tens of nanoseconds, which is what a pause takes on current processors. */
void corelib_thread_spin(int32_t iterations) {
    for (int32_t i = 0; i < iterations; i++)
        thread_pause();
    runtime_check_abort();
}

int32_t corelib_thread_longest_spin(void) {
    enum { ITERATIONS = 8 };
    return ITERATIONS;
}

/* Threads are stopped by signal, so they never have a collection to poll for. */
int32_t corelib_thread_should_poll(void) {
    return false;
}

void corelib_thread_poll(void) {
}

/* Monitor.EnterHelperResult and Monitor.LeaveHelperAction. */
enum { ENTER_CONTENDED = 0, ENTER_DONE = 1, ENTER_SLOWLY = 2, LEAVE_DONE = 0, LEAVE_ERROR = 4 };

int32_t corelib_monitor_enter_quickly(Object *object) {
    return runtime_monitor_enter_quickly(object);
}

int32_t corelib_monitor_try_enter_quickly(Object *object, int32_t milliseconds) {
    if (runtime_monitor_enter(object, 0))
        return ENTER_DONE;
    return milliseconds ? ENTER_SLOWLY : ENTER_CONTENDED;
}

void corelib_monitor_enter(Object **object) {
    runtime_monitor_enter(*object, -1);
}

int32_t corelib_monitor_try_enter(Object **object, int32_t milliseconds) {
    return runtime_monitor_enter(*object, milliseconds);
}

int32_t corelib_monitor_exit(Object *object) {
    return runtime_monitor_exit(object) ? LEAVE_DONE : LEAVE_ERROR;
}

_Noreturn void corelib_monitor_throw_not_held(void) {
    runtime_throw_new("System.Threading.SynchronizationLockException", NULL);
}

int32_t corelib_monitor_is_entered(Object *object) {
    return runtime_monitor_is_entered(object);
}

static Object *require_held(Object *object) {
    if (!runtime_monitor_is_entered(object))
        corelib_monitor_throw_not_held();
    return object;
}

int32_t corelib_monitor_wait(Object **object, int32_t milliseconds) {
    return runtime_monitor_wait(require_held(*object), milliseconds);
}

void corelib_monitor_pulse(Object **object) {
    runtime_monitor_pulse(require_held(*object), false);
}

void corelib_monitor_pulse_all(Object **object) {
    runtime_monitor_pulse(require_held(*object), true);
}

Object *corelib_exchange_object(Object **place, Object *value) {
    Object *before = __atomic_exchange_n(place, value, __ATOMIC_SEQ_CST);
    gc_note_store(place, value);
    return before;
}

Object *corelib_compare_exchange_object(Object **place, Object *value, Object *expected) {
    if (__atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        gc_note_store(place, value);
    return expected;
}

// clang-format off
ENTRY_POINT_AREA(threads,
    QCALL("ThreadNative_GetCurrentThread", corelib_thread_current),
    QCALL("ThreadNative_Initialize", corelib_thread_initialize),
    FCALL(THREAD, "InternalFinalize", runtime_thread_release),
    QCALL("ThreadNative_InformThreadNameChange", corelib_thread_set_name),
    QCALL("ThreadNative_Start", corelib_thread_start),
    QCALL("ThreadNative_Join", corelib_thread_join),
    QCALL("ThreadNative_GetThreadState", corelib_thread_state),
    QCALL("ThreadNative_GetIsBackground", corelib_thread_is_background),
    QCALL("ThreadNative_SetIsBackground", corelib_thread_set_background),
    QCALL("ThreadNative_SetPriority", corelib_thread_set_priority),
    QCALL("ThreadNative_GetCurrentOSThreadId", corelib_thread_system_id),
    QCALL("ThreadNative_Interrupt", runtime_thread_interrupt),
    QCALL("ThreadNative_YieldThread", corelib_thread_yield),
    QCALL("ThreadNative_Sleep", corelib_thread_sleep),
    QCALL("ThreadNative_SpinWait", corelib_thread_spin),
    FCALL(THREAD, "get_OptimalMaxSpinWaitsPerSpinIteration", corelib_thread_longest_spin),
    FCALL(THREAD, "CatchAtSafePoint", corelib_thread_should_poll),
    QCALL("ThreadNative_PollGC", corelib_thread_poll),
    QCALL("ThreadNative_Abort", runtime_abort_thread),
    QCALL("ThreadNative_ResetAbort", runtime_reset_abort),
    FCALL(MONITOR, "TryEnter_FastPath", corelib_monitor_enter_quickly),
    FCALL(MONITOR, "TryEnter_FastPath_WithTimeout", corelib_monitor_try_enter_quickly),
    QCALL("Monitor_Enter_Slowpath", corelib_monitor_enter),
    QCALL("Monitor_TryEnter_Slowpath", corelib_monitor_try_enter),
    FCALL(MONITOR, "Exit_FastPath", corelib_monitor_exit),
    QCALL("Monitor_Exit_Slowpath", corelib_monitor_throw_not_held),
    FCALL(MONITOR, "IsEnteredNative", corelib_monitor_is_entered),
    QCALL("Monitor_Wait", corelib_monitor_wait),
    QCALL("Monitor_Pulse", corelib_monitor_pulse),
    QCALL("Monitor_PulseAll", corelib_monitor_pulse_all),
    QCALL("Monitor_GetLockContentionCount", runtime_monitor_contention_count),
    FCALL(INTERLOCKED, "ExchangeObject", corelib_exchange_object),
    FCALL(INTERLOCKED, "CompareExchangeObject", corelib_compare_exchange_object),
    QCALL("Interlocked_MemoryBarrierProcessWide", thread_fence_all));
// clang-format on
