/* Include platform/windows/context.h instead. */
#pragma once

enum { CONTEXT_RED_ZONE = 0 };

/* AVX, and the three parts of AVX-512. */
#define WIDE_VECTOR_FEATURES ((DWORD64)0xE4)
#define CONTEXT_WIDE_VECTORS (CONTEXT_AMD64 | 0x40)

static inline DWORD context_wanted_flags(void) {
    const DWORD usual = CONTEXT_FULL;
    return usual | (GetEnabledXStateFeatures() & WIDE_VECTOR_FEATURES ? CONTEXT_WIDE_VECTORS : 0);
}

static inline void context_prepare(CONTEXT *context) {
    context->ContextFlags = context_wanted_flags();
    if (context->ContextFlags != CONTEXT_FULL)
        SetXStateFeaturesMask(context, WIDE_VECTOR_FEATURES);
}

static inline MachineState context_state(const CONTEXT *context) {
    return (MachineState){
        .frame = (MachineFrame *)context->Rbp, .stack = (void *)context->Rsp, .address = (const void *)context->Rip};
}

static inline void context_leave_leaf(CONTEXT *context) {
    context->Rip = *(const DWORD64 *)context->Rsp;
    context->Rsp += sizeof(DWORD64);
}
