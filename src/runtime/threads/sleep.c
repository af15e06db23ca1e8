/* How a managed thread sleeps, and is woken or interrupted. */
#include "gc/control.h"
#include "runtime/exceptions/exception.h"
#include "runtime/threads/abort.h"
#include "runtime/threads/managed_thread.h"

uint64_t runtime_deadline(int32_t milliseconds) {
    return milliseconds < 0 ? NO_DEADLINE : clock_now() + (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
}

int32_t runtime_milliseconds_until(uint64_t deadline) {
    if (deadline == NO_DEADLINE)
        return -1;
    uint64_t now = MIN(clock_now(), deadline);
    return (int32_t)((deadline - now + NANOSECONDS_PER_MILLISECOND - 1) / NANOSECONDS_PER_MILLISECOND);
}

WakeReason runtime_sleep(const bool *flag, uint64_t deadline, bool is_interruptible) {
    ManagedThread *self = runtime_this_thread;
    __atomic_fetch_or(&self->state, THREAD_WAITING, __ATOMIC_RELAXED);
    gc_enter_native();
    WakeReason reason;
    for (;;) {
        uint32_t seen = LOAD_ACQUIRE(self->wake_count);
        if (LOAD_ACQUIRE(*flag))
            reason = WOKEN_BY_FLAG;
        else if (is_interruptible &&
                 (LOAD_ACQUIRE(self->is_interrupted) || LOAD_ACQUIRE(self->abort) == ABORT_REQUESTED))
            reason = WOKEN_BY_INTERRUPT;
        else if (!thread_wait(&self->wake_count, seen, deadline))
            reason = WOKEN_BY_DEADLINE;
        else
            continue;
        break;
    }
    gc_leave_native();
    __atomic_fetch_and(&self->state, ~(uint32_t)THREAD_WAITING, __ATOMIC_RELAXED);
    return reason;
}

void runtime_wake(ManagedThread *thread) {
    __atomic_add_fetch(&thread->wake_count, 1, __ATOMIC_ACQ_REL);
    thread_wake(&thread->wake_count, 1);
}

void runtime_thread_interrupt(ManagedThread *thread) {
    STORE_RELEASE(thread->is_interrupted, true);
    runtime_alert(thread);
}

void runtime_check_interrupt(void) {
    runtime_check_abort();
    bool *is_interrupted = &runtime_this_thread->is_interrupted;
    if (LOAD_ACQUIRE(*is_interrupted) && __atomic_exchange_n(is_interrupted, false, __ATOMIC_ACQ_REL))
        runtime_throw_new("System.Threading.ThreadInterruptedException", NULL);
}
