/* Managed code can wait only for kernel objects here, so an event of the runtime's own gets one that follows it. */
#include "runtime/threads/wait_handle.h"

#include "platform/lock.h"
#include "platform/windows/handles.h"
#include "support/array.h"

typedef struct Follower {
    WaitHandle handle;
    Waitable *event;
} Follower;

static Lock lock;
static ARRAY(Follower) followers;

static void set_followers(Waitable *event) {
    lock_acquire(&lock);
    ARRAY_EACH (follower, &followers)
        if (follower->event == event)
            handles_set_event(follower->handle);
    lock_release(&lock);
}

WaitHandle wait_handle_open(Waitable *waitable) {
    WaitHandle handle = handles_new_event();
    lock_acquire(&lock);
    ARRAY_PUSH(NULL, &followers, (Follower){handle, waitable});
    lock_release(&lock);
    waitable_watch_event(waitable, set_followers);
    return handle;
}

bool wait_handle_close(WaitHandle handle) {
    lock_acquire(&lock);
    Follower *follower = followers.items;
    while (follower->handle != handle)
        follower++;
    Waitable *event = follower->event;
    *follower = ARRAY_POP(&followers);
    lock_release(&lock);
    handles_close(handle);
    waitable_release(event);
    return true;
}
