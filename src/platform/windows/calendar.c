#include "platform/calendar.h"

#include "platform/windows/win32.h"

int64_t calendar_now(void) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return (int64_t)((uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime);
}
