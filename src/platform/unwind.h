/* What the unwind tables say of code in the executable or library that holds the runtime. Nothing here takes a lock or
 * calls malloc. */
#pragma once

#include "platform/call.h"

/* A function's frame during one of its calls. */
typedef struct FrameLayout {
    uint32_t link_offset;         /* of its MachineFrame, from its frame pointer */
    uint32_t caller_stack_offset; /* from the MachineFrame */
    uint32_t arguments_size;      /* pushed for the call, and not expected by a landing pad */
    /* Where it keeps its caller's MachineState.saved, from the MachineFrame; 0 for what it leaves alone. */
    int32_t saved_offsets[SAVED_REGISTER_COUNT];
} FrameLayout;

typedef struct UnwindEntry {
    const uint8_t *function;   /* NULL when the instruction lies in other code */
    const uint8_t *call_sites; /* LLVM's table of landing pads; may be NULL */
    bool has_frame;            /* whether a frame pointer is set at that instruction; if not, there is no layout */
    FrameLayout layout;
} UnwindEntry;

UnwindEntry unwind_find(const void *instruction);
