#include "runtime/threads/wait_handle.h"

#include "platform/lock.h"
#include "support/array.h"

static Lock lock;
static ARRAY(Waitable *) table;
static ARRAY(WaitHandle) free_handles;

WaitHandle wait_handle_open(Waitable *waitable) {
    lock_acquire(&lock);
    if (!free_handles.count) {
        ARRAY_PUSH(NULL, &table, NULL);
        ARRAY_PUSH(NULL, &free_handles, table.count);
    }
    WaitHandle handle = ARRAY_POP(&free_handles);
    table.items[handle - 1] = waitable;
    lock_release(&lock);
    return handle;
}

Waitable *wait_handle_find(WaitHandle handle) {
    lock_acquire(&lock);
    Waitable *waitable = handle - 1 < table.count ? table.items[handle - 1] : NULL;
    lock_release(&lock);
    return waitable;
}

bool wait_handle_close(WaitHandle handle) {
    lock_acquire(&lock);
    Waitable *waitable = wait_handle_find(handle);
    if (waitable) {
        table.items[handle - 1] = NULL;
        ARRAY_PUSH(NULL, &free_handles, handle);
    }
    lock_release(&lock);
    if (waitable)
        waitable_release(waitable);
    return waitable != NULL;
}
