/* DWARF's call frame information, which each system indexes in its own way. */
#pragma once

#include "platform/unwind.h"

/* `start` is that of a frame description entry. The result is empty unless the entry covers the instruction. */
UnwindEntry frame_description_read(const uint8_t *start, const void *instruction);
