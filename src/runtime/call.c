#include "runtime/call.h"

#include <string.h>

enum { RESULT_ADDRESS_WORD = offsetof(CallRegisters, others) / sizeof(uint64_t) };

/* False at compile time on a processor whose conventions have no ResultBuffer. */
static bool has_buffer(const Shape *shape) {
    return CALL_OTHER_REGISTERS > 0 && shape->buffer;
}

void runtime_call(const void *code, const Shape *shape, const uint64_t *arguments, CallResult *result) {
    uint64_t words[CALL_REGISTER_WORDS + shape->parameter_count];
    CallCursor cursor = {0};
    if (has_buffer(shape))
        words[RESULT_ADDRESS_WORD] = arguments[0];
    for (uint32_t i = has_buffer(shape); i < shape->parameter_count; i++)
        call_put(&cursor, words, shape->parameters[i].scalar, arguments[i]);
    call_send(code, (const CallRegisters *)words, words + CALL_REGISTER_WORDS, call_stack_words(cursor), result);
    if (has_buffer(shape) && shape->buffer == BUFFER_OF_FLOAT_REGISTERS)
        memcpy((void *)arguments[0], result->floats, sizeof result->floats);
}

static uint64_t take(const IncomingCall *call, CallCursor *cursor, Scalar scalar) {
    CallPlace place = call_next_place(cursor, scalar);
    const uint8_t *source = place.offset < sizeof(CallRegisters)
                                ? (const uint8_t *)&call->registers + place.offset
                                : (const uint8_t *)call->stack + (place.offset - sizeof(CallRegisters));
    uint64_t word = 0;
    memcpy(&word, source, place.size);
    if (CALL_PACKS_STACK && (scalar == SCALAR_INT8 || scalar == SCALAR_INT16))
        return scalar == SCALAR_INT8 ? (uint64_t)(int8_t)word : (uint64_t)(int16_t)word;
    return word;
}

void runtime_receive_arguments(const IncomingCall *call, const Shape *shape, uint64_t *arguments) {
    const uint64_t *registers = (const uint64_t *)&call->registers;
    CallCursor cursor = {0};
    if (has_buffer(shape))
        arguments[0] =
            shape->buffer == BUFFER_IN_OWN_REGISTER ? registers[RESULT_ADDRESS_WORD] : (uintptr_t)call->result.floats;
    for (uint32_t i = has_buffer(shape); i < shape->parameter_count; i++)
        arguments[i] = take(call, &cursor, shape->parameters[i].scalar);
}
