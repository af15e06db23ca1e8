/* Failures that end the process. Each is reported once, from C and with no managed code, as a short message and the
 * thread's managed frames on standard error, and ends with SIGABRT. */
#pragma once

#include "support/base.h"

/* Makes stack overflows and wild accesses report themselves. Called once, on the main thread. */
void runtime_catch_fatal_signals(void);

/* While this thread deals with one failure, what that is, for a report of a second to start with; otherwise NULL. */
extern _Thread_local const char *runtime_first_cause;

_Noreturn void runtime_fatal(const char *format, ...) PRINTF_LIKE(1);
/* The same, with whole lines of the caller's in place of "Fatal error." and the message. */
_Noreturn void runtime_die(const char *message);
