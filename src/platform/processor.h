/* What the processor says of itself. */
#pragma once

#include "support/base.h"

/* The four registers that x86's `cpuid` gives; zeros on other processors. */
void processor_identify(uint32_t registers[4], uint32_t leaf, uint32_t subleaf);
