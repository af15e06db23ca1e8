/* Calls by Shape. Each argument and result is a word: an integer of up to 32 bits, or a float's bits, in its low half,
 * with anything in the upper. */
#pragma once

#include "platform/call.h"
#include "types/abi.h"

static inline bool scalar_is_float(Scalar scalar) {
    return scalar == SCALAR_FLOAT32 || scalar == SCALAR_FLOAT64;
}

/* Calls any code with a word for each of the shape's parameters. It may throw whatever that does. */
void runtime_call(const void *code, const Shape *shape, const uint64_t *arguments, CallResult *result);
/* The reverse: a word for each parameter, from a call that an entry stub received. */
void runtime_receive_arguments(const IncomingCall *call, const Shape *shape, uint64_t *arguments);

/* The register that holds one of the shape's results. */
static inline uint64_t *call_result_place(CallResult *result, const Shape *shape, uint32_t index) {
    bool is_float = scalar_is_float(shape->results[index]);
    uint32_t position = index == 1 && scalar_is_float(shape->results[0]) == is_float;
    return is_float ? &result->floats[position] : &result->integers[position];
}

/* Where a parameter travels, as the index of a word: those of CallRegisters come first, and then the stack's. */
enum { CALL_REGISTER_WORDS = sizeof(CallRegisters) / sizeof(uint64_t) };

/* Zeroed at the first parameter. */
typedef struct CallCursor {
    uint32_t integers;
    uint32_t floats;
    uint32_t stack;
} CallCursor;

static inline uint32_t call_next_word(CallCursor *cursor, Scalar scalar) {
    if (CALL_REGISTERS_ARE_PAIRED && cursor->integers < CALL_INTEGER_REGISTERS) {
        cursor->floats++;
        return cursor->integers++ + (scalar_is_float(scalar) ? CALL_INTEGER_REGISTERS : 0);
    }
    if (scalar_is_float(scalar) && cursor->floats < CALL_FLOAT_REGISTERS)
        return CALL_INTEGER_REGISTERS + cursor->floats++;
    if (!scalar_is_float(scalar) && cursor->integers < CALL_INTEGER_REGISTERS)
        return cursor->integers++;
    return CALL_REGISTER_WORDS + cursor->stack++;
}
