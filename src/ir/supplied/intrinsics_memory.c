/* Intrinsics that compute addresses, or read and write memory. */
#include "ir/supplied/intrinsic.h"

#include <string.h>

enum { SCALED = 1, NEGATED = 2 };

static Type *type_argument(const Expansion *expansion) {
    return expansion->method->arguments[0];
}

static IrValue checked_address(Expansion *expansion, uint32_t index) {
    ir_check_null(expansion->builder, intrinsic_argument(expansion, index));
    return intrinsic_argument(expansion, index);
}

static IrValue as_integer(Expansion *expansion, uint32_t index) {
    return ir_reinterpret(expansion->builder, IR_INT64, intrinsic_argument(expansion, index));
}

static bool same_address(Expansion *expansion) {
    IrType result = ir_type_of_scalar(expansion->signature->result->scalar);
    bool is_address = result == IR_REFERENCE || result == IR_BYREF || result == IR_INT64;
    return is_address &&
           intrinsic_give(expansion, ir_reinterpret(expansion->builder, result, intrinsic_argument(expansion, 0)));
}

static bool size_of(Expansion *expansion) {
    return intrinsic_give_int32(expansion, (int32_t)type_argument(expansion)->value_size);
}

/* CoreLib stores a Vector2 or a Vector3 over a vector that it has not initialised. In a loop, the other lanes would
 * keep their values, and make each turn wait for the one before. */
static bool widen_with_zeros(Expansion *expansion) {
    Type *type = expansion->signature->result;
    IrValue slot = ir_slot_for(expansion->function, type);
    ir_emit(expansion->builder, IR_VOID, (IrInstruction){.operation = IR_CLEAR, .type = type}, IR_OPERANDS(slot));
    ir_store_value(expansion->builder, intrinsic_parameter(expansion, 0), slot, 0, intrinsic_argument(expansion, 0),
                   ALIAS_ANY);
    return intrinsic_give(expansion, slot);
}

static bool null_byref(Expansion *expansion) {
    return intrinsic_give(expansion, ir_constant(expansion->function, IR_BYREF, 0));
}

static bool is_null_byref(Expansion *expansion) {
    IrValue address = intrinsic_argument(expansion, 0);
    IrValue null = ir_constant(expansion->function, ir_type(expansion->function, address), 0);
    return intrinsic_give(expansion, ir_compare(expansion->builder, IR_EQUAL, address, null));
}

static IrValue scale(IrBuilder *builder, IrValue count, uint32_t size) {
    return size == 1 ? count : ir_binary(builder, IR_MULTIPLY, count, ir_int64(builder->function, size));
}

static bool move_address(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    IrValue distance = stub_widen(builder, intrinsic_argument(expansion, 1), true);
    if (expansion->variant & SCALED)
        distance = scale(builder, distance, type_argument(expansion)->value_size);
    if (expansion->variant & NEGATED)
        distance = ir_unary(builder, IR_NEGATE, IR_INT64, distance);
    if (expansion->signature->result->scalar == SCALAR_BYREF)
        return intrinsic_give(expansion, ir_binary(builder, IR_OFFSET, intrinsic_argument(expansion, 0), distance));
    return intrinsic_give(expansion, ir_binary(builder, IR_ADD, as_integer(expansion, 0), distance));
}

static bool byte_offset(Expansion *expansion) {
    IrValue origin = as_integer(expansion, 0);
    return intrinsic_give(expansion, ir_binary(expansion->builder, IR_SUBTRACT, as_integer(expansion, 1), origin));
}

static bool compare_addresses(Expansion *expansion) {
    IrValue left = as_integer(expansion, 0), right = as_integer(expansion, 1);
    return intrinsic_give(expansion, ir_compare(expansion->builder, expansion->variant, left, right));
}

/* The variant is the access's IrFlag. Each value is moved by one instruction, the last that was emitted. */
static bool read_value(Expansion *expansion) {
    Type *type = expansion->signature->result;
    intrinsic_give(expansion, ir_load_value(expansion->builder, type, checked_address(expansion, 0), 0, ALIAS_ANY));
    expansion->builder->block->last->flags |= expansion->variant;
    return true;
}

static bool write_value(Expansion *expansion) {
    ir_store_value(expansion->builder, intrinsic_parameter(expansion, 1), checked_address(expansion, 0), 0,
                   intrinsic_argument(expansion, 1), ALIAS_ANY);
    expansion->builder->block->last->flags |= expansion->variant;
    return true;
}

static bool read_byref(Expansion *expansion) {
    intrinsic_give(expansion, ir_load(expansion->builder, SCALAR_BYREF, checked_address(expansion, 0), 0, ALIAS_ANY));
    expansion->builder->block->last->flags |= IR_VOLATILE;
    return true;
}

static bool copy_value(Expansion *expansion) {
    Type *type = type_argument(expansion);
    IrValue value = ir_load_value(expansion->builder, type, checked_address(expansion, 1), 0, ALIAS_ANY);
    ir_store_value(expansion->builder, type, checked_address(expansion, 0), 0, value, ALIAS_ANY);
    return true;
}

/* The variant is IR_COPY_BYTES or IR_FILL_BYTES. */
static bool block_operation(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    bool has_source = expansion->signature->parameters.count == 3;
    IrValue source = has_source ? intrinsic_argument(expansion, 1) : ir_int32(expansion->function, 0);
    IrValue size = stub_widen(builder, intrinsic_argument(expansion, has_source ? 2 : 1), false);
    ir_emit(builder, IR_VOID, (IrInstruction){.operation = expansion->variant},
            IR_OPERANDS(intrinsic_argument(expansion, 0), source, size));
    return true;
}

/* As above, but a null address throws unless the block is empty. */
static bool checked_block_operation(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    IrValue zero = ir_int32(expansion->function, 0), null = ir_int64(expansion->function, 0);
    IrValue has_bytes = ir_compare(builder, IR_NOT_EQUAL, intrinsic_argument(expansion, 2), zero);
    for (uint32_t i = 0; i < (expansion->variant == IR_COPY_BYTES ? 2U : 1U); i++) {
        IrValue is_null = ir_compare(builder, IR_EQUAL, as_integer(expansion, i), null);
        ir_check(builder, IR_NOT_EQUAL, ir_binary(builder, IR_AND, is_null, has_bytes), zero, FAULT_NULL_REFERENCE);
    }
    return block_operation(expansion);
}

static bool unbox(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    Type *type = type_argument(expansion);
    IrValue box = checked_address(expansion, 0);
    ir_on_object(builder, IR_CHECK_UNBOX, IR_VOID, box, type);
    return intrinsic_give(expansion, stub_not_null(builder, ir_offset(builder, box, OBJECT_DATA_OFFSET)));
}

static bool bit_cast(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    Type *from = intrinsic_parameter(expansion, 0), *to = expansion->signature->result;
    if (!type_has(from, TRAIT_VALUE_TYPE) || !type_has(to, TRAIT_VALUE_TYPE) || from->value_size != to->value_size)
        return false;
    IrValue value = intrinsic_argument(expansion, 0);
    if (!type_is_struct(from) && !type_is_struct(to)) {
        value = ir_reinterpret(builder, ir_type_of_scalar(to->scalar), value);
        return intrinsic_give(expansion, stub_narrow(builder, to->scalar, value));
    }
    IrValue slot = ir_slot(expansion->function, to->value_size, MAX(from->alignment, to->alignment));
    ir_store_value(builder, from, slot, 0, value, ALIAS_ANY);
    return intrinsic_give(expansion, type_is_struct(to) ? slot : ir_load_value(builder, to, slot, 0, ALIAS_ANY));
}

/* The variant is the offset. */
static bool object_interior(Expansion *expansion) {
    IrValue address = ir_offset(expansion->builder, checked_address(expansion, 0), expansion->variant);
    return intrinsic_give(expansion, stub_not_null(expansion->builder, address));
}

static bool vector_data(Expansion *expansion) {
    return expansion->method->argument_count == 1 && object_interior(expansion);
}

static bool object_length(Expansion *expansion) {
    return intrinsic_give(expansion, ir_load(expansion->builder, SCALAR_INT32, checked_address(expansion, 0),
                                             OBJECT_LENGTH_OFFSET, ALIAS_HEADER));
}

/* Checks the index, which is the second argument, against the length that the result holds. */
static IrValue element_address(Expansion *expansion, IrValue base, uint32_t size) {
    IrBuilder *builder = expansion->builder;
    IrValue index = intrinsic_argument(expansion, 1);
    ir_check(builder, IR_GREATER_OR_EQUAL_UNSIGNED, index, expansion->result.value, FAULT_INDEX_OUT_OF_RANGE);
    return stub_not_null(builder,
                         ir_binary(builder, IR_OFFSET, base, scale(builder, stub_widen(builder, index, false), size)));
}

static bool string_character(Expansion *expansion) {
    object_length(expansion);
    IrValue address = element_address(expansion, intrinsic_argument(expansion, 0), sizeof(uint16_t));
    return intrinsic_give(expansion,
                          ir_load(expansion->builder, SCALAR_UINT16, address, STRING_DATA_OFFSET, ALIAS_ELEMENT));
}

static bool span_length(Expansion *expansion) {
    int32_t offset = stub_field_offset(expansion->method->owner, "_length");
    return intrinsic_give(expansion,
                          ir_load(expansion->builder, SCALAR_INT32, checked_address(expansion, 0), offset, ALIAS_ANY));
}

static bool span_element(Expansion *expansion) {
    Type *span = expansion->method->owner;
    span_length(expansion);
    IrValue start = ir_load(expansion->builder, SCALAR_BYREF, intrinsic_argument(expansion, 0),
                            stub_field_offset(span, "_reference"), ALIAS_ANY);
    return intrinsic_give(expansion, element_address(expansion, start, span->arguments[0]->value_size));
}

/* The variant is the operation. Floats are left to the IL, which casts them to integers. */
static bool atomic(Expansion *expansion) {
    Scalar scalar = expansion->signature->result->scalar;
    if (!scalar_is_integer(scalar) && scalar != SCALAR_REFERENCE)
        return false;
    IrValue operands[3] = {checked_address(expansion, 0)};
    uint32_t count = expansion->signature->parameters.count;
    for (uint32_t i = 1; i < count; i++)
        operands[i] = intrinsic_argument(expansion, i);
    IrInstruction prototype = {.operation = expansion->variant, .scalar = scalar};
    return intrinsic_give(expansion,
                          ir_emit(expansion->builder, ir_type_of_scalar(scalar), prototype, operands, count));
}

static bool fence(Expansion *expansion) {
    ir_insert(expansion->builder, (IrInstruction){.operation = IR_FENCE, .flags = expansion->variant}, NULL, 0);
    return true;
}

static bool keep_alive(Expansion *expansion) {
    ir_unary(expansion->builder, IR_KEEP_ALIVE, IR_VOID, intrinsic_argument(expansion, 0));
    return true;
}

static bool is_plain_element(const Type *type) {
    return scalar_is_integer(type->scalar) || scalar_is_float(type->scalar);
}

/* The data of the field whose handle is the last argument. */
static bool constant_data(Expansion *expansion, IrValue *address, uint64_t *size) {
    Field *field = expansion->arguments[expansion->signature->parameters.count - 1].known_field;
    Bytes data;
    Error error;
    if (!field || field->storage != FIELD_DATA || !field_data(field, &data, &error))
        return false;
    *address = ir_handle(expansion->function, (IrHandle){.kind = HANDLE_FIELD_DATA, .field = field});
    *size = data.size;
    return true;
}

static bool create_span(Expansion *expansion) {
    Type *span = expansion->signature->result, *element = type_argument(expansion);
    IrValue address;
    uint64_t size;
    if (!is_plain_element(element) || !constant_data(expansion, &address, &size))
        return false;
    IrValue slot = ir_slot_for(expansion->function, span);
    IrValue length = ir_int32(expansion->function, (int32_t)(size / element->value_size));
    ir_store(expansion->builder, SCALAR_BYREF, slot, stub_field_offset(span, "_reference"), address, ALIAS_ANY);
    ir_store(expansion->builder, SCALAR_INT32, slot, stub_field_offset(span, "_length"), length, ALIAS_ANY);
    return intrinsic_give(expansion, slot);
}

static bool initialize_array(Expansion *expansion) {
    IrBuilder *builder = expansion->builder;
    IrValue array = intrinsic_argument(expansion, 0), data;
    IrValueInfo info = *ir_value(expansion->function, array);
    uint64_t available;
    if (info.kind != VALUE_REGISTER || !info.is_exact || !info.is_not_null || !type_is_array(info.static_type) ||
        !is_plain_element(type_element(info.static_type)) || !constant_data(expansion, &data, &available))
        return false;
    IrValue length = ir_load(builder, SCALAR_INT32, array, OBJECT_LENGTH_OFFSET, ALIAS_HEADER);
    IrValue size = scale(builder, stub_widen(builder, length, false), type_element(info.static_type)->value_size);
    ir_check(builder, IR_GREATER_UNSIGNED, size, ir_int64(expansion->function, (int64_t)available),
             FAULT_INDEX_OUT_OF_RANGE);
    IrValue elements = ir_offset(builder, array, type_array_data_offset(info.static_type));
    ir_emit(builder, IR_VOID, (IrInstruction){.operation = IR_COPY_BYTES}, IR_OPERANDS(elements, data, size));
    return true;
}

// clang-format off
const IntrinsicClass intrinsics_of_memory[] = {
    INTRINSIC_CLASS("System.Runtime.CompilerServices", "Unsafe",
        {"As", same_address, 0},
        {"AsRef", same_address, 0},
        {"AsPointer", same_address, 0},
        {"Add", move_address, SCALED},
        {"AddByteOffset", move_address, 0},
        {"Subtract", move_address, SCALED | NEGATED},
        {"SubtractByteOffset", move_address, NEGATED},
        {"ByteOffset", byte_offset, 0},
        {"AreSame", compare_addresses, IR_EQUAL},
        {"IsAddressLessThan", compare_addresses, IR_LESS_UNSIGNED},
        {"IsAddressLessThanOrEqualTo", compare_addresses, IR_LESS_OR_EQUAL_UNSIGNED},
        {"IsAddressGreaterThan", compare_addresses, IR_GREATER_UNSIGNED},
        {"IsAddressGreaterThanOrEqualTo", compare_addresses, IR_GREATER_OR_EQUAL_UNSIGNED},
        {"NullRef", null_byref, 0},
        {"IsNullRef", is_null_byref, 0},
        {"SizeOf", size_of, 0},
        {"SkipInit", intrinsic_constant, 0},
        {"BitCast", bit_cast, 0},
        {"Read", read_value, 0},
        {"ReadUnaligned", read_value, IR_UNALIGNED},
        {"Write", write_value, 0},
        {"WriteUnaligned", write_value, IR_UNALIGNED},
        {"Copy", copy_value, 0},
        {"CopyBlock", checked_block_operation, IR_COPY_BYTES},
        {"CopyBlockUnaligned", checked_block_operation, IR_COPY_BYTES},
        {"InitBlock", checked_block_operation, IR_FILL_BYTES},
        {"InitBlockUnaligned", checked_block_operation, IR_FILL_BYTES},
        {"Unbox", unbox, 0}),
    INTRINSIC_CLASS("System", "Span`1", {"get_Item", span_element, 0}, {"get_Length", span_length, 0}),
    INTRINSIC_CLASS("System", "ReadOnlySpan`1", {"get_Item", span_element, 0}, {"get_Length", span_length, 0}),
    INTRINSIC_CLASS("System", "String",
        {"get_Chars", string_character, 0},
        {"get_Length", object_length, 0},
        {"GetRawStringData", object_interior, STRING_DATA_OFFSET},
        {"GetPinnableReference", object_interior, STRING_DATA_OFFSET}),
    INTRINSIC_CLASS("System", "Array", {"get_Length", object_length, 0}),
    INTRINSIC_CLASS("System", "SpanHelpers",
        {"Memmove", block_operation, IR_COPY_BYTES},
        {"ClearWithoutReferences", block_operation, IR_FILL_BYTES}),
    INTRINSIC_CLASS("System", "BitConverter",
        {"DoubleToInt64Bits", bit_cast, 0},
        {"DoubleToUInt64Bits", bit_cast, 0},
        {"Int64BitsToDouble", bit_cast, 0},
        {"UInt64BitsToDouble", bit_cast, 0},
        {"SingleToInt32Bits", bit_cast, 0},
        {"SingleToUInt32Bits", bit_cast, 0},
        {"Int32BitsToSingle", bit_cast, 0},
        {"UInt32BitsToSingle", bit_cast, 0}),
    INTRINSIC_CLASS("System.Runtime.Intrinsics", "Vector128", {"AsVector128Unsafe", widen_with_zeros, 0}),
    INTRINSIC_CLASS("System", "GC", {"KeepAlive", keep_alive, 0}),
    INTRINSIC_CLASS("System.Runtime.InteropServices", "MemoryMarshal",
        {"GetArrayDataReference", vector_data, ARRAY_DATA_OFFSET}),
    INTRINSIC_CLASS("System.Runtime.CompilerServices", "RuntimeHelpers",
        {"GetRawData", object_interior, OBJECT_DATA_OFFSET},
        {"CreateSpan", create_span, 0},
        {"InitializeArray", initialize_array, 0}),
    INTRINSIC_CLASS("System.Runtime.CompilerServices", "StaticsHelpers", {"VolatileReadAsByref", read_byref, 0}),
    INTRINSIC_CLASS("System.Threading", "Volatile",
        {"Read", read_value, IR_VOLATILE},
        {"Write", write_value, IR_VOLATILE},
        {"ReadBarrier", fence, IR_VOLATILE},
        {"WriteBarrier", fence, IR_VOLATILE}),
    INTRINSIC_CLASS("System.Threading", "Interlocked",
        {"Exchange", atomic, IR_EXCHANGE},
        {"ExchangeObject", atomic, IR_EXCHANGE},
        {"CompareExchange", atomic, IR_COMPARE_EXCHANGE},
        {"CompareExchangeObject", atomic, IR_COMPARE_EXCHANGE},
        {"ExchangeAdd", atomic, IR_FETCH_ADD},
        {"MemoryBarrier", fence, 0}),
    {0},
};
// clang-format on
