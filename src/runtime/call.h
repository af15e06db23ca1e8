/* Calls by Shape. Each argument and result is a word: an integer of up to 32 bits, or a float's bits, in its low half,
 * with anything in the upper. */
#pragma once

#include "platform/call.h"
#include "types/abi.h"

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

/* A parameter's place is an offset in bytes: CallRegisters comes first, and then the stack. */
enum { CALL_REGISTER_WORDS = sizeof(CallRegisters) / sizeof(uint64_t) };

typedef struct CallPlace {
    uint32_t offset;
    uint32_t size;
} CallPlace;

/* Zeroed at the first parameter. */
typedef struct CallCursor {
    uint32_t integers;
    uint32_t floats;
    uint32_t stack_size;
} CallCursor;

static inline CallPlace call_register_place(uint32_t index) {
    return (CallPlace){index * sizeof(uint64_t), sizeof(uint64_t)};
}

static inline CallPlace call_next_place(CallCursor *cursor, Scalar scalar) {
    if (CALL_REGISTERS_ARE_PAIRED && cursor->integers < CALL_INTEGER_REGISTERS) {
        cursor->floats++;
        return call_register_place(cursor->integers++ + (scalar_is_float(scalar) ? CALL_INTEGER_REGISTERS : 0));
    }
    if (scalar_is_float(scalar) && cursor->floats < CALL_FLOAT_REGISTERS)
        return call_register_place(CALL_INTEGER_REGISTERS + cursor->floats++);
    if (!scalar_is_float(scalar) && cursor->integers < CALL_INTEGER_REGISTERS)
        return call_register_place(cursor->integers++);
    uint32_t size = CALL_PACKS_STACK ? scalar_size(scalar) : sizeof(uint64_t);
    uint32_t offset = CALL_PACKS_STACK ? align_up(cursor->stack_size, size) : cursor->stack_size;
    cursor->stack_size = offset + size;
    return (CallPlace){sizeof(CallRegisters) + offset, size};
}

/* `words` has the registers, and then a word for each parameter. */
static inline void call_put(CallCursor *cursor, uint64_t *words, Scalar scalar, uint64_t argument) {
    CallPlace place = call_next_place(cursor, scalar);
    __builtin_memcpy((uint8_t *)words + place.offset, &argument, place.size);
}

static inline size_t call_stack_words(CallCursor cursor) {
    return (cursor.stack_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}
