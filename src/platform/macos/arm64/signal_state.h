/* Reads the registers that macOS saved for a signal handler. */
#pragma once

#include "platform/call.h"

#include <sys/ucontext.h>

/* Where a function returns to, as long as it has made no call. */
static inline const void *const *signal_leaf_return(const ucontext_t *context) {
    return (const void *const *)&context->uc_mcontext->__ss.__lr;
}

static inline MachineState signal_state(const ucontext_t *context) {
    return (MachineState){
        .frame = (MachineFrame *)context->uc_mcontext->__ss.__fp,
        .stack = (void *)context->uc_mcontext->__ss.__sp,
        .address = (const void *)context->uc_mcontext->__ss.__pc,
    };
}
