/* The methods of System.Runtime.Intrinsics.X86 that work on vectors. A name means the same in every instruction set, so
 * one table serves them all, and the signature tells the overloads apart. Hints are dropped: aligned and non-temporal
 * accesses are ordinary ones. */
#include "ir/vector/expand.h"

#include <string.h>

enum { FIRST_LANE = 1, ODD_LANES = 0xAA, EVEN_LANES = 0x55 };

static VectorForm subject(const Expansion *expansion) {
    return vector_subject(expansion->signature);
}

static VectorForm result_form(const Expansion *expansion) {
    return vector_form(expansion->signature->result);
}

static uint32_t last_index(const Expansion *expansion) {
    return expansion->signature->parameters.count - 1;
}

static IrValue argument(const Expansion *expansion, uint32_t index) {
    return intrinsic_argument(expansion, index);
}

static IrValue masked_argument(Expansion *expansion, uint32_t index, uint32_t mask) {
    return ir_binary(expansion->builder, IR_AND, argument(expansion, index),
                     ir_int32(expansion->function, (int32_t)mask));
}

/* What a pointer points at, or a vector. */
static IrValue argument_address(Expansion *expansion, uint32_t index) {
    if (!vector_is_parameter(expansion, index))
        ir_check_null(expansion->builder, argument(expansion, index));
    return argument(expansion, index);
}

static IrValue permute(Expansion *expansion, VectorOperation pattern, VectorForm form, IrValue a, IrValue b, int k) {
    return VECTOR_EMIT(expansion, pattern, form, a, b, ir_int32(expansion->function, k));
}

/* Keeps the first lane of the result so far, and takes the others from the first argument. */
static bool keep_first_lane(Expansion *expansion) {
    return intrinsic_give(expansion, permute(expansion, VECTOR_BLEND, subject(expansion), argument(expansion, 0),
                                             expansion->result.value, FIRST_LANE));
}

/* Arithmetic. */

static bool binary_scalar(Expansion *expansion) {
    return vector_expand_lanes(expansion) && keep_first_lane(expansion);
}

static bool unary_scalar(Expansion *expansion) {
    IrValue all =
        VECTOR_EMIT(expansion, expansion->variant, subject(expansion), argument(expansion, last_index(expansion)));
    return intrinsic_give(expansion, all) && keep_first_lane(expansion);
}

static bool add_subtract(Expansion *expansion) {
    VectorForm form = subject(expansion);
    IrValue a = argument(expansion, 0), b = argument(expansion, 1);
    IrValue difference = VECTOR_EMIT(expansion, VECTOR_SUBTRACT, form, a, b);
    IrValue sum = VECTOR_EMIT(expansion, VECTOR_ADD, form, a, b);
    return intrinsic_give(expansion, permute(expansion, VECTOR_BLEND, form, difference, sum, ODD_LANES));
}

/* Of integers, the even lanes give products of twice the width. */
static bool multiply(Expansion *expansion) {
    Lane lane = subject(expansion).lane;
    if (lane_is_float(lane))
        return vector_expand_lanes(expansion);
    VectorForm wide = result_form(expansion);
    IrValue half = ir_int32(expansion->function, 32), factors[2];
    for (uint32_t i = 0; i < COUNT_OF(factors); i++) {
        IrValue raised = VECTOR_EMIT(expansion, VECTOR_SHIFT_LEFT, wide, argument(expansion, i), half);
        factors[i] = VECTOR_EMIT(expansion, VECTOR_SHIFT_RIGHT, wide, raised, half);
    }
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, VECTOR_MULTIPLY, wide, factors[0], factors[1]));
}

enum { NEGATES_PRODUCT = 1, NEGATES_ADDEND = 2 };

static IrValue fuse(Expansion *expansion, int signs) {
    VectorForm form = subject(expansion);
    IrValue a = argument(expansion, 0), c = argument(expansion, 2);
    if (signs & NEGATES_PRODUCT)
        a = VECTOR_EMIT(expansion, VECTOR_NEGATE, form, a);
    if (signs & NEGATES_ADDEND)
        c = VECTOR_EMIT(expansion, VECTOR_NEGATE, form, c);
    return VECTOR_EMIT(expansion, VECTOR_FUSED_MULTIPLY_ADD, form, a, argument(expansion, 1), c);
}

static bool fused(Expansion *expansion) {
    return intrinsic_give(expansion, fuse(expansion, expansion->variant));
}

static bool fused_scalar(Expansion *expansion) {
    return fused(expansion) && keep_first_lane(expansion);
}

/* The variant has the lanes that add. */
static bool fused_alternating(Expansion *expansion) {
    IrValue difference = fuse(expansion, NEGATES_ADDEND), sum = fuse(expansion, 0);
    return intrinsic_give(expansion,
                          permute(expansion, VECTOR_BLEND, subject(expansion), difference, sum, expansion->variant));
}

/* Bits. */

/* x86 complements the first operand. */
static IrValue and_not_of_arguments(Expansion *expansion) {
    return VECTOR_EMIT(expansion, VECTOR_AND_NOT, vector_as_bits(subject(expansion)), argument(expansion, 1),
                       argument(expansion, 0));
}

static bool and_not(Expansion *expansion) {
    return intrinsic_give(expansion, and_not_of_arguments(expansion));
}

/* Of floats, only the signs are tested. */
static IrValue is_clear(Expansion *expansion, IrValue vector) {
    VectorForm form = subject(expansion);
    if (lane_is_float(form.lane))
        return ir_compare(expansion->builder, IR_EQUAL, vector_sign_bits(expansion, form, vector),
                          ir_int32(expansion->function, 0));
    form.lane = LANE_UINT8;
    return vector_all_set(expansion, form,
                          vector_compare(expansion, form, RELATION_EQUAL, vector, vector_zero(expansion, form.size)));
}

static IrValue are_disjoint(Expansion *expansion) {
    return is_clear(expansion, VECTOR_EMIT(expansion, VECTOR_AND, vector_as_bits(subject(expansion)),
                                           argument(expansion, 0), argument(expansion, 1)));
}

static bool test_zero(Expansion *expansion) {
    return intrinsic_give(expansion, are_disjoint(expansion));
}

static bool test_carry(Expansion *expansion) {
    return intrinsic_give(expansion, is_clear(expansion, and_not_of_arguments(expansion)));
}

static bool test_neither(Expansion *expansion) {
    IrValue zero = are_disjoint(expansion), carry = is_clear(expansion, and_not_of_arguments(expansion));
    IrValue either = ir_binary(expansion->builder, IR_OR, zero, carry);
    return intrinsic_give(expansion,
                          ir_compare(expansion->builder, IR_EQUAL, either, ir_int32(expansion->function, 0)));
}

/* The count is an immediate, or the low 64 bits of a vector, and may exceed the lane's width. */
static bool shift_all(Expansion *expansion, VectorForm form) {
    IrValue count = argument(expansion, 1);
    const IrValueInfo *info = ir_value(expansion->function, count);
    VectorOperation operation = expansion->variant;
    if (info->kind == VALUE_CONSTANT && info->bits < (uint64_t)lane_size(form.lane) * 8)
        operation = operation == VECTOR_SHIFT_ALL_LEFT ? VECTOR_SHIFT_LEFT : VECTOR_SHIFT_RIGHT;
    else if (!vector_is_parameter(expansion, 1))
        count = VECTOR_EMIT(expansion, VECTOR_BROADCAST, ((VectorForm){LANE_UINT64, VECTOR_BLOCK_SIZE}),
                            stub_widen(expansion->builder, count, false));
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, operation, form, argument(expansion, 0), count));
}

static bool shift_logical(Expansion *expansion) {
    return shift_all(expansion, vector_as_bits(subject(expansion)));
}

static bool shift_arithmetic(Expansion *expansion) {
    return shift_all(expansion, subject(expansion));
}

/* Comparisons. */

static bool compare_scalar(Expansion *expansion) {
    return vector_expand_compare(expansion) && keep_first_lane(expansion);
}

/* The variant is an IrCondition. The ordered and unordered forms differ only in an exception that is masked. */
static bool compare_first_lanes(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    Scalar scalar = lane_scalar(subject(expansion).lane);
    IrValue a = ir_load(builder, scalar, argument(expansion, 0), 0, ALIAS_ANY);
    IrValue b = ir_load(builder, scalar, argument(expansion, 1), 0, ALIAS_ANY);
    return intrinsic_give(expansion, ir_compare(builder, expansion->variant, a, b));
}

static bool compare_by_mode(Expansion *expansion) {
    /* The RELATION_ bits of each FloatComparisonMode, from the lowest digit up. The next 16 only signal differently. */
    static const uint64_t relations = 0xF2360DC97ABE8541;
    enum { MODE_COUNT = 32, BITS_EACH = 4 };
    IrBuilder *builder = expansion->builder;
    IrFunction *function = expansion->function;
    ir_check(builder, IR_GREATER_OR_EQUAL_UNSIGNED, argument(expansion, 2), ir_int32(function, MODE_COUNT),
             FAULT_ARGUMENT_OUT_OF_RANGE);
    IrValue position = ir_binary(builder, IR_MULTIPLY, argument(expansion, 2), ir_int32(function, BITS_EACH));
    IrValue digits = ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, ir_constant(function, IR_INT64, relations), position);
    IrValue relation =
        ir_binary(builder, IR_AND, ir_unary(builder, IR_TRUNCATE, IR_INT32, digits), ir_int32(function, RELATION_ANY));
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, VECTOR_RELATE, subject(expansion), argument(expansion, 0),
                                                 argument(expansion, 1), relation));
}

static bool compare_scalar_by_mode(Expansion *expansion) {
    return compare_by_mode(expansion) && keep_first_lane(expansion);
}

/* Moving lanes. */

/* The arguments are one vector or two, and perhaps an immediate. */
static bool pattern_on(Expansion *expansion, Lane lane) {
    uint32_t last = last_index(expansion);
    IrValue immediate =
        vector_is_parameter(expansion, last) ? ir_int32(expansion->function, 0) : argument(expansion, last);
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, expansion->variant, vector_as(subject(expansion), lane),
                                                 argument(expansion, 0),
                                                 argument(expansion, vector_is_parameter(expansion, 1)), immediate));
}

static bool pattern(Expansion *expansion) {
    return pattern_on(expansion, subject(expansion).lane);
}

static bool pattern_of_bytes(Expansion *expansion) {
    return pattern_on(expansion, LANE_UINT8);
}

static bool pattern_of_words(Expansion *expansion) {
    return pattern_on(expansion, LANE_UINT64);
}

static bool shuffle(Expansion *expansion) {
    if (!vector_is_parameter(expansion, last_index(expansion)))
        return pattern(expansion);
    expansion->variant = VECTOR_PERMUTE_IN_BLOCKS;
    return vector_expand_lanes(expansion);
}

static bool move_high_to_low(Expansion *expansion) {
    return intrinsic_give(expansion, permute(expansion, VECTOR_UNPACK_HIGH, vector_as(subject(expansion), LANE_FLOAT64),
                                             argument(expansion, 1), argument(expansion, 0), 0));
}

static bool move_scalar(Expansion *expansion) {
    uint32_t last = last_index(expansion);
    IrValue upper = last ? argument(expansion, 0) : vector_zero(expansion, VECTOR_BLOCK_SIZE);
    return intrinsic_give(
        expansion, permute(expansion, VECTOR_BLEND, subject(expansion), upper, argument(expansion, last), FIRST_LANE));
}

/* The variant is 1 for the odd lanes. */
static bool duplicate(Expansion *expansion) {
    enum { EVEN_SINGLES = 0xA0, ODD_SINGLES = 0xF5, EVEN_DOUBLES = 0 };
    VectorForm form = subject(expansion);
    int k = form.lane == LANE_FLOAT64 ? EVEN_DOUBLES : expansion->variant ? ODD_SINGLES : EVEN_SINGLES;
    IrValue a = argument(expansion, 0);
    return intrinsic_give(expansion, permute(expansion, VECTOR_SHUFFLE_BLOCKS, form, a, a, k));
}

/* Integers are chosen byte by byte. */
static bool blend_variable(Expansion *expansion) {
    VectorForm form = subject(expansion);
    form.lane = lane_of_integer(lane_is_float(form.lane) ? lane_size(form.lane) : 1, true);
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, VECTOR_SELECT_BY_SIGN, form, argument(expansion, 0),
                                                 argument(expansion, 1), argument(expansion, 2)));
}

static bool extract(Expansion *expansion) {
    Type *part = expansion->signature->result;
    IrValue index = masked_argument(expansion, 1, subject(expansion).size / part->value_size - 1);
    return intrinsic_give(expansion, vector_get_part(expansion, part, argument(expansion, 0), index));
}

static bool insert(Expansion *expansion) {
    Type *part = intrinsic_parameter(expansion, 1);
    uint32_t count = subject(expansion).size / part->value_size;
    if (count == 1)
        return pattern(expansion);
    return intrinsic_give(
        expansion, vector_with_part(expansion, part, masked_argument(expansion, 2, count - 1), argument(expansion, 1)));
}

static bool broadcast_first(Expansion *expansion) {
    VectorForm form = result_form(expansion);
    IrValue value = ir_load(expansion->builder, lane_scalar(form.lane), argument_address(expansion, 0), 0, ALIAS_ANY);
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, VECTOR_BROADCAST, form, value));
}

static void copy_scalar(Expansion *expansion, Scalar scalar, IrValue to, int32_t to_offset, IrValue from,
                        int32_t offset) {
    IrValue value = ir_load(expansion->builder, scalar, from, offset, ALIAS_ANY);
    ir_store(expansion->builder, scalar, to, to_offset, value, ALIAS_ANY);
}

static IrValue load_block(Expansion *expansion, IrValue address, uint32_t size) {
    IrValue vector = vector_zero(expansion, size);
    IrInstruction move = {
        .operation = IR_VECTOR, .lane = LANE_UINT64, .vector_operation = VECTOR_MOVE, .offset = VECTOR_BLOCK_SIZE};
    ir_insert(expansion->builder, move, IR_OPERANDS(vector, address));
    return vector;
}

static bool broadcast_block(Expansion *expansion) {
    VectorForm form = vector_as(result_form(expansion), LANE_UINT64);
    IrValue lower = load_block(expansion, argument_address(expansion, 0), form.size);
    return intrinsic_give(expansion, permute(expansion, VECTOR_PERMUTE_HALVES, form, lower, lower, 0));
}

/* Memory. */

static bool load_scalar(Expansion *expansion) {
    VectorForm form = result_form(expansion);
    IrValue vector = vector_splat(expansion, form, 0);
    copy_scalar(expansion, lane_scalar(form.lane), vector, 0, argument_address(expansion, 0), 0);
    return intrinsic_give(expansion, vector);
}

/* The variant of these two is the half's offset. */
static bool load_half(Expansion *expansion) {
    vector_expand_first(expansion);
    copy_scalar(expansion, SCALAR_FLOAT64, expansion->result.value, expansion->variant, argument_address(expansion, 1),
                0);
    return true;
}

static bool store_half(Expansion *expansion) {
    copy_scalar(expansion, SCALAR_FLOAT64, argument_address(expansion, 0), 0, argument(expansion, 1),
                expansion->variant);
    return true;
}

static bool store_scalar(Expansion *expansion) {
    copy_scalar(expansion, lane_scalar(subject(expansion).lane), argument_address(expansion, 0), 0,
                argument(expansion, 1), 0);
    return true;
}

static bool store(Expansion *expansion) {
    ir_store_value(expansion->builder, intrinsic_parameter(expansion, 1), argument_address(expansion, 0), 0,
                   argument(expansion, 1), ALIAS_ANY);
    return true;
}

static IrValue load_lane(Expansion *expansion, Lane lane, IrValue vector, uint32_t index) {
    IrValue value =
        ir_load(expansion->builder, lane_scalar(lane), vector, (int32_t)(index * lane_size(lane)), ALIAS_ANY);
    return stub_widen(expansion->builder, value, true);
}

/* A lane that is masked out is read from the first argument instead, so that nothing branches. */
static IrValue mask_address(Expansion *expansion, Lane lane, uint32_t index, IrValue address) {
    IrBuilder *builder = expansion->builder;
    IrValue mask = ir_binary(builder, IR_SHIFT_RIGHT, load_lane(expansion, lane, argument(expansion, 3), index),
                             ir_int32(expansion->function, 63));
    IrValue other =
        ir_reinterpret(builder, IR_INT64, ir_offset(builder, argument(expansion, 0), (int64_t)index * lane_size(lane)));
    IrValue change = ir_binary(builder, IR_AND, ir_binary(builder, IR_XOR, address, other), mask);
    return ir_binary(builder, IR_XOR, other, change);
}

/* A load for each lane. The variant is 1 with a mask. The method's IL turns any other scale into a valid constant. */
static bool gather(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    IrValueInfo scale = *ir_value(expansion->function, argument(expansion, last_index(expansion)));
    if (scale.kind != VALUE_CONSTANT || scale.bits > sizeof(uint64_t) || __builtin_popcountll(scale.bits) != 1)
        return false;
    uint32_t base = expansion->variant;
    VectorForm form = vector_as_bits(result_form(expansion)),
               indices = vector_form(intrinsic_parameter(expansion, base + 1));
    IrValue vector = vector_splat(expansion, form, 0);
    for (uint32_t i = 0; i < MIN(vector_count(form), vector_count(indices)); i++) {
        IrValue offset =
            ir_binary(builder, IR_MULTIPLY, load_lane(expansion, indices.lane, argument(expansion, base + 1), i),
                      ir_constant(expansion->function, IR_INT64, scale.bits));
        IrValue address = ir_binary(builder, IR_ADD, argument(expansion, base), offset);
        if (expansion->variant)
            address = mask_address(expansion, form.lane, i, address);
        ir_check_null(builder, address);
        copy_scalar(expansion, lane_scalar(form.lane), vector, (int32_t)(i * lane_size(form.lane)), address, 0);
    }
    return intrinsic_give(expansion, vector);
}

/* Conversions. */

static bool extend(Expansion *expansion) {
    Type *source = intrinsic_parameter(expansion, 0);
    VectorForm result = result_form(expansion);
    Lane lane = lane_of_type(source->arguments[0]);
    IrValue vector = argument_address(expansion, 0);
    uint32_t source_size = vector_count(result) * lane_size(lane);
    if (!vector_is_parameter(expansion, 0) && source_size < VECTOR_BLOCK_SIZE) {
        vector = vector_zero(expansion, VECTOR_BLOCK_SIZE);
        copy_scalar(expansion, lane_scalar(lane_of_integer(source_size, false)), vector, 0, argument(expansion, 0), 0);
    }
    for (uint32_t size = lane_size(lane); size < lane_size(result.lane); size *= 2) {
        VectorForm step = {lane_of_integer(size, lane_is_signed(lane)),
                           MAX(2 * size * vector_count(result), VECTOR_BLOCK_SIZE)};
        vector = VECTOR_EMIT(expansion, VECTOR_WIDEN, step, vector);
    }
    return intrinsic_give(expansion, vector);
}

/* The variant is the operation for floats. */
static bool to_int32(Expansion *expansion) {
    if (!vector_is_parameter(expansion, 0) || !lane_is_float(subject(expansion).lane))
        return extend(expansion);
    if (subject(expansion).size == result_form(expansion).size)
        return vector_expand_lanes(expansion);
    VectorForm half = {LANE_FLOAT64, VECTOR_BLOCK_SIZE};
    IrValue a = argument(expansion, 0);
    IrValue lower = VECTOR_EMIT(expansion, expansion->variant, half, a);
    IrValue upper = VECTOR_EMIT(expansion, expansion->variant, half, ir_offset(expansion->builder, a, half.size));
    return intrinsic_give(expansion, permute(expansion, VECTOR_UNPACK_LOW, vector_as_bits(half), lower, upper, 0));
}

static bool to_singles(Expansion *expansion) {
    VectorForm form = subject(expansion);
    if (form.lane != LANE_FLOAT64)
        return vector_expand_lanes(expansion);
    IrValue a = argument(expansion, 0);
    IrValue upper = form.size == VECTOR_BLOCK_SIZE ? vector_zero(expansion, form.size)
                                                   : ir_offset(expansion->builder, a, VECTOR_BLOCK_SIZE);
    form.size = VECTOR_BLOCK_SIZE;
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, VECTOR_NARROW, form, a, upper));
}

static bool to_doubles(Expansion *expansion) {
    VectorForm form = vector_as(result_form(expansion), subject(expansion).lane);
    IrValue wide = VECTOR_EMIT(expansion, VECTOR_WIDEN, form, argument(expansion, 0));
    if (!lane_is_float(form.lane))
        wide = VECTOR_EMIT(expansion, VECTOR_TO_FLOAT, vector_as(form, LANE_INT64), wide);
    return intrinsic_give(expansion, wide);
}

static bool first_to_integer(Expansion *expansion) {
    return lane_is_float(subject(expansion).lane) ? vector_expand_lanes(expansion) : vector_expand_first(expansion);
}

/* From an integer, or from the first lane of a vector of the other floats. */
static bool scalar_to_float(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    Type *element = expansion->signature->result->arguments[0];
    IrValue value = argument(expansion, 1);
    VectorForm source = vector_form(intrinsic_parameter(expansion, 1));
    if (source.size)
        value = ir_load(builder, lane_scalar(source.lane), value, 0, ALIAS_ANY);
    value = ir_unary(builder, source.size ? IR_FLOAT_CONVERT : IR_INTEGER_TO_FLOAT, ir_type_of_scalar(element->scalar),
                     value);
    return intrinsic_give(expansion, vector_with_part(expansion, element, ir_int32(expansion->function, 0), value));
}

// clang-format off
#define LANES(name, operation) {name, vector_expand_lanes, VECTOR_##operation}
#define BITS(name, operation) {name, vector_expand_bits, VECTOR_##operation}
#define BINARY(name, operation) LANES(name, operation), {name "Scalar", binary_scalar, VECTOR_##operation}
#define UNARY(name, operation) LANES(name, operation), {name "Scalar", unary_scalar, VECTOR_##operation}
#define FUSED(name, signs) {name, fused, signs}, {name "Scalar", fused_scalar, signs}
#define RELATION(name, relation) \
    {"Compare" name, vector_expand_compare, relation}, {"CompareScalar" name, compare_scalar, relation}
#define CONDITION(name, condition) \
    {"CompareScalarOrdered" name, compare_first_lanes, condition}, \
    {"CompareScalarUnordered" name, compare_first_lanes, condition}
#define COMPARISON(name, relation, condition) \
    RELATION(name, relation), RELATION("Not" name, RELATION_ANY ^ (relation)), CONDITION(name, condition)
#define BOTH_SIZES(before, after, expander, variant) \
    {before "128" after, expander, variant}, {before "256" after, expander, variant}

static const Intrinsic methods[] = {
    BINARY("Add", ADD), BINARY("Subtract", SUBTRACT), BINARY("Divide", DIVIDE), BINARY("Min", MINIMUM), BINARY("Max", MAXIMUM),
    {"Multiply", multiply, VECTOR_MULTIPLY}, {"MultiplyScalar", binary_scalar, VECTOR_MULTIPLY},
    LANES("MultiplyLow", MULTIPLY), LANES("MultiplyHigh", MULTIPLY_HIGH),
    LANES("MultiplyHighRoundScale", MULTIPLY_HIGH_ROUNDED), LANES("MultiplyAddAdjacent", MULTIPLY_ADD_PAIRS),
    LANES("AddSaturate", ADD_SATURATE), LANES("SubtractSaturate", SUBTRACT_SATURATE), {"AddSubtract", add_subtract, 0},
    LANES("HorizontalAdd", ADD_PAIRS), LANES("HorizontalAddSaturate", ADD_PAIRS_SATURATE),
    LANES("HorizontalSubtract", SUBTRACT_PAIRS), LANES("HorizontalSubtractSaturate", SUBTRACT_PAIRS_SATURATE),
    LANES("Abs", ABSOLUTE), LANES("Sign", APPLY_SIGN), LANES("Average", AVERAGE), LANES("MinHorizontal", FIND_MINIMUM),
    LANES("SumAbsoluteDifferences", SUM_DIFFERENCES), LANES("MultipleSumAbsoluteDifferences", SLIDING_DIFFERENCES),
    LANES("DotProduct", DOT_PRODUCT),
    UNARY("Sqrt", SQUARE_ROOT), UNARY("Reciprocal", RECIPROCAL), UNARY("ReciprocalSqrt", RECIPROCAL_ROOT),
    UNARY("Floor", FLOOR), UNARY("RoundToNegativeInfinity", FLOOR),
    UNARY("Ceiling", CEILING), UNARY("RoundToPositiveInfinity", CEILING), UNARY("RoundToZero", ROUND_TO_ZERO),
    UNARY("RoundToNearestInteger", ROUND_TO_EVEN), UNARY("RoundCurrentDirection", ROUND_TO_EVEN),
    FUSED("MultiplyAdd", 0), FUSED("MultiplySubtract", NEGATES_ADDEND), FUSED("MultiplyAddNegated", NEGATES_PRODUCT),
    FUSED("MultiplySubtractNegated", NEGATES_PRODUCT | NEGATES_ADDEND),
    {"MultiplyAddSubtract", fused_alternating, ODD_LANES}, {"MultiplySubtractAdd", fused_alternating, EVEN_LANES},

    BITS("And", AND), BITS("Or", OR), BITS("Xor", XOR), {"AndNot", and_not, 0}, BITS("MoveMask", SIGN_BITS),
    {"TestZ", test_zero, 0}, {"TestC", test_carry, 0}, {"TestNotZAndNotC", test_neither, 0},
    {"ShiftLeftLogical", shift_logical, VECTOR_SHIFT_ALL_LEFT}, BITS("ShiftLeftLogicalVariable", SHIFT_EACH_LEFT),
    {"ShiftRightLogical", shift_logical, VECTOR_SHIFT_ALL_RIGHT}, BITS("ShiftRightLogicalVariable", SHIFT_EACH_RIGHT),
    {"ShiftRightArithmetic", shift_arithmetic, VECTOR_SHIFT_ALL_RIGHT}, LANES("ShiftRightArithmeticVariable", SHIFT_EACH_RIGHT),

    COMPARISON("Equal", RELATION_EQUAL, IR_EQUAL), CONDITION("NotEqual", IR_NOT_EQUAL),
    COMPARISON("LessThan", RELATION_LESS, IR_LESS),
    COMPARISON("LessThanOrEqual", RELATION_LESS | RELATION_EQUAL, IR_LESS_OR_EQUAL),
    COMPARISON("GreaterThan", RELATION_GREATER, IR_GREATER),
    COMPARISON("GreaterThanOrEqual", RELATION_GREATER | RELATION_EQUAL, IR_GREATER_OR_EQUAL),
    RELATION("Unordered", RELATION_UNORDERED), RELATION("Ordered", RELATION_ANY ^ RELATION_UNORDERED),
    {"Compare", compare_by_mode, 0}, {"CompareScalar", compare_scalar_by_mode, 0},

    {"UnpackLow", pattern, VECTOR_UNPACK_LOW}, {"UnpackHigh", pattern, VECTOR_UNPACK_HIGH},
    {"Blend", pattern, VECTOR_BLEND}, {"BlendVariable", blend_variable, 0},
    {"Shuffle", shuffle, VECTOR_SHUFFLE_BLOCKS}, {"Permute", pattern, VECTOR_SHUFFLE_BLOCKS},
    {"ShuffleLow", pattern, VECTOR_SHUFFLE_LOW}, {"ShuffleHigh", pattern, VECTOR_SHUFFLE_HIGH},
    {"Permute4x64", pattern, VECTOR_PERMUTE_QUARTERS}, {"Permute2x128", pattern_of_words, VECTOR_PERMUTE_HALVES},
    LANES("PermuteVar", PERMUTE_IN_BLOCKS), LANES("PermuteVar8x32", PERMUTE_ACROSS),
    {"AlignRight", pattern_of_bytes, VECTOR_ALIGN_RIGHT},
    {"ShiftLeftLogical128BitLane", pattern_of_bytes, VECTOR_SHIFT_LANES_LEFT},
    {"ShiftRightLogical128BitLane", pattern_of_bytes, VECTOR_SHIFT_LANES_RIGHT},
    {"MoveLowToHigh", pattern_of_words, VECTOR_UNPACK_LOW}, {"MoveHighToLow", move_high_to_low, 0},
    {"MoveScalar", move_scalar, 0},
    {"MoveAndDuplicate", duplicate, 0}, {"MoveLowAndDuplicate", duplicate, 0}, {"MoveHighAndDuplicate", duplicate, 1},
    {"DuplicateEvenIndexed", duplicate, 0}, {"DuplicateOddIndexed", duplicate, 1},
    {"Extract", extract, 0}, {"ExtractVector128", extract, 0},
    {"Insert", insert, VECTOR_INSERT_LANE}, {"InsertVector128", insert, 0},
    BOTH_SIZES("BroadcastScalarToVector", "", broadcast_first, 0), {"LoadAndDuplicateToVector128", broadcast_first, 0},
    {"BroadcastVector128ToVector256", broadcast_block, 0},
    LANES("PackSignedSaturate", PACK_SIGNED), LANES("PackUnsignedSaturate", PACK_UNSIGNED),

    BOTH_SIZES("LoadVector", "", vector_expand_load, 0), BOTH_SIZES("LoadDquVector", "", vector_expand_load, 0),
    BOTH_SIZES("LoadAlignedVector", "", vector_expand_load, 0),
    BOTH_SIZES("LoadAlignedVector", "NonTemporal", vector_expand_load, 0),
    {"LoadScalarVector128", load_scalar, 0}, {"LoadLow", load_half, 0}, {"LoadHigh", load_half, sizeof(double)},
    {"Store", store, 0}, {"StoreAligned", store, 0}, {"StoreAlignedNonTemporal", store, 0}, {"StoreNonTemporal", store, 0},
    {"StoreScalar", store_scalar, 0}, {"StoreLow", store_half, 0}, {"StoreHigh", store_half, sizeof(double)},
    BITS("MaskLoad", LOAD_MASKED), BITS("MaskStore", STORE_MASKED), BITS("MaskMove", STORE_MASKED_BYTES),
    BOTH_SIZES("GatherVector", "", gather, false), BOTH_SIZES("GatherMaskVector", "", gather, true),

    BOTH_SIZES("ConvertToVector", "Int16", extend, 0), BOTH_SIZES("ConvertToVector", "Int64", extend, 0),
    BOTH_SIZES("ConvertToVector", "Int32", to_int32, VECTOR_ROUND_TO_INT32),
    BOTH_SIZES("ConvertToVector", "Int32WithTruncation", to_int32, VECTOR_TRUNCATE_TO_INT32),
    BOTH_SIZES("ConvertToVector", "Single", to_singles, VECTOR_TO_FLOAT),
    BOTH_SIZES("ConvertToVector", "Double", to_doubles, 0),
    {"ConvertToInt32", first_to_integer, VECTOR_ROUND_FIRST_TO_INT32}, {"ConvertToUInt32", vector_expand_first, 0},
    {"ConvertToInt64", first_to_integer, VECTOR_ROUND_FIRST_TO_INT64}, {"ConvertToUInt64", vector_expand_first, 0},
    LANES("ConvertToInt32WithTruncation", TRUNCATE_FIRST_TO_INT32), LANES("ConvertToInt64WithTruncation", TRUNCATE_FIRST_TO_INT64),
    {"ConvertScalarToVector128Single", scalar_to_float, 0}, {"ConvertScalarToVector128Double", scalar_to_float, 0},
    {"ConvertScalarToVector128Int32", vector_expand_from_scalar, 0}, {"ConvertScalarToVector128UInt32", vector_expand_from_scalar, 0},
    {"ConvertScalarToVector128Int64", vector_expand_from_scalar, 0}, {"ConvertScalarToVector128UInt64", vector_expand_from_scalar, 0},
    {0},
};

static const char *const complete_sets[] = {
    "X86Base", "Sse", "Sse2", "Sse3", "Ssse3", "Sse41", "Sse42", "Popcnt", "Lzcnt", "Bmi1", "Bmi2", "Avx", "Avx2", "Fma",
};
// clang-format on

static bool is_of_complete_set(Method *method) {
    const char *set = vector_set_of(method, "System.Runtime.Intrinsics.X86", "X64");
    for (size_t i = 0; set && i < COUNT_OF(complete_sets); i++) {
        if (!strcmp(complete_sets[i], set))
            return true;
    }
    return false;
}

/* An index past the block gives zero once its top bit is set. */
static bool shuffle_bytes(Expansion *expansion) {
    enum { TO_TOP_BIT = 0x80 - VECTOR_BLOCK_SIZE };
    VectorForm form = vector_as_bits(subject(expansion));
    IrValue indices = VECTOR_EMIT(expansion, VECTOR_ADD_SATURATE, form, argument(expansion, 1),
                                  vector_splat(expansion, form, TO_TOP_BIT));
    return intrinsic_give(expansion,
                          VECTOR_EMIT(expansion, VECTOR_PERMUTE_IN_BLOCKS, form, argument(expansion, 0), indices));
}

/* The portable methods that leave some results to the processor, or that it has a better way to do. */
static const Intrinsic *find_native_form(const char *name, VectorForm form) {
    static const Intrinsic of_byte_blocks[] = {
        {"Shuffle", shuffle_bytes, 0}, BITS("ShuffleNative", PERMUTE_IN_BLOCKS), {0}};
    static const Intrinsic of_singles[] = {LANES("ConvertToInt32Native", TRUNCATE_TO_INT32), {0}};
    if (form.size == VECTOR_BLOCK_SIZE && lane_size(form.lane) == 1)
        return vector_find_named(of_byte_blocks, name);
    return form.lane == LANE_FLOAT32 ? vector_find_named(of_singles, name) : NULL;
}

const Intrinsic *vector_find_x86(Method *method, const Signature *signature) {
    const char *name = method_name(method);
    VectorForm form = vector_subject(signature);
    if (!is_of_complete_set(method))
        return form.size && vector_find_portable(method, signature) ? find_native_form(name, form) : NULL;
    const Intrinsic *scalar = form.size ? NULL : vector_find_named(x86_scalar_methods, name);
    return scalar ? scalar : vector_find_named(methods, name);
}
