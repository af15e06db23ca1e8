#include "runtime/exceptions/frames.h"

#include "runtime/image.h"

_Thread_local FrameRecord *runtime_frame_records;
_Thread_local const void *frames_boundary;

void frames_start(FrameCursor *cursor) {
    cursor->site = return_site_find(cursor->state.address);
    cursor->next_record = runtime_frame_records;
    cursor->filters = NULL;
    cursor->is_state_visited = false;
}

/* The function's locals lie below it. */
static MachineFrame *machine_frame(const FrameCursor *cursor) {
    return (MachineFrame *)((uint8_t *)cursor->state.frame + cursor->site->layout.link_offset);
}

static void step_to_caller(FrameCursor *cursor) {
    MachineState *state = &cursor->state;
    const FrameLayout *layout = &cursor->site->layout;
    MachineFrame *frame = machine_frame(cursor);
    for (size_t i = 0; i < SAVED_REGISTER_COUNT; i++) {
        if (layout->saved_offsets[i])
            state->saved[i] = *(const uint64_t *)((const uint8_t *)frame + layout->saved_offsets[i]);
    }
    state->stack = (uint8_t *)frame + layout->caller_stack_offset;
    state->address = frame->return_address;
    state->frame = frame->caller;
    bool is_outermost = state->frame <= frame || (frames_boundary && (const void *)frame > frames_boundary);
    cursor->site = !is_outermost ? return_site_find(state->address) : NULL;
    cursor->filters = NULL;
    cursor->is_state_visited = false;
}

/* Moves to the next record that is a frame and lies below `limit`. */
static bool next_record(FrameCursor *cursor, uintptr_t limit) {
    while (cursor->next_record && (uintptr_t)cursor->next_record < limit) {
        FrameRecord *record = cursor->next_record;
        cursor->next_record = record->previous;
        if (record->kind == RECORD_FILTERS) {
            cursor->filters = record;
        } else if (record->kind != RECORD_TAIL_CALLS) {
            cursor->kind = record->kind == RECORD_INTERPRETER ? FRAME_INTERPRETED : FRAME_CATCH_ALL;
            cursor->record = record;
            return true;
        }
    }
    return false;
}

bool frames_next(FrameCursor *cursor) {
    if (cursor->is_state_visited) {
        if (!cursor->site)
            return next_record(cursor, UINTPTR_MAX);
        step_to_caller(cursor);
    }
    if (cursor->site && next_record(cursor, (uintptr_t)machine_frame(cursor)))
        return true;
    cursor->kind = cursor->site ? FRAME_MACHINE : FRAME_FOREIGN;
    cursor->record = cursor->filters;
    cursor->is_state_visited = true;
    return true;
}

RawFrame frame_raw(const FrameCursor *cursor) {
    if (cursor->kind == FRAME_INTERPRETED) {
        const InterpretedFrame *frame = (const InterpretedFrame *)cursor->record;
        return (RawFrame){frame->code->method, frame_position(frame)->il_offset, FRAME_INTERPRETED};
    }
    return (RawFrame){cursor->kind == FRAME_MACHINE ? cursor->site : NULL, UINT32_MAX, cursor->kind};
}

static Method *method_of_site(ReturnSite *site) {
    Method *method = LOAD_ACQUIRE(site->method);
    if (!method && (method = image_method_at(site->function)))
        STORE_RELEASE(site->method, method);
    return method;
}

bool frame_decode(RawFrame raw, StackFrame *frame) {
    Method *method = raw.kind == FRAME_MACHINE ? method_of_site((ReturnSite *)raw.subject) : (Method *)raw.subject;
    *frame = (StackFrame){method, raw.il_offset};
    if (method && raw.kind == FRAME_MACHINE) {
        const ReturnSite *site = raw.subject;
        frame->il_offset = image_il_offset(site->function, site->address);
    }
    return method && (method->kind == METHOD_DECLARED || method->kind == METHOD_DYNAMIC);
}

void frames_walk(const MachineState *state, bool (*visit)(void *context, StackFrame frame), void *context) {
    FrameCursor cursor = {.state = *state};
    for (frames_start(&cursor); frames_next(&cursor);) {
        StackFrame frame;
        if (frame_decode(frame_raw(&cursor), &frame) && !visit(context, frame))
            return;
    }
}

void runtime_walk_stack(bool (*visit)(void *context, StackFrame frame), void *context) {
    MachineState state;
    machine_capture(&state);
    frames_walk(&state, visit, context);
}
