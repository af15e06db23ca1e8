/* Hardware faults, and what is needed to unwind a stack or report on one when nothing else can be relied on.
 * Unless it says otherwise, each is safe in a signal handler. */
#pragma once

#include "platform/call.h"

typedef struct Fault {
    bool is_memory_access;          /* otherwise an instruction was illegal, or trapped */
    const void *address;            /* that was accessed */
    MachineState state;             /* without the saved registers; `address` is the instruction itself */
    const void *const *leaf_return; /* holds the return address, if the function has not touched the stack */
    MachineState caller;            /* the nearest in this executable, where the system can tell; otherwise zero */
} Fault;

/* The handler must not return. It runs on the thread's spare stack, and is entered again if it faults itself. */
void fault_set_handler(void (*handler)(const Fault *fault));
/* Neither is for a signal handler. */
void fault_add_spare_stack(void);
void fault_remove_spare_stack(void);

/* To standard error, unbuffered. */
void fault_write(const char *text);
/* Ends the process as `dotnet` does on a fatal error, which on Unix is by SIGABRT, whatever handlers the program has
 * set: now, or at the latest after some seconds. */
_Noreturn void fault_abort(void);
_Noreturn void fault_abort_for_exception(void);
void fault_abort_after(unsigned seconds);

/* Cleared memory, straight from the system, that is never freed. */
void *fault_allocate(size_t size);
