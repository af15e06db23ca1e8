/* Walks a thread's own stack: machine frames by their frame pointers, and FrameRecords by their chain, merged by
 * address. Nothing here allocates an object or throws. */
#pragma once

#include "runtime/exceptions/exception.h"
#include "runtime/exceptions/return_site.h"

/* What the unwinder must know of the interpreter, which lies above it. */
enum { INTERPRETED_INSTRUCTION_SIZE = 16 };

typedef struct InterpretedPosition {
    uint32_t il_offset;
    uint32_t region; /* the innermost, or NO_PARENT_REGION */
} InterpretedPosition;

typedef struct InterpretedRegion {
    Type *type;
    uint32_t handler; /* indexes of instructions */
    uint32_t filter;
    uint16_t parent;
    uint8_t kind; /* IrRegionKind */
    bool unwraps;
} InterpretedRegion;

typedef struct InterpretedFrame InterpretedFrame;
/* Changes the frame's `instruction`. */
typedef int32_t InterpretedFilter(InterpretedFrame *frame, const InterpretedRegion *region, Object *exception);

typedef struct InterpretedCode {
    Method *method;
    const void *instructions;
    const InterpretedPosition *positions; /* one for each instruction */
    const InterpretedRegion *regions;
    InterpretedFilter *run_filter;
    const void *description; /* see runtime/debugger.h */
} InterpretedCode;

struct InterpretedFrame {
    FrameRecord record; /* RECORD_INTERPRETER */
    const InterpretedCode *code;
    const void *instruction; /* the latest that could throw */
    MachineState *guard;     /* acts as its one landing pad; defined only inside a region */
};

/* What runtime_try links. */
typedef struct CatchAllRecord {
    FrameRecord record; /* RECORD_RUNTIME */
    MachineState guard;
} CatchAllRecord;

typedef enum FrameKind {
    FRAME_MACHINE, /* compiled code, or kiln's own C */
    FRAME_INTERPRETED,
    FRAME_CATCH_ALL,
    FRAME_FOREIGN, /* other native code, or the base of the stack; only records are found beyond it */
} FrameKind;

typedef struct FrameCursor {
    FrameKind kind;
    /* The machine frame that holds the current one, or is it, as it will be when its call returns. */
    MachineState state;
    const ReturnSite *site; /* of `state`; NULL once the walk has met a foreign frame */
    /* The current frame's: for FRAME_MACHINE its RECORD_FILTERS, or NULL. */
    FrameRecord *record;
    FrameRecord *next_record;
    FrameRecord *filters;
    bool is_state_visited;
} FrameCursor;

/* Lies in the frame of the innermost callback that native code called, or is NULL. What is beyond is foreign, even
 * when it was linked into the same file as the runtime. */
extern _Thread_local const void *frames_boundary;

/* `cursor->state` has been captured, by a function that lasts as long as the walk. */
void frames_start(FrameCursor *cursor);
/* Moves to the first frame, and then outwards. False when there are no more. */
bool frames_next(FrameCursor *cursor);

static inline const InterpretedPosition *frame_position(const InterpretedFrame *frame) {
    size_t offset = (const uint8_t *)frame->instruction - (const uint8_t *)frame->code->instructions;
    return &frame->code->positions[offset / INTERPRETED_INSTRUCTION_SIZE];
}

/* A frame as it is cheapest to note down. */
typedef struct RawFrame {
    const void *subject; /* a Method, or a machine frame's ReturnSite */
    uint32_t il_offset;
    uint32_t kind; /* FrameKind */
} RawFrame;

RawFrame frame_raw(const FrameCursor *cursor);
/* False unless it is a frame that a stack trace shows. */
MUST_USE bool frame_decode(RawFrame raw, StackFrame *frame);
/* runtime_walk_stack, from any state of this thread. */
void frames_walk(const MachineState *state, bool (*visit)(void *context, StackFrame frame), void *context);
