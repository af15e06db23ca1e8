/* What IR_VECTOR can do: the one table behind the compiler's lowering and the interpreter's helpers.
 *
 * An instruction has a `vector_operation`, a `lane`, and in `offset` the size of its vectors, 16 or 32. A vector is
 * given by its address, at any alignment. A signature has a letter for the result and one for each source:
 *   v  a vector; as the result, its address is an extra, first operand, and is written after all sources are read
 *   s  a scalar of the lane's type      i  an IR_INT32      l  an IR_INT64      p  an address      -  no result
 *   k  an IR_INT32 that the machine's instruction holds; when it is not constant, compiled code calls the helper */
#pragma once

#include "ir/ir.h"
#include "ir/vector/arm64/operations.h"
#include "ir/vector/x64/operations.h"

/* Each unsigned integer follows its signed one. */
typedef enum Lane {
    LANE_INT8,
    LANE_UINT8,
    LANE_INT16,
    LANE_UINT16,
    LANE_INT32,
    LANE_UINT32,
    LANE_INT64,
    LANE_UINT64,
    LANE_FLOAT32,
    LANE_FLOAT64,
    LANE_COUNT
} Lane;

/* The outcomes of a comparison, to be combined. LLVM numbers its predicates on floats in the same way. */
enum { RELATION_EQUAL = 1, RELATION_GREATER = 2, RELATION_LESS = 4, RELATION_UNORDERED = 8, RELATION_ANY = 15 };

enum { VECTOR_BLOCK_SIZE = 16, LARGEST_VECTOR_SIZE = 32, MOST_VECTOR_OPERANDS = 4 };

// clang-format off
/* Sets of lanes. What is defined for an unsigned lane also serves the signed one, unless that has its own. */
#define LANES_BITS(X, ...) X(UINT8, __VA_ARGS__) X(UINT16, __VA_ARGS__) X(UINT32, __VA_ARGS__) X(UINT64, __VA_ARGS__)
#define LANES_SIGNED(X, ...) X(INT8, __VA_ARGS__) X(INT16, __VA_ARGS__) X(INT32, __VA_ARGS__) X(INT64, __VA_ARGS__)
#define LANES_FLOATS(X, ...) X(FLOAT32, __VA_ARGS__) X(FLOAT64, __VA_ARGS__)
#define LANES_WORDS(X, ...) X(INT32, __VA_ARGS__) X(UINT32, __VA_ARGS__) X(INT64, __VA_ARGS__) X(UINT64, __VA_ARGS__)
#define LANES_INTEGERS(X, ...) LANES_BITS(X, __VA_ARGS__) LANES_SIGNED(X, __VA_ARGS__)
#define LANES_WRAPPING(X, ...) LANES_BITS(X, __VA_ARGS__) LANES_FLOATS(X, __VA_ARGS__)
#define LANES_WITH_SIGN(X, ...) LANES_SIGNED(X, __VA_ARGS__) LANES_FLOATS(X, __VA_ARGS__)
#define LANES_ALL(X, ...) LANES_INTEGERS(X, __VA_ARGS__) LANES_FLOATS(X, __VA_ARGS__)

/* Operations on each lane alone. The C is over clang's vectors A, B and C, or the scalars a, b and c. LLVM's
 * instruction or intrinsic is named for signed, unsigned and float lanes; codegen composes those that have none. */
/*    id                  signature lanes      C                                       LLVM */
#define VECTOR_LANE_OPERATIONS(X) \
    X(MOVE,               "vv",   WRAPPING,  A,                                      0) \
    X(BROADCAST,          "vs",   WRAPPING,  SPLAT(a),                               0) \
    X(ADD,                "vvv",  WRAPPING,  A + B,                                  "add", "add", "fadd") \
    X(SUBTRACT,           "vvv",  WRAPPING,  A - B,                                  "sub", "sub", "fsub") \
    X(MULTIPLY,           "vvv",  WRAPPING,  A * B,                                  "mul", "mul", "fmul") \
    X(DIVIDE,             "vvv",  FLOATS,    A / B,                                  0, 0, "fdiv") \
    X(NEGATE,             "vv",   WRAPPING,  -A,                                     0) \
    X(ADD_SATURATE,       "vvv",  INTEGERS,  EACH(add_sat, A, B),                    "llvm.sadd.sat", "llvm.uadd.sat") \
    X(SUBTRACT_SATURATE,  "vvv",  INTEGERS,  EACH(sub_sat, A, B),                    "llvm.ssub.sat", "llvm.usub.sat") \
    X(MINIMUM,            "vvv",  ALL,       CHOOSE(A < B, A, B),                    "llvm.smin", "llvm.umin") \
    X(MAXIMUM,            "vvv",  ALL,       CHOOSE(A > B, A, B),                    "llvm.smax", "llvm.umax") \
    X(ABSOLUTE,           "vv",   WITH_SIGN, EACH(abs, A),                           0, 0, "llvm.fabs") \
    X(SQUARE_ROOT,        "vv",   FLOATS,    EACH(sqrt, A),                          0, 0, "llvm.sqrt") \
    X(FLOOR,              "vv",   FLOATS,    EACH(floor, A),                         0, 0, "llvm.floor") \
    X(CEILING,            "vv",   FLOATS,    EACH(ceil, A),                          0, 0, "llvm.ceil") \
    X(ROUND_TO_EVEN,      "vv",   FLOATS,    EACH(rint, A),                          0, 0, "llvm.roundeven") \
    X(ROUND_TO_ZERO,      "vv",   FLOATS,    EACH(trunc, A),                         0, 0, "llvm.trunc") \
    X(FUSED_MULTIPLY_ADD, "vvvv", FLOATS,    EACH(fma, A, B, C),                     0, 0, "llvm.fma") \
    X(AND,                "vvv",  BITS,      A & B,                                  "and", "and") \
    X(OR,                 "vvv",  BITS,      A | B,                                  "or", "or") \
    X(XOR,                "vvv",  BITS,      A ^ B,                                  "xor", "xor") \
    X(NOT,                "vv",   BITS,      ~A,                                     0) \
    X(AND_NOT,            "vvv",  BITS,      A & ~B,                                 0) \
    X(SELECT_BITS,        "vvvv", BITS,      CHOOSE(A, B, C),                        0) \
    X(SELECT_BY_SIGN,     "vvvv", SIGNED,    CHOOSE(C < 0, B, A),                    0) \
    /* The count is less than the lane's width. */ \
    X(SHIFT_LEFT,         "vvi",  BITS,      A << (Element)b,                        "shl", "shl") \
    X(SHIFT_RIGHT,        "vvi",  INTEGERS,  A >> (Element)b,                        "ashr", "lshr") \
    /* A lane becomes all ones or all zeros. RELATE takes RELATION_ bits. */ \
    X(EQUAL,              "vvv",  WRAPPING,  A == B,                                 0) \
    X(GREATER,            "vvv",  ALL,       A > B,                                  0) \
    X(GREATER_OR_EQUAL,   "vvv",  ALL,       A >= B,                                 0) \
    X(RELATE,             "vvvk", FLOATS,    RELATE(A, B, c),                        0)

/* Operations that each engine writes out. The lane is the sources', but for TO_INTEGER. */
#define VECTOR_OTHER_OPERATIONS(X) \
    X(TO_FLOAT,   "vv",  WORDS)    /* of the same width */ \
    X(TO_INTEGER, "vv",  WORDS)    /* saturates, and NaN gives 0 */ \
    X(WIDEN,      "vv",  ALL)      /* reads half as many bytes as it writes */ \
    X(NARROW,     "vvv", WRAPPING) /* cuts integers and rounds floats */ \
    X(SHUFFLE,    "vvv", BITS)     /* the lanes of a that b names; zero for an index out of range */ \
    X(SIGN_BITS,  "iv",  BITS)     /* the top bit of each lane */ \
    X(SUM,        "lv",  BITS)     /* only as many low bits as a lane has are defined */ \
    X(PREFETCH,   "-pk", BITS)     /* for a locality from 0, none, to 3 */

/* Patterns are "vvvk", on any lanes. They give the source of lane i of `count`, as an index into a followed by b, or
 * -1 for zero. Lane i is lane j of a block of 16 bytes, which has n lanes and starts at lane `block`. */
#define VECTOR_PATTERNS(X) X86_PATTERNS(X) ARM_PATTERNS(X)
#define PROCESSOR_OPERATIONS(X) X86_OPERATIONS(X) ARM_OPERATIONS(X)

#define VECTOR_OPERATIONS(X) \
    VECTOR_LANE_OPERATIONS(X) VECTOR_OTHER_OPERATIONS(X) VECTOR_PATTERNS(X) PROCESSOR_OPERATIONS(X)
// clang-format on

#define AS_ENUM(id, ...) VECTOR_##id,
typedef enum VectorOperation { VECTOR_OPERATIONS(AS_ENUM) VECTOR_OPERATION_COUNT } VectorOperation;
#undef AS_ENUM

/* One number for an operation on a lane. */
#define VECTOR_KEY(operation, lane) ((operation) * LANE_COUNT + (lane))

const char *vector_signature(VectorOperation operation);
bool vector_operation_takes(VectorOperation operation, Lane lane);
bool vector_is_pattern(VectorOperation operation);
/* Fills in the source of each lane. */
void vector_pattern_sources(VectorOperation pattern, Lane lane, uint32_t size, uint8_t immediate, int8_t *sources);

/* The signature's letter for an operand of an IR_VECTOR, or 'd' for the address of its result. */
char vector_operand_kind(const IrInstruction *instruction, uint32_t index);
/* The type for a letter that stands for a scalar; otherwise IR_VOID. */
IrType vector_scalar_type(char letter, Lane lane);

static inline bool lane_is_float(Lane lane) {
    return lane >= LANE_FLOAT32;
}

static inline bool lane_is_signed(Lane lane) {
    return !lane_is_float(lane) && lane % 2 == 0;
}

static inline Scalar lane_scalar(Lane lane) {
    static const uint8_t scalars[] = {SCALAR_INT8,  SCALAR_UINT8, SCALAR_INT16, SCALAR_UINT16,  SCALAR_INT32,
                                      SCALAR_INT32, SCALAR_INT64, SCALAR_INT64, SCALAR_FLOAT32, SCALAR_FLOAT64};
    return (Scalar)scalars[lane];
}

static inline uint32_t lane_size(Lane lane) {
    return scalar_size(lane_scalar(lane));
}

static inline Lane lane_of_integer(uint32_t size, bool is_signed) {
    return (Lane)(2 * __builtin_ctz(size) + !is_signed);
}

/* The unsigned lane of the same width. */
static inline Lane lane_bits(Lane lane) {
    return lane_of_integer(lane_size(lane), false);
}
