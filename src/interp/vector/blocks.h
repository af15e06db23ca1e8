/* What helpers are written with. */
#pragma once

#include "interp/vector/helpers.h"

#include <string.h>

/* NULL unless the operation is this processor's own and has a form for this very lane. */
VectorHelper *interp_processor_helper(VectorOperation operation, Lane lane);

typedef uint8_t Block __attribute__((vector_size(VECTOR_BLOCK_SIZE), aligned(1)));

#define HELPER(name)                                                                                 \
    static int64_t name(UNUSED uint8_t *to, UNUSED uint64_t a, UNUSED uint64_t b, UNUSED uint64_t c, \
                        UNUSED uint32_t size)

/* The address of the current block of an operand. */
#define AT(operand) ((void *)(uintptr_t)((operand) + (uint64_t)block * VECTOR_BLOCK_SIZE))

/* A helper's body, for an expression that gives one `block` of the result. */
#define BY_BLOCKS(expression)                       \
    uint32_t block = 0;                             \
    Block lower = (Block)(expression);              \
    if (size > VECTOR_BLOCK_SIZE) {                 \
        block++;                                    \
        ((Block *)to)[block] = (Block)(expression); \
    }                                               \
    *(Block *)to = lower;                           \
    return 0

/* A switch finds a helper, since a table of addresses would have to be relocated each time that a program starts. */
#define AS_HELPER_CASE(id, lane, ...)          \
    case VECTOR_KEY(VECTOR_##id, LANE_##lane): \
        return id##_##lane;
#define AS_LANE_CASE(lane, id) AS_HELPER_CASE(id, lane, )
#define AS_PATTERN_CASES(id, ...) LANES_BITS(AS_LANE_CASE, id)
