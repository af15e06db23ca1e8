/* Include platform/windows/context.h instead. */
#pragma once

enum { CONTEXT_RED_ZONE = 16 };

static inline DWORD context_wanted_flags(void) {
    return CONTEXT_FULL;
}

static inline void context_prepare(CONTEXT *context) {
    context->ContextFlags = CONTEXT_FULL;
}

static inline MachineState context_state(const CONTEXT *context) {
    return (MachineState){
        .frame = (MachineFrame *)context->Fp, .stack = (void *)context->Sp, .address = (const void *)context->Pc};
}

static inline void context_leave_leaf(CONTEXT *context) {
    context->Pc = context->Lr;
}
