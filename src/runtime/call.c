#include "runtime/call.h"

void runtime_call(const void *code, const Shape *shape, const uint64_t *arguments, CallResult *result) {
    uint64_t words[CALL_REGISTER_WORDS + shape->parameter_count];
    CallCursor cursor = {0};
    for (uint32_t i = 0; i < shape->parameter_count; i++)
        words[call_next_word(&cursor, shape->parameters[i].scalar)] = arguments[i];
    call_send(code, (const CallRegisters *)words, words + CALL_REGISTER_WORDS, cursor.stack, result);
}

void runtime_receive_arguments(const IncomingCall *call, const Shape *shape, uint64_t *arguments) {
    const uint64_t *registers = (const uint64_t *)&call->registers;
    CallCursor cursor = {0};
    for (uint32_t i = 0; i < shape->parameter_count; i++) {
        uint32_t word = call_next_word(&cursor, shape->parameters[i].scalar);
        arguments[i] = word < CALL_REGISTER_WORDS ? registers[word] : call->stack[word - CALL_REGISTER_WORDS];
    }
}
