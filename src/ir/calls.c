#include "ir/calls.h"

#include "support/unicode.h"
#include "types/dispatch.h"

#include <string.h>

/* The operands of a call while they are gathered. */
typedef struct Call {
    IrInstruction prototype;
    const Signature *signature;
    IrValue *operands;
    uint32_t count;
    IrValue buffer; /* for a result that comes back by pointer */
} Call;

static Loader *signature_loader(const Signature *signature) {
    return type_loader(signature->result);
}

IrValue ir_slot_for(IrFunction *function, const Type *type) {
    return ir_slot(function, type->value_size, type->alignment);
}

IrValue ir_load_value(IrBuilder *builder, Type *type, IrValue address, int32_t offset, IrAlias alias) {
    if (type->scalar != SCALAR_NONE) {
        IrValue value = ir_load(builder, type->scalar, address, offset, alias);
        if (type->scalar == SCALAR_REFERENCE)
            ir_value(builder->function, value)->static_type = type;
        return value;
    }
    IrValue slot = ir_slot_for(builder->function, type);
    ir_copy(builder, type, slot, ir_offset(builder, address, offset));
    return slot;
}

void ir_store_value(IrBuilder *builder, Type *type, IrValue address, int32_t offset, IrValue value, IrAlias alias) {
    if (type->scalar != SCALAR_NONE) {
        ir_store(builder, type->scalar, address, offset, value, alias);
        return;
    }
    ir_copy(builder, type, ir_offset(builder, address, offset), value)->flags |=
        ir_barrier_flag(builder->function, address, alias);
}

/* Makes a value from the registers that it travelled in. */
static IrValue join_parts(IrBuilder *builder, Type *type, const IrValue *parts) {
    if (!type_is_struct(type)) {
        if (type->scalar == SCALAR_REFERENCE)
            ir_value(builder->function, parts[0])->static_type = type;
        return parts[0];
    }
    AbiValue abi = abi_classify(type);
    IrValue slot = ir_slot_for(builder->function, type);
    for (uint32_t i = 0; i < abi.part_count; i++)
        ir_store(builder, abi.parts[i].scalar, slot, abi.parts[i].offset, parts[i], ALIAS_ANY);
    return slot;
}

static uint32_t split_parts(IrBuilder *builder, Type *type, IrValue value, IrValue *parts) {
    if (type->scalar != SCALAR_NONE) {
        parts[0] = ir_reinterpret(builder, ir_type_of_scalar(type->scalar), value);
        return 1;
    }
    AbiValue abi = abi_classify(type);
    for (uint32_t i = 0; i < abi.part_count; i++)
        parts[i] = ir_load(builder, abi.parts[i].scalar, value, abi.parts[i].offset, ALIAS_ANY);
    return abi.part_count;
}

void ir_receive_arguments(IrBuilder *builder, const Signature *signature, IrValue *arguments) {
    const IrValue *next = builder->function->parameters;
    if (signature->has_this)
        *arguments++ = *next++;
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        Type *type = signature->parameters.items[i];
        AbiValue abi = abi_classify(type);
        if (abi.by_pointer)
            ir_value(builder->function, *next)->is_not_null = true;
        arguments[i] = abi.by_pointer ? *next : join_parts(builder, type, next);
        next += abi.by_pointer ? 1 : abi.part_count;
    }
}

static IrValue own_result_buffer(const IrFunction *function, const Signature *signature) {
    uint32_t index = signature->has_this;
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        AbiValue abi = abi_classify(signature->parameters.items[i]);
        index += abi.by_pointer ? 1 : abi.part_count;
    }
    return function->parameters[index];
}

void ir_return_value(IrBuilder *builder, const Signature *signature, IrValue value) {
    IrValue parts[2];
    uint32_t count = 0;
    if (abi_classify(signature->result).by_pointer)
        ir_copy(builder, signature->result, own_result_buffer(builder->function, signature), value)->flags |=
            IR_NO_BARRIER;
    else
        count = split_parts(builder, signature->result, value, parts);
    ir_insert(builder, (IrInstruction){.operation = IR_RETURN}, parts, count);
}

static const Signature *loaded_signature(Method *method) {
    Error error;
    const Signature *signature = method_signature(method, &error);
    ASSERT(signature);
    return signature;
}

static void add_operand(IrBuilder *builder, Call *call, IrValue value) {
    IrType wanted = ir_type_of_scalar(call->prototype.shape->parameters[call->count].scalar);
    call->operands[call->count++] = ir_reinterpret(builder, wanted, value);
}

static Call begin_call(IrBuilder *builder, IrInstruction prototype, const Signature *signature,
                       const IrValue *arguments) {
    IrFunction *function = builder->function;
    Call call = {.prototype = prototype, .signature = signature};
    call.operands = ARENA_ARRAY(&function->arena, IrValue, prototype.shape->parameter_count + 1);
    if (signature->has_this)
        add_operand(builder, &call, *arguments++);
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        Type *type = signature->parameters.items[i];
        if (abi_classify(type).by_pointer)
            add_operand(builder, &call, ir_load_value(builder, type, arguments[i], 0, ALIAS_ANY));
        else
            call.count += split_parts(builder, type, arguments[i], call.operands + call.count);
    }
    if (abi_classify(signature->result).by_pointer) {
        call.buffer = prototype.flags & IR_TAIL ? own_result_buffer(function, loaded_signature(function->method))
                                                : ir_slot_for(function, signature->result);
        add_operand(builder, &call, call.buffer);
    }
    return call;
}

/* `last` is the context argument, the code address, or IR_NO_VALUE. */
static IrValue finish_call(IrBuilder *builder, Call *call, IrValue last) {
    if (last != IR_NO_VALUE)
        call->operands[call->count++] = last;
    const Shape *shape = call->prototype.shape;
    IrValue *results = call->prototype.results;
    for (uint32_t i = 0; i < shape->result_count; i++)
        results[i] = ir_register(builder->function, ir_type_of_scalar(shape->results[i]));
    ir_insert(builder, call->prototype, call->operands, call->count);
    if (call->prototype.flags & IR_TAIL) {
        ir_insert(builder, (IrInstruction){.operation = IR_RETURN}, results, shape->result_count);
        return IR_NO_VALUE;
    }
    return call->buffer != IR_NO_VALUE ? call->buffer : join_parts(builder, call->signature->result, results);
}

IrValue ir_call_direct(IrBuilder *builder, Method *method, const IrValue *arguments, unsigned flags) {
    Error error;
    IrInstruction prototype = {
        .operation = IR_CALL, .flags = flags, .method = method, .shape = abi_method_shape(method, &error)};
    Call call = begin_call(builder, prototype, loaded_signature(method), arguments);
    return finish_call(builder, &call, ir_context_argument(builder, method));
}

IrValue ir_call_indirect(IrBuilder *builder, const Signature *signature, IrValue entry, const IrValue *arguments,
                         unsigned flags) {
    bool this_is_byref = signature->has_this && ir_type(builder->function, arguments[0]) != IR_REFERENCE;
    IrInstruction prototype = {.operation = IR_CALL_INDIRECT, .flags = flags};
    prototype.shape = abi_signature_shape(signature_loader(signature), signature, this_is_byref);
    Call call = begin_call(builder, prototype, signature, arguments);
    return finish_call(builder, &call, entry);
}

static IrValue find_entry(IrBuilder *builder, Method *method, IrValue object) {
    if (!type_has(method->owner, TRAIT_INTERFACE) && method->argument_count == 0) {
        IrInstruction find = {.operation = IR_FIND_VIRTUAL, .offset = (int32_t)method_slot(method), .method = method};
        return ir_emit(builder, IR_INT64, find, IR_OPERANDS(object));
    }
    IrValue key = ir_materialize(builder, (IrHandle){.kind = HANDLE_METHOD, .method = method});
    return ir_emit(builder, IR_INT64, (IrInstruction){.operation = IR_FIND_DYNAMIC, .method = method},
                   IR_OPERANDS(object, key));
}

IrValue ir_call_virtual(IrBuilder *builder, Method *method, const IrValue *arguments, unsigned flags) {
    IrValue object = ir_reinterpret(builder, IR_REFERENCE, arguments[0]);
    ir_check_null(builder, object);
    const Signature *signature = loaded_signature(method);
    IrInstruction prototype = {.operation = IR_CALL_INDIRECT, .flags = flags};
    prototype.shape = abi_signature_shape(signature_loader(signature), signature, false);
    Call call = begin_call(builder, prototype, signature, arguments);
    return finish_call(builder, &call, find_entry(builder, method, object));
}

IrValue ir_string_literal(IrFunction *function, Loader *loader, const char *utf8) {
    size_t size = strlen(utf8);
    uint16_t *utf16 = ARENA_ARRAY(&function->arena, uint16_t, size + 1);
    Bytes text = {(const uint8_t *)utf16, utf8_to_utf16(utf8, size, utf16) * sizeof *utf16};
    return ir_handle(function, (IrHandle){.kind = HANDLE_STRING, .text = loader_intern_bytes(loader, text)});
}

void ir_throw_error(IrBuilder *builder, Loader *loader, const Error *error) {
    IrFunction *function = builder->function;
    IrValue operands[] = {ir_int32(function, error->kind), ir_string_literal(function, loader, error->message),
                          ir_string_literal(function, loader, error->subject)};
    ir_call_helper(builder, HELPER_THROW_ERROR, operands, COUNT_OF(operands));
}

IrFunction *ir_failed_function(Method *method, const Error *error) {
    Loader *loader = type_loader(method->owner);
    Error shape_error;
    const Shape *shape = abi_method_shape(method, &shape_error);
    IrFunction *function = ir_function_new(method, shape ? shape : abi_intern_shape(loader, (Shape){0}));
    function->failure = arena_copy(&function->arena, error, sizeof *error);
    ir_throw_error(&(IrBuilder){.function = function, .block = function->blocks.items[0]}, loader, error);
    return function;
}
