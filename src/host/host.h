/* Starts the runtime and runs a program's Main. */
#pragma once

#include "runtime/runtime.h"

/* `path` is the main assembly's as the program should see it, and its folder is the base directory. `arguments` are
 * Main's. Each module's `loader` is &runtime_loader, and one with no `bytes` is read from its `path` on first use.
 * Ends the process with the program's status. */
_Noreturn void host_run(const Program *program, const char *path, int argument_count, char *const *arguments);
/* Does what comes before Main, and returns. See Runtime.is_guest. */
void host_start(const Program *program, const char *path, bool is_guest);
