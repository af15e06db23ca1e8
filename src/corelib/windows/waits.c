/* WaitHandle, on kernel objects. It takes the place of corelib/waits.c, and its functions have the names that the
 * compiler finds there. */
#include "corelib/corelib.h"
#include "corelib/win32_errors.h"
#include "platform/system.h"
#include "platform/windows/handles.h"
#include "runtime/exceptions/exception.h"
#include "runtime/threads/managed_thread.h"
#include "runtime/threads/wait_handle.h"

typedef struct Wait {
    const WaitHandle *handles;
    uint32_t count;
    bool waits_for_all;
    const WaitHandle *signalled; /* NULL when there is none */
} Wait;

static bool has_duplicates(Wait wait) {
    for (uint32_t i = 0; i < wait.count; i++)
        for (uint32_t k = 0; k < i; k++)
            if (wait.handles[i] == wait.handles[k])
                return true;
    return false;
}

static int32_t fail(Wait wait, int error) {
    if (error == WIN32_TOO_MANY_POSTS)
        return error;
    if (error == WIN32_NOT_OWNER)
        runtime_throw_new("System.ApplicationException", "Attempt to release mutex not owned by caller. (0x80070120)");
    if (error == WIN32_ACCESS_DENIED)
        runtime_throw_new("System.UnauthorizedAccessException", NULL);
    if (error == WIN32_INVALID_PARAMETER)
        runtime_throw_new(has_duplicates(wait) ? "System.DuplicateWaitObjectException" : "System.ArgumentException",
                          NULL);
    runtime_throw_resource("System.InvalidOperationException", "InvalidOperation_InvalidHandle", NULL);
}

static int32_t wait_once(Wait wait, int32_t milliseconds) {
    uint32_t *state = &runtime_this_thread->state;
    __atomic_fetch_or(state, THREAD_WAITING, __ATOMIC_RELAXED);
    gc_enter_native();
    int32_t result = wait.signalled ? handles_signal_and_wait(*wait.signalled, *wait.handles, milliseconds)
                                    : handles_wait(wait.handles, wait.count, wait.waits_for_all, milliseconds);
    gc_leave_native();
    __atomic_fetch_and(state, ~(uint32_t)THREAD_WAITING, __ATOMIC_RELAXED);
    return result;
}

/* An interrupt is one cause of an alert. After any other, the wait goes on. */
static int32_t wait_interruptibly(Wait wait, int32_t milliseconds) {
    uint64_t deadline = runtime_deadline(milliseconds);
    for (;; milliseconds = runtime_milliseconds_until(deadline)) {
        runtime_check_interrupt();
        int32_t result = wait_once(wait, milliseconds);
        if (result != HANDLES_ALERTED)
            return result == HANDLES_FAILED ? fail(wait, last_error_get()) : result;
        wait.signalled = NULL;
    }
}

int32_t corelib_wait_one(WaitHandle handle, int32_t milliseconds, UNUSED int32_t is_trivial) {
    return wait_interruptibly((Wait){&handle, .count = 1}, milliseconds);
}

int32_t corelib_wait_several(const WaitHandle *handles, int32_t count, int32_t waits_for_all, int32_t milliseconds) {
    return wait_interruptibly((Wait){handles, (uint32_t)count, .waits_for_all = waits_for_all}, milliseconds);
}

int32_t corelib_signal_and_wait(WaitHandle signalled, WaitHandle awaited, int32_t milliseconds) {
    return wait_interruptibly((Wait){&awaited, .count = 1, .signalled = &signalled}, milliseconds);
}

// clang-format off
ENTRY_POINT_AREA(waits,
    QCALL("WaitHandle_WaitOneCore", corelib_wait_one),
    QCALL("WaitHandle_WaitMultipleIgnoringSyncContext", corelib_wait_several),
    QCALL("WaitHandle_SignalAndWait", corelib_signal_and_wait));
// clang-format on
