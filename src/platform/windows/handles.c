#include "platform/windows/handles.h"

#include "platform/windows/win32.h"

_Static_assert(HANDLES_ALERTED == WAIT_IO_COMPLETION && (DWORD)HANDLES_FAILED == WAIT_FAILED,
               "results pass as they are");

int32_t handles_wait(const uintptr_t *handles, uint32_t count, bool waits_for_all, int32_t milliseconds) {
    return (int32_t)WaitForMultipleObjectsEx(count, (const HANDLE *)handles, waits_for_all, (DWORD)milliseconds, true);
}

int32_t handles_signal_and_wait(uintptr_t signalled, uintptr_t awaited, int32_t milliseconds) {
    return (int32_t)SignalObjectAndWait((HANDLE)signalled, (HANDLE)awaited, (DWORD)milliseconds, true);
}

uintptr_t handles_new_event(void) {
    HANDLE event = CreateEventW(NULL, true, false, NULL);
    if (!event)
        fatal("out of memory for an event");
    return (uintptr_t)event;
}

void handles_set_event(uintptr_t event) {
    SetEvent((HANDLE)event);
}

void handles_close(uintptr_t handle) {
    CloseHandle((HANDLE)handle);
}
