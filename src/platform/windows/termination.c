#include "platform/termination.h"

#include "platform/windows/win32.h"

static void (*deferred_handler)(int number);

/* On a thread of its own. The process ends when this returns, so it leaves that to termination_complete. */
static BOOL on_console_event(DWORD event) {
    if (event == CTRL_LOGOFF_EVENT)
        return false;
    deferred_handler((int)event + 1);
    Sleep(INFINITE);
    return true;
}

void termination_defer(void (*handler)(int number)) {
    deferred_handler = handler;
    SetConsoleCtrlHandler(on_console_event, true);
}

void termination_complete(UNUSED int number) {
    ExitProcess(STATUS_CONTROL_C_EXIT);
}
