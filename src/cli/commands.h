/* The commands. Each reports its own failures, and returns the exit status. */
#pragma once

#include "cli/options.h"

/* Needs LLVM, so only kiln-build calls it. */
int command_build(const Options *options);
/* Returns only when the program cannot be started. */
int command_run(const Options *options);
int command_check(const Options *options);
int command_why(const Options *options);
int command_size(const Options *options);
