/* The methods of AdvSimd that compute lanes. Their several hundred names are made of a stem, which says what is
 * computed, and of words that say from which lanes. Widening and narrowing show in the signature, and are done before
 * and after the computation; LLVM puts most of the pieces together again. */
#include "ir/vector/arm64/advsimd.h"

#include <string.h>

enum { LONGEST_NAME = 96 };

typedef enum Manner {
    /* From the words of a name. */
    BY_SCALAR = 1 << 0,   /* the last vector stands for its first lane */
    BY_SELECTED = 1 << 1, /* or for the lane that the last argument names */
    FIRST_ONLY = 1 << 2,  /* the result's other lanes are zero */
    UPPER = 1 << 3,       /* widens the upper half, or narrows into it */
    WIDENING = 1 << 4,
    /* From the stem. */
    UNSIGNED = 1 << 5,  /* the sources, whatever their type */
    ADDS = 1 << 6,      /* to the first argument */
    SUBTRACTS = 1 << 7, /* from it */
    SATURATES = 1 << 8, /* when it adds, subtracts or narrows */
    ABSOLUTE = 1 << 9,  /* of the sources */
    ACROSS = 1 << 10,   /* combines lanes, and so widens by itself */
} Manner;

typedef struct Computation {
    Expansion *expansion;
    unsigned manner;
    int variant;
    Lane lane;
    Lane result_lane;
    uint32_t source_size; /* before padding */
    uint32_t narrowest_bits;
    uint32_t count;
    IrValue sources[MOST_VECTOR_OPERANDS];
} Computation;

#define EMIT(computation, operation, ...) \
    ADVSIMD_EMIT((computation)->expansion, operation, (computation)->lane, __VA_ARGS__)

static IrValue splat(const Computation *computation, uint64_t bits) {
    return advsimd_splat(computation->expansion, computation->lane, bits);
}

static IrValue number(const Computation *computation, uint32_t value) {
    return ir_int32(computation->expansion->function, (int32_t)value);
}

static uint32_t lane_bit_count(Lane lane) {
    return 8 * lane_size(lane);
}

static uint32_t last_index(const Expansion *expansion) {
    return expansion->signature->parameters.count - 1;
}

/* The variant of most of these is a VectorOperation. */

static IrValue plain(Computation *computation) {
    VectorForm form = {computation->lane, VECTOR_BLOCK_SIZE};
    return vector_emit_sources(computation->expansion, computation->variant, form, computation->sources);
}

static IrValue unchanged(Computation *computation) {
    return computation->sources[0];
}

static IrValue extreme(Computation *computation) {
    if (lane_is_float(computation->lane))
        computation->variant = computation->variant == VECTOR_MAXIMUM ? VECTOR_ARM_MAXIMUM : VECTOR_ARM_MINIMUM;
    return plain(computation);
}

static IrValue add_saturating(Computation *computation) {
    bool is_mixed = advsimd_parameter_form(computation->expansion, 1).lane != computation->lane;
    computation->variant = is_mixed ? VECTOR_ARM_ADD_OPPOSITE : VECTOR_ADD_SATURATE;
    return plain(computation);
}

/* Sources that were widened cannot overflow. */
static IrValue distance(Computation *computation) {
    if (!(computation->manner & WIDENING))
        return plain(computation);
    computation->lane = lane_of_integer(lane_size(computation->lane), true);
    IrValue difference = EMIT(computation, VECTOR_SUBTRACT, computation->sources[0], computation->sources[1]);
    return EMIT(computation, VECTOR_ABSOLUTE, difference);
}

static IrValue doubled_product(Computation *computation) {
    IrValue product = plain(computation);
    return EMIT(computation, VECTOR_ADD_SATURATE, product, product);
}

static IrValue upper_half_of(Computation *computation, IrValue value) {
    return EMIT(computation, VECTOR_SHIFT_RIGHT, value, number(computation, computation->narrowest_bits));
}

static IrValue high(Computation *computation) {
    return upper_half_of(computation, plain(computation));
}

static IrValue rounded_high(Computation *computation) {
    IrValue value = plain(computation), half = splat(computation, UINT64_C(1) << (computation->narrowest_bits - 1));
    return upper_half_of(computation, EMIT(computation, VECTOR_ADD, value, half));
}

enum { NEGATES_PRODUCT = 1, NEGATES_ADDEND = 2 };

static IrValue fused(Computation *computation) {
    IrValue addend = computation->sources[0], left = computation->sources[1];
    if (computation->variant & NEGATES_PRODUCT)
        left = EMIT(computation, VECTOR_NEGATE, left);
    if (computation->variant & NEGATES_ADDEND)
        addend = EMIT(computation, VECTOR_NEGATE, addend);
    return EMIT(computation, VECTOR_FUSED_MULTIPLY_ADD, left, computation->sources[2], addend);
}

/* The variant is the relation. */
static IrValue compare(Computation *computation) {
    return vector_compare(computation->expansion, (VectorForm){computation->lane, VECTOR_BLOCK_SIZE},
                          computation->variant, computation->sources[0], computation->sources[1]);
}

static IrValue test_bits(Computation *computation) {
    IrValue common = plain(computation);
    return EMIT(computation, VECTOR_GREATER, common, splat(computation, 0));
}

static IrValue or_not(Computation *computation) {
    computation->sources[1] = EMIT(computation, VECTOR_NOT, computation->sources[1]);
    return plain(computation);
}

static IrValue to_integer(Computation *computation) {
    IrValue rounded = plain(computation);
    return ADVSIMD_EMIT(computation->expansion, VECTOR_TO_INTEGER, computation->result_lane, rounded);
}

static IrValue to_float(Computation *computation) {
    return lane_is_float(computation->lane) ? unchanged(computation) : plain(computation);
}

/* Shifts by an immediate. LLVM finds those instructions in shifts by a constant vector. */

static IrValue counts_of(Computation *computation, IrValue count) {
    bool is_long = lane_size(computation->lane) == sizeof(uint64_t);
    return EMIT(computation, VECTOR_BROADCAST,
                is_long ? stub_widen(computation->expansion->builder, count, true) : count);
}

/* `dotnet` lets the count of a shift that does nothing else be out of range. */
static IrValue shift_count(Computation *computation, uint32_t least) {
    Expansion *expansion = computation->expansion;
    bool is_only_shift = computation->variant == VECTOR_ARM_SHIFT && last_index(expansion) == 1 &&
                         lane_size(advsimd_parameter_form(expansion, 0).lane) == lane_size(computation->result_lane);
    return is_only_shift ? intrinsic_argument(expansion, 1)
                         : advsimd_immediate(expansion, last_index(expansion), least, computation->narrowest_bits);
}

static IrValue left_counts(Computation *computation) {
    return counts_of(computation, shift_count(computation, 0));
}

static IrValue right_counts(Computation *computation) {
    IrValue count = shift_count(computation, 1);
    return counts_of(computation,
                     ir_binary(computation->expansion->builder, IR_SUBTRACT, number(computation, 0), count));
}

static IrValue shift_left(Computation *computation) {
    computation->sources[1] = left_counts(computation);
    return plain(computation);
}

static IrValue shift_right(Computation *computation) {
    computation->sources[1] = right_counts(computation);
    return plain(computation);
}

static IrValue shift_left_to_unsigned(Computation *computation) {
    computation->sources[0] = EMIT(computation, VECTOR_MAXIMUM, computation->sources[0], splat(computation, 0));
    computation->lane = lane_bits(computation->lane);
    return shift_left(computation);
}

/* The variant is whether it shifts left. */
static IrValue shift_and_insert(Computation *computation) {
    IrValue counts = computation->variant ? left_counts(computation) : right_counts(computation);
    IrValue mask = EMIT(computation, VECTOR_ARM_SHIFT, splat(computation, UINT64_MAX), counts);
    IrValue shifted = EMIT(computation, VECTOR_ARM_SHIFT, computation->sources[1], counts);
    return EMIT(computation, VECTOR_SELECT_BITS, mask, shifted, computation->sources[0]);
}

/* Across lanes. */

static IrValue add_pairs_widening(Computation *computation) {
    computation->lane = computation->result_lane;
    IrValue pairs = computation->sources[0];
    IrValue raised = EMIT(computation, VECTOR_SHIFT_LEFT, pairs, number(computation, computation->narrowest_bits));
    IrValue even = upper_half_of(computation, raised);
    return EMIT(computation, VECTOR_ADD, even, upper_half_of(computation, pairs));
}

static IrValue pairwise(Computation *computation) {
    if (computation->manner & WIDENING)
        return add_pairs_widening(computation);
    IrValue a = computation->sources[0], b = computation->sources[computation->count - 1];
    if (computation->source_size < VECTOR_BLOCK_SIZE)
        a = b = vector_join(computation->expansion, a, b);
    return EMIT(computation, computation->variant, a, b);
}

static IrValue add_across(Computation *computation) {
    IrValue lanes = computation->manner & WIDENING ? add_pairs_widening(computation) : computation->sources[0];
    IrValue sum = EMIT(computation, VECTOR_SUM, lanes);
    if (lane_size(computation->lane) < sizeof(uint64_t))
        sum = ir_unary(computation->expansion->builder, IR_TRUNCATE, IR_INT32, sum);
    return EMIT(computation, VECTOR_BROADCAST, sum);
}

/* Each round halves the lanes that matter, and the padding never reaches those. */
static IrValue extreme_across(Computation *computation) {
    IrValue lanes = computation->sources[0];
    for (uint32_t left = computation->source_size / lane_size(computation->lane); left > 1; left /= 2)
        lanes = EMIT(computation, computation->variant, lanes, lanes);
    return lanes;
}

typedef struct Stem {
    const char *text;
    IrValue (*compute)(Computation *computation);
    uint16_t variant;
    uint16_t manner;
} Stem;

// clang-format off
#define PLAIN(text, operation, manner) {text, plain, VECTOR_##operation, manner}
#define ACCUMULATING(text, operation) \
    PLAIN(text, operation, 0), PLAIN(text "Add", operation, ADDS), PLAIN(text "Subtract", operation, SUBTRACTS)
#define COMPARISON(text, relation) \
    {"Compare" text, compare, relation, 0}, {"AbsoluteCompare" text, compare, relation, ABSOLUTE}
#define ROUNDING(text, operation) PLAIN(text, operation, 0), {"ConvertTo" text, to_integer, VECTOR_##operation, 0}
#define EXTREME(text, operation) \
    {text, extreme, VECTOR_##operation, 0}, PLAIN(text "Number", ARM_##operation##_NUMBER, 0), \
    {text "Pairwise", pairwise, VECTOR_ARM_##operation##_PAIRS, ACROSS}, \
    {text "NumberPairwise", pairwise, VECTOR_ARM_##operation##_NUMBER_PAIRS, ACROSS}, \
    {text "Across", extreme_across, VECTOR_ARM_##operation##_PAIRS, ACROSS | FIRST_ONLY}, \
    {text "NumberAcross", extreme_across, VECTOR_ARM_##operation##_NUMBER_PAIRS, ACROSS | FIRST_ONLY}
#define RIGHT_SHIFT(text, operation, manner) \
    {text, shift_right, VECTOR_##operation, manner}, {text "Add", shift_right, VECTOR_##operation, (manner) | ADDS}, \
    {text "Saturate", shift_right, VECTOR_##operation, (manner) | SATURATES}, \
    {text "SaturateUnsigned", shift_right, VECTOR_##operation, (manner) | SATURATES}
#define SHIFTS(kind, manner) \
    PLAIN("Shift" kind, ARM_SHIFT, manner), PLAIN("Shift" kind "Saturate", ARM_SHIFT_SATURATE, manner), \
    PLAIN("Shift" kind "Rounded", ARM_SHIFT_ROUNDED, manner), \
    PLAIN("Shift" kind "RoundedSaturate", ARM_SHIFT_ROUNDED_SATURATE, manner), \
    RIGHT_SHIFT("ShiftRight" kind, ARM_SHIFT, manner), RIGHT_SHIFT("ShiftRight" kind "Rounded", ARM_SHIFT_ROUNDED, manner)

static const Stem stems[] = {
    PLAIN("Add", ADD, 0), {"AddSaturate", add_saturating, 0, 0},
    {"AddHigh", high, VECTOR_ADD, 0}, {"AddRoundedHigh", rounded_high, VECTOR_ADD, 0},
    PLAIN("Subtract", SUBTRACT, 0), PLAIN("SubtractSaturate", SUBTRACT_SATURATE, 0),
    {"SubtractHigh", high, VECTOR_SUBTRACT, 0}, {"SubtractRoundedHigh", rounded_high, VECTOR_SUBTRACT, 0},
    PLAIN("FusedAddHalving", ARM_HALF_SUM, 0), PLAIN("FusedAddRoundedHalving", ARM_HALF_SUM_ROUNDED, 0),
    PLAIN("FusedSubtractHalving", ARM_HALF_DIFFERENCE, 0),
    PLAIN("Abs", ABSOLUTE, 0), PLAIN("AbsSaturate", ARM_ABSOLUTE_SATURATE, 0),
    PLAIN("Negate", NEGATE, 0), PLAIN("NegateSaturate", ARM_NEGATE_SATURATE, 0),
    {"AbsoluteDifference", distance, VECTOR_ARM_DIFFERENCE, 0}, {"AbsoluteDifferenceAdd", distance, VECTOR_ARM_DIFFERENCE, ADDS},
    {"AddPairwise", pairwise, VECTOR_ARM_ADD_PAIRS, ACROSS}, {"AddPairwiseAdd", add_pairs_widening, 0, ACROSS | ADDS},
    {"AddAcross", add_across, 0, ACROSS | FIRST_ONLY},
    EXTREME("Max", MAXIMUM), EXTREME("Min", MINIMUM),

    ACCUMULATING("Multiply", MULTIPLY), PLAIN("MultiplyExtended", ARM_MULTIPLY_EXTENDED, 0),
    {"MultiplyDoublingSaturate", doubled_product, VECTOR_MULTIPLY, 0},
    {"MultiplyDoublingAddSaturate", doubled_product, VECTOR_MULTIPLY, ADDS | SATURATES},
    {"MultiplyDoublingSubtractSaturate", doubled_product, VECTOR_MULTIPLY, SUBTRACTS | SATURATES},
    PLAIN("MultiplyDoublingSaturateHigh", ARM_DOUBLED_HIGH, 0),
    PLAIN("MultiplyRoundedDoublingSaturateHigh", ARM_DOUBLED_HIGH_ROUNDED, 0),
    PLAIN("PolynomialMultiply", ARM_POLYNOMIAL, UNSIGNED),
    {"FusedMultiplyAdd", fused, 0, 0}, {"FusedMultiplyAddNegated", fused, NEGATES_PRODUCT | NEGATES_ADDEND, 0},
    {"FusedMultiplySubtract", fused, NEGATES_PRODUCT, 0}, {"FusedMultiplySubtractNegated", fused, NEGATES_ADDEND, 0},
    PLAIN("Divide", DIVIDE, 0), PLAIN("Sqrt", SQUARE_ROOT, 0), PLAIN("ReciprocalExponent", ARM_RECIPROCAL_EXPONENT, 0),
    PLAIN("ReciprocalEstimate", ARM_RECIPROCAL, 0), PLAIN("ReciprocalSquareRootEstimate", ARM_RECIPROCAL_ROOT, 0),
    PLAIN("ReciprocalStep", ARM_RECIPROCAL_STEP, 0), PLAIN("ReciprocalSquareRootStep", ARM_RECIPROCAL_ROOT_STEP, 0),

    PLAIN("And", AND, UNSIGNED), PLAIN("Or", OR, UNSIGNED), PLAIN("Xor", XOR, UNSIGNED), PLAIN("Not", NOT, UNSIGNED),
    PLAIN("BitwiseClear", AND_NOT, UNSIGNED), PLAIN("BitwiseSelect", SELECT_BITS, UNSIGNED), {"OrNot", or_not, VECTOR_OR, UNSIGNED},
    PLAIN("LeadingSignCount", ARM_LEADING_SIGNS, 0), PLAIN("LeadingZeroCount", ARM_LEADING_ZEROS, 0),
    PLAIN("PopCount", ARM_POPULATION_COUNT, 0), PLAIN("ReverseElementBits", ARM_REVERSE_BITS, 0),
    SHIFTS("Arithmetic", 0), SHIFTS("Logical", UNSIGNED),
    {"ShiftLeftLogical", shift_left, VECTOR_ARM_SHIFT, 0}, {"ShiftLeftLogicalSaturate", shift_left, VECTOR_ARM_SHIFT_SATURATE, 0},
    {"ShiftLeftLogicalSaturateUnsigned", shift_left_to_unsigned, VECTOR_ARM_SHIFT_SATURATE, 0},
    {"ShiftLeftInsert", shift_and_insert, true, UNSIGNED}, {"ShiftRightInsert", shift_and_insert, false, UNSIGNED},

    COMPARISON("Equal", RELATION_EQUAL), {"CompareTest", test_bits, VECTOR_AND, UNSIGNED},
    COMPARISON("LessThan", RELATION_LESS), COMPARISON("LessThanOrEqual", RELATION_LESS | RELATION_EQUAL),
    COMPARISON("GreaterThan", RELATION_GREATER), COMPARISON("GreaterThanOrEqual", RELATION_GREATER | RELATION_EQUAL),

    {"SignExtend", unchanged, 0, 0}, {"ZeroExtend", unchanged, 0, UNSIGNED}, {"Extract", unchanged, 0, 0},
    {"ExtractSaturate", unchanged, 0, SATURATES}, {"ExtractSaturateUnsigned", unchanged, 0, SATURATES},
    {"ConvertToSingle", to_float, VECTOR_TO_FLOAT, 0}, {"ConvertToDouble", to_float, VECTOR_TO_FLOAT, 0},
    PLAIN("ConvertToSingleRoundToOdd", ARM_ROUND_TO_ODD_SINGLE, 0),
    PLAIN("Floor", FLOOR, 0), PLAIN("Ceiling", CEILING, 0), PLAIN("RoundToNearest", ROUND_TO_EVEN, 0),
    ROUNDING("RoundToNegativeInfinity", FLOOR), ROUNDING("RoundToPositiveInfinity", CEILING),
    ROUNDING("RoundToZero", ROUND_TO_ZERO), ROUNDING("RoundToEven", ROUND_TO_EVEN), ROUNDING("RoundAwayFromZero", ARM_ROUND_AWAY),
};

static const struct {
    char text[sizeof "BySelectedScalar"];
    uint8_t manner;
} words[] = {
    {"BySelectedScalar", BY_SELECTED}, {"ByScalar", BY_SCALAR}, {"Scalar", FIRST_ONLY}, {"Upper", UPPER},
    {"Widening", WIDENING}, {"Lower", 0}, {"Narrowing", 0}, {"And", 0}, {"UInt32", 0}, {"UInt64", 0}, {"Int32", 0}, {"Int64", 0},
};
// clang-format on

/* Steps past the word that `name` starts with, if there is one. */
static bool take_word(const char **name, unsigned *manner) {
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (starts_with(*name, words[i].text)) {
            *name += strlen(words[i].text);
            *manner |= words[i].manner;
            return true;
        }
    }
    return false;
}

/* NULL when there is no such stem. */
static const Stem *parse_name(const char *name, unsigned *manner) {
    char text[LONGEST_NAME + 1] = {0};
    for (size_t length = 0; *name && length < LONGEST_NAME;)
        if (!length || !take_word(&name, manner))
            text[length++] = *name++;
    for (const Stem *stem = stems; stem != stems + COUNT_OF(stems); stem++)
        if (!strcmp(stem->text, text))
            return stem;
    return NULL;
}

static Lane wider_lane(Lane lane) {
    return lane_is_float(lane) ? LANE_FLOAT64 : lane_of_integer(2 * lane_size(lane), lane_is_signed(lane));
}

static IrValue fill_with_lane(Computation *computation, uint32_t index, Lane lane) {
    Expansion *expansion = computation->expansion;
    IrValue value = computation->manner & BY_SELECTED ? advsimd_selected_lane(expansion, index)
                                                      : ir_load(expansion->builder, lane_scalar(lane),
                                                                intrinsic_argument(expansion, index), 0, ALIAS_ANY);
    return ADVSIMD_EMIT(expansion, VECTOR_BROADCAST, lane, value);
}

static void add_source(Computation *computation, uint32_t index, bool is_last) {
    Expansion *expansion = computation->expansion;
    unsigned manner = computation->manner;
    VectorForm form = advsimd_parameter_form(expansion, index);
    IrValue block = is_last && manner & (BY_SCALAR | BY_SELECTED) ? fill_with_lane(computation, index, form.lane)
                                                                  : advsimd_block(expansion, index);
    Lane lane = manner & UNSIGNED ? lane_bits(form.lane) : form.lane;
    computation->narrowest_bits = MIN(computation->narrowest_bits, lane_bit_count(lane));
    if (lane_size(lane) < lane_size(computation->result_lane) && !(manner & ACROSS)) {
        if (manner & UPPER)
            block = ADVSIMD_EMIT(expansion, VECTOR_ARM_ZIP_HIGH, LANE_UINT64, block, block, number(computation, 0));
        block = ADVSIMD_EMIT(expansion, VECTOR_WIDEN, lane, block);
        lane = wider_lane(lane);
    }
    if (manner & ABSOLUTE)
        block = ADVSIMD_EMIT(expansion, VECTOR_ABSOLUTE, lane, block);
    if (!computation->count) {
        computation->lane = lane;
        computation->source_size = form.size;
    }
    computation->sources[computation->count++] = block;
}

static IrValue accumulate(Computation *computation, IrValue value) {
    static const VectorOperation operations[2][2] = {{VECTOR_ADD, VECTOR_ADD_SATURATE},
                                                     {VECTOR_SUBTRACT, VECTOR_SUBTRACT_SATURATE}};
    VectorOperation operation = operations[!(computation->manner & ADDS)][(computation->manner & SATURATES) != 0];
    return EMIT(computation, operation, advsimd_block(computation->expansion, 0), value);
}

static IrValue narrow(Computation *computation, IrValue value) {
    if (computation->manner & SATURATES) {
        bool is_signed = lane_is_signed(computation->lane) && lane_is_signed(computation->result_lane);
        uint64_t most = (UINT64_C(1) << (computation->narrowest_bits - is_signed)) - 1;
        value = EMIT(computation, VECTOR_MINIMUM, value, splat(computation, most));
        if (lane_is_signed(computation->lane))
            value = EMIT(computation, VECTOR_MAXIMUM, value, splat(computation, is_signed ? ~most : 0));
    }
    value = EMIT(computation, VECTOR_NARROW, value, value);
    if (computation->manner & UPPER)
        return vector_join(computation->expansion, intrinsic_argument(computation->expansion, 0), value);
    return value;
}

static IrValue keep_first_lane(Computation *computation, IrValue value) {
    uint64_t mask[] = {UINT64_MAX >> (64 - lane_bit_count(computation->result_lane)), 0};
    VectorForm form = {LANE_UINT64, VECTOR_BLOCK_SIZE};
    return VECTOR_EMIT(computation->expansion, VECTOR_AND, form, value,
                       vector_constant(computation->expansion, form, mask));
}

static bool expand(Expansion *expansion) {
    Lane result_lane = vector_form(expansion->signature->result).lane;
    Computation computation = {
        .expansion = expansion, .result_lane = result_lane, .narrowest_bits = lane_bit_count(result_lane)};
    const Stem *stem = parse_name(method_name(expansion->method), &computation.manner);
    computation.manner |= stem->manner;
    computation.variant = stem->variant;

    uint32_t last = last_index(expansion) - !vector_is_parameter(expansion, last_index(expansion));
    bool narrows = lane_size(advsimd_parameter_form(expansion, last).lane) > lane_size(result_lane);
    bool accumulates = computation.manner & (ADDS | SUBTRACTS);
    for (uint32_t i = accumulates || (narrows && computation.manner & UPPER); i <= last; i++)
        add_source(&computation, i, i == last);
    IrValue value = stem->compute(&computation);
    if (accumulates)
        value = accumulate(&computation, value);
    if (narrows)
        value = narrow(&computation, value);
    return advsimd_give(expansion, computation.manner & FIRST_ONLY ? keep_first_lane(&computation, value) : value);
}

const Intrinsic *advsimd_find_computing(const char *name) {
    static const Intrinsic computing = {"", expand, 0};
    return parse_name(name, &(unsigned){0}) ? &computing : NULL;
}
