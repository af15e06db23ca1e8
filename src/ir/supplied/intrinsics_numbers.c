/* Intrinsics that are an arithmetic operation or two. The variant is the operation, where there is a choice. */
#include "ir/supplied/intrinsic.h"

static IrType result_type(const Expansion *expansion) {
    return ir_type_of_scalar(expansion->signature->result->scalar);
}

/* Declines the overloads for other types, and those that take more. */
static bool float_operation(Expansion *expansion) {
    uint32_t count = expansion->signature->parameters.count;
    if (!scalar_is_float(expansion->signature->result->scalar) ||
        (int)count != ir_operations[expansion->variant].operand_count)
        return false;
    IrValue operands[3];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = intrinsic_argument(expansion, i);
    IrInstruction prototype = {.operation = expansion->variant};
    return intrinsic_give(expansion, ir_emit(expansion->builder, result_type(expansion), prototype, operands, count));
}

/* The exact value is a permitted estimate. */
static bool reciprocal(Expansion *expansion) {
    IrType type = result_type(expansion);
    IrValue divisor = ir_unary(expansion->builder, expansion->variant, type, intrinsic_argument(expansion, 0));
    return intrinsic_give(expansion,
                          ir_binary(expansion->builder, IR_DIVIDE, ir_float(expansion->function, type, 1), divisor));
}

static bool convert_to_integer(Expansion *expansion) {
    Type *type = expansion->signature->result;
    if (!scalar_is_integer(type->scalar))
        return false;
    bool goes_through_signed = intrinsic_is_signed(type) || type->value_size < sizeof(int32_t);
    IrValue value = ir_unary(expansion->builder, goes_through_signed ? IR_FLOAT_TO_INTEGER : IR_FLOAT_TO_UNSIGNED,
                             result_type(expansion), intrinsic_argument(expansion, 0));
    return intrinsic_give(expansion, stub_narrow(expansion->builder, type->scalar, value));
}

/* The overloads that give the high half of two 64-bit factors, and store the low half. */
static bool big_multiply(Expansion *expansion) {
    if (expansion->signature->parameters.count != 3 || intrinsic_parameter(expansion, 0)->scalar != SCALAR_INT64 ||
        intrinsic_parameter(expansion, 1)->scalar != SCALAR_INT64)
        return false;
    IrBuilder *builder = expansion->builder;
    IrValue a = intrinsic_argument(expansion, 0), b = intrinsic_argument(expansion, 1);
    IrOperation high = intrinsic_is_signed(expansion->signature->result) ? IR_MULTIPLY_HIGH : IR_MULTIPLY_HIGH_UNSIGNED;
    intrinsic_give(expansion, ir_binary(builder, high, a, b));
    ir_check_null(builder, intrinsic_argument(expansion, 2));
    ir_store(builder, SCALAR_INT64, intrinsic_argument(expansion, 2), 0, ir_binary(builder, IR_MULTIPLY, a, b),
             ALIAS_ANY);
    return true;
}

static IrValue count_bits_of(IrBuilder *builder, IrOperation operation, IrValue value) {
    IrType type = ir_type(builder->function, value);
    IrValue count = ir_unary(builder, operation, type, value);
    return type == IR_INT64 ? ir_unary(builder, IR_TRUNCATE, IR_INT32, count) : count;
}

static bool count_bits(Expansion *expansion) {
    return intrinsic_give(expansion,
                          count_bits_of(expansion->builder, expansion->variant, intrinsic_argument(expansion, 0)));
}

/* The logarithm of 0 is defined as 0. */
static bool log2_of_integer(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    IrValue value = intrinsic_argument(expansion, 0);
    IrType type = ir_type(expansion->function, value);
    IrValue odd = ir_binary(builder, IR_OR, value, ir_constant(expansion->function, type, 1));
    IrValue top_bit = ir_int32(expansion->function, type == IR_INT64 ? 63 : 31);
    return intrinsic_give(expansion,
                          ir_binary(builder, IR_XOR, count_bits_of(builder, IR_LEADING_ZEROS, odd), top_bit));
}

static bool reverse_bytes(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    Scalar scalar = expansion->signature->result->scalar;
    if (!scalar_is_integer(scalar) || scalar_size(scalar) == 1)
        return false;
    IrValue value = ir_unary(builder, IR_BYTE_SWAP, result_type(expansion), intrinsic_argument(expansion, 0));
    if (scalar_size(scalar) == sizeof(int16_t))
        value = ir_binary(builder, scalar == SCALAR_INT16 ? IR_SHIFT_RIGHT : IR_SHIFT_RIGHT_UNSIGNED, value,
                          ir_int32(expansion->function, 16));
    return intrinsic_give(expansion, value);
}

static bool enums_equal(Expansion *expansion) {
    return scalar_is_integer(intrinsic_parameter(expansion, 0)->scalar) &&
           intrinsic_give(expansion, ir_compare(expansion->builder, IR_EQUAL, intrinsic_argument(expansion, 0),
                                                intrinsic_argument(expansion, 1)));
}

/* As CompareTo of the underlying type, which for the small ones is a difference. */
static bool compare_enums(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    Type *type = intrinsic_parameter(expansion, 0);
    if (!scalar_is_integer(type->scalar))
        return false;
    IrValue a = intrinsic_argument(expansion, 0), b = intrinsic_argument(expansion, 1);
    if (type->value_size < sizeof(int32_t))
        return intrinsic_give(expansion, ir_binary(builder, IR_SUBTRACT, a, b));
    IrCondition less = intrinsic_is_signed(type) ? IR_LESS : IR_LESS_UNSIGNED;
    IrValue is_above = ir_compare(builder, less, b, a);
    return intrinsic_give(expansion, ir_binary(builder, IR_SUBTRACT, is_above, ir_compare(builder, less, a, b)));
}

static Type *boxed_type(const Expansion *expansion, uint32_t index) {
    const IrValueInfo *info = ir_value(expansion->function, intrinsic_argument(expansion, index));
    return info->kind == VALUE_REGISTER && info->is_exact && info->is_not_null ? info->static_type : NULL;
}

/* Reads the two boxes, which the optimiser then removes. */
static bool has_flag(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    Type *type = boxed_type(expansion, 0);
    if (!type || type != boxed_type(expansion, 1) || !scalar_is_integer(type->scalar))
        return false;
    IrValue value = ir_load(builder, type->scalar, intrinsic_argument(expansion, 0), OBJECT_DATA_OFFSET, ALIAS_ANY);
    IrValue flag = ir_load(builder, type->scalar, intrinsic_argument(expansion, 1), OBJECT_DATA_OFFSET, ALIAS_ANY);
    return intrinsic_give(expansion, ir_compare(builder, IR_EQUAL, ir_binary(builder, IR_AND, value, flag), flag));
}

// clang-format off
#define MATH_METHODS \
    {"Sqrt", float_operation, IR_SQUARE_ROOT}, \
    {"Abs", float_operation, IR_ABSOLUTE}, \
    {"Floor", float_operation, IR_FLOOR}, \
    {"Ceiling", float_operation, IR_CEILING}, \
    {"Round", float_operation, IR_ROUND_TO_EVEN}, \
    {"Truncate", float_operation, IR_ROUND_TO_ZERO}, \
    {"FusedMultiplyAdd", float_operation, IR_FUSED_MULTIPLY_ADD}, \
    {"ReciprocalEstimate", reciprocal, IR_MOVE}, \
    {"ReciprocalSqrtEstimate", reciprocal, IR_SQUARE_ROOT}

#define FLOAT_METHODS \
    {"MultiplyAddEstimate", float_operation, IR_FUSED_MULTIPLY_ADD}, \
    {"ConvertToIntegerNative", convert_to_integer, 0}

const IntrinsicClass intrinsics_of_numbers[] = {
    INTRINSIC_CLASS("System", "Math", MATH_METHODS, {"BigMul", big_multiply, 0}),
    INTRINSIC_CLASS("System", "MathF", MATH_METHODS),
    INTRINSIC_CLASS("System", "Double", FLOAT_METHODS),
    INTRINSIC_CLASS("System", "Single", FLOAT_METHODS),
    INTRINSIC_CLASS("System", "Enum", {"HasFlag", has_flag, 0}),
    INTRINSIC_CLASS("System.Numerics", "BitOperations",
        {"PopCount", count_bits, IR_POPULATION_COUNT},
        {"LeadingZeroCount", count_bits, IR_LEADING_ZEROS},
        {"TrailingZeroCount", count_bits, IR_TRAILING_ZEROS},
        {"Log2", log2_of_integer, 0}),
    INTRINSIC_CLASS("System.Buffers.Binary", "BinaryPrimitives", {"ReverseEndianness", reverse_bytes, 0}),
    INTRINSIC_CLASS("System.Runtime.CompilerServices", "RuntimeHelpers",
        {"EnumEquals", enums_equal, 0},
        {"EnumCompareTo", compare_enums, 0}),
    {0},
};
// clang-format on
