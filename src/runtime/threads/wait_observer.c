/* Waits that a SynchronizationContext carries out. */
#include "runtime/binding.h"
#include "runtime/exceptions/exception.h"
#include "runtime/threads/managed_thread.h"
#include "runtime/threads/wait_handle.h"

#include <string.h>

BIND_FIELD(context_field, "System.Threading.Thread", "_synchronizationContext");
BIND_FIELD(is_observer_field, "System.Threading.SynchronizationContext", "_requireWaitNotification");
BIND_METHOD(invoke_wait, "System.Threading.SynchronizationContext", "InvokeWaitMethodHelper", NULL);

Object *wait_observer(void) {
    Object *thread = runtime_this_thread->object;
    Object *context = thread ? FIELD_OF(Object *, thread, context_field) : NULL;
    return context && FIELD_OF(bool, context, is_observer_field) ? context : NULL;
}

typedef struct WaitCall {
    Object *observer;
    WaitHandle handle;
    int32_t milliseconds;
    int32_t result;
} WaitCall;

static void call_observer(void *context) {
    WaitCall *call = context;
    Array *handles = runtime_new_vector(runtime_make_type(TYPE_VECTOR, runtime_known(KNOWN_NATIVE_INT), 1), 1);
    memcpy(handles->data, &call->handle, sizeof call->handle);
    int32_t (*wait)(Object *, Array *, uint32_t, int32_t) = bound_entry(&invoke_wait);
    call->result = wait(call->observer, handles, false, call->milliseconds);
}

ObservedWait wait_through_observer(Object *observer, Waitable *event, int32_t milliseconds) {
    WaitCall call = {observer, wait_handle_open(waitable_retain(event)), milliseconds, WAIT_TIMED_OUT};
    Object *failure = runtime_try(call_observer, &call);
    wait_handle_close(call.handle);
    return (ObservedWait){.has_timed_out = call.result == WAIT_TIMED_OUT, .failure = failure};
}
