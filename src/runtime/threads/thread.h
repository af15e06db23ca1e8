/* Managed threads, the finalizer's among them, and calls that arrive on foreign ones.
 * Functions that wait do so in the native state, so a collection goes on without them. */
#pragma once

#include "platform/thread.h"
#include "runtime/object.h"

/* Called on each thread that runs managed code: `attached` before its first managed call, `detaching` after its last.
 * Either may be NULL. */
typedef struct ThreadHooks {
    void (*attached)(void);
    void (*detaching)(void);
} ThreadHooks;

/* Before runtime_start_main_thread. There is room for four. */
void runtime_add_thread_hooks(ThreadHooks added);
/* After gc_start, on the same thread, which gets managed id 1. Runs no managed code and starts no thread. */
void runtime_start_main_thread(void);
/* This thread's System.Threading.Thread, made on first use. */
Object *runtime_current_thread(void);
/* Returns when no foreground thread but the caller is running. */
void runtime_wait_for_foreground_threads(void);

/* Runs `function` as the finalizer thread, managed id 2, and waits for it. It must not throw. When that thread has
 * not been needed yet, the caller takes its identity for the duration, which saves starting one only to exit. */
void runtime_run_on_finalizer_thread(void (*function)(void *context), void *context);

/* For a library: the first callback runs `start`, which calls runtime_start, and those on other threads wait for it. */
void runtime_start_at_first_call(void (*start)(void));

/* Around managed code that native code calls, on any thread and in either state. A foreign thread is attached, as a
 * background thread, until it exits. `memory` is IR_CALLBACK_FRAME_SIZE bytes of the caller's stack. Both preserve
 * errno. */
void runtime_enter_callback(void *memory);
void runtime_leave_callback(void *memory);

/* For this thread's stack, see thread_stack_bounds in platform/thread.h. */
