#include "platform/processor.h"

#include "platform/thread.h"

#include <string.h>

void processor_identify(uint32_t registers[4], UNUSED uint32_t leaf, UNUSED uint32_t subleaf) {
    memset(registers, 0, 4 * sizeof *registers);
}

void thread_pause(void) {
    __builtin_arm_yield();
}
