/* The stack trace of an exception, and the source positions of frames.
 *
 * A throw only notes down raw frames, and they are decoded when the program asks. What Exception._stackTrace refers to
 * never changes, so an ExceptionDispatchInfo may keep it while the exception is thrown again. */
#pragma once

#include "runtime/exceptions/frames.h"

typedef enum TraceStart {
    TRACE_ANEW,
    TRACE_AFTER_RETHROW, /* the trace already ends with the frame that throws */
    TRACE_AFTER_FOREIGN, /* the trace so far comes from another place, and its end is marked */
} TraceStart;

enum { TRACE_BUILDER_CAPACITY = 48 };

typedef struct TraceBuilder {
    Object *exception;
    bool keeps_machine_frames;
    uint32_t count;
    RawFrame frames[TRACE_BUILDER_CAPACITY];
} TraceBuilder;

/* These may collect, but never throw: without memory, frames are lost. */
void stack_trace_start(TraceBuilder *builder, Object *exception, TraceStart start);
void stack_trace_add(TraceBuilder *builder, const FrameCursor *cursor);
/* Makes the frames so far visible in the exception. */
void stack_trace_flush(TraceBuilder *builder);

typedef struct TracedFrame {
    StackFrame frame;
    bool ends_foreign_trace;
} TracedFrame;

/* On the C heap, innermost first. */
typedef ARRAY(TracedFrame) TracedFrames;

/* An exception's `_stackTrace`, which may be NULL, and its frames. */
Object *stack_trace_of(Object *exception);
TracedFrames stack_trace_decode(Object *trace);
TracedFrames stack_trace_of_thread(void);

typedef struct SourcePosition {
    uint32_t line;
    uint32_t column;
} SourcePosition;

/* Appends the source file's path. False when the frame has no IL offset, or its module no PDB. */
MUST_USE bool stack_trace_find_source(StackFrame frame, Text *path, SourcePosition *position);
