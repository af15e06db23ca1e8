/* Exceptions' stack traces and messages, and System.Diagnostics.StackTrace. */
#include "corelib/corelib.h"
#include "corelib/loading/loading.h"
#include "runtime/binding.h"
#include "runtime/exceptions/stack_trace.h"
#include "runtime/image.h"

#include <stdio.h>

#define HELPER "System.Diagnostics.StackFrameHelper"
BIND_FIELD(frame_keepers, HELPER, "dynamicMethods");
BIND_FIELD(frame_count, HELPER, "iFrameCount");
BIND_FIELD(frame_methods, HELPER, "rgMethodHandle");
BIND_FIELD(frame_offsets, HELPER, "rgiOffset");
BIND_FIELD(frame_il_offsets, HELPER, "rgiILOffset");
BIND_FIELD(frame_files, HELPER, "rgFilename");
BIND_FIELD(frame_lines, HELPER, "rgiLineNumber");
BIND_FIELD(frame_columns, HELPER, "rgiColumnNumber");
BIND_FIELD(frame_foreign_ends, HELPER, "rgiLastFrameFromForeignExceptionStackTrace");

static void *add_column(Object *helper, Binding *field, KnownType element, uint32_t count) {
    Array *array = runtime_new_vector_of(runtime_known(element), count);
    gc_store(bound_place(field, helper), array);
    return array->data;
}

static void add_sources(Object *helper, const TracedFrames *frames) {
    String **files = add_column(helper, &frame_files, KNOWN_STRING, frames->count);
    uint32_t *lines = add_column(helper, &frame_lines, KNOWN_INT32, frames->count);
    uint32_t *columns = add_column(helper, &frame_columns, KNOWN_INT32, frames->count);
    for (uint32_t i = 0; i < frames->count; i++) {
        Text path = {0};
        SourcePosition position;
        if (stack_trace_find_source(frames->items[i].frame, &path, &position)) {
            gc_store(&files[i], runtime_string_from_utf8(text_string(&path)));
            lines[i] = position.line;
            columns[i] = position.column;
        }
        text_free(&path);
    }
}

/* Overrides the managed method, which would load System.Diagnostics.StackTrace in order to read PDBs. */
void corelib_collect_stack_frames(Object *helper, bool needs_sources, Object *exception) {
    Object *trace = exception ? stack_trace_of(exception) : NULL;
    TracedFrames frames = exception ? stack_trace_decode(trace) : stack_trace_of_thread();
    Method **methods = add_column(helper, &frame_methods, KNOWN_NATIVE_INT, frames.count);
    uint32_t *offsets = add_column(helper, &frame_offsets, KNOWN_INT32, frames.count);
    uint32_t *il_offsets = add_column(helper, &frame_il_offsets, KNOWN_INT32, frames.count);
    bool *foreign_ends = add_column(helper, &frame_foreign_ends, KNOWN_BOOLEAN, frames.count);
    for (uint32_t i = 0; i < frames.count; i++) {
        StackFrame frame = frames.items[i].frame;
        methods[i] = frame.method;
        offsets[i] = frame.il_offset == UINT32_MAX ? 0 : frame.il_offset;
        il_offsets[i] = frame.il_offset;
        foreign_ends[i] = frames.items[i].ends_foreign_trace;
    }
    if (needs_sources)
        add_sources(helper, &frames);
    if (exception) /* The trace keeps its methods loaded. */
        gc_store(bound_place(&frame_keepers, helper), trace);
    FIELD_OF(uint32_t, helper, frame_count) = frames.count;
    ARRAY_FREE(&frames);
}

void corelib_get_stack_frames(Object **helper, int32_t needs_sources, Object **exception) {
    corelib_collect_stack_frames(*helper, needs_sources != 0, *exception);
}

Method *corelib_method_from_instruction(const void *instruction) {
    return image_method_at(return_site_function(instruction));
}

void corelib_frozen_stack_trace(Object **exception, Object **trace) {
    *trace = stack_trace_of(*exception);
}

void corelib_method_from_stack_trace(Object **trace, Object **method_object) {
    TracedFrames frames = stack_trace_decode(*trace);
    Method *method = frames.count ? frames.items[0].frame.method : NULL;
    ARRAY_FREE(&frames);
    if (method)
        *method_object = runtime_method_object(method->kind == METHOD_DECLARED ? method_definition(method) : method);
}

/* No exception object is shared between throws. */
int32_t corelib_is_immutable_exception(UNUSED Object *exception) {
    return false;
}

void corelib_native_exception_message(int32_t kind, String **message) {
    enum { THREAD_ABORT = 1, THREAD_INTERRUPTED, OUT_OF_MEMORY };
    const char *text = kind == THREAD_ABORT         ? "Thread was being aborted."
                       : kind == THREAD_INTERRUPTED ? "Thread was interrupted from a waiting state."
                                                    : "Insufficient memory to continue the execution of the program.";
    *message = runtime_string_from_utf8(text);
}

/* The next three serve exceptions that a program makes without a message. The first two give composite formats. */
void corelib_type_load_message(UNUSED int32_t resource, String **format) {
    *format = runtime_string_from_utf8("Could not load type '{0}' from assembly '{1}'.");
}

void corelib_file_load_message(UNUSED int32_t result, String **format) {
    *format = runtime_string_from_utf8("Could not load file or assembly '{0}'. {1}");
}

void corelib_message_for_result(uint32_t result, String **message) {
    char number[16];
    snprintf(number, sizeof number, "0x%08X", result);
    const char *text = loading_result_text((int32_t)result);
    *message = runtime_string_from_utf8(text ? text : number);
}

// clang-format off
ENTRY_POINT_AREA(exceptions,
    OVERRIDE(HELPER, "InitializeSourceInfo", "Boolean,Exception", corelib_collect_stack_frames),
    QCALL("StackTrace_GetStackFramesInternal", corelib_get_stack_frames),
    QCALL("StackFrame_GetMethodDescFromNativeIP", corelib_method_from_instruction),
    QCALL("ExceptionNative_GetFrozenStackTrace", corelib_frozen_stack_trace),
    QCALL("ExceptionNative_GetMethodFromStackTrace", corelib_method_from_stack_trace),
    QCALL("ExceptionNative_GetMessageFromNativeResources", corelib_native_exception_message),
    QCALL("GetTypeLoadExceptionMessage", corelib_type_load_message),
    QCALL("GetFileLoadExceptionMessage", corelib_file_load_message),
    QCALL("FileLoadException_GetMessageForHR", corelib_message_for_result),
    FCALL("System.Exception", "GetExceptionCount", runtime_exception_count),
    FCALL("System.Exception", "IsImmutableAgileException", corelib_is_immutable_exception),
    FCALL("System.Exception", "PrepareForForeignExceptionRaise", runtime_prepare_foreign_throw));
// clang-format on
