/* The methods of System.Runtime.Intrinsics.X86 that take no vector. LLVM finds BMI1's instructions in plain arithmetic.
 */
#include "ir/vector/expand.h"

static IrValue first(const Expansion *expansion) {
    return intrinsic_argument(expansion, 0);
}

/* Of the first argument's type. */
static IrValue number(Expansion *expansion, int64_t value) {
    return ir_constant(expansion->function, ir_type(expansion->function, first(expansion)), (uint64_t)value);
}

static IrValue emit(Expansion *expansion, VectorOperation operation, Lane lane, IrValue a, IrValue b, IrValue c) {
    return VECTOR_EMIT(expansion, operation, ((VectorForm){lane, VECTOR_BLOCK_SIZE}), a, b, c);
}

static Lane lane_of_parameter(const Expansion *expansion, uint32_t index) {
    return lane_of_type(intrinsic_parameter(expansion, index));
}

static bool without_operands(Expansion *expansion) {
    emit(expansion, expansion->variant, LANE_UINT8, IR_NO_VALUE, IR_NO_VALUE, IR_NO_VALUE);
    return true;
}

static bool binary(Expansion *expansion) {
    return intrinsic_give(expansion, emit(expansion, expansion->variant, lane_of_parameter(expansion, 1),
                                          first(expansion), intrinsic_argument(expansion, 1), IR_NO_VALUE));
}

static bool identify(Expansion *expansion) {
    emit(expansion, VECTOR_IDENTIFY, LANE_UINT32, first(expansion), intrinsic_argument(expansion, 1),
         intrinsic_argument(expansion, 2));
    return true;
}

static bool prefetch(Expansion *expansion) {
    emit(expansion, VECTOR_PREFETCH, LANE_UINT8, first(expansion), ir_int32(expansion->function, expansion->variant),
         IR_NO_VALUE);
    return true;
}

static bool count_bits(Expansion *expansion) {
    IrType type = ir_type(expansion->function, first(expansion));
    return intrinsic_give(expansion, ir_unary(expansion->builder, expansion->variant, type, first(expansion)));
}

static bool highest_bit(Expansion *expansion) {
    IrValue top = number(expansion, (int64_t)intrinsic_parameter(expansion, 0)->value_size * 8 - 1);
    return count_bits(expansion) &&
           intrinsic_give(expansion, ir_binary(expansion->builder, IR_XOR, expansion->result.value, top));
}

static bool and_not(Expansion *expansion) {
    IrValue complement = ir_binary(expansion->builder, IR_XOR, first(expansion), number(expansion, -1));
    return intrinsic_give(expansion,
                          ir_binary(expansion->builder, IR_AND, complement, intrinsic_argument(expansion, 1)));
}

static bool lowest_bit(Expansion *expansion) {
    IrValue negated = ir_binary(expansion->builder, IR_SUBTRACT, number(expansion, 0), first(expansion));
    return intrinsic_give(expansion, ir_binary(expansion->builder, IR_AND, first(expansion), negated));
}

/* The variant is the IrOperation. */
static bool combine_with_predecessor(Expansion *expansion) {
    IrValue predecessor = ir_binary(expansion->builder, IR_SUBTRACT, first(expansion), number(expansion, 1));
    return intrinsic_give(expansion, ir_binary(expansion->builder, expansion->variant, first(expansion), predecessor));
}

/* The overload that takes a start and a length has IL that calls the other. */
static bool extract_field(Expansion *expansion) {
    if (expansion->signature->parameters.count != 2)
        return false;
    Lane lane = lane_of_parameter(expansion, 0);
    IrValue control = intrinsic_argument(expansion, 1);
    if (lane == LANE_UINT64)
        control = stub_widen(expansion->builder, control, false);
    return intrinsic_give(expansion,
                          emit(expansion, VECTOR_EXTRACT_FIELD, lane, first(expansion), control, IR_NO_VALUE));
}

static IrValue high_product(Expansion *expansion, IrValue a, IrValue b) {
    IrBuilder *builder = expansion->builder;
    if (ir_type(expansion->function, a) == IR_INT64)
        return ir_binary(builder, IR_MULTIPLY_HIGH_UNSIGNED, a, b);
    IrValue product = ir_binary(builder, IR_MULTIPLY, stub_widen(builder, a, false), stub_widen(builder, b, false));
    return ir_unary(builder, IR_TRUNCATE, IR_INT32,
                    ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, product, ir_int32(expansion->function, 32)));
}

static bool multiply_wide(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    IrValue a = first(expansion), b = intrinsic_argument(expansion, 1);
    intrinsic_give(expansion, high_product(expansion, a, b));
    if (expansion->signature->parameters.count == 3) {
        IrValue low = intrinsic_argument(expansion, 2);
        ir_check_null(builder, low);
        ir_store(builder, expansion->signature->result->scalar, low, 0, ir_binary(builder, IR_MULTIPLY, a, b),
                 ALIAS_ANY);
    }
    return true;
}

/* `sign` is 0 or -1. */
static IrValue apply_sign(IrBuilder *builder, IrValue value, IrValue sign) {
    return ir_binary(builder, IR_SUBTRACT, ir_binary(builder, IR_XOR, value, sign), sign);
}

static IrValue sign_of(IrBuilder *builder, IrValue value) {
    return ir_binary(builder, IR_SHIFT_RIGHT, value, ir_int32(builder->function, 63));
}

static IrValue divide_unsigned(Expansion *expansion, IrValue low, IrValue high, IrValue divisor) {
    ir_check(expansion->builder, IR_EQUAL, divisor, ir_int64(expansion->function, 0), FAULT_DIVIDE_BY_ZERO);
    ir_check(expansion->builder, IR_GREATER_OR_EQUAL_UNSIGNED, high, divisor, FAULT_OVERFLOW);
    return emit(expansion, VECTOR_DIVIDE_WIDE, LANE_UINT64, low, high, divisor);
}

static IrValue divide_signed(Expansion *expansion, IrValue low, IrValue high, IrValue divisor) {
    IrBuilder *builder = expansion->builder;
    IrValue sign = sign_of(builder, high), divisor_sign = sign_of(builder, divisor);
    IrValue carries = stub_widen(builder, ir_compare(builder, IR_EQUAL, low, ir_int64(expansion->function, 0)), false);
    high =
        ir_binary(builder, IR_ADD, ir_binary(builder, IR_XOR, high, sign), ir_binary(builder, IR_AND, sign, carries));
    IrValue magnitude =
        divide_unsigned(expansion, apply_sign(builder, low, sign), high, apply_sign(builder, divisor, divisor_sign));
    sign = ir_binary(builder, IR_XOR, sign, divisor_sign);
    IrValue most = ir_binary(builder, IR_SUBTRACT, ir_int64(expansion->function, INT64_MAX), sign);
    ir_check(builder, IR_GREATER_UNSIGNED, magnitude, most, FAULT_OVERFLOW);
    return apply_sign(builder, magnitude, sign);
}

static IrValue divide_halves(Expansion *expansion, bool is_signed, IrValue low, IrValue high, IrValue divisor) {
    IrBuilder *builder = expansion->builder;
    if (ir_type(expansion->function, low) == IR_INT64)
        return (is_signed ? divide_signed : divide_unsigned)(expansion, low, high, divisor);
    IrValue raised =
        ir_binary(builder, IR_SHIFT_LEFT, stub_widen(builder, high, false), ir_int32(expansion->function, 32));
    low = ir_binary(builder, IR_OR, raised, stub_widen(builder, low, false));
    high = is_signed ? sign_of(builder, low) : ir_int64(expansion->function, 0);
    IrValue wide = divide_halves(expansion, is_signed, low, high, stub_widen(builder, divisor, is_signed));
    IrValue quotient = ir_unary(builder, IR_TRUNCATE, IR_INT32, wide);
    ir_check(builder, IR_NOT_EQUAL, stub_widen(builder, quotient, is_signed), wide, FAULT_OVERFLOW);
    return quotient;
}

static bool divide_with_remainder(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    Type *pair = expansion->signature->result, *type = intrinsic_parameter(expansion, 2);
    IrValue low = first(expansion), divisor = intrinsic_argument(expansion, 2);
    IrValue quotient =
        divide_halves(expansion, intrinsic_is_signed(type), low, intrinsic_argument(expansion, 1), divisor);
    IrValue remainder = ir_binary(builder, IR_SUBTRACT, low, ir_binary(builder, IR_MULTIPLY, quotient, divisor));
    IrValue result = ir_slot_for(expansion->function, pair);
    ir_store(builder, type->scalar, result, stub_field_offset(pair, "Item1"), quotient, ALIAS_ANY);
    ir_store(builder, type->scalar, result, stub_field_offset(pair, "Item2"), remainder, ALIAS_ANY);
    return intrinsic_give(expansion, result);
}

static bool keep_il(UNUSED Expansion *expansion) {
    return false;
}

const Intrinsic x86_scalar_methods[] = {
    {"get_IsSupported", intrinsic_constant, true},
    {"CpuId", keep_il, 0},
    {"__cpuidex", identify, 0},
    {"Pause", without_operands, VECTOR_PAUSE},
    {"LoadFence", without_operands, VECTOR_LOAD_FENCE},
    {"StoreFence", without_operands, VECTOR_STORE_FENCE},
    {"MemoryFence", without_operands, VECTOR_MEMORY_FENCE},
    {"Prefetch0", prefetch, 3},
    {"Prefetch1", prefetch, 2},
    {"Prefetch2", prefetch, 1},
    {"PrefetchNonTemporal", prefetch, 0},
    {"PopCount", count_bits, IR_POPULATION_COUNT},
    {"LeadingZeroCount", count_bits, IR_LEADING_ZEROS},
    {"TrailingZeroCount", count_bits, IR_TRAILING_ZEROS},
    {"BitScanForward", count_bits, IR_TRAILING_ZEROS},
    {"BitScanReverse", highest_bit, IR_LEADING_ZEROS},
    {"AndNot", and_not, 0},
    {"ExtractLowestSetBit", lowest_bit, 0},
    {"GetMaskUpToLowestSetBit", combine_with_predecessor, IR_XOR},
    {"ResetLowestSetBit", combine_with_predecessor, IR_AND},
    {"BitFieldExtract", extract_field, 0},
    {"ZeroHighBits", binary, VECTOR_CLEAR_HIGH_BITS},
    {"ParallelBitDeposit", binary, VECTOR_DEPOSIT_BITS},
    {"ParallelBitExtract", binary, VECTOR_EXTRACT_BITS},
    {"Crc32", binary, VECTOR_CRC32},
    {"MultiplyNoFlags", multiply_wide, 0},
    {"DivRem", divide_with_remainder, 0},
    {0},
};
