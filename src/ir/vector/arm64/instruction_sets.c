/* The classes of System.Runtime.Intrinsics.Arm that are complete, and their methods that take no vector. */
#include "ir/vector/arm64/advsimd.h"

#include <string.h>

static IrValue first(const Expansion *expansion) {
    return intrinsic_argument(expansion, 0);
}

static IrValue leading_zeros_of(Expansion *expansion, IrValue value) {
    IrType type = ir_type(expansion->function, value);
    IrValue count = ir_unary(expansion->builder, IR_LEADING_ZEROS, type, value);
    return type == IR_INT32 ? count : ir_unary(expansion->builder, IR_TRUNCATE, IR_INT32, count);
}

static bool leading_zeros(Expansion *expansion) {
    return intrinsic_give(expansion, leading_zeros_of(expansion, first(expansion)));
}

static bool leading_signs(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    IrValue one = ir_int32(expansion->function, 1);
    IrValue changes =
        ir_binary(builder, IR_XOR, first(expansion), ir_binary(builder, IR_SHIFT_RIGHT, first(expansion), one));
    return intrinsic_give(expansion, ir_binary(builder, IR_SUBTRACT, leading_zeros_of(expansion, changes), one));
}

static bool multiply_high(Expansion *expansion) {
    IrOperation operation =
        intrinsic_is_signed(expansion->signature->result) ? IR_MULTIPLY_HIGH : IR_MULTIPLY_HIGH_UNSIGNED;
    return intrinsic_give(expansion,
                          ir_binary(expansion->builder, operation, first(expansion), intrinsic_argument(expansion, 1)));
}

/* The last parameter gives the lane. */
static bool on_words(Expansion *expansion) {
    uint32_t last = expansion->signature->parameters.count - 1;
    Lane lane = lane_bits(lane_of_type(intrinsic_parameter(expansion, last)));
    return intrinsic_give(expansion, ADVSIMD_EMIT(expansion, expansion->variant, lane, first(expansion),
                                                  intrinsic_argument(expansion, last)));
}

static bool yield(Expansion *expansion) {
    ADVSIMD_EMIT(expansion, VECTOR_ARM_YIELD, LANE_UINT8, IR_NO_VALUE);
    return true;
}

static const Intrinsic scalar_methods[] = {
    {"get_IsSupported", intrinsic_constant, true},
    {"LeadingZeroCount", leading_zeros, 0},
    {"LeadingSignCount", leading_signs, 0},
    {"MultiplyHigh", multiply_high, 0},
    {"ReverseElementBits", on_words, VECTOR_ARM_REVERSE_WORD},
    {"ComputeCrc32", on_words, VECTOR_ARM_CRC32},
    {"ComputeCrc32C", on_words, VECTOR_ARM_CRC32C},
    {"Yield", yield, 0},
    {0},
};

/* The portable methods that leave some results to the processor, or that it has a better way to do. */
static const Intrinsic *find_native_form(const char *name, VectorForm form) {
    static const Intrinsic of_bytes[] = {{"Shuffle", vector_expand_bits, VECTOR_ARM_LOOK_UP},
                                         {"ShuffleNative", vector_expand_bits, VECTOR_ARM_LOOK_UP},
                                         {0}};
    static const Intrinsic of_floats[] = {
        {"Min", vector_expand_lanes, VECTOR_ARM_MINIMUM},
        {"MinNative", vector_expand_lanes, VECTOR_ARM_MINIMUM},
        {"Max", vector_expand_lanes, VECTOR_ARM_MAXIMUM},
        {"MaxNative", vector_expand_lanes, VECTOR_ARM_MAXIMUM},
        {0},
    };
    if (lane_size(form.lane) == 1)
        return vector_find_named(of_bytes, name);
    return lane_is_float(form.lane) ? vector_find_named(of_floats, name) : NULL;
}

const Intrinsic *vector_find_arm(Method *method, const Signature *signature) {
    const char *name = method_name(method), *set = vector_set_of(method, "System.Runtime.Intrinsics.Arm", "Arm64");
    if (!set) {
        VectorForm form = vector_subject(signature);
        return form.size && vector_find_portable(method, signature) ? find_native_form(name, form) : NULL;
    }
    if (!strcmp(set, "AdvSimd") && signature->parameters.count) {
        const Intrinsic *moving = vector_find_named(advsimd_moving_methods, name);
        return moving ? moving : advsimd_find_computing(name);
    }
    bool has_checksums = type_loader(method->owner)->target->least_cpu_level > 0;
    bool is_complete = !strcmp(set, "AdvSimd") || !strcmp(set, "ArmBase") || (has_checksums && !strcmp(set, "Crc32"));
    return is_complete ? vector_find_named(scalar_methods, name) : NULL;
}
