/* What the unwind tables say of a place where a call returns, in the executable or library that holds the runtime. */
#pragma once

#include "platform/call.h"

typedef struct ReturnSite {
    const void *address;
    const void *function;                /* its start */
    const void *pad;                     /* NULL when the call has none */
    const struct CompiledRegion *region; /* the pad's */
    uint32_t caller_stack_offset;        /* from the frame pointer */
    uint32_t arguments_size;             /* pushed for the call, and not expected by the pad */
    /* Where the function keeps its caller's MachineState.saved, from its frame pointer; 0 for what it leaves alone. */
    int32_t saved_offsets[SAVED_REGISTER_COUNT];
    struct Method *method; /* for frame_decode to fill */
    struct ReturnSite *next;
} ReturnSite;

/* NULL when the address lies in other code, or where there is no frame pointer. The answer is decoded once and lasts
 * for good. Takes no lock and does not call malloc, so the report of a fatal error may use it. */
const ReturnSite *return_site_find(const void *address);
/* The start of the function that contains an instruction, whatever the state of its frame; NULL in other code. */
const void *return_site_function(const void *instruction);
