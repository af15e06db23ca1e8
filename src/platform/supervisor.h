/* Runs a task in a forked process, so that however the task ends, this process can say why and clean up after it. */
#pragma once

#include "support/error.h"

typedef struct Ending {
    int status;         /* what the task returned, if there is no `reason` */
    const char *reason; /* why it did not return, or NULL */
    bool is_crash;      /* it broke, and was not stopped from outside */
} Ending;

/* For a process with one thread. Fails only when the task cannot be started.
 *
 * Unless the task returns, all the processes that it started are killed, and its temporary files (see temporary.h) are
 * removed. A request to end this process, such as Ctrl-C, does that too, and then takes effect. */
MUST_USE bool supervisor_run(int (*task)(void *context), void *context, Ending *ending, Error *error);

/* Zeroed memory that this process shares with those that it goes on to fork. It is never freed. */
void *supervisor_share(size_t size) __attribute__((returns_nonnull));
/* As `fork`, but the child does not outlive the calling thread. */
int supervisor_fork(void);
/* Waits for such a child. */
Ending supervisor_wait(int child);
