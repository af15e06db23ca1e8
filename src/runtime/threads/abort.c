#include "runtime/threads/abort.h"

#include "runtime/binding.h"

#define ABORT_EXCEPTION "System.Threading.ThreadAbortException"

BIND_TYPE(abort_exception, ABORT_EXCEPTION);
BIND_FIELD(controlled_execution, "System.Runtime.ControlledExecution", "t_executing");

void runtime_abort_thread(ManagedThread *thread) {
    STORE_RELEASE(thread->abort, ABORT_REQUESTED);
    runtime_alert(thread);
    if (thread == runtime_this_thread)
        runtime_check_abort();
}

void runtime_reset_abort(void) {
    STORE_RELEASE(runtime_this_thread->abort, ABORT_NONE);
}

void runtime_check_abort(void) {
    if (LIKELY(LOAD_ACQUIRE(runtime_this_thread->abort) != ABORT_REQUESTED))
        return;
    STORE_RELEASE(runtime_this_thread->abort, ABORT_THROWN);
    runtime_throw_new(ABORT_EXCEPTION, NULL);
}

bool runtime_is_abort(const Object *exception) {
    return runtime_this_thread && LOAD_ACQUIRE(runtime_this_thread->abort) == ABORT_THROWN &&
           exception->type == bound_type(&abort_exception);
}

/* The runtime's own catches tidy up, and throw again. */
bool runtime_frame_may_catch_abort(const FrameCursor *cursor) {
    StackFrame frame;
    return cursor->kind == FRAME_CATCH_ALL ||
           (frame_decode(frame_raw(cursor), &frame) && frame.method->owner == bound_type(&controlled_execution));
}
