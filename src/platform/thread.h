/* Operating-system threads, and the little that they need to wait for each other. All preserve errno. */
#pragma once

#include "support/base.h"

typedef struct StackBounds {
    uint8_t *low;  /* the lowest usable address; the guard lies below it */
    uint8_t *high; /* above every frame */
} StackBounds;

/* This thread's. Costs a system call the first time; after that it is safe in a signal handler. */
StackBounds thread_stack_bounds(void);

/* For a library: the host keeps its first stack as it is, and every signal that it uses. Comes first of all. */
void thread_become_guest(void);
/* Multiplies the size of the first thread's stack, as far as the system allows, and of those started later. Comes
 * before any other function here. */
void thread_enlarge_stacks(uint32_t factor);

/* Starts a detached thread. `stack_size` is 0 for the default. False when the system refuses. */
MUST_USE bool thread_start(void *(*run)(void *argument), void *argument, size_t stack_size);
/* Has `function` called when this thread exits. Every caller must pass the same function. */
void thread_at_exit(void (*function)(void *argument), void *argument);
/* The kernel's number for this thread. */
uint32_t thread_id(void);
/* What debuggers show. The main thread keeps its name, which is the process's. */
void thread_set_name(uint32_t id, const char *name);
/* Ends the wait for a kernel object that the thread is in, or its next. Only Windows has such waits. */
void thread_alert(uint32_t id);
void thread_yield(void);
/* One step of a spin loop. */
void thread_pause(void);
/* A memory barrier on every thread of the process. */
void thread_fence_all(void);

/* COM's, where SYSTEM_HAS_APARTMENTS. Entering gives the one that the thread is then in, which it may have been in
 * already. */
typedef enum Apartment { APARTMENT_NONE, APARTMENT_SINGLE, APARTMENT_MULTIPLE } Apartment;
Apartment thread_enter_apartment(Apartment apartment);
void thread_leave_apartment(void);

enum { NANOSECONDS_PER_MILLISECOND = 1000000, NANOSECONDS_PER_SECOND = 1000000000 };
/* Nanoseconds since some moment in the past. */
uint64_t clock_now(void);
#define NO_DEADLINE UINT64_MAX

/* Sleeps if `*word` is `expected`, until thread_wake or clock_now reaches `deadline`. May return for no reason; false
 * only when the deadline has passed. Both are safe in a signal handler. */
bool thread_wait(uint32_t *word, uint32_t expected, uint64_t deadline);
void thread_wake(uint32_t *word, int32_t count);

/* Stopping another thread wherever it is, which a system does in one of two ways. Either the thread soon runs
 * `handler`, with all its registers and its red zone saved on its own stack above the handler's frame, and
 * thread_request_stop gives NULL. Or the thread is suspended, and is as the Suspension says until thread_end_stop. */
typedef uintptr_t StopTarget;

typedef struct Suspension {
    void *stack_top;
    void *const *registers;
    size_t register_count; /* in words */
} Suspension;

void thread_set_stop_handler(void (*handler)(void *context));
StopTarget thread_allow_stops(void);
/* Gives the handler its `context` on this thread, as reaching a library's thread-local variable may allocate. It is
 * NULL again once the thread has begun to exit. May be repeated, and undoes any blocking of the signal. */
void thread_expect_stops(void *context);
const Suspension *thread_request_stop(StopTarget target);
void thread_end_stop(StopTarget target);
