/* The helpers of Arm's own operations. They are reached only where the processor has the instructions. */
#include "interp/vector/blocks.h"

// clang-format off
#define ARRANGEMENT_INT8 ".16b"
#define ARRANGEMENT_UINT8 ".16b"
#define ARRANGEMENT_INT16 ".8h"
#define ARRANGEMENT_UINT16 ".8h"
#define ARRANGEMENT_INT32 ".4s"
#define ARRANGEMENT_UINT32 ".4s"
#define ARRANGEMENT_FLOAT32 ".4s"
#define ARRANGEMENT_INT64 ".2d"
#define ARRANGEMENT_UINT64 ".2d"
#define ARRANGEMENT_FLOAT64 ".2d"

/* %0 is the result, %1 and %2 are the sources, and v0 is spare. */
#define SYNTAX_UNARY(name, lanes) name " %0" lanes ", %1" lanes
#define SYNTAX_BINARY(name, lanes) SYNTAX_UNARY(name, lanes) ", %2" lanes
#define SYNTAX_UPDATE(name, lanes) "mov %0.16b, %1.16b; " name " %0" lanes ", %2" lanes
#define SYNTAX_TEXT(text, lanes) text

#define AS_SOURCE_COUNT(id, signature) id##_SOURCES = sizeof(signature) - 2,
enum { ARM_OPERATIONS(AS_SOURCE_COUNT) };

#define DEFINE_VECTOR_FORM(id, lane, intrinsic, syntax, name) \
    HELPER(id##_##lane) { \
        Block result; \
        __asm__(SYNTAX_##syntax(name, ARRANGEMENT_##lane) \
                : "=&w"(result) : "w"(*(const Block *)a), "w"(*(const Block *)(id##_SOURCES > 1 ? b : a)) : "v0"); \
        *(Block *)to = result; \
        return 0; \
    }
ARM_VECTOR_FORMS(DEFINE_VECTOR_FORM)

#define DEFINE_SCALAR_FORM(id, lane, intrinsic, expression) \
    __attribute__((target("crc"))) HELPER(id##_##lane) { return (int64_t)(expression); }
ARM_SCALAR_FORMS(DEFINE_SCALAR_FORM)

#define DEFINE_PATTERN_FOR_LANE(lane, id, source) \
    HELPER(id##_##lane) { \
        const int width = 1 << LANE_##lane / 2, count = VECTOR_BLOCK_SIZE / width; \
        UNUSED int k = (uint8_t)c; \
        Block both[] = {*(const Block *)a, *(const Block *)b}; \
        for (int i = 0; i < count; i++) \
            memcpy(to + (ptrdiff_t)i * width, (const uint8_t *)both + (ptrdiff_t)(source) * width, width); \
        return 0; \
    }
#define DEFINE_PATTERN(id, source) LANES_BITS(DEFINE_PATTERN_FOR_LANE, id, source)
ARM_PATTERNS(DEFINE_PATTERN)

VectorHelper *interp_processor_helper(VectorOperation operation, Lane lane) {
    switch (VECTOR_KEY(operation, lane)) {
    ARM_FORMS(AS_HELPER_CASE)
    ARM_PATTERNS(AS_PATTERN_CASES)
    default:
        return NULL;
    }
}
// clang-format on
