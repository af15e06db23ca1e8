/* Reads the registers that Linux saved for a signal handler. */
#pragma once

#include "platform/call.h"

#include <ucontext.h>

/* Where a function returns to, as long as it has not touched the stack. */
static inline const void *const *signal_leaf_return(const ucontext_t *context) {
    return (const void *const *)context->uc_mcontext.gregs[REG_RSP];
}

static inline MachineState signal_state(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    return (MachineState){
        .frame = (MachineFrame *)registers[REG_RBP],
        .stack = (void *)registers[REG_RSP],
        .address = (const void *)registers[REG_RIP],
    };
}
