/* Reads the registers that Linux saved for a signal handler. */
#pragma once

#include "platform/call.h"

#include <ucontext.h>

enum { SIGNAL_FRAME_POINTER = 29, SIGNAL_LINK_REGISTER = 30 };

/* Where a function returns to, as long as it has made no call. */
static inline const void *const *signal_leaf_return(const ucontext_t *context) {
    return (const void *const *)&context->uc_mcontext.regs[SIGNAL_LINK_REGISTER];
}

static inline MachineState signal_state(const ucontext_t *context) {
    return (MachineState){
        .frame = (MachineFrame *)context->uc_mcontext.regs[SIGNAL_FRAME_POINTER],
        .stack = (void *)context->uc_mcontext.sp,
        .address = (const void *)context->uc_mcontext.pc,
    };
}
