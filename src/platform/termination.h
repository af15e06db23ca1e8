/* Requests to end the process: SIGTERM and Ctrl-C. */
#pragma once

/* Has `handler` called, as a signal handler, where such a request would have ended the process. One that the process
 * ignores stays ignored. The class library puts its own handlers in front of this one, and passes on only what the
 * program has not cancelled. */
void termination_defer(void (*handler)(int number));
/* Ends the process as the request would have. */
_Noreturn void termination_complete(int number);
