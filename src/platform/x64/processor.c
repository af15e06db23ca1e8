#include "platform/processor.h"

#include <cpuid.h>

void processor_identify(uint32_t registers[4], uint32_t leaf, uint32_t subleaf) {
    __cpuid_count(leaf, subleaf, registers[0], registers[1], registers[2], registers[3]);
}
