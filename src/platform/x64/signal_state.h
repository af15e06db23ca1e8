/* Reads the registers that Linux saved for a signal handler. */
#pragma once

#include "platform/call.h"

#include <ucontext.h>

static inline MachineState signal_state(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    return (MachineState){
        .frame = (MachineFrame *)registers[REG_RBP],
        .stack = (void *)registers[REG_RSP],
        .address = (const void *)registers[REG_RIP],
    };
}
