/* The methods of delegate types. Invoke always calls _methodPtr with _target as `this`. For any delegate that is not
 * simply closed, the target is the delegate itself and the code is one of the variants made here. */
#include "ir/supplied/stub.h"

#include <string.h>

static IrValue load_member(IrBuilder *builder, IrValue delegate, KnownType owner, const char *name, Scalar scalar) {
    Type *type = loader_known(type_loader(builder->function->method->owner), owner);
    return ir_load(builder, scalar, delegate, stub_field_offset(type, name), ALIAS_FIELD);
}

static IrValue invoke(IrBuilder *builder, const Signature *signature, const IrValue *arguments) {
    IrValue *passed =
        arena_copy(&builder->function->arena, arguments, (signature->parameters.count + 1) * sizeof *passed);
    passed[0] = load_member(builder, arguments[0], KNOWN_DELEGATE, "_target", SCALAR_REFERENCE);
    IrValue entry = load_member(builder, arguments[0], KNOWN_DELEGATE, "_methodPtr", SCALAR_INT64);
    return ir_call_indirect(builder, signature, entry, passed, 0);
}

static bool is_usual_constructor(Method *method, const Signature *signature) {
    TypeList parameters = signature->parameters;
    return method_is_constructor(method) && parameters.count == 2 && parameters.items[0]->scalar == SCALAR_REFERENCE &&
           parameters.items[1]->scalar == SCALAR_INT64;
}

bool delegate_is_supplied(const Method *method) {
    return method->kind == METHOD_DECLARED && type_has(method->owner, TRAIT_DELEGATE) &&
           (method->implementation_attributes & MD_IMPL_CODE_TYPE_MASK) == MD_IMPL_RUNTIME;
}

bool delegate_expand(IrBuilder *builder, Method *method, const IrValue *arguments, IrValue *result) {
    Error error;
    const Signature *signature = method_signature(method, &error);
    bool is_constructor = is_usual_constructor(method, signature);
    if (!signature->has_this || (!is_constructor && strcmp(method_name(method), "Invoke") != 0))
        return false;
    ir_check_null(builder, arguments[0]);
    if (is_constructor) {
        *result = ir_call_helper(builder, HELPER_CONSTRUCT_DELEGATE, arguments, 3);
        return true;
    }
    *result = invoke(builder, signature, arguments);
    IrInstruction *call = builder->block->last;
    while (call->operation != IR_CALL_INDIRECT)
        call = call->previous;
    call->type = method->owner;
    return true;
}

static IrFunction *call_without_delegate(Stub *stub, IrValue entry) {
    Signature signature = *stub->signature;
    signature.has_this = false;
    return stub_return(stub, ir_call_indirect(&stub->builder, &signature, entry, stub->arguments + 1, 0));
}

static IrValue auxiliary_pointer(Stub *stub) {
    return load_member(&stub->builder, stub->arguments[0], KNOWN_DELEGATE, "_methodPtrAux", SCALAR_INT64);
}

static IrValue invocation_count(Stub *stub) {
    return load_member(&stub->builder, stub->arguments[0], KNOWN_MULTICAST_DELEGATE, "_invocationCount", SCALAR_INT64);
}

static IrFunction *open_virtual_body(Stub *stub) {
    TypeList parameters = stub->signature->parameters;
    if (parameters.count == 0 || parameters.items[0]->scalar != SCALAR_REFERENCE)
        return stub_throw_fault(stub, FAULT_NOT_SUPPORTED);
    ir_check_null(&stub->builder, stub->arguments[1]);
    IrValue entry = ir_emit(&stub->builder, IR_INT64, (IrInstruction){.operation = IR_FIND_DYNAMIC},
                            IR_OPERANDS(stub->arguments[1], invocation_count(stub)));
    return call_without_delegate(stub, entry);
}

/* The list has at least two delegates, and the last one's result is the whole one's. */
static IrFunction *multicast_body(Stub *stub) {
    IrBuilder *builder = &stub->builder;
    IrFunction *function = builder->function;
    IrValue list =
        load_member(builder, stub->arguments[0], KNOWN_MULTICAST_DELEGATE, "_invocationList", SCALAR_REFERENCE);
    IrValue step = ir_int64(function, TARGET_POINTER_SIZE);
    IrValue end = ir_binary(builder, IR_MULTIPLY, invocation_count(stub), step);
    IrValue position = ir_register(function, IR_INT64);
    ir_move(builder, position, ir_int64(function, 0));
    IrBlock *loop = ir_block_beside(builder), *done = ir_block_beside(builder);
    ir_jump(builder, loop);

    builder->block = loop;
    stub->arguments[0] = ir_load(builder, SCALAR_REFERENCE, ir_binary(builder, IR_OFFSET, list, position),
                                 ARRAY_DATA_OFFSET, ALIAS_REFERENCE_ELEMENT);
    IrValue result = invoke(builder, stub->signature, stub->arguments);
    ir_move(builder, position, ir_binary(builder, IR_ADD, position, step));
    ir_branch(builder, IR_LESS, position, end, loop, done);

    builder->block = done;
    return stub_return(stub, result);
}

IrFunction *delegate_body(Stub *stub) {
    IrValue result;
    switch (stub->method->kind) {
    case METHOD_DELEGATE_OPEN:
        return call_without_delegate(stub, auxiliary_pointer(stub));
    case METHOD_DELEGATE_OPEN_VIRTUAL:
        return open_virtual_body(stub);
    case METHOD_DELEGATE_MULTICAST:
        return multicast_body(stub);
    case METHOD_DELEGATE_NATIVE:
        return marshal_delegate_body(stub, auxiliary_pointer(stub));
    default:
        /* .NET has no BeginInvoke or EndInvoke either. */
        return delegate_expand(&stub->builder, stub->method, stub->arguments, &result)
                   ? stub_return(stub, result)
                   : stub_throw_fault(stub, FAULT_NOT_SUPPORTED);
    }
}
