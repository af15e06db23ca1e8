/* The commands. Each reports its own failures, and returns the exit status. */
#pragma once

#include "cli/options.h"

/* Parses the command line and runs its command. `build` stands for those that only kiln-build has. */
int commands_main(int count, char **arguments, int (*build)(const Options *options));

/* Needs LLVM, so only kiln-build calls it. */
int command_build(const Options *options);
/* `profile show`, `merge` and `convert`. Needs libzip, so likewise. */
int command_profile(const Options *options);
/* Returns only when the program cannot be started. */
int command_run(const Options *options);
int command_check(const Options *options);
int command_why(const Options *options);
int command_size(const Options *options);
int command_cache(const Options *options);
int command_completion(const Options *options);
int command_version(const Options *options);
