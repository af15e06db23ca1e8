#include "ir/marshal/c_call.h"

#include "ir/marshal/convert.h"

typedef struct MemberList {
    Arena *arena;
    ARRAY(NativeMember) members;
} MemberList;

static uint32_t count_instance_fields(FieldList fields) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < fields.count; i++)
        count += fields.items[i].storage == FIELD_INSTANCE;
    return count;
}

static void add_members(MemberList *list, const Marshalling *marshalling, uint32_t offset);

static void add_repeated(MemberList *list, const Marshalling *element, uint32_t offset, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        add_members(list, element, offset + i * element->size);
}

static void add_managed_members(MemberList *list, Type *type, uint32_t offset) {
    FieldList fields = type_fields(type);
    /* A fixed buffer or an inline array declares its first element alone. */
    bool repeats = count_instance_fields(fields) == 1;
    for (Field *field = fields.items; field != fields.items + fields.count; field++) {
        Error ignored;
        Type *member = field->storage == FIELD_INSTANCE ? field_type(field, &ignored) : NULL;
        if (!member)
            continue;
        Marshalling element = marshal_as_blittable(member);
        add_repeated(list, &element, offset + field->offset,
                     repeats ? (type->value_size - field->offset) / member->value_size : 1);
    }
}

static void add_members(MemberList *list, const Marshalling *marshalling, uint32_t offset) {
    if (marshalling->scalar != SCALAR_NONE) {
        ARRAY_PUSH(list->arena, &list->members, (NativeMember){marshalling->scalar, offset});
    } else if (marshalling->kind == MARSHAL_FIXED_STRING) {
        Marshalling unit = {.scalar = marshalling->alignment == 1 ? SCALAR_UINT8 : SCALAR_UINT16,
                            .size = marshalling->alignment};
        add_repeated(list, &unit, offset, marshalling->count);
    } else if (marshalling->element) {
        add_repeated(list, marshalling->element, offset, marshalling->count);
    } else if (marshalling->layout) {
        ARRAY_EACH (field, &marshalling->layout->fields)
            add_repeated(list, &field->marshalling, offset + field->offset, field->repeat);
    } else {
        add_managed_members(list, marshalling->managed, offset);
    }
}

NativeType c_type_of(Arena *arena, const Marshalling *marshalling) {
    if (marshalling->scalar != SCALAR_NONE || !marshalling->size)
        return (NativeType){.scalar = marshalling->scalar};
    MemberList list = {.arena = arena};
    if (marshalling->size <= NATIVE_LARGEST_DESCRIBED)
        add_members(&list, marshalling, 0);
    return (NativeType){SCALAR_NONE, marshalling->size, marshalling->alignment, list.members.items, list.members.count};
}

NativeType *c_types_of_call(Arena *arena, const ParameterPlan *plans, uint32_t parameter_count) {
    NativeType *types = ARENA_ARRAY(arena, NativeType, 1 + parameter_count + MOST_HIDDEN_ARGUMENTS);
    for (uint32_t i = 0; i <= parameter_count; i++)
        types[i] = plans[i].is_byref ? (NativeType){.scalar = SCALAR_INT64} : c_type_of(arena, &plans[i].marshalling);
    return types;
}

NativeLayout c_lay_out(Arena *arena, Loader *loader, const NativeType *types, uint32_t argument_count) {
    switch (loader->target->native_convention) {
    case NATIVE_CONVENTION_SYSTEM_V:
        return native_layout_system_v(arena, loader, types[0], types + 1, argument_count);
    case NATIVE_CONVENTION_WINDOWS_X64:
        return native_layout_windows_x64(arena, loader, types[0], types + 1, argument_count);
    case NATIVE_CONVENTION_AAPCS64:
        return native_layout_aapcs64(arena, loader, types[0], types + 1, argument_count);
    }
    UNREACHABLE();
}

static IrValue copy_struct(IrBuilder *builder, NativeType type, IrValue address) {
    IrValue copy = ir_slot(builder->function, type.struct_size, type.alignment);
    emit_copy_bytes(builder, copy, address, ir_int64(builder->function, type.struct_size));
    return copy;
}

/* Between a struct of floats and a BUFFER_OF_FLOAT_REGISTERS, which has a word for each. */
static void move_floats(IrBuilder *builder, NativeType type, IrValue to, IrValue from, bool is_to_buffer) {
    Scalar scalar = type.members[0].scalar;
    for (int32_t size = (int32_t)scalar_size(scalar), i = 0; i * size < (int32_t)type.struct_size; i++) {
        int32_t in_struct = i * size, in_buffer = i * (int32_t)sizeof(uint64_t);
        IrValue member = ir_load(builder, scalar, from, is_to_buffer ? in_struct : in_buffer, ALIAS_ANY);
        ir_store(builder, scalar, to, is_to_buffer ? in_buffer : in_struct, member, ALIAS_ANY);
    }
}

/* The part of a C value that one register or one word of the stack carries. */
static IrValue take_part(IrBuilder *builder, NativeType type, IrValue value, Scalar carrier, uint32_t offset) {
    if (offset == NATIVE_ADDRESS_OF_COPY)
        return ir_reinterpret(builder, IR_INT64, copy_struct(builder, type, value));
    if (type.struct_size)
        return ir_load(builder, carrier, value, (int32_t)offset, ALIAS_ANY);
    if (carrier != SCALAR_INT64)
        return value;
    if (type.scalar == SCALAR_FLOAT32)
        value = ir_reinterpret(builder, IR_INT32, value);
    return ir_reinterpret(builder, IR_INT64, stub_widen(builder, value, true));
}

/* The reverse. A struct's slot is made with its first part. */
static void put_part(IrBuilder *builder, NativeType type, IrValue *value, Scalar carrier, uint32_t offset,
                     IrValue part) {
    if (offset == NATIVE_ADDRESS_OF_COPY) {
        *value = copy_struct(builder, type, part);
        return;
    }
    if (type.struct_size) {
        if (*value == IR_NO_VALUE)
            *value = ir_slot(builder->function, type.struct_size, type.alignment);
        ir_store(builder, carrier, *value, (int32_t)offset, part, ALIAS_ANY);
        return;
    }
    if (carrier == SCALAR_INT64 && scalar_size(type.scalar) < sizeof(int64_t))
        part = ir_unary(builder, IR_TRUNCATE, IR_INT32, part);
    *value = stub_narrow(builder, type.scalar, ir_reinterpret(builder, ir_type_of_scalar(type.scalar), part));
}

void c_call(IrBuilder *builder, IrValue address, const NativeType *types, IrValue *values, uint32_t argument_count,
            bool suppresses_transition) {
    IrFunction *function = builder->function;
    NativeLayout layout = c_lay_out(&function->arena, type_loader(function->method->owner), types, argument_count);
    const Shape *shape = layout.shape;
    values[0] = types[0].struct_size ? ir_slot(function, types[0].struct_size, types[0].alignment) : IR_NO_VALUE;
    bool returns_floats = shape->buffer == BUFFER_OF_FLOAT_REGISTERS;
    IrValue buffer =
        returns_floats ? ir_slot(function, CALL_FLOAT_RESULTS * sizeof(uint64_t), sizeof(uint64_t)) : values[0];
    IrValue *operands = ARENA_ARRAY(&function->arena, IrValue, shape->parameter_count + 1);
    for (uint32_t i = 0; i < shape->parameter_count; i++) {
        NativePart part = layout.parts[i];
        Scalar carrier = shape->parameters[i].scalar;
        if (part.argument == NATIVE_PADDING)
            operands[i] = ir_constant(function, ir_type_of_scalar(carrier), 0);
        else if (part.argument == NATIVE_RESULT_BUFFER)
            operands[i] = ir_reinterpret(builder, IR_INT64, buffer);
        else
            operands[i] = take_part(builder, types[1 + part.argument], values[1 + part.argument], carrier, part.offset);
    }
    operands[shape->parameter_count] = address;

    IrInstruction call = {.operation = IR_CALL_INDIRECT, .shape = shape};
    call.flags = suppresses_transition ? IR_NATIVE : IR_NATIVE | IR_TRANSITION;
    function->must_keep_frame |= !suppresses_transition;
    uint32_t result_count = layout.has_result_buffer ? 0 : shape->result_count;
    for (uint32_t i = 0; i < result_count; i++)
        call.results[i] = ir_register(function, ir_type_of_scalar(shape->results[i]));
    ir_insert(builder, call, operands, shape->parameter_count + 1);
    for (uint32_t i = 0; i < result_count; i++)
        put_part(builder, types[0], &values[0], shape->results[i], i * sizeof(uint64_t), call.results[i]);
    if (returns_floats)
        move_floats(builder, types[0], values[0], buffer, false);
}

void c_receive_arguments(IrBuilder *builder, const NativeLayout *layout, const NativeType *types, IrValue *values) {
    for (uint32_t i = 0; i < layout->shape->parameter_count; i++) {
        NativePart part = layout->parts[i];
        if (part.argument >= 0)
            put_part(builder, types[1 + part.argument], &values[1 + part.argument], layout->shape->parameters[i].scalar,
                     part.offset, builder->function->parameters[i]);
    }
}

void c_return(IrBuilder *builder, const NativeLayout *layout, NativeType type, IrValue value) {
    IrValue results[2] = {IR_NO_VALUE};
    for (uint32_t i = 0; i < layout->shape->parameter_count; i++)
        if (layout->parts[i].argument == NATIVE_RESULT_BUFFER)
            results[0] = builder->function->parameters[i];
    if (layout->shape->buffer == BUFFER_OF_FLOAT_REGISTERS) {
        move_floats(builder, type, results[0], value, true);
    } else if (layout->has_result_buffer) {
        emit_copy_bytes(builder, results[0], value, ir_int64(builder->function, type.struct_size));
    } else {
        for (uint32_t i = 0; i < layout->shape->result_count; i++)
            results[i] = take_part(builder, type, value, layout->shape->results[i], i * sizeof(uint64_t));
    }
    ir_insert(builder, (IrInstruction){.operation = IR_RETURN}, results, layout->shape->result_count);
}
