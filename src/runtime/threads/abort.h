/* Aborting the action of ControlledExecution.Run.
 *
 * Compiled code can be unwound only from a call, so a thread takes an abort when it next waits, sleeps or yields. Nor
 * does a catch block throw the exception again as it ends, so the exception passes all of them but Run's own. */
#pragma once

#include "runtime/exceptions/frames.h"
#include "runtime/threads/managed_thread.h"

/* Throws at once when `thread` is this one. */
void runtime_abort_thread(ManagedThread *thread);
void runtime_reset_abort(void);
/* Throws ThreadAbortException if this thread has been asked to, and has not yet. */
void runtime_check_abort(void);

bool runtime_is_abort(const Object *exception);
bool runtime_frame_may_catch_abort(const FrameCursor *cursor);
