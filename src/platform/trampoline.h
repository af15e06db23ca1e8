/* Code addresses made at run time, without making code. A trampoline puts its value in the scratch register and jumps
 * to its handler. The code is a block of the executable, mapped again as often as needed, and only the data is
 * writable. All of this may be called from any thread, and preserves errno. */
#pragma once

#include "support/base.h"

typedef void TrampolineHandler(void);

typedef struct TrampolineData {
    void *value;
    TrampolineHandler *handler; /* made by CALL_ENTRY_STUB, or given by trampoline_argument_handler */
} TrampolineData;

/* Lasts until it is freed. Failure is fatal. */
void *trampoline_new(TrampolineHandler *handler, void *value);
/* Nothing may call it again. */
void trampoline_free(void *trampoline);
/* NULL unless `address` is a trampoline. Takes no lock. */
TrampolineData *trampoline_data(const void *address);

typedef struct BoundArgument {
    void *argument;
    const void *target;
} BoundArgument;

/* A handler whose value points at a BoundArgument: it puts the argument in integer register `index`, and jumps to the
 * target. NULL when arguments have no such register. */
TrampolineHandler *trampoline_argument_handler(uint32_t index);
