/* The two passes of a throw (ECMA-335 I.12.4.2).
 *
 * The first looks for a handler on the intact stack, running filters and noting the stack trace. The second enters
 * each fault handler on the way there, and then the handler itself. A fault handler abandons the frames below it, the
 * unwinder's among them, so all that the second pass needs in order to go on is packed in the handler's token. */
#include "runtime/exceptions/exception.h"
#include "runtime/recorder.h"

#include "platform/fault.h"
#include "runtime/binding.h"
#include "runtime/dispatch.h"
#include "runtime/events.h"
#include "runtime/exceptions/fatal.h"
#include "runtime/exceptions/frames.h"
#include "runtime/exceptions/stack_trace.h"
#include "runtime/method.h"
#include "runtime/threads/abort.h"

BIND_METHOD(wrapper_constructor, "System.Runtime.CompilerServices.RuntimeWrappedException", ".ctor", "Object");
BIND_FIELD(wrapped_object, "System.Runtime.CompilerServices.RuntimeWrappedException", "_wrappedException");
BIND_FIELD(first_chance_event, "System.AppContext", "FirstChanceException");
BIND_METHOD(first_chance_arguments, "System.Runtime.ExceptionServices.FirstChanceExceptionEventArgs", ".ctor", NULL);
BIND_METHOD(on_unhandled, "System.AppContext", "OnUnhandledException", NULL);

/* Where an exception will be caught. A frame is known by enough of its address to tell it from the rest of a stack. */
typedef struct Catcher {
    uint32_t frame;
    uint16_t region;
} Catcher;

static const Catcher no_catcher = {0, NO_PARENT_REGION};

/* A region of either engine. */
typedef struct Clause {
    uint16_t index;
    uint16_t parent;
    IrRegionKind kind;
    bool unwraps;
    void *subject; /* the Type that it catches, or a CompiledFilter */
} Clause;

static uint32_t thrown_count;
static _Thread_local bool is_foreign_throw_next;

int runtime_personality(void) {
    enum { CONTINUE_SEARCH = 1 };
    return CONTINUE_SEARCH;
}

uint32_t runtime_exception_count(void) {
    return __atomic_load_n(&thrown_count, __ATOMIC_RELAXED);
}

void runtime_prepare_foreign_throw(void) {
    is_foreign_throw_next = true;
}

Object *runtime_try(void (*body)(void *context), void *context) {
    CatchAllRecord record = {.record = {runtime_frame_records, RECORD_RUNTIME}};
    __atomic_signal_fence(__ATOMIC_RELEASE); /* the collector may follow the chain at any time */
    runtime_frame_records = &record.record;
    Object *exception = machine_guard(&record.guard, body, context).exception;
    runtime_frame_records = record.record.previous;
    return exception;
}

static uint32_t frame_identity(const FrameCursor *cursor) {
    const void *address = cursor->kind == FRAME_MACHINE ? (void *)cursor->state.frame : (void *)cursor->record;
    return (uint32_t)((uintptr_t)address / sizeof(void *));
}

/* Frames that have no handler give NO_PARENT_REGION. runtime_try has one region, which catches everything. */
static uint16_t innermost_region(const FrameCursor *cursor) {
    if (cursor->kind == FRAME_MACHINE)
        return cursor->site->region ? cursor->site->region->index : NO_PARENT_REGION;
    if (cursor->kind == FRAME_INTERPRETED)
        return frame_position((const InterpretedFrame *)cursor->record)->region;
    return 0;
}

static Clause clause_at(const FrameCursor *cursor, uint16_t index) {
    if (cursor->kind == FRAME_MACHINE) {
        const CompiledRegion *region = cursor->site->region - cursor->site->region->index + index;
        void *subject = (uint8_t *)&region->subject + region->subject;
        return (Clause){index, region->parent, region->kind, region->unwraps, subject};
    }
    if (cursor->kind == FRAME_INTERPRETED) {
        const InterpretedRegion *region = &((const InterpretedFrame *)cursor->record)->code->regions[index];
        return (Clause){index, region->parent, region->kind, region->unwraps, region->type};
    }
    return (Clause){.parent = NO_PARENT_REGION, .kind = IR_REGION_CATCH};
}

static Object *as_seen_by(const Clause *clause, Object *exception) {
    if (!clause->unwraps || clause->kind == IR_REGION_FAULT || exception->type != bound_type(&wrapped_object))
        return exception;
    Object *wrapped = FIELD_OF(Object *, exception, wrapped_object);
    return wrapped ? wrapped : exception;
}

typedef struct FilterCall {
    const FrameCursor *cursor;
    const Clause *clause;
    Object *exception;
    int32_t verdict;
} FilterCall;

static void call_filter(void *context) {
    FilterCall *call = context;
    if (call->cursor->kind == FRAME_MACHINE) {
        call->verdict = ((CompiledFilter *)call->clause->subject)(call->cursor->record, call->exception);
    } else {
        InterpretedFrame *frame = (InterpretedFrame *)call->cursor->record;
        call->verdict = frame->code->run_filter(frame, &frame->code->regions[call->clause->index], call->exception);
    }
}

/* An exception that escapes from a filter is a refusal. */
static bool filter_accepts(const FrameCursor *cursor, const Clause *clause, Object *exception) {
    InterpretedFrame *frame = cursor->kind == FRAME_INTERPRETED ? (InterpretedFrame *)cursor->record : NULL;
    const void *instruction = frame ? frame->instruction : NULL;
    FilterCall call = {cursor, clause, exception, 0};
    runtime_try(call_filter, &call);
    if (frame)
        frame->instruction = instruction;
    return call.verdict == 1;
}

static bool clause_accepts(const FrameCursor *cursor, const Clause *clause, TraceBuilder *trace) {
    Object *exception = as_seen_by(clause, trace->exception);
    if (clause->kind == IR_REGION_CATCH)
        return !clause->subject || exception->type == clause->subject ||
               runtime_is_instance(exception, clause->subject);
    if (clause->kind == IR_REGION_FAULT)
        return false;
    stack_trace_flush(trace);
    return filter_accepts(cursor, clause, exception);
}

/* NULL when the program has not subscribed. Asking does not run the class constructor. */
static Object *first_chance_handler(void) {
    const uint8_t *statics = LOAD_ACQUIRE(bound_type(&first_chance_event)->statics);
    return statics ? *(Object *const *)(statics + bound_offset(&first_chance_event)) : NULL;
}

static void raise_first_chance(void *exception) {
    Object *handler = first_chance_handler();
    if (!handler)
        return;
    Object *arguments = runtime_new(bound_type(&first_chance_arguments));
    ((void (*)(Object *, Object *))bound_entry(&first_chance_arguments))(arguments, exception);
    void *invoke = runtime_entry(type_find_method(handler->type, "Invoke", NULL));
    ((void (*)(Object *, Object *, Object *))invoke)(handler, NULL, arguments);
}

/* The event sees the frame that threw in the trace. What escapes from a subscriber is dropped. */
static bool announce_if_managed(const FrameCursor *cursor, TraceBuilder *trace) {
    StackFrame frame;
    if (cursor->kind != FRAME_CATCH_ALL && !frame_decode(frame_raw(cursor), &frame))
        return false;
    stack_trace_flush(trace);
    runtime_try(raise_first_chance, trace->exception);
    return true;
}

static __attribute__((noinline)) Catcher find_catcher(TraceBuilder *trace) {
    bool must_announce = first_chance_handler() != NULL;
    bool is_abort = runtime_is_abort(trace->exception);
    FrameCursor cursor;
    machine_capture(&cursor.state);
    for (frames_start(&cursor); frames_next(&cursor) && cursor.kind != FRAME_FOREIGN;) {
        stack_trace_add(trace, &cursor);
        if (UNLIKELY(must_announce))
            must_announce = !announce_if_managed(&cursor, trace);
        if (UNLIKELY(is_abort) && !runtime_frame_may_catch_abort(&cursor))
            continue;
        for (uint16_t index = innermost_region(&cursor); index != NO_PARENT_REGION;) {
            Clause clause = clause_at(&cursor, index);
            if (clause_accepts(&cursor, &clause, trace))
                return (Catcher){frame_identity(&cursor), index};
            index = clause.parent;
        }
    }
    return no_catcher;
}

static _Noreturn void enter_handler(FrameCursor *cursor, const Clause *clause, Object *exception, Catcher catcher) {
    uint64_t token = (uint64_t)catcher.frame << 32 | (uint64_t)catcher.region << 16 | clause->index;
    exception = as_seen_by(clause, exception);
    runtime_frame_records = cursor->record ? cursor->record : cursor->next_record;
    if (cursor->kind == FRAME_INTERPRETED)
        machine_resume(((InterpretedFrame *)cursor->record)->guard, exception, token);
    if (cursor->kind == FRAME_CATCH_ALL)
        machine_resume(&((CatchAllRecord *)cursor->record)->guard, exception, token);
    cursor->state.address = cursor->site->pad;
    cursor->state.stack = (uint8_t *)cursor->state.stack + cursor->site->layout.arguments_size;
    machine_resume(&cursor->state, exception, token);
}

static _Noreturn __attribute__((noinline)) void unwind(Object *exception, Catcher catcher) {
    FrameCursor cursor;
    machine_capture(&cursor.state);
    for (frames_start(&cursor); frames_next(&cursor) && cursor.kind != FRAME_FOREIGN;) {
        bool is_catching_frame = frame_identity(&cursor) == catcher.frame;
        for (uint16_t index = innermost_region(&cursor); index != NO_PARENT_REGION;) {
            Clause clause = clause_at(&cursor, index);
            if (clause.kind == IR_REGION_FAULT || (is_catching_frame && index == catcher.region))
                enter_handler(&cursor, &clause, exception, catcher);
            index = clause.parent;
        }
    }
    ASSERT(catcher.region == NO_PARENT_REGION); /* the exception has been reported as unhandled */
    recorder_finish();
    fault_abort_for_exception();
}

static void raise_unhandled(void *exception) {
    ((void (*)(Object *))bound_entry(&on_unhandled))(exception);
}

static COLD void report_unhandled(Object *exception) {
    runtime_try(raise_unhandled, exception);
    Text text = {0};
    text_append(&text, "Unhandled exception. ");
    runtime_describe_exception(&text, exception);
    text_append_char(&text, '\n');
    fault_write(text_string(&text));
    text_free(&text);
}

static Object *wrap_if_needed(Object *object) {
    Type *exception_type = runtime_known(KNOWN_EXCEPTION);
    for (const Type *type = object->type; type; type = type->parent) {
        if (type == exception_type)
            return object;
    }
    Object *wrapper = runtime_new(bound_type(&wrapper_constructor));
    ((void (*)(Object *, Object *))bound_entry(&wrapper_constructor))(wrapper, object);
    return wrapper;
}

static _Noreturn void dispatch(Object *object, TraceStart start) {
    if (!object)
        runtime_throw_fault(FAULT_NULL_REFERENCE);
    __atomic_fetch_add(&thrown_count, 1, __ATOMIC_RELAXED);
    TraceBuilder trace;
    stack_trace_start(&trace, wrap_if_needed(object), start);
    if (events_are_heard())
        events_write_exception(trace.exception, start == TRACE_AFTER_RETHROW);
    Catcher catcher = find_catcher(&trace);
    stack_trace_flush(&trace);
    if (catcher.region == NO_PARENT_REGION)
        report_unhandled(trace.exception);
    unwind(trace.exception, catcher);
}

void runtime_throw(Object *object) {
    TraceStart start = is_foreign_throw_next ? TRACE_AFTER_FOREIGN : TRACE_ANEW;
    is_foreign_throw_next = false;
    dispatch(object, start);
}

void runtime_rethrow(Object *object) {
    dispatch(object, TRACE_AFTER_RETHROW);
}

void runtime_resume(Object *exception, uint64_t token) {
    unwind(exception, (Catcher){.frame = (uint32_t)(token >> 32), .region = (uint16_t)(token >> 16)});
}
