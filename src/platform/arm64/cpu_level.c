#include "platform/cpu_level.h"

#include <sys/auxv.h>

uint32_t cpu_level_current(void) {
    const unsigned long of_version_8_1 = HWCAP_ATOMICS | HWCAP_ASIMDRDM | HWCAP_CRC32;
    return (getauxval(AT_HWCAP) & of_version_8_1) == of_version_8_1;
}
