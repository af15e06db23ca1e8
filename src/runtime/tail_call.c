/* A dispatcher makes a tail call as an ordinary one. When the callee makes a tail call in its turn, it leaves the
 * arguments with the dispatcher and returns. They lie in the dispatcher's frame, where the collector sees them. A call
 * that does not fit there starts a dispatcher with more room, which can happen only a few times in one chain. */
#include "runtime/tail_call.h"

#include "runtime/call.h"
#include "runtime/exceptions/exception.h"

#include <string.h>

typedef struct Dispatcher {
    FrameRecord record;
    size_t capacity; /* of a buffer, in words */
    /* The next call. Its buffer is not the running call's, whose structs it may copy. */
    const void *code;
    uint64_t *buffer; /* CallRegisters, the words for the stack, and then the copies of structs */
    size_t stack_count;
} Dispatcher;

static size_t words_of_copy(const ShapeParameter *parameter) {
    return align_up(parameter->copy_size, 16) / sizeof(uint64_t);
}

static size_t words_before_copies(uint32_t count) {
    return align_up(CALL_REGISTER_WORDS + count, 2);
}

static void leave_call(Dispatcher *dispatcher, const void *code, const ShapeParameter *parameters, uint32_t count,
                       const uint64_t *arguments) {
    uint64_t *copy = dispatcher->buffer + words_before_copies(count);
    CallCursor cursor = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint64_t argument = arguments[i];
        if (parameters[i].copy_size) {
            argument = (uintptr_t)memcpy(copy, (const void *)argument, parameters[i].copy_size);
            copy += words_of_copy(&parameters[i]);
        }
        call_put(&cursor, dispatcher->buffer, parameters[i].scalar, argument);
    }
    dispatcher->code = code;
    dispatcher->stack_count = call_stack_words(cursor);
}

static Dispatcher *innermost_dispatcher(void) {
    FrameRecord *record = runtime_frame_records;
    while (record->kind != RECORD_TAIL_CALLS)
        record = record->previous;
    return (Dispatcher *)record;
}

void runtime_tail_call(void *code, const ShapeParameter *parameters, uint32_t count, const uint64_t *arguments,
                       CallResult *result, const void *return_address) {
    if (!code)
        runtime_throw_fault(FAULT_NULL_REFERENCE);
    size_t needed = words_before_copies(count);
    for (uint32_t i = 0; i < count; i++)
        needed += words_of_copy(&parameters[i]);
    if (return_address == call_send_tail_return && needed <= innermost_dispatcher()->capacity) {
        leave_call(innermost_dispatcher(), code, parameters, count, arguments);
        return;
    }

    size_t capacity = needed * 2;
    _Alignas(16) uint64_t buffers[2][capacity];
    Dispatcher dispatcher = {{runtime_frame_records, RECORD_TAIL_CALLS}, .capacity = capacity, .buffer = buffers[0]};
    leave_call(&dispatcher, code, parameters, count, arguments);
    runtime_frame_records = &dispatcher.record;
    for (size_t turn = 0; dispatcher.code; turn ^= 1) {
        const void *next = dispatcher.code;
        dispatcher.code = NULL;
        dispatcher.buffer = buffers[turn ^ 1];
        call_send_tail(next, (const CallRegisters *)buffers[turn], buffers[turn] + CALL_REGISTER_WORDS,
                       dispatcher.stack_count, result);
    }
    runtime_frame_records = dispatcher.record.previous;
}
