/* Between what Linux and macOS share of platform/thread.h, and each one's own part. */
#pragma once

#include "platform/thread.h"

#include <signal.h>

/* See thread_enlarge_stacks. */
extern uint32_t thread_stack_factor;
size_t thread_enlarged(size_t size);
size_t thread_stack_limit(size_t if_unlimited);
void thread_install_stop_handler(void);

/* Each system defines these, and its thread_allow_stops is safe in a signal handler. */
int thread_stop_signal(void);
/* Whether thread_request_stop sent the signal. */
bool thread_is_stop(const siginfo_t *details);
bool thread_is_on_spare_stack(const ucontext_t *state);
