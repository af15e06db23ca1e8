/* The helpers of the operations that every processor has. */
#include "interp/vector/blocks.h"
#include "platform/call.h"

#include <math.h>

// clang-format off
/* Each lane's C type, the one that it widens to, and the one that it narrows to. */
#define LANE_TYPES(X) \
    X(INT8,  int8_t,  int16_t, int8_t)  X(UINT8,  uint8_t,  uint16_t, uint8_t) \
    X(INT16, int16_t, int32_t, int8_t)  X(UINT16, uint16_t, uint32_t, uint8_t) \
    X(INT32, int32_t, int64_t, int16_t) X(UINT32, uint32_t, uint64_t, uint16_t) \
    X(INT64, int64_t, int64_t, int32_t) X(UINT64, uint64_t, uint64_t, uint32_t) \
    X(FLOAT32, float, double, float)    X(FLOAT64, double, double, float)

#define AS_TYPEDEFS(lane, type, wider, narrower) \
    typedef type Element##lane __attribute__((aligned(1))); \
    typedef wider Wider##lane; \
    typedef narrower Narrower##lane; \
    typedef type Vector##lane __attribute__((vector_size(VECTOR_BLOCK_SIZE), aligned(1)));
LANE_TYPES(AS_TYPEDEFS)

/* What the table's C is written in. */
#define A (*(const Vector *)AT(a))
#define B (*(const Vector *)AT(b))
#define C (*(const Vector *)AT(c))
#define EACH(function, ...) __builtin_elementwise_##function(__VA_ARGS__)
#define CHOOSE(mask, x, y) (((Block)(mask) & (Block)(x)) | (~(Block)(mask) & (Block)(y)))
#define SPLAT(bits) (((void)block), splat(bits, sizeof(Element)))
#define WHEN(relations, relation, mask) ((relations) & RELATION_##relation ? (Block)(mask) : (Block){0})
#define RELATE(x, y, relations) \
    (WHEN(relations, EQUAL, (x) == (y)) | WHEN(relations, GREATER, (x) > (y)) | WHEN(relations, LESS, (x) < (y)) | \
     WHEN(relations, UNORDERED, ~(((x) <= (y)) | ((x) > (y)))))

#pragma clang attribute push(__attribute__((target(CPU_VECTOR_FEATURES))), apply_to = function)

static inline VectorUINT64 splat(uint64_t bits, size_t size) {
    uint64_t mask = UINT64_MAX >> (64 - 8 * size), word = (bits & mask) * (UINT64_MAX / mask);
    return (VectorUINT64){word, word};
}

#define DEFINE_FOR_LANE(lane, id, expression) \
    HELPER(id##_##lane) { \
        typedef UNUSED Element##lane Element; \
        typedef UNUSED Vector##lane Vector; \
        BY_BLOCKS(expression); \
    }
#define DEFINE_LANE_OPERATION(id, signature, lanes, expression, ...) LANES_##lanes(DEFINE_FOR_LANE, id, expression)
VECTOR_LANE_OPERATIONS(DEFINE_LANE_OPERATION)

#define LANE_AT(operand, lane, index) ((const Element##lane *)(uintptr_t)(operand))[index]
#define COUNT(type) (size / sizeof(type))
/* So that the compiler can make a few vector instructions of a loop over the lanes. */
#define WITH_CONSTANT_SIZE(statement) \
    if (size > VECTOR_BLOCK_SIZE) { \
        const uint32_t size = LARGEST_VECTOR_SIZE; \
        statement; \
    } else { \
        const uint32_t size = VECTOR_BLOCK_SIZE; \
        statement; \
    }
/* A body that gives lane `i` of a result of this type. */
#define BY_LANES(type, expression) { \
        type result[LARGEST_VECTOR_SIZE / sizeof(type)]; \
        WITH_CONSTANT_SIZE(for (size_t i = 0; i < COUNT(type); i++) result[i] = (type)(expression)); \
        return store_result(to, result, size); \
    }
#define FLOAT_OF(lane) __typeof__(__builtin_choose_expr(sizeof(Element##lane) == sizeof(float), 0.0F, 0.0))
#define SATURATE(lane, value, least, limit) \
    (isnan(value) ? 0 : (value) <= (least) ? (Element##lane)(least) : (value) >= (limit) ? \
     (Element##lane)~(Element##lane)(least) : (Element##lane)(value))
#define IS_SIGNED(lane) ((Element##lane)-1 < 1)
#define LIMIT(lane) ((double)(UINT64_C(1) << (8 * sizeof(Element##lane) - 1)) * (IS_SIGNED(lane) ? 1 : 2))

static inline int64_t store_result(uint8_t *to, const void *result, uint32_t size) {
    ((Block *)to)[0] = ((const Block *)result)[0];
    if (size > VECTOR_BLOCK_SIZE)
        ((Block *)to)[1] = ((const Block *)result)[1];
    return 0;
}

#define BODY_TO_FLOAT(lane) BY_LANES(FLOAT_OF(lane), LANE_AT(a, lane, i))
#define BODY_TO_INTEGER(lane) { \
        FLOAT_OF(lane) values[LARGEST_VECTOR_SIZE / sizeof(Element##lane)]; \
        store_result((uint8_t *)values, (const void *)(uintptr_t)a, size); \
        BY_LANES(Element##lane, SATURATE(lane, values[i], IS_SIGNED(lane) ? -LIMIT(lane) : 0, LIMIT(lane))) \
    }
#define BODY_WIDEN(lane) { \
        typedef Element##lane Half __attribute__((vector_size(VECTOR_BLOCK_SIZE / sizeof(Wider##lane) * sizeof(Element##lane)), aligned(1))); \
        typedef Wider##lane Wide __attribute__((vector_size(VECTOR_BLOCK_SIZE))); \
        BY_BLOCKS(__builtin_convertvector(((const Half *)(uintptr_t)a)[block], Wide)); \
    }
#define BODY_NARROW(lane) \
    BY_LANES(Narrower##lane, i < COUNT(Element##lane) ? LANE_AT(a, lane, i) : LANE_AT(b, lane, i - COUNT(Element##lane)))
#define BODY_SHUFFLE(lane) \
    BY_LANES(Element##lane, LANE_AT(b, lane, i) < COUNT(Element##lane) ? LANE_AT(a, lane, LANE_AT(b, lane, i)) : 0)
#define BODY_SIGN_BITS(lane) { \
        enum { LANES = VECTOR_BLOCK_SIZE / sizeof(Element##lane) }; \
        typedef bool Signs __attribute__((ext_vector_type(LANES))); \
        uint32_t bits = 0; \
        for (uint32_t block = 0; block < size / VECTOR_BLOCK_SIZE; block++) { \
            Signs signs = __builtin_convertvector(*(const Vector##lane *)AT(a) >> (8 * sizeof(Element##lane) - 1), Signs); \
            uint32_t part = 0; \
            memcpy(&part, &signs, sizeof signs); \
            bits |= (part & ((1U << LANES) - 1)) << block * LANES; \
        } \
        return (int32_t)bits; \
    }
#define BODY_SUM(lane) { \
        uint64_t sum = 0; \
        for (size_t i = 0; i < COUNT(Element##lane); i++) \
            sum += LANE_AT(a, lane, i); \
        return (int64_t)sum; \
    }
#define BODY_PREFETCH(lane) { return 0; }

#define DEFINE_OTHER_FOR_LANE(lane, id) HELPER(id##_##lane) BODY_##id(lane)
#define DEFINE_OTHER_OPERATION(id, signature, lanes) LANES_##lanes(DEFINE_OTHER_FOR_LANE, id)
VECTOR_OTHER_OPERATIONS(DEFINE_OTHER_OPERATION)

#pragma clang attribute pop

#define AS_CASES(id, signature, lanes, ...) LANES_##lanes(AS_LANE_CASE, id)
static VectorHelper *find_helper(VectorOperation operation, Lane lane) {
    switch (VECTOR_KEY(operation, lane)) {
    VECTOR_LANE_OPERATIONS(AS_CASES)
    VECTOR_OTHER_OPERATIONS(AS_CASES)
    default:
        return interp_processor_helper(operation, lane);
    }
}
// clang-format on

VectorHelper *interp_vector_helper(VectorOperation operation, Lane lane) {
    VectorHelper *helper = find_helper(operation, lane);
    return helper ? helper : find_helper(operation, lane_bits(lane));
}

int64_t compiled_vector_operation(uint8_t *to, uint64_t a, uint64_t b, uint64_t c, uint32_t size, uint32_t key) {
    return interp_vector_helper(key / LANE_COUNT, key % LANE_COUNT)(to, a, b, c, size);
}
