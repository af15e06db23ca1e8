/* The interpreter's opcodes, with the meaning of those that are a plain expression.
 *
 * A 32-bit integer is always held sign-extended. That preserves both its signed and its unsigned order, so comparisons
 * and bitwise operations serve both widths. In the expressions, x and y are the operands, as Words. */
#pragma once

// clang-format off
/* a = expression, of x in b */
#define UNARY_OPCODES(X) \
    X(MOVE,                x) \
    X(NEGATE_32,           word_32(-x.u)) \
    X(NEGATE_64,           word_64(-x.u)) \
    X(POPULATION_COUNT_32, word_64(__builtin_popcount(x.u32))) \
    X(POPULATION_COUNT_64, word_64(__builtin_popcountll(x.u))) \
    X(LEADING_ZEROS_32,    word_64(x.u32 ? __builtin_clz(x.u32) : 32)) \
    X(LEADING_ZEROS_64,    word_64(x.u ? __builtin_clzll(x.u) : 64)) \
    X(TRAILING_ZEROS_32,   word_64(x.u32 ? __builtin_ctz(x.u32) : 32)) \
    X(TRAILING_ZEROS_64,   word_64(x.u ? __builtin_ctzll(x.u) : 64)) \
    X(BYTE_SWAP_32,        word_32(__builtin_bswap32(x.u32))) \
    X(BYTE_SWAP_64,        word_64(__builtin_bswap64(x.u))) \
    X(NEGATE_F32,          word_f32(-x.f32)) \
    X(NEGATE_F64,          word_f64(-x.f64)) \
    X(SQUARE_ROOT_F32,     word_f32(__builtin_elementwise_sqrt(x.f32))) \
    X(SQUARE_ROOT_F64,     word_f64(__builtin_elementwise_sqrt(x.f64))) \
    X(ABSOLUTE_F32,        word_f32(fabsf(x.f32))) \
    X(ABSOLUTE_F64,        word_f64(fabs(x.f64))) \
    X(FLOOR_F32,           word_f32(floorf(x.f32))) \
    X(FLOOR_F64,           word_f64(floor(x.f64))) \
    X(CEILING_F32,         word_f32(ceilf(x.f32))) \
    X(CEILING_F64,         word_f64(ceil(x.f64))) \
    X(ROUND_TO_EVEN_F32,   word_f32(rintf(x.f32))) \
    X(ROUND_TO_EVEN_F64,   word_f64(rint(x.f64))) \
    X(ROUND_TO_ZERO_F32,   word_f32(truncf(x.f32))) \
    X(ROUND_TO_ZERO_F64,   word_f64(trunc(x.f64))) \
    X(TO_INT8,             word_64((int8_t)x.u)) \
    X(TO_UINT8,            word_64((uint8_t)x.u)) \
    X(TO_INT16,            word_64((int16_t)x.u)) \
    X(TO_UINT16,           word_64((uint16_t)x.u)) \
    X(TO_INT32,            word_32(x.u32)) \
    X(ZERO_EXTEND,         word_64(x.u32)) \
    X(INTEGER_TO_F32,      word_f32((float)x.i)) \
    X(INTEGER_TO_F64,      word_f64((double)x.i)) \
    X(UINT32_TO_F32,       word_f32((float)x.u32)) \
    X(UINT32_TO_F64,       word_f64((double)x.u32)) \
    X(UINT64_TO_F32,       word_f32((float)x.u)) \
    X(UINT64_TO_F64,       word_f64((double)x.u)) \
    X(F32_TO_F64,          word_f64(x.f32)) \
    X(F64_TO_F32,          word_f32((float)x.f64)) \
    X(F64_TO_INT32,        word_64(saturate_signed(x.f64, INT32_MIN, INT32_MAX))) \
    X(F64_TO_INT64,        word_64(saturate_signed(x.f64, INT64_MIN, INT64_MAX))) \
    X(F64_TO_UINT32,       word_32(saturate_signed(x.f64, 0, UINT32_MAX))) \
    X(F64_TO_UINT64,       word_64(saturate_unsigned(x.f64)))

/* a = expression, of x in b and y in c */
#define BINARY_OPCODES(X) \
    X(ADD_32,                  word_32(x.u32 + y.u32)) \
    X(ADD_64,                  word_64(x.u + y.u)) \
    X(SUBTRACT_32,             word_32(x.u32 - y.u32)) \
    X(SUBTRACT_64,             word_64(x.u - y.u)) \
    X(MULTIPLY_32,             word_32(x.u * y.u)) \
    X(MULTIPLY_64,             word_64(x.u * y.u)) \
    X(DIVIDE_32,               word_32(x.i32 / y.i32)) \
    X(DIVIDE_64,               word_64(x.i / y.i)) \
    X(REMAINDER_32,            word_32(x.i32 % y.i32)) \
    X(REMAINDER_64,            word_64(x.i % y.i)) \
    X(DIVIDE_UNSIGNED_32,      word_32(x.u32 / y.u32)) \
    X(DIVIDE_UNSIGNED_64,      word_64(x.u / y.u)) \
    X(REMAINDER_UNSIGNED_32,   word_32(x.u32 % y.u32)) \
    X(REMAINDER_UNSIGNED_64,   word_64(x.u % y.u)) \
    X(MULTIPLY_HIGH,           word_64((__int128)x.i * y.i >> 64)) \
    X(MULTIPLY_HIGH_UNSIGNED,  word_64((unsigned __int128)x.u * y.u >> 64)) \
    X(AND,                     word_64(x.u & y.u)) \
    X(OR,                      word_64(x.u | y.u)) \
    X(XOR,                     word_64(x.u ^ y.u)) \
    X(SHIFT_LEFT_32,           word_32(x.u32 << (y.u & 31))) \
    X(SHIFT_LEFT_64,           word_64(x.u << (y.u & 63))) \
    X(SHIFT_RIGHT_32,          word_32(x.i32 >> (y.u & 31))) \
    X(SHIFT_RIGHT_64,          word_64(x.i >> (y.u & 63))) \
    X(SHIFT_RIGHT_UNSIGNED_32, word_32(x.u32 >> (y.u & 31))) \
    X(SHIFT_RIGHT_UNSIGNED_64, word_64(x.u >> (y.u & 63))) \
    X(ADD_F32,                 word_f32(x.f32 + y.f32)) \
    X(ADD_F64,                 word_f64(x.f64 + y.f64)) \
    X(SUBTRACT_F32,            word_f32(x.f32 - y.f32)) \
    X(SUBTRACT_F64,            word_f64(x.f64 - y.f64)) \
    X(MULTIPLY_F32,            word_f32(x.f32 * y.f32)) \
    X(MULTIPLY_F64,            word_f64(x.f64 * y.f64)) \
    X(DIVIDE_F32,              word_f32(x.f32 / y.f32)) \
    X(DIVIDE_F64,              word_f64(x.f64 / y.f64)) \
    X(REMAINDER_F32,           word_f32(fmodf(x.f32, y.f32))) \
    X(REMAINDER_F64,           word_f64(fmod(x.f64, y.f64)))

/* The same, through __builtin_OPERATION_overflow on one member of the Words, and made into a Word again. */
#define CHECKED_OPCODES(X) \
    X(CHECKED_ADD_32,               add, i32, word_32) \
    X(CHECKED_ADD_64,               add, i,   word_64) \
    X(CHECKED_ADD_UNSIGNED_32,      add, u32, word_32) \
    X(CHECKED_ADD_UNSIGNED_64,      add, u,   word_64) \
    X(CHECKED_SUBTRACT_32,          sub, i32, word_32) \
    X(CHECKED_SUBTRACT_64,          sub, i,   word_64) \
    X(CHECKED_SUBTRACT_UNSIGNED_32, sub, u32, word_32) \
    X(CHECKED_SUBTRACT_UNSIGNED_64, sub, u,   word_64) \
    X(CHECKED_MULTIPLY_32,          mul, i32, word_32) \
    X(CHECKED_MULTIPLY_64,          mul, i,   word_64) \
    X(CHECKED_MULTIPLY_UNSIGNED_32, mul, u32, word_32) \
    X(CHECKED_MULTIPLY_UNSIGNED_64, mul, u,   word_64)

/* The same, for what may call the runtime. One with a single operand has only y, and one with no result gives 0. */
#define OBJECT_OPCODES(X) \
    X(NEW,            new_object(y.pointer)) \
    X(NEW_VECTOR,     runtime_new_vector(y.pointer, x.i)) \
    X(IS_INSTANCE,    is_instance(x.pointer, y.pointer)) \
    X(CHECK_CAST,     (check_cast(x.pointer, y.pointer), 0)) \
    X(CHECK_UNBOX,    (check_unbox(x.pointer, y.pointer), 0)) \
    X(CHECK_ELEMENT,  (check_element(x.pointer, y.pointer), 0)) \
    X(INITIALIZE,     (initialize(y.pointer), 0)) \
    X(THREAD_STATICS, thread_statics(y.pointer)) \
    X(TYPE_OBJECT,    type_object(y.pointer)) \
    X(FIND_DYNAMIC,   find_dynamic(x.pointer, y.pointer))

/* Each IrCondition, for integers and for floats of the member m. Every one has these opcodes:
 *   COMPARE_   a = condition, of x in b and y in c
 *   BRANCH_    goes on `k` bytes further if it holds, of x in a and y in d
 *   CHECK_     raises the IrFault c if it holds, of x in a and y in b; for integers only */
#define CONDITIONS(X, m) \
    X(EQUAL,                     x.u == y.u, x.m == y.m) \
    X(NOT_EQUAL,                 x.u != y.u, x.m != y.m) \
    X(LESS,                      x.i < y.i,  x.m < y.m) \
    X(LESS_OR_EQUAL,             x.i <= y.i, x.m <= y.m) \
    X(GREATER,                   x.i > y.i,  x.m > y.m) \
    X(GREATER_OR_EQUAL,          x.i >= y.i, x.m >= y.m) \
    X(LESS_UNSIGNED,             x.u < y.u,  !(x.m >= y.m)) \
    X(LESS_OR_EQUAL_UNSIGNED,    x.u <= y.u, !(x.m > y.m)) \
    X(GREATER_UNSIGNED,          x.u > y.u,  !(x.m <= y.m)) \
    X(GREATER_OR_EQUAL_UNSIGNED, x.u >= y.u, !(x.m < y.m))

/* What memory holds. LOAD and STORE move a from or to memory, in each of these ways:
 *   LOAD_             at the address b + `wide`
 *   LOAD_CHECKED_     the same, once b is found not to be null
 *   LOAD_INDEXED_     with c times the size added; LOAD_INDEXED_32_ takes c as an unsigned 32-bit integer
 *   LOAD_ELEMENT_     the same, after a CHECK_INDEX
 * STORE_CONSTANT_ writes `wide` to the address a + `k`. The stores of REFERENCE have the write barrier. */
#define MEMORY_TYPES(X) \
    X(INT8,   int8_t) \
    X(UINT8,  uint8_t) \
    X(INT16,  int16_t) \
    X(UINT16, uint16_t) \
    X(INT32,  int32_t) \
    X(INT64,  int64_t)

/* Branches that first do what the instruction before them would have, with the members of `fused`:
 *   STEP_32_, STEP_64_  adds `value` to `word`, and is then the BRANCH_ of an integer condition
 *   TEST_               a = expression, of x in `word`; and branches if a is, or is not, the constant y */
#define TEST_OPCODES(X) \
    X(AND_CONSTANT, x.i & at->fused.value) \
    X(LOAD_UINT8,   LOAD_FIELD(uint8_t)) \
    X(LOAD_INT32,   LOAD_FIELD(int32_t)) \
    X(LOAD_INT64,   LOAD_FIELD(int64_t))

/* The commonest vector operations, for which calling a helper would be most of the cost. They have the operands of
 * OP_VECTOR, and opcodes for 16 and for 32 bytes. x and y are 16 bytes of each source, in lanes of the type. */
#define VECTOR_OPCODES(X) \
    X(MOVE,     UINT64,  uint64_t, x) \
    X(AND,      UINT64,  uint64_t, x & y) \
    X(OR,       UINT64,  uint64_t, x | y) \
    X(XOR,      UINT64,  uint64_t, x ^ y) \
    X(EQUAL,    UINT8,   uint8_t,  x == y) \
    X(EQUAL,    UINT16,  uint16_t, x == y) \
    X(EQUAL,    UINT32,  uint32_t, x == y) \
    X(ADD,      UINT8,   uint8_t,  x + y) \
    X(ADD,      UINT16,  uint16_t, x + y) \
    X(ADD,      UINT32,  uint32_t, x + y) \
    X(ADD,      FLOAT32, float,    x + y) \
    X(ADD,      FLOAT64, double,   x + y) \
    X(MULTIPLY, FLOAT32, float,    x * y) \
    X(MULTIPLY, FLOAT64, double,   x * y)

#define OTHER_OPCODES(X) \
    X(CONSTANT)                /* a = `wide` */ \
    X(RESOLVE)                 /* a = handles[k], and becomes a CONSTANT */ \
    X(FUSED_MULTIPLY_ADD_F32)  /* a = b * c + d */ \
    X(FUSED_MULTIPLY_ADD_F64) \
    X(SCALED_ADD)              /* a = b + c * `wide` */ \
    X(SCALED_ADD_32)           /* the same, with c as an unsigned 32-bit integer */ \
    X(SCALED_ADD_CHECKED)      /* SCALED_ADD, once b is found not to be null */ \
    X(ADD_CHECKED)             /* a = b + `wide`, likewise */ \
    X(CHECK_INDEX)             /* raises a fault unless the array or string b is not null and has the index c */ \
    X(COPY_WORDS)              /* `wide` bytes to the address a from b */ \
    X(COPY_REFERENCES) \
    X(CLEAR_WORDS)             /* `wide` bytes at the address a */ \
    X(COPY_BYTES)              /* memmove(a, b, c) */ \
    X(FILL_BYTES)              /* memset(a, b, c) */ \
    X(STACK_ALLOCATE)          /* a = the address of b bytes; `c` tells whether the frame has a guard */ \
    X(EXCHANGE)                /* a = the old `scalar` at b; c is the new value or the addend, and d the comparand */ \
    X(COMPARE_EXCHANGE) \
    X(FETCH_ADD) \
    X(VECTOR)                  /* the helper of `vector.form`, to a from b and c, each plus its `vector.offsets` */ \
    X(VECTOR_TO_SCALAR)        /* a = the same, of b and c */ \
    X(VECTOR_LONG)             /* a = `vector_helper` of b, c and the next one's a and b, each plus its `offsets` */ \
    X(VECTOR_OPERANDS)         /* is skipped; c is the size */ \
    X(FENCE) \
    X(ORDER)                   /* a fence that only acquires and releases */ \
    X(FIND_VIRTUAL)            /* a = slot `wide` of the object b */ \
    X(CALL_UNRESOLVED)         /* becomes one of the next two; every call has a `site`, and results in a and b */ \
    X(CALL_INTERPRETED) \
    X(CALL_CODE) \
    X(CALL_INDIRECT)           /* of the address c */ \
    X(CALL_VIRTUAL)            /* of the site's selector on the object c, which it checks for null */ \
    X(CALL_NATIVE)             /* of the address c, never directly into the interpreter */ \
    X(TAIL_CALL)               /* of the site's method, or without one of the address c */ \
    X(CATCH)                   /* a = the exception, b = the token */ \
    X(JUMP)                    /* goes on `k` bytes further */ \
    X(SWITCH)                  /* takes JUMP number a of those that follow, or number `wide`, the last */ \
    X(RETURN)                  /* a and b */ \
    X(ENTER_GUARD)             /* runs what follows, up to LEAVE_GUARD, where the unwinder can return to */ \
    X(LEAVE_GUARD)             /* also ends a filter, with the verdict a */ \
    X(START_QUICK)             /* counts a call, and clears the frame from a on or has a hot translation run instead */ \
    X(CLEAR_STACK)             /* of what earlier calls left below the frame */ \
    X(COUNT_LOOP)              /* counts a turn of the loop at block `k`, in `a`, and may hand over to `loop_entry` */ \
    X(COUNT_HEAT)              /* only for statistics */ \
    X(COUNT)                   /* the probes of ir/operations.h, with the counter's address in `wide` and the object in b */ \
    X(COUNT_CALL) \
    X(COUNT_TYPE) \
    X(COUNT_DELEGATE) \
    X(UNREACHABLE)

/* An opcode that has an operand y is followed by its _CONSTANT form, which takes y from `wide`. */
#define OPCODES_ALONE(id, ...) OPCODE(id)
#define OPCODES_PAIR(id, ...) OPCODE(id) OPCODE(id##_CONSTANT)
#define OPCODES_CONDITION(id, ...) \
    OPCODES_PAIR(COMPARE_##id, ) OPCODES_PAIR(COMPARE_F32_##id, ) OPCODES_PAIR(COMPARE_F64_##id, ) \
    OPCODES_PAIR(BRANCH_##id, ) OPCODES_PAIR(BRANCH_F32_##id, ) OPCODES_PAIR(BRANCH_F64_##id, ) \
    OPCODES_PAIR(CHECK_##id, ) OPCODES_PAIR(STEP_32_##id, ) OPCODES_PAIR(STEP_64_##id, )
#define OPCODES_TEST(id, ...) OPCODE(TEST_##id##_EQUAL) OPCODE(TEST_##id##_NOT_EQUAL)
#define OPCODES_VECTOR(id, lane, ...) OPCODE(VECTOR_##id##_##lane##_16) OPCODE(VECTOR_##id##_##lane##_32)
#define OPCODES_ACCESS(verb, id) \
    OPCODE(verb##_##id) OPCODE(verb##_CHECKED_##id) OPCODE(verb##_INDEXED_##id) OPCODE(verb##_INDEXED_32_##id) \
    OPCODE(verb##_ELEMENT_##id)
#define OPCODES_MEMORY(id, ...) OPCODES_ACCESS(LOAD, id) OPCODES_ACCESS(STORE, id) OPCODE(STORE_CONSTANT_##id)

/* Expands OPCODE(id), which the user defines, for each. */
#define ALL_OPCODES \
    OTHER_OPCODES(OPCODES_ALONE) UNARY_OPCODES(OPCODES_ALONE) BINARY_OPCODES(OPCODES_PAIR) \
    CHECKED_OPCODES(OPCODES_PAIR) OBJECT_OPCODES(OPCODES_PAIR) CONDITIONS(OPCODES_CONDITION, ) \
    MEMORY_TYPES(OPCODES_MEMORY) OPCODES_ACCESS(STORE, REFERENCE) TEST_OPCODES(OPCODES_TEST) \
    VECTOR_OPCODES(OPCODES_VECTOR)

#define OPCODE(id) OP_##id,
typedef enum Opcode { OP_NONE, ALL_OPCODES OPCODE_COUNT } Opcode;
#undef OPCODE
// clang-format on
