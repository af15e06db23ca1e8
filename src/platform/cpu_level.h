/* The sets of instructions that code can be compiled for. Each level includes those before it. */
#pragma once

#include "support/base.h"

/* LLVM's name for the level, or NULL past the last. */
const char *cpu_level_name(uint32_t level);
/* The highest that this processor and its OS support. */
uint32_t cpu_level_current(void);
