/* The numbers by which managed code knows waitables, and waits that managed code carries out for the runtime. */
#pragma once

#include "runtime/object.h"
#include "runtime/threads/wait.h"

/* A program may put any number in a SafeWaitHandle, so a handle is not an address but an index, plus one. On
 * Windows it is the system's own, and only an event can be opened. */
typedef uintptr_t WaitHandle;

/* Takes over one of the caller's references. */
WaitHandle wait_handle_open(Waitable *waitable);
/* NULL when it is not open. The SafeHandle keeps it open during a call. */
Waitable *wait_handle_find(WaitHandle handle);
/* False when it was not open. */
bool wait_handle_close(WaitHandle handle);

/* This thread's SynchronizationContext if that has asked to be notified of waits, or NULL. */
Object *wait_observer(void);

typedef struct ObservedWait {
    bool has_timed_out;
    Object *failure; /* what the observer threw, for the caller to throw once it has tidied up */
} ObservedWait;

/* Has the observer wait for an event. It may run any managed code meanwhile, and may return early. */
ObservedWait wait_through_observer(Object *observer, Waitable *event, int32_t milliseconds);
