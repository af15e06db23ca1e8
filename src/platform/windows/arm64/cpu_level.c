#include "platform/cpu_level.h"

#include "platform/windows/win32.h"

/* Windows cannot be asked about the third part of version 8.1, which comes with these two. */
uint32_t cpu_level_current(void) {
    return IsProcessorFeaturePresent(PF_ARM_V81_ATOMIC_INSTRUCTIONS_AVAILABLE) &&
           IsProcessorFeaturePresent(PF_ARM_V8_CRC32_INSTRUCTIONS_AVAILABLE);
}
