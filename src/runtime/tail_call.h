/* Explicit tail calls that cannot be jumps: those with arguments on the stack, and those between the engines. */
#pragma once

#include "types/abi.h"

/* `arguments` has a word for each parameter. `return_address` is the caller's own. If that lies in an earlier
 * dispatcher of this function's, the call is left for it to make and `result` is meaningless; otherwise this makes the
 * call, and any that are left to it. Either way the caller must return `result` at once. */
void runtime_tail_call(void *code, const ShapeParameter *parameters, uint32_t count, const uint64_t *arguments,
                       CallResult *result, const void *return_address);
