/* Throwing and catching, across compiled code, the interpreter and the runtime's own C.
 *
 * A throw passes through C frames without running anything in them, so C code holds no lock and no malloc'ed memory
 * across a call that may throw, unless it catches. */
#pragma once

#include "ir/ir.h"
#include "runtime/object.h"

_Noreturn void runtime_throw(Object *object);
_Noreturn void runtime_rethrow(Object *object);
_Noreturn void runtime_resume(Object *exception, uint64_t token);
_Noreturn void runtime_throw_fault(IrFault fault);
_Noreturn void runtime_throw_error(const Error *error);
_Noreturn void runtime_throw_described(ErrorKind kind, String *message, String *subject);
/* An Error has no room for objects. So this notes, weakly, the exception that one has just been made from, and the two
 * above give its HResult and InnerException to any that they make with its type and message. */
void runtime_note_error_source(Object *exception);
/* A CoreLib exception by full name, made with the message, or by its default constructor when `format` is NULL. */
_Noreturn void runtime_throw_new(const char *type_name, const char *format, ...) PRINTF_LIKE(2);
/* The same with one of CoreLib's own resource strings as the message; `parameter` is ArgumentException's, or NULL. */
_Noreturn void runtime_throw_resource(const char *type_name, const char *resource, const char *parameter);
String *runtime_resource_string(const char *resource);

/* Gives what a function of types/ returns, or throws the error that it reported. The Error is the last argument, and
 * is supplied here. */
#define OR_THROW(function, ...)                                                                               \
    __extension__({                                                                                           \
        Error function##_error;                                                                               \
        __typeof__(function(__VA_ARGS__, NULL)) function##_result = function(__VA_ARGS__, &function##_error); \
        if (!function##_result)                                                                               \
            runtime_throw_error(&function##_error);                                                           \
        function##_result;                                                                                    \
    })

/* Makes this thread's next runtime_throw keep the trace, as ExceptionDispatchInfo needs. */
void runtime_prepare_foreign_throw(void);
/* How many throws there have been. */
uint32_t runtime_exception_count(void);
/* Appends what ToString gives or, if that fails, the type, message and frames. */
void runtime_describe_exception(Text *text, Object *exception);

/* Calls `body`, and returns the exception that escaped from it, or NULL. */
Object *runtime_try(void (*body)(void *context), void *context);

/* How compiled code describes an IrRegion. A function's regions are one array, and each landing pad has the one
 * clause `catch ptr @region` for the innermost. The pad receives the exception, already unwrapped if the region asks
 * for that, and a token whose low 16 bits are the index of the region whose handler must run. The rest of the token is
 * the unwinder's own. */
typedef struct CompiledRegion {
    /* Distance from this member to the Type that it catches or to its CompiledFilter; 0 for a fault. */
    int32_t subject;
    uint16_t index;
    uint16_t parent; /* an index, or NO_PARENT_REGION */
    uint8_t kind;    /* IrRegionKind */
    uint8_t unwraps;
} CompiledRegion;

enum { NO_PARENT_REGION = 0xFFFF };

typedef enum FrameRecordKind {
    RECORD_FILTERS, /* a compiled function that has filters; the variables that they share follow the record */
    RECORD_INTERPRETER,
    RECORD_RUNTIME, /* runtime_try */
    RECORD_TAIL_CALLS,
} FrameRecordKind;

/* Lies in its owner's stack frame, which links it on entry and unlinks it on return. The unwinder unlinks the records
 * of the frames that it abandons. */
typedef struct FrameRecord {
    struct FrameRecord *previous;
    uint64_t kind; /* FrameRecordKind */
} FrameRecord;

typedef int32_t CompiledFilter(FrameRecord *record, Object *exception);

extern _Thread_local FrameRecord *runtime_frame_records;

/* The personality of compiled functions. It makes LLVM write the call-site tables. Only Windows calls it, for
 * exceptions of its own, and it declines them. */
int runtime_personality(void);

typedef struct StackFrame {
    Method *method;     /* canonical when the code is shared; variants are left out */
    uint32_t il_offset; /* UINT32_MAX when it is not known */
} StackFrame;

/* Visits this thread's managed frames, innermost first, until `visit` returns false. Allocates no object. */
void runtime_walk_stack(bool (*visit)(void *context, StackFrame frame), void *context);
