/* Other programs, as the command line and the compiler run them. `arguments` ends with NULL, and its first item is
 * looked for on PATH unless it has a slash. Failures are ERROR_TOOL. */
#pragma once

#include "support/arena.h"
#include "support/error.h"
#include "support/text.h"

/* Runs a program with no input, and waits for it. Appends its standard output and error to `output`, or leaves them
 * as this process's own when that is NULL. `status` is its exit status, or 128 plus the signal that ended it.
 * Fails only when the program cannot be started. */
MUST_USE bool process_run(const char *const *arguments, Text *output, int *status, Error *error);
/* Becomes another program. Returns, with false, only on failure. */
bool process_replace(const char *const *arguments, Error *error);
/* The path of a program on PATH, or NULL. */
const char *process_find_program(Arena *arena, const char *name);
uint32_t process_id(void);
/* The real path of this process's executable, or NULL. */
const char *process_own_path(Arena *arena);
/* The width of the terminal that standard error goes to; 0 when it goes to none that can redraw a line. */
uint32_t process_terminal_width(void);
/* This process's variables as NAME=VALUE, ending with NULL. */
char *const *process_environment(void);
