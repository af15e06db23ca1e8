/* The methods of AdvSimd that load, store or rearrange lanes. Non-temporal accesses are ordinary ones. */
#include "ir/vector/arm64/advsimd.h"

enum { MOST_IN_GROUP = 4, NO_BYTE = 0xFF };

/* A vector, or a tuple of like vectors. */
typedef struct Group {
    Type *vector;
    Type *element;
    VectorForm form;
    uint32_t count;
} Group;

static Group group_of(Type *type) {
    Type *vector = vector_form(type).size ? type : type->arguments[0];
    return (Group){vector, vector->arguments[0], vector_form(vector), type->value_size / vector->value_size};
}

static Group result_group(const Expansion *expansion) {
    return group_of(expansion->signature->result);
}

static Group parameter_group(const Expansion *expansion, uint32_t index) {
    return group_of(intrinsic_parameter(expansion, index));
}

static IrValue new_result(Expansion *expansion) {
    return ir_slot(expansion->function, expansion->signature->result->value_size, result_group(expansion).form.size);
}

static IrValue pointer_argument(Expansion *expansion, uint32_t index) {
    ir_check_null(expansion->builder, intrinsic_argument(expansion, index));
    return intrinsic_argument(expansion, index);
}

static IrValue get_item(Expansion *expansion, Type *type, IrValue address, uint32_t index) {
    return ir_load_value(expansion->builder, type, address, (int32_t)(index * type->value_size), ALIAS_ANY);
}

static void set_item(Expansion *expansion, Type *type, IrValue address, uint32_t index, IrValue value) {
    ir_store_value(expansion->builder, type, address, (int32_t)(index * type->value_size), value, ALIAS_ANY);
}

static IrValue get_block(Expansion *expansion, Group group, IrValue address, uint32_t index) {
    return vector_pad(expansion, get_item(expansion, group.vector, address, index), group.form.size);
}

IrValue advsimd_immediate(Expansion *expansion, uint32_t index, uint32_t least, uint32_t count) {
    IrFunction *function = expansion->function;
    IrValue value = intrinsic_argument(expansion, index);
    IrValue rank = ir_binary(expansion->builder, IR_SUBTRACT, value, ir_int32(function, (int32_t)least));
    ir_check(expansion->builder, IR_GREATER_OR_EQUAL_UNSIGNED, rank, ir_int32(function, (int32_t)count),
             FAULT_ARGUMENT_OUT_OF_RANGE);
    return value;
}

/* The argument after the group at `index`. */
static IrValue lane_index(Expansion *expansion, uint32_t index) {
    return advsimd_immediate(expansion, index + 1, 0, vector_count(parameter_group(expansion, index).form));
}

IrValue advsimd_selected_lane(Expansion *expansion, uint32_t index) {
    return vector_get_part(expansion, parameter_group(expansion, index).element, intrinsic_argument(expansion, index),
                           lane_index(expansion, index));
}

/* Single lanes. */

static bool extract(Expansion *expansion) {
    return intrinsic_give(expansion, advsimd_selected_lane(expansion, 0));
}

static bool insert(Expansion *expansion) {
    return intrinsic_give(expansion, vector_with_part(expansion, intrinsic_parameter(expansion, 2),
                                                      lane_index(expansion, 0), intrinsic_argument(expansion, 2)));
}

static bool insert_selected(Expansion *expansion) {
    IrValue index = lane_index(expansion, 0), value = advsimd_selected_lane(expansion, 2);
    return intrinsic_give(expansion, vector_with_part(expansion, result_group(expansion).element, index, value));
}

static bool duplicate_selected(Expansion *expansion) {
    return intrinsic_give(expansion, VECTOR_EMIT(expansion, VECTOR_BROADCAST, result_group(expansion).form,
                                                 advsimd_selected_lane(expansion, 0)));
}

/* Permutations. The variant is the pattern. */

static IrValue permute(Expansion *expansion, VectorOperation pattern, Lane lane, IrValue a, IrValue b) {
    return ADVSIMD_EMIT(expansion, pattern, lane, a, b, ir_int32(expansion->function, 0));
}

static bool is_half(const Expansion *expansion) {
    return result_group(expansion).form.size < VECTOR_BLOCK_SIZE;
}

static IrValue permute_arguments(Expansion *expansion, VectorOperation pattern) {
    IrValue a = advsimd_block(expansion, 0), b = advsimd_block(expansion, 1);
    return permute(expansion, pattern, lane_bits(result_group(expansion).form.lane), a, b);
}

static bool interleave(Expansion *expansion) {
    return advsimd_give(expansion, permute_arguments(expansion, expansion->variant));
}

static bool zip_high(Expansion *expansion) {
    if (!is_half(expansion))
        return interleave(expansion);
    IrValue all = permute_arguments(expansion, VECTOR_ARM_ZIP_LOW);
    return advsimd_give(expansion, permute(expansion, VECTOR_ARM_ZIP_HIGH, LANE_UINT64, all, all));
}

/* For a pattern that runs on from the first argument into the second. */
static bool take_from_both(Expansion *expansion) {
    IrValue k = expansion->variant == VECTOR_ARM_EXTRACT ? lane_index(expansion, 1) : ir_int32(expansion->function, 0);
    IrValue a = intrinsic_argument(expansion, 0), b = intrinsic_argument(expansion, 1);
    if (is_half(expansion))
        a = b = vector_join(expansion, a, b);
    Lane lane = lane_bits(result_group(expansion).form.lane);
    return advsimd_give(expansion, ADVSIMD_EMIT(expansion, expansion->variant, lane, a, b, k));
}

/* The variant is the lane of the pieces that change places in each element. */
static bool reverse(Expansion *expansion) {
    uint32_t pieces = lane_size(result_group(expansion).form.lane) / lane_size(expansion->variant);
    IrValue block = advsimd_block(expansion, 0);
    return advsimd_give(expansion, ADVSIMD_EMIT(expansion, VECTOR_ARM_REVERSE, expansion->variant, block, block,
                                                ir_int32(expansion->function, (int32_t)pieces - 1)));
}

/* Each table gives zero for an index that is not its own. */
static IrValue look_up_in(Expansion *expansion, uint32_t count, const IrValue *tables, const IrValue *indices) {
    IrValue all = IR_NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        IrValue found = ADVSIMD_EMIT(expansion, VECTOR_ARM_LOOK_UP, LANE_UINT8, tables[i], indices[i]);
        all = i ? ADVSIMD_EMIT(expansion, VECTOR_OR, LANE_UINT8, all, found) : found;
    }
    return all;
}

/* The variant is whether the first argument has the results for indices that are out of range. */
static bool look_up(Expansion *expansion) {
    uint32_t first = (uint32_t)expansion->variant;
    Group group = parameter_group(expansion, first);
    IrValue tables[MOST_IN_GROUP] = {0}, indices[MOST_IN_GROUP] = {advsimd_block(expansion, first + 1)};
    for (uint32_t i = 0; i < group.count; i++) {
        tables[i] = get_block(expansion, group, intrinsic_argument(expansion, first), i);
        if (i)
            indices[i] = ADVSIMD_EMIT(expansion, VECTOR_SUBTRACT, LANE_UINT8, indices[0],
                                      advsimd_splat(expansion, LANE_UINT8, (uint64_t)i * VECTOR_BLOCK_SIZE));
    }
    IrValue found = look_up_in(expansion, group.count, tables, indices);
    if (!first)
        return advsimd_give(expansion, found);
    IrValue limit = advsimd_splat(expansion, LANE_UINT8, (uint64_t)group.count * VECTOR_BLOCK_SIZE);
    IrValue is_found = ADVSIMD_EMIT(expansion, VECTOR_GREATER, LANE_UINT8, limit, indices[0]);
    return advsimd_give(expansion, ADVSIMD_EMIT(expansion, VECTOR_SELECT_BITS, LANE_UINT8, is_found, found,
                                                advsimd_block(expansion, 0)));
}

/* Loads and stores. */

/* Turns the group at `from`, read as a matrix of lanes with so many columns, into its transpose at `to`. */
static void transpose(Expansion *expansion, Group group, uint32_t columns, IrValue to, IrValue from) {
    uint32_t size = group.form.size, width = lane_size(group.form.lane);
    uint32_t rows = group.count * vector_count(group.form) / columns;
    IrValue tables[MOST_IN_GROUP] = {0}, indices[MOST_IN_GROUP] = {0};
    for (uint32_t i = 0; i < group.count; i++)
        tables[i] = get_block(expansion, group, from, i);
    for (uint32_t item = 0; item < group.count; item++) {
        for (uint32_t table = 0; table < group.count; table++) {
            uint64_t bytes[VECTOR_BLOCK_SIZE] = {0};
            for (uint32_t byte = 0; byte < size; byte++) {
                uint32_t lane = (item * size + byte) / width;
                uint32_t source = (lane % rows * columns + lane / rows) * width + byte % width;
                bytes[byte] = source / size == table ? source % size : NO_BYTE;
            }
            indices[table] = vector_constant(expansion, (VectorForm){LANE_UINT8, VECTOR_BLOCK_SIZE}, bytes);
        }
        IrValue block = look_up_in(expansion, group.count, tables, indices);
        set_item(expansion, group.vector, to, item, vector_cut(expansion, block, size));
    }
}

static bool load_and_unzip(Expansion *expansion) {
    Group group = result_group(expansion);
    IrValue result = new_result(expansion);
    transpose(expansion, group, group.count, result, pointer_argument(expansion, 0));
    return intrinsic_give(expansion, result);
}

static bool zip_and_store(Expansion *expansion) {
    Group group = parameter_group(expansion, 1);
    transpose(expansion, group, vector_count(group.form), pointer_argument(expansion, 0),
              intrinsic_argument(expansion, 1));
    return true;
}

/* An element for each vector. The variant is whether it fills the vector, or else is its first lane. */
static bool load_elements(Expansion *expansion) {
    Group group = result_group(expansion);
    IrValue address = pointer_argument(expansion, 0), result = new_result(expansion);
    for (uint32_t i = 0; i < group.count; i++) {
        IrValue element = get_item(expansion, group.element, address, i);
        IrValue vector = expansion->variant ? VECTOR_EMIT(expansion, VECTOR_BROADCAST, group.form, element)
                                            : vector_splat(expansion, group.form, 0);
        if (!expansion->variant)
            set_item(expansion, group.element, vector, 0, element);
        set_item(expansion, group.vector, result, i, vector);
    }
    return intrinsic_give(expansion, result);
}

static bool load_and_insert(Expansion *expansion) {
    Group group = result_group(expansion);
    IrValue index = lane_index(expansion, 0), address = pointer_argument(expansion, 2), result = new_result(expansion);
    for (uint32_t i = 0; i < group.count; i++) {
        IrValue vector = get_item(expansion, group.vector, intrinsic_argument(expansion, 0), i);
        vector_set_part(expansion, group.element, vector, index, get_item(expansion, group.element, address, i));
        set_item(expansion, group.vector, result, i, vector);
    }
    return intrinsic_give(expansion, result);
}

/* Each argument in turn. The variant is whether only their first lanes are stored. */
static bool store(Expansion *expansion) {
    IrValue address = pointer_argument(expansion, 0);
    Type *type = expansion->variant ? parameter_group(expansion, 1).element : intrinsic_parameter(expansion, 1);
    for (uint32_t i = 1; i < expansion->signature->parameters.count; i++) {
        IrValue value = intrinsic_argument(expansion, i);
        set_item(expansion, type, address, i - 1, expansion->variant ? get_item(expansion, type, value, 0) : value);
    }
    return true;
}

static bool store_selected(Expansion *expansion) {
    Group group = parameter_group(expansion, 1);
    IrValue index = lane_index(expansion, 1), address = pointer_argument(expansion, 0);
    for (uint32_t i = 0; i < group.count; i++) {
        IrValue vector = get_item(expansion, group.vector, intrinsic_argument(expansion, 1), i);
        set_item(expansion, group.element, address, i, vector_get_part(expansion, group.element, vector, index));
    }
    return true;
}

// clang-format off
#define BOTH_SIZES(before, after, expander, variant) \
    {before "Vector64" after, expander, variant}, {before "Vector128" after, expander, variant}
#define GROUP_LOADS(count) \
    BOTH_SIZES("Load" count "x", "", vector_expand_load, 0), BOTH_SIZES("Load" count "x", "AndUnzip", load_and_unzip, 0), \
    BOTH_SIZES("LoadAndReplicateTo", "x" count, load_elements, true)

const Intrinsic advsimd_moving_methods[] = {
    {"Extract", extract, 0}, {"Insert", insert, 0}, {"InsertScalar", insert, 0}, {"InsertSelectedScalar", insert_selected, 0},
    BOTH_SIZES("DuplicateTo", "", vector_expand_to_result, VECTOR_BROADCAST),
    BOTH_SIZES("DuplicateSelectedScalarTo", "", duplicate_selected, 0),

    {"ZipLow", interleave, VECTOR_ARM_ZIP_LOW}, {"ZipHigh", zip_high, VECTOR_ARM_ZIP_HIGH},
    {"TransposeEven", interleave, VECTOR_ARM_TRANSPOSE_EVEN}, {"TransposeOdd", interleave, VECTOR_ARM_TRANSPOSE_ODD},
    {"UnzipEven", take_from_both, VECTOR_ARM_UNZIP_EVEN}, {"UnzipOdd", take_from_both, VECTOR_ARM_UNZIP_ODD},
    BOTH_SIZES("Extract", "", take_from_both, VECTOR_ARM_EXTRACT),
    {"ReverseElement8", reverse, LANE_UINT8}, {"ReverseElement16", reverse, LANE_UINT16}, {"ReverseElement32", reverse, LANE_UINT32},
    {"VectorTableLookup", look_up, false}, {"VectorTableLookupExtension", look_up, true},

    BOTH_SIZES("Load", "", vector_expand_load, 0), GROUP_LOADS("2"), GROUP_LOADS("3"), GROUP_LOADS("4"),
    BOTH_SIZES("LoadPair", "", vector_expand_load, 0), BOTH_SIZES("LoadPair", "NonTemporal", vector_expand_load, 0),
    {"LoadPairScalarVector64", load_elements, false}, {"LoadPairScalarVector64NonTemporal", load_elements, false},
    BOTH_SIZES("LoadAndReplicateTo", "", load_elements, true), {"LoadAndInsertScalar", load_and_insert, 0},
    {"Store", store, false}, {"StorePair", store, false}, {"StorePairNonTemporal", store, false},
    {"StorePairScalar", store, true}, {"StorePairScalarNonTemporal", store, true},
    {"StoreSelectedScalar", store_selected, 0}, {"StoreVectorAndZip", zip_and_store, 0},
    {0},
};
// clang-format on
