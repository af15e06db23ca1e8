#include "platform/cpu_level.h"

/* Apple's first processor for macOS had Armv8.4. */
uint32_t cpu_level_current(void) {
    return 1;
}
