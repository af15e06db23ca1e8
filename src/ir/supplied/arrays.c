/* The methods that the runtime gives to array types (ECMA-335 II.14.2). */
#include "ir/supplied/stub.h"
#include "types/cast.h"

enum { BOUND_SIZE = sizeof(int32_t) };

static IrValue load_bound(IrBuilder *builder, IrValue array, uint32_t number) {
    return ir_load(builder, SCALAR_INT32, array, (int32_t)(ARRAY_DATA_OFFSET + number * BOUND_SIZE), ALIAS_HEADER);
}

static IrValue checked_index(IrBuilder *builder, IrValue index, IrValue lower_bound, IrValue length) {
    IrValue from_zero = ir_binary(builder, IR_SUBTRACT, index, lower_bound);
    ir_check(builder, IR_GREATER_OR_EQUAL_UNSIGNED, from_zero, length, FAULT_INDEX_OUT_OF_RANGE);
    return stub_widen(builder, from_zero, false);
}

/* A variable of type T[*] may hold a vector, which has no bounds before its elements. Its type's size tells which
 * it is. `*bounds_size` becomes 0 or 8. */
static IrValue rank_one_index(IrBuilder *builder, IrValue array, IrValue index, IrValue *bounds_size) {
    IrFunction *function = builder->function;
    IrValue base_size =
        ir_load(builder, SCALAR_INT32, stub_type_of(builder, array), offsetof(Type, base_size), ALIAS_RUNTIME);
    IrValue extra = ir_binary(builder, IR_SUBTRACT, base_size, ir_int32(function, ARRAY_DATA_OFFSET + 8));
    *bounds_size = stub_widen(builder, extra, false);
    IrValue has_bounds = ir_compare(builder, IR_NOT_EQUAL, extra, ir_int32(function, 0));
    /* The word before the elements is the lower bound, or a vector's padding. */
    IrValue before = ir_load(builder, SCALAR_INT32, ir_binary(builder, IR_OFFSET, array, *bounds_size),
                             ARRAY_DATA_OFFSET - BOUND_SIZE, ALIAS_ANY);
    IrValue length = ir_load(builder, SCALAR_INT32, array, OBJECT_LENGTH_OFFSET, ALIAS_HEADER);
    return checked_index(builder, index, ir_binary(builder, IR_MULTIPLY, before, has_bounds), length);
}

static IrValue flat_index(IrBuilder *builder, uint32_t rank, IrValue array, const IrValue *indices) {
    IrValue flat = IR_NO_VALUE;
    for (uint32_t i = 0; i < rank; i++) {
        IrValue length = load_bound(builder, array, i);
        IrValue index = checked_index(builder, indices[i], load_bound(builder, array, rank + i), length);
        if (i > 0)
            index = ir_binary(builder, IR_ADD,
                              ir_binary(builder, IR_MULTIPLY, flat, stub_widen(builder, length, false)), index);
        flat = index;
    }
    return flat;
}

static uint32_t rank_of(const Type *array_type) {
    return array_type->kind == TYPE_VECTOR ? 1 : array_type->number;
}

IrValue ir_array_element_address(IrBuilder *builder, Type *array_type, const IrValue *arguments) {
    IrFunction *function = builder->function;
    IrValue array = arguments[0], index, bounds_size;
    uint32_t rank = rank_of(array_type);
    ir_check_null(builder, array);
    if (rank == 1) {
        index = rank_one_index(builder, array, arguments[1], &bounds_size);
    } else {
        index = flat_index(builder, rank, array, arguments + 1);
        bounds_size = ir_int64(function, 2 * rank * BOUND_SIZE);
    }
    IrValue scaled = ir_binary(builder, IR_MULTIPLY, index, ir_int64(function, type_element(array_type)->value_size));
    IrValue start = ir_binary(builder, IR_ADD, bounds_size, ir_int64(function, ARRAY_DATA_OFFSET));
    return stub_not_null(builder, ir_binary(builder, IR_OFFSET, array, ir_binary(builder, IR_ADD, scaled, start)));
}

IrValue array_access(IrBuilder *builder, Method *method, const IrValue *arguments) {
    Type *element = type_element(method->owner);
    IrValue address = ir_array_element_address(builder, method->owner, arguments);
    bool is_reference = element->scalar == SCALAR_REFERENCE;
    IrAlias alias = is_reference ? ALIAS_REFERENCE_ELEMENT : ALIAS_ELEMENT;
    if (method->kind == METHOD_ARRAY_GET)
        return ir_load_value(builder, element, address, 0, alias);

    bool is_covariant = is_reference && !type_is_final(element);
    if (method->kind == METHOD_ARRAY_SET) {
        IrValue value = arguments[1 + rank_of(method->owner)];
        if (is_covariant)
            ir_emit(builder, IR_VOID, (IrInstruction){.operation = IR_CHECK_ELEMENT}, IR_OPERANDS(arguments[0], value));
        ir_store_value(builder, element, address, 0, value, alias);
        return IR_NO_VALUE;
    }
    if (is_covariant) {
        IrValue actual = ir_load(builder, SCALAR_INT64, stub_type_of(builder, arguments[0]),
                                 offsetof(Type, element_handle), ALIAS_RUNTIME);
        ir_check(builder, IR_NOT_EQUAL, actual, ir_type_value(builder, element), FAULT_ARRAY_TYPE);
    }
    return address;
}
