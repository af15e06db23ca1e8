/* The Arm instructions that are not a few operations on lanes. ir/vector/operations.h explains the notation. All work
 * on 16 bytes. */
#pragma once

// clang-format off
#define ARM_PATTERNS(X) \
    X(ARM_ZIP_LOW,        i / 2 + i % 2 * count) \
    X(ARM_ZIP_HIGH,       (count + i) / 2 + i % 2 * count) \
    X(ARM_UNZIP_EVEN,     2 * i) \
    X(ARM_UNZIP_ODD,      2 * i + 1) \
    X(ARM_TRANSPOSE_EVEN, (i & ~1) + i % 2 * count) \
    X(ARM_TRANSPOSE_ODD,  (i | 1) + i % 2 * count) \
    X(ARM_EXTRACT,        i + (k & (count - 1))) \
    X(ARM_REVERSE,        i ^ (k & (count - 1)))

#define ARM_OPERATIONS(X) \
    X(ARM_DIFFERENCE,             "vvv") \
    X(ARM_HALF_SUM,               "vvv") \
    X(ARM_HALF_SUM_ROUNDED,       "vvv") \
    X(ARM_HALF_DIFFERENCE,        "vvv") \
    X(ARM_ABSOLUTE_SATURATE,      "vv") \
    X(ARM_NEGATE_SATURATE,        "vv") \
    X(ARM_ADD_OPPOSITE,           "vvv") /* saturates; b has the other signedness */ \
    X(ARM_MAXIMUM,                "vvv") \
    X(ARM_MINIMUM,                "vvv") \
    X(ARM_MAXIMUM_NUMBER,         "vvv") \
    X(ARM_MINIMUM_NUMBER,         "vvv") \
    X(ARM_ADD_PAIRS,              "vvv") \
    X(ARM_MAXIMUM_PAIRS,          "vvv") \
    X(ARM_MINIMUM_PAIRS,          "vvv") \
    X(ARM_MAXIMUM_NUMBER_PAIRS,   "vvv") \
    X(ARM_MINIMUM_NUMBER_PAIRS,   "vvv") \
    X(ARM_DOUBLED_HIGH,           "vvv") \
    X(ARM_DOUBLED_HIGH_ROUNDED,   "vvv") \
    X(ARM_MULTIPLY_EXTENDED,      "vvv") \
    X(ARM_POLYNOMIAL,             "vvv") /* of 16-bit lanes, multiplies their low bytes */ \
    X(ARM_RECIPROCAL,             "vv") \
    X(ARM_RECIPROCAL_ROOT,        "vv") \
    X(ARM_RECIPROCAL_STEP,        "vvv") \
    X(ARM_RECIPROCAL_ROOT_STEP,   "vvv") \
    X(ARM_RECIPROCAL_EXPONENT,    "vv") /* of the first lane */ \
    X(ARM_ROUND_AWAY,             "vv") \
    X(ARM_ROUND_TO_ODD_SINGLE,    "vv") /* the lanes stay doubles */ \
    X(ARM_SHIFT,                  "vvv") /* in these four, a negative count shifts right */ \
    X(ARM_SHIFT_ROUNDED,          "vvv") \
    X(ARM_SHIFT_SATURATE,         "vvv") \
    X(ARM_SHIFT_ROUNDED_SATURATE, "vvv") \
    X(ARM_LEADING_SIGNS,          "vv") \
    X(ARM_LEADING_ZEROS,          "vv") \
    X(ARM_POPULATION_COUNT,       "vv") \
    X(ARM_REVERSE_BITS,           "vv") \
    X(ARM_LOOK_UP,                "vvv") \
    X(ARM_REVERSE_WORD,           "ss") \
    X(ARM_CRC32,                  "iis") \
    X(ARM_CRC32C,                 "iis") \
    X(ARM_YIELD,                  "-")

#define LANES_SHORT_BITS(X, ...) X(UINT8, __VA_ARGS__) X(UINT16, __VA_ARGS__) X(UINT32, __VA_ARGS__)
#define LANES_SHORT_SIGNED(X, ...) X(INT8, __VA_ARGS__) X(INT16, __VA_ARGS__) X(INT32, __VA_ARGS__)
#define LANES_MIDDLE_SIGNED(X, ...) X(INT16, __VA_ARGS__) X(INT32, __VA_ARGS__)
#define ARM_FORM(lane, X, id, ...) X(id, lane, __VA_ARGS__)
/* LLVM mostly names an intrinsic after its instruction. */
#define ARM_NEON(X, id, lanes, syntax, name) LANES_##lanes(ARM_FORM, X, id, "aarch64.neon." name, syntax, name)
#define ARM_BY_SIGN(X, id, size, stem) \
    ARM_NEON(X, id, size##SIGNED, BINARY, "s" stem) ARM_NEON(X, id, size##BITS, BINARY, "u" stem)

/* Each operation's instruction for a lane: LLVM's intrinsic, after "llvm.", and then the syntax and the name of the
 * instruction that the helper runs. Without an intrinsic, compiled code calls the helper. */
#define ARM_VECTOR_FORMS(X) \
    ARM_BY_SIGN(X, ARM_DIFFERENCE,             SHORT_, "abd") \
    ARM_BY_SIGN(X, ARM_HALF_SUM,               SHORT_, "hadd") \
    ARM_BY_SIGN(X, ARM_HALF_SUM_ROUNDED,       SHORT_, "rhadd") \
    ARM_BY_SIGN(X, ARM_HALF_DIFFERENCE,        SHORT_, "hsub") \
    ARM_BY_SIGN(X, ARM_MAXIMUM_PAIRS,          SHORT_, "maxp") \
    ARM_BY_SIGN(X, ARM_MINIMUM_PAIRS,          SHORT_, "minp") \
    ARM_BY_SIGN(X, ARM_SHIFT,                  ,       "shl") \
    ARM_BY_SIGN(X, ARM_SHIFT_ROUNDED,          ,       "rshl") \
    ARM_BY_SIGN(X, ARM_SHIFT_SATURATE,         ,       "qshl") \
    ARM_BY_SIGN(X, ARM_SHIFT_ROUNDED_SATURATE, ,       "qrshl") \
    ARM_NEON(X, ARM_ABSOLUTE_SATURATE,    SIGNED,        UNARY,  "sqabs") \
    ARM_NEON(X, ARM_NEGATE_SATURATE,      SIGNED,        UNARY,  "sqneg") \
    ARM_NEON(X, ARM_ADD_OPPOSITE,         SIGNED,        UPDATE, "suqadd") \
    ARM_NEON(X, ARM_ADD_OPPOSITE,         BITS,          UPDATE, "usqadd") \
    ARM_NEON(X, ARM_ADD_PAIRS,            BITS,          BINARY, "addp") \
    ARM_NEON(X, ARM_DOUBLED_HIGH,         MIDDLE_SIGNED, BINARY, "sqdmulh") \
    ARM_NEON(X, ARM_DOUBLED_HIGH_ROUNDED, MIDDLE_SIGNED, BINARY, "sqrdmulh") \
    ARM_NEON(X, ARM_LEADING_SIGNS,        SHORT_SIGNED,  UNARY,  "cls") \
    ARM_NEON(X, ARM_DIFFERENCE,           FLOATS,        BINARY, "fabd") \
    ARM_NEON(X, ARM_MAXIMUM,              FLOATS,        BINARY, "fmax") \
    ARM_NEON(X, ARM_MINIMUM,              FLOATS,        BINARY, "fmin") \
    ARM_NEON(X, ARM_MAXIMUM_NUMBER,       FLOATS,        BINARY, "fmaxnm") \
    ARM_NEON(X, ARM_MINIMUM_NUMBER,       FLOATS,        BINARY, "fminnm") \
    ARM_NEON(X, ARM_ADD_PAIRS,            FLOATS,        BINARY, "faddp") \
    ARM_NEON(X, ARM_MAXIMUM_PAIRS,        FLOATS,        BINARY, "fmaxp") \
    ARM_NEON(X, ARM_MINIMUM_PAIRS,        FLOATS,        BINARY, "fminp") \
    ARM_NEON(X, ARM_MAXIMUM_NUMBER_PAIRS, FLOATS,        BINARY, "fmaxnmp") \
    ARM_NEON(X, ARM_MINIMUM_NUMBER_PAIRS, FLOATS,        BINARY, "fminnmp") \
    ARM_NEON(X, ARM_MULTIPLY_EXTENDED,    FLOATS,        BINARY, "fmulx") \
    ARM_NEON(X, ARM_RECIPROCAL,           FLOATS,        UNARY,  "frecpe") \
    ARM_NEON(X, ARM_RECIPROCAL_ROOT,      FLOATS,        UNARY,  "frsqrte") \
    ARM_NEON(X, ARM_RECIPROCAL_STEP,      FLOATS,        BINARY, "frecps") \
    ARM_NEON(X, ARM_RECIPROCAL_ROOT_STEP, FLOATS,        BINARY, "frsqrts") \
    LANES_FLOATS(ARM_FORM, X, ARM_ROUND_AWAY,        "round", UNARY, "frinta") \
    LANES_SHORT_BITS(ARM_FORM, X, ARM_LEADING_ZEROS, "ctlz",  UNARY, "clz") \
    X(ARM_RECIPROCAL,          UINT32,  "aarch64.neon.urecpe",  UNARY,  "urecpe") \
    X(ARM_RECIPROCAL_ROOT,     UINT32,  "aarch64.neon.ursqrte", UNARY,  "ursqrte") \
    X(ARM_POLYNOMIAL,          UINT8,   "aarch64.neon.pmul",    BINARY, "pmul") \
    X(ARM_POPULATION_COUNT,    UINT8,   "ctpop",                UNARY,  "cnt") \
    X(ARM_REVERSE_BITS,        UINT8,   "bitreverse",           UNARY,  "rbit") \
    X(ARM_LOOK_UP,             UINT8,   "aarch64.neon.tbl1",    TEXT,   "tbl %0.16b, {%1.16b}, %2.16b") \
    X(ARM_POLYNOMIAL,          UINT16,  0, TEXT, "xtn v0.8b, %1.8h; xtn %0.8b, %2.8h; pmull %0.8h, v0.8b, %0.8b") \
    X(ARM_RECIPROCAL_EXPONENT, FLOAT32, 0, TEXT, "frecpx %s0, %s1") \
    X(ARM_RECIPROCAL_EXPONENT, FLOAT64, 0, TEXT, "frecpx %d0, %d1") \
    X(ARM_ROUND_TO_ODD_SINGLE, FLOAT64, 0, TEXT, "fcvtxn %0.2s, %1.2d; fcvtl %0.2d, %0.2s")

/* The same for those that take no vector, with C over the operands a and b. */
#define ARM_SCALAR_FORMS(X) \
    X(ARM_REVERSE_WORD, UINT32, "bitreverse",      (int32_t)__builtin_bitreverse32(a)) \
    X(ARM_REVERSE_WORD, UINT64, "bitreverse",      __builtin_bitreverse64(a)) \
    X(ARM_CRC32,        UINT8,  "aarch64.crc32b",  (int32_t)__builtin_arm_crc32b(a, b)) \
    X(ARM_CRC32,        UINT16, "aarch64.crc32h",  (int32_t)__builtin_arm_crc32h(a, b)) \
    X(ARM_CRC32,        UINT32, "aarch64.crc32w",  (int32_t)__builtin_arm_crc32w(a, b)) \
    X(ARM_CRC32,        UINT64, "aarch64.crc32x",  (int32_t)__builtin_arm_crc32d(a, b)) \
    X(ARM_CRC32C,       UINT8,  "aarch64.crc32cb", (int32_t)__builtin_arm_crc32cb(a, b)) \
    X(ARM_CRC32C,       UINT16, "aarch64.crc32ch", (int32_t)__builtin_arm_crc32ch(a, b)) \
    X(ARM_CRC32C,       UINT32, "aarch64.crc32cw", (int32_t)__builtin_arm_crc32cw(a, b)) \
    X(ARM_CRC32C,       UINT64, "aarch64.crc32cx", (int32_t)__builtin_arm_crc32cd(a, b)) \
    X(ARM_YIELD,        UINT8,  0,                 (__builtin_arm_yield(), 0))

#define ARM_FORMS(X) ARM_VECTOR_FORMS(X) ARM_SCALAR_FORMS(X)
// clang-format on
