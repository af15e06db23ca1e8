/* Vector64 to Vector256, and Vector<T>. Expanded here are the methods whose IL goes lane by lane, and the commonest of
 * those that only forward, which saves inlining them. The rest of the library is written in terms of these. */
#include "ir/evaluate.h"
#include "ir/vector/expand.h"
#include "metadata/tables.h"

#include <string.h>

static VectorForm subject(const Expansion *expansion) {
    return vector_subject(expansion->signature);
}

static uint32_t parameter_count(const Expansion *expansion) {
    return expansion->signature->parameters.count;
}

static uint64_t bits_of_number(Lane lane, uint32_t number) {
    return lane_is_float(lane) ? ir_float_bits(vector_scalar_type('s', lane), number) : number;
}

static bool zero(Expansion *expansion) {
    return intrinsic_give(expansion, vector_splat(expansion, subject(expansion), 0));
}

static bool one(Expansion *expansion) {
    VectorForm form = subject(expansion);
    return intrinsic_give(expansion, vector_splat(expansion, form, bits_of_number(form.lane, 1)));
}

static bool all_bits_set(Expansion *expansion) {
    return intrinsic_give(expansion, vector_splat(expansion, vector_as_bits(subject(expansion)), UINT64_MAX));
}

static bool indices(Expansion *expansion) {
    VectorForm form = subject(expansion);
    uint64_t lanes[LARGEST_VECTOR_SIZE];
    for (uint32_t i = 0; i < vector_count(form); i++)
        lanes[i] = bits_of_number(form.lane, i);
    return intrinsic_give(expansion, vector_constant(expansion, form, lanes));
}

static bool constant_arguments(const Expansion *expansion, uint64_t *lanes) {
    for (uint32_t i = 0; i < parameter_count(expansion); i++) {
        const IrValueInfo *info = ir_value(expansion->function, intrinsic_argument(expansion, i));
        if (info->kind != VALUE_CONSTANT)
            return false;
        lanes[i] = info->bits;
    }
    return true;
}

/* The arguments are lanes or smaller vectors, and are repeated until the result is full. */
static bool create(Expansion *expansion) {
    VectorForm form = vector_form(expansion->signature->result);
    uint32_t count = parameter_count(expansion);
    if (count == 1 && !vector_is_parameter(expansion, 0))
        return intrinsic_give(expansion,
                              VECTOR_EMIT(expansion, VECTOR_BROADCAST, form, intrinsic_argument(expansion, 0)));
    uint64_t lanes[LARGEST_VECTOR_SIZE];
    if (count == vector_count(form) && constant_arguments(expansion, lanes))
        return intrinsic_give(expansion, vector_constant(expansion, form, lanes));
    Type *part = intrinsic_parameter(expansion, 0);
    IrValue vector = ir_slot(expansion->function, form.size, VECTOR_BLOCK_SIZE);
    for (uint32_t i = 0; i < form.size / part->value_size; i++)
        ir_store_value(expansion->builder, part, vector, (int32_t)(i * part->value_size),
                       intrinsic_argument(expansion, i % count), ALIAS_ANY);
    return intrinsic_give(expansion, vector);
}

/* Cuts the vector, or pads it with zeros. */
static bool reinterpret(Expansion *expansion) {
    if (parameter_count(expansion) != 1 || !vector_is_parameter(expansion, 0) ||
        !vector_form(expansion->signature->result).size)
        return false;
    if (expansion->signature->result->value_size > subject(expansion).size)
        return vector_expand_from_scalar(expansion);
    return vector_expand_first(expansion);
}

static bool get_upper(Expansion *expansion) {
    return intrinsic_give(expansion,
                          vector_get_part(expansion, expansion->signature->result, intrinsic_argument(expansion, 0),
                                          ir_int32(expansion->function, 1)));
}

static bool with_half(Expansion *expansion) {
    return intrinsic_give(expansion, vector_with_part(expansion, intrinsic_parameter(expansion, 1),
                                                      ir_int32(expansion->function, expansion->variant),
                                                      intrinsic_argument(expansion, 1)));
}

static IrValue checked_index(Expansion *expansion) {
    IrValue index = intrinsic_argument(expansion, 1);
    ir_check(expansion->builder, IR_GREATER_OR_EQUAL_UNSIGNED, index,
             ir_int32(expansion->function, (int32_t)vector_count(subject(expansion))), FAULT_ARGUMENT_OUT_OF_RANGE);
    return index;
}

static bool get_element(Expansion *expansion) {
    return intrinsic_give(expansion, vector_get_part(expansion, expansion->signature->result,
                                                     intrinsic_argument(expansion, 0), checked_index(expansion)));
}

static bool with_element(Expansion *expansion) {
    return intrinsic_give(expansion, vector_with_part(expansion, intrinsic_parameter(expansion, 2),
                                                      checked_index(expansion), intrinsic_argument(expansion, 2)));
}

/* The address in an argument, moved on by the number of lanes in the next if there is one. */
static IrValue element_address(Expansion *expansion, uint32_t index) {
    IrBuilder *builder = expansion->builder;
    IrValue base = intrinsic_argument(expansion, index);
    ir_check_null(builder, base);
    if (index + 1 == parameter_count(expansion))
        return base;
    IrValue size = ir_int64(expansion->function, lane_size(subject(expansion).lane));
    return ir_binary(builder, IR_OFFSET, base,
                     ir_binary(builder, IR_MULTIPLY, intrinsic_argument(expansion, index + 1), size));
}

static bool load(Expansion *expansion) {
    return intrinsic_give(expansion, ir_load_value(expansion->builder, expansion->signature->result,
                                                   element_address(expansion, 0), 0, ALIAS_ANY));
}

static bool store(Expansion *expansion) {
    ir_store_value(expansion->builder, intrinsic_parameter(expansion, 0), element_address(expansion, 1), 0,
                   intrinsic_argument(expansion, 0), ALIAS_ANY);
    return true;
}

typedef enum Shift { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_LOGICAL } Shift;

static bool shift(Expansion *expansion) {
    if (vector_is_parameter(expansion, 1))
        return false;
    VectorForm form = subject(expansion);
    uint32_t size = lane_size(form.lane);
    form.lane = lane_of_integer(size, expansion->variant == SHIFT_RIGHT && form.lane != lane_bits(form.lane));
    IrValue count = ir_binary(expansion->builder, IR_AND, intrinsic_argument(expansion, 1),
                              ir_int32(expansion->function, (int32_t)size * 8 - 1));
    VectorOperation operation = expansion->variant == SHIFT_LEFT ? VECTOR_SHIFT_LEFT : VECTOR_SHIFT_RIGHT;
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, operation, form, intrinsic_argument(expansion, 0), count));
}

/* For what the library defines with more care for floats. */
static bool integers_only(Expansion *expansion) {
    return !lane_is_float(subject(expansion).lane) && vector_expand_lanes(expansion);
}

static bool holds_for_all(Expansion *expansion) {
    return vector_expand_compare(expansion) &&
           intrinsic_give(expansion, vector_all_set(expansion, subject(expansion), expansion->result.value));
}

static bool holds_for_any(Expansion *expansion) {
    vector_expand_compare(expansion);
    IrValue bits = vector_sign_bits(expansion, subject(expansion), expansion->result.value);
    return intrinsic_give(expansion,
                          ir_compare(expansion->builder, IR_NOT_EQUAL, bits, ir_int32(expansion->function, 0)));
}

static bool fails_for_any(Expansion *expansion) {
    return holds_for_all(expansion) &&
           intrinsic_give(expansion, ir_compare(expansion->builder, IR_EQUAL, expansion->result.value,
                                                ir_int32(expansion->function, 0)));
}

static bool widen_half(Expansion *expansion) {
    VectorForm form = subject(expansion);
    IrValue half = ir_offset(expansion->builder, intrinsic_argument(expansion, 0), expansion->variant * form.size / 2);
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, VECTOR_WIDEN, form, half));
}

static bool narrow_with_saturation(Expansion *expansion) {
    VectorForm form = subject(expansion);
    if (lane_is_float(form.lane))
        return false;
    uint64_t most = (UINT64_C(1) << (lane_size(form.lane) * 4 - lane_is_signed(form.lane))) - 1;
    IrValue halves[2];
    for (uint32_t i = 0; i < COUNT_OF(halves); i++) {
        halves[i] = VECTOR_EMIT(expansion, VECTOR_MINIMUM, form, intrinsic_argument(expansion, i),
                                vector_splat(expansion, form, most));
        if (lane_is_signed(form.lane))
            halves[i] = VECTOR_EMIT(expansion, VECTOR_MAXIMUM, form, halves[i], vector_splat(expansion, form, ~most));
    }
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, VECTOR_NARROW, form, halves[0], halves[1]));
}

/* Floats are added in pairs, and then pairs of those, as `dotnet` rounds them. */
static IrValue sum_of(Expansion *expansion, VectorForm form, IrValue vector) {
    IrBuilder *builder = expansion->builder;
    Scalar scalar = lane_scalar(form.lane);
    if (!lane_is_float(form.lane)) {
        IrValue total = VECTOR_EMIT(expansion, VECTOR_SUM, form, vector);
        return scalar == SCALAR_INT64 ? total
                                      : stub_narrow(builder, scalar, ir_unary(builder, IR_TRUNCATE, IR_INT32, total));
    }
    IrValue sums[LARGEST_VECTOR_SIZE / sizeof(float)] = {0};
    for (uint32_t i = 0; i < vector_count(form); i++)
        sums[i] = ir_load(builder, scalar, vector, (int32_t)(i * scalar_size(scalar)), ALIAS_ANY);
    for (size_t count = vector_count(form) / 2; count; count /= 2) {
        for (size_t i = 0; i < count; i++)
            sums[i] = ir_binary(builder, IR_ADD, sums[2 * i], sums[2 * i + 1]);
    }
    return sums[0];
}

static bool sum(Expansion *expansion) {
    return intrinsic_give(expansion, sum_of(expansion, subject(expansion), intrinsic_argument(expansion, 0)));
}

static bool dot(Expansion *expansion) {
    return vector_expand_lanes(expansion) &&
           intrinsic_give(expansion, sum_of(expansion, subject(expansion), expansion->result.value));
}

// clang-format off
#define LANES(name, operation) {name, vector_expand_lanes, VECTOR_##operation}
#define BITS(name, operation) {name, vector_expand_bits, VECTOR_##operation}
#define COMPARISON(name, relation) \
    {name, vector_expand_compare, relation}, {name "All", holds_for_all, relation}, {name "Any", holds_for_any, relation}
#define TO_INTEGER(name) \
    {name, vector_expand_to_result, VECTOR_TO_INTEGER}, {name "Native", vector_expand_to_result, VECTOR_TO_INTEGER}

static const Intrinsic methods[] = {
    {"get_Zero", zero, 0}, {"get_One", one, 0}, {"get_AllBitsSet", all_bits_set, 0}, {"get_Indices", indices, 0},
    {"Create", create, 0},
    {"CreateScalar", vector_expand_from_scalar, 0}, {"CreateScalarUnsafe", vector_expand_from_scalar, 0},
    {"op_Explicit", reinterpret, 0}, {"ToVector128", reinterpret, 0}, {"ToVector128Unsafe", reinterpret, 0},
    {"ToVector256", reinterpret, 0}, {"ToVector256Unsafe", reinterpret, 0},
    {"GetLower", reinterpret, 0}, {"GetUpper", get_upper, 0}, {"WithLower", with_half, 0}, {"WithUpper", with_half, 1},
    {"ToScalar", vector_expand_first, 0}, {"GetElement", get_element, 0}, {"WithElement", with_element, 0},
    {"Load", load, 0}, {"LoadUnsafe", load, 0}, {"LoadAligned", load, 0}, {"LoadAlignedNonTemporal", load, 0},
    {"Store", store, 0}, {"StoreUnsafe", store, 0}, {"StoreAligned", store, 0}, {"StoreAlignedNonTemporal", store, 0},

    LANES("op_Addition", ADD), LANES("Add", ADD), LANES("AddSaturate", ADD_SATURATE),
    LANES("op_Subtraction", SUBTRACT), LANES("Subtract", SUBTRACT), LANES("SubtractSaturate", SUBTRACT_SATURATE),
    LANES("op_Multiply", MULTIPLY), LANES("Multiply", MULTIPLY),
    LANES("op_Division", DIVIDE), LANES("Divide", DIVIDE),
    LANES("op_UnaryNegation", NEGATE), LANES("Negate", NEGATE), LANES("Abs", ABSOLUTE),
    LANES("Sqrt", SQUARE_ROOT), LANES("SquareRoot", SQUARE_ROOT),
    LANES("Floor", FLOOR), LANES("Ceiling", CEILING), LANES("Round", ROUND_TO_EVEN), LANES("Truncate", ROUND_TO_ZERO),
    LANES("FusedMultiplyAdd", FUSED_MULTIPLY_ADD), LANES("MultiplyAddEstimate", FUSED_MULTIPLY_ADD),
    {"Min", integers_only, VECTOR_MINIMUM}, {"MinNumber", integers_only, VECTOR_MINIMUM}, LANES("MinNative", MINIMUM),
    {"Max", integers_only, VECTOR_MAXIMUM}, {"MaxNumber", integers_only, VECTOR_MAXIMUM}, LANES("MaxNative", MAXIMUM),
    {"Sum", sum, 0}, {"Dot", dot, VECTOR_MULTIPLY},

    BITS("op_BitwiseAnd", AND), BITS("BitwiseAnd", AND), BITS("op_BitwiseOr", OR), BITS("BitwiseOr", OR),
    BITS("op_ExclusiveOr", XOR), BITS("Xor", XOR), BITS("op_OnesComplement", NOT), BITS("OnesComplement", NOT),
    BITS("AndNot", AND_NOT), BITS("ConditionalSelect", SELECT_BITS), BITS("ExtractMostSignificantBits", SIGN_BITS),
    {"op_LeftShift", shift, SHIFT_LEFT}, {"ShiftLeft", shift, SHIFT_LEFT},
    {"op_RightShift", shift, SHIFT_RIGHT}, {"ShiftRightArithmetic", shift, SHIFT_RIGHT},
    {"op_UnsignedRightShift", shift, SHIFT_RIGHT_LOGICAL}, {"ShiftRightLogical", shift, SHIFT_RIGHT_LOGICAL},

    {"op_Equality", holds_for_all, RELATION_EQUAL}, {"op_Inequality", fails_for_any, RELATION_EQUAL},
    COMPARISON("Equals", RELATION_EQUAL),
    COMPARISON("LessThan", RELATION_LESS), COMPARISON("LessThanOrEqual", RELATION_LESS | RELATION_EQUAL),
    COMPARISON("GreaterThan", RELATION_GREATER), COMPARISON("GreaterThanOrEqual", RELATION_GREATER | RELATION_EQUAL),

    BITS("Shuffle", SHUFFLE), BITS("ShuffleNative", SHUFFLE),
    {"WidenLower", widen_half, 0}, {"WidenUpper", widen_half, 1},
    LANES("Narrow", NARROW), {"NarrowWithSaturation", narrow_with_saturation, 0},
    LANES("ConvertToSingle", TO_FLOAT), LANES("ConvertToDouble", TO_FLOAT),
    TO_INTEGER("ConvertToInt32"), TO_INTEGER("ConvertToUInt32"), TO_INTEGER("ConvertToInt64"), TO_INTEGER("ConvertToUInt64"),
    {0},
};
// clang-format on

static bool count_lanes(Expansion *expansion) {
    return intrinsic_give_int32(expansion, (int32_t)vector_count(vector_form(expansion->method->owner)));
}

static const Intrinsic yes = {"", intrinsic_constant, true};

/* Of a vector type whose elements are supported. */
static const Intrinsic properties[] = {
    {"get_Count", count_lanes, 0}, {"get_IsSupported", intrinsic_constant, true}, {0}};

static bool is_vector_or_plain(const Type *type) {
    return vector_form(type).size || (!type_is_struct(type) && type->scalar != SCALAR_REFERENCE);
}

/* The same names have overloads for spans, arrays, Vector4 and so on, which keep their IL. */
static bool takes_only_vectors(const Signature *signature) {
    ARRAY_EACH (type, &signature->parameters) {
        if (!is_vector_or_plain(*type))
            return false;
    }
    return is_vector_or_plain(signature->result) && vector_subject(signature).size;
}

static bool is_class_of_vector_methods(const Target *target, MdTypeName owner) {
    if (!strcmp(owner.name, "Vector"))
        return !strcmp(owner.namespace_name, "System.Numerics");
    return !strcmp(owner.name, "Vector128") || (target->has_half_vectors && !strcmp(owner.name, "Vector64")) ||
           (target->vector_size == LARGEST_VECTOR_SIZE && !strcmp(owner.name, "Vector256"));
}

/* Nearly every method that keeps its IL starts by having ThrowHelper check the type of the elements. */
static bool is_check_that_passes(Method *method, MdTypeName owner) {
    const char *name = method_name(method);
    TypeList arguments = method_context(method).method_arguments;
    return arguments.count == 1 && !strcmp(owner.name, "ThrowHelper") &&
           (starts_with(name, "ThrowForUnsupportedIntrinsicsVector") ||
            starts_with(name, "ThrowForUnsupportedNumericsVector")) &&
           lane_of_type(arguments.items[0]) != LANE_COUNT;
}

const Intrinsic *vector_find_portable(Method *method, const Signature *signature) {
    static const Intrinsic conversion = {"", reinterpret, 0};
    MdTypeName owner = md_type_name(module_metadata(method_module(method)), method->owner->token);
    const char *name = method_name(method);
    bool is_of_vector = vector_form(method->owner).size != 0;
    if (!is_of_vector && !is_class_of_vector_methods(type_loader(method->owner)->target, owner))
        return is_check_that_passes(method, owner) ? &yes : NULL;
    if (takes_only_vectors(signature))
        return starts_with(name, "As") ? &conversion : vector_find_named(methods, name);
    if (is_of_vector)
        return vector_find_named(properties, name);
    return strcmp(name, "get_IsHardwareAccelerated") ? NULL : &yes;
}
