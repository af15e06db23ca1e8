/* The end of each stack is set aside for reporting its overflow. */
#pragma once

#include "support/base.h"

enum { FAULT_GUARD_SIZE = 16 << 10 };

/* With the system's guard pages. The report may have to load the methods that it names. */
static inline size_t fault_stack_reserve(size_t stack_size) {
    return MIN(stack_size / 4, (size_t)160 << 10) & ~(size_t)(FAULT_GUARD_SIZE - 1);
}
