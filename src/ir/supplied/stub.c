#include "ir/supplied/stub.h"

#include "types/name.h"

Stub stub_begin(const IrEnvironment *environment, Method *method, const Signature *signature) {
    Error error;
    IrFunction *function = ir_function_new(method, abi_method_shape(method, &error));
    Stub stub = {
        .builder = {.function = function, .block = function->blocks.items[0]},
        .environment = environment,
        .loader = type_loader(method->owner),
        .method = method,
        .signature = signature,
        .arguments = ARENA_ARRAY(&function->arena, IrValue, signature->parameters.count + 1),
    };
    ir_receive_arguments(&stub.builder, signature, stub.arguments);
    return stub;
}

IrFunction *stub_return(Stub *stub, IrValue value) {
    ir_return_value(&stub->builder, stub->signature, value);
    return stub->builder.function;
}

IrFunction *stub_throw(Stub *stub, const Error *error) {
    ir_throw_error(&stub->builder, stub->loader, error);
    return stub->builder.function;
}

IrFunction *stub_throw_fault(Stub *stub, IrFault fault) {
    ir_call_helper(&stub->builder, HELPER_THROW_FAULT, IR_OPERANDS(ir_int32(stub->builder.function, fault)));
    return stub->builder.function;
}

IrFunction *stub_throw_unimplemented(Stub *stub) {
    Text name = {0};
    method_write_name(&name, stub->method);
    Error error;
    error_set(&error, ERROR_NOT_SUPPORTED, "kiln does not implement %s.", text_string(&name));
    text_free(&name);
    return stub_throw(stub, &error);
}

Method *stub_core_method(Loader *loader, const char *type, const char *name, const char *parameters) {
    Error error;
    Type *owner = loader_core_type(loader, type, &error);
    Method *method = owner ? type_find_method(owner, name, parameters) : NULL;
    if (!method)
        fatal("System.Private.CoreLib has no method %s.%s", type, name);
    return method;
}

int32_t stub_field_offset(Type *owner, const char *name) {
    const Field *field = type_find_field(owner, name);
    if (!field)
        fatal("System.Private.CoreLib has no field %s", name);
    return (int32_t)field->offset + (type_has(owner, TRAIT_VALUE_TYPE) ? 0 : OBJECT_DATA_OFFSET);
}

IrValue stub_cleared_slot(IrBuilder *builder, uint32_t size, uint32_t alignment) {
    IrValue slot = ir_slot(builder->function, size, alignment);
    IrInstruction clear = {.operation = IR_CLEAR, .offset = (int32_t)ir_value(builder->function, slot)->slot.size};
    ir_insert(builder, clear, IR_OPERANDS(slot));
    return slot;
}

IrValue stub_zero(IrBuilder *builder, Type *type) {
    return type_is_struct(type) ? stub_cleared_slot(builder, type->value_size, type->alignment)
                                : ir_constant(builder->function, ir_type_of_scalar(type->scalar), 0);
}

IrValue stub_construct(IrBuilder *builder, Method *constructor, const IrValue *arguments) {
    Method *factory = ir_string_factory(constructor);
    if (factory)
        return ir_call_direct(builder, factory, arguments, 0);
    Error error;
    uint32_t count = method_signature(constructor, &error)->parameters.count;
    Type *type = constructor->owner;
    bool is_value_type = type_has(type, TRAIT_VALUE_TYPE);
    IrValue *passed = ARENA_ARRAY(&builder->function->arena, IrValue, count + 1);
    passed[0] =
        is_value_type ? stub_cleared_slot(builder, type->value_size, type->alignment) : ir_new_object(builder, type);
    for (uint32_t i = 0; i < count; i++)
        passed[1 + i] = arguments[i];
    ir_call_direct(builder, constructor, passed, 0);
    return is_value_type && !type_is_struct(type) ? ir_load_value(builder, type, passed[0], 0, ALIAS_ANY) : passed[0];
}

IrValue stub_type_of(IrBuilder *builder, IrValue object) {
    return stub_not_null(builder, ir_load(builder, SCALAR_INT64, object, 0, ALIAS_HEADER));
}

IrValue stub_widen(IrBuilder *builder, IrValue value, bool is_signed) {
    if (ir_type(builder->function, value) != IR_INT32)
        return value;
    return ir_unary(builder, is_signed ? IR_SIGN_EXTEND : IR_ZERO_EXTEND, IR_INT64, value);
}

IrValue stub_narrow(IrBuilder *builder, Scalar scalar, IrValue value) {
    if (scalar == SCALAR_NONE || scalar_size(scalar) >= sizeof(int32_t))
        return value;
    return ir_emit(builder, IR_INT32, (IrInstruction){.operation = IR_NARROW, .scalar = scalar}, IR_OPERANDS(value));
}

IrValue stub_not_null(IrBuilder *builder, IrValue address) {
    IrValueInfo *info = ir_value(builder->function, address);
    if (info->kind == VALUE_REGISTER)
        info->is_not_null = true;
    return address;
}
