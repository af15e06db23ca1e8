#include "platform/thread.h"

void thread_pause(void) {
    __builtin_ia32_pause();
}
