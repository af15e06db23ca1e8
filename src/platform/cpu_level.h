/* The sets of instructions that code can be compiled for. Each level includes those before it, and
 * types/target.c names them. */
#pragma once

#include "support/base.h"

/* The highest that this processor and its OS support. */
uint32_t cpu_level_current(void);
