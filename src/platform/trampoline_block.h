/* What platform/trampoline.c needs from the processor's folder and from the system's. */
#pragma once

#include "platform/call.h"

extern const uint8_t trampoline_block[TRAMPOLINE_BLOCK_SIZE];

/* Makes reserved addresses hold the block, as code. One thread calls it at a time. */
MUST_USE bool trampoline_map_block(uint8_t *address);
