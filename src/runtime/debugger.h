/* What kiln's script for gdb reads from a process or a core file. It calls nothing there, and needs no debug
 * information of the runtime's. */
#pragma once

#include "runtime/exceptions/frames.h"

/* In a program that was built with `-g`, gives the code its `description`, which lasts as long as its method. */
void debugger_describe_code(InterpretedCode *code, uint32_t instruction_count);
