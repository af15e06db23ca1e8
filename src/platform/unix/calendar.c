#include "platform/calendar.h"

#include <time.h>

int64_t calendar_now(void) {
    const int64_t seconds_before_1970 = 11644473600, ticks_per_second = 10000000, nanoseconds_per_tick = 100;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (now.tv_sec + seconds_before_1970) * ticks_per_second + now.tv_nsec / nanoseconds_per_tick;
}
