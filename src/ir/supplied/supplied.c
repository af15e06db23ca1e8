/* Decides which methods kiln supplies, and makes the stubs that only pass their arguments on. */
#include "ir/supplied/intrinsic.h"
#include "metadata/attribute.h"
#include "metadata/tables.h"
#include "types/sharing.h"

#include <string.h>

static IrFunction *unboxing_body(Stub *stub) {
    IrBuilder *builder = &stub->builder;
    stub->arguments[0] = stub_not_null(builder, ir_offset(builder, stub->arguments[0], OBJECT_DATA_OFFSET));
    Method *target = method_variant(stub->method, METHOD_DECLARED);
    bool is_tail = il_has_tail_call(target);
    IrValue result = ir_call_direct(builder, target, stub->arguments, is_tail ? IR_TAIL : 0);
    return is_tail ? builder->function : stub_return(stub, result);
}

static IrFunction *function_with_parameters_of(Method *method) {
    Error error;
    return ir_function_new(method, abi_method_shape(method, &error));
}

/* Passes the function's flattened parameters, and then `last`, and returns what comes back. */
static IrFunction *forward(IrBuilder *builder, IrInstruction call, IrValue last) {
    IrFunction *function = builder->function;
    const Shape *shape = function->shape;
    IrValue *operands = ARENA_ARRAY(&function->arena, IrValue, shape->parameter_count + 1);
    memcpy(operands, function->parameters, shape->parameter_count * sizeof *operands);
    operands[shape->parameter_count] = last;
    for (uint32_t i = 0; i < shape->result_count; i++)
        call.results[i] = ir_register(function, ir_type_of_scalar(shape->results[i]));
    ir_insert(builder, call, operands, shape->parameter_count + (last != IR_NO_VALUE));
    /* C leaves the upper bits of a small result undefined. */
    for (uint32_t i = 0; i < shape->result_count && call.operation == IR_CALL_INDIRECT; i++)
        call.results[i] = stub_narrow(builder, shape->results[i], call.results[i]);
    ir_insert(builder, (IrInstruction){.operation = IR_RETURN}, call.results, shape->result_count);
    return function;
}

static IrFunction *runtime_call_body(Method *method, const NativeFunction *native) {
    IrFunction *function = function_with_parameters_of(method);
    IrBuilder builder = {.function = function, .block = function->blocks.items[0]};
    IrValue address = ir_handle(function, (IrHandle){.kind = HANDLE_FUNCTION, .function = native});
    return forward(&builder, (IrInstruction){.operation = IR_CALL_INDIRECT, .shape = function->shape}, address);
}

static IrFunction *instantiating_body(Method *method) {
    IrFunction *function = function_with_parameters_of(method);
    IrBuilder builder = {.function = function, .block = function->blocks.items[0]};
    Method *target = method_variant(method, METHOD_DECLARED);
    Error error;
    IrInstruction call = {.operation = IR_CALL, .method = target, .shape = abi_method_shape(target, &error)};
    call.flags = il_has_tail_call(target) ? IR_TAIL : 0;
    return forward(&builder, call, ir_context_argument(&builder, target));
}

static bool is_qcall(Method *method) {
    Module *module = method_module(method);
    if (!(method->attributes & MD_METHOD_PINVOKE) || module != module->loader->corelib)
        return false;
    const MdImage *image = module_metadata(module);
    return !strcmp(md_import(image, md_impl_map(image, method->token)).library, "QCall");
}

static IrFunction *variant_body(const IrEnvironment *environment, Method *method, const Signature *signature) {
    if (method->kind == METHOD_CALLBACK)
        return marshal_callback_body(method, signature);
    if (method->kind == METHOD_INSTANTIATING)
        return instantiating_body(method);
    Stub stub = stub_begin(environment, method, signature);
    switch (method->kind) {
    case METHOD_ARRAY_GET:
    case METHOD_ARRAY_SET:
    case METHOD_ARRAY_ADDRESS:
        return stub_return(&stub, array_access(&stub.builder, method, stub.arguments));
    case METHOD_ARRAY_CONSTRUCTOR: /* an array cannot be constructed in place: `newobj` does not come here */
        return stub_throw_fault(&stub, FAULT_NOT_SUPPORTED);
    case METHOD_STRUCT_MARSHALLING:
        return marshal_struct_body(&stub);
    case METHOD_UNBOXING:
        return unboxing_body(&stub);
    default:
        return delegate_body(&stub);
    }
}

static IrFunction *declared_body(const IrEnvironment *environment, Method *method, const Signature *signature) {
    IrFunction *intrinsic = intrinsic_body(environment, method, signature);
    if (intrinsic)
        return intrinsic;
    const NativeFunction *native = environment->find_native ? environment->find_native(method) : NULL;
    if (native)
        return runtime_call_body(method, native);

    bool is_import = method->attributes & MD_METHOD_PINVOKE;
    bool is_internal = (method->implementation_attributes & MD_IMPL_INTERNAL_CALL) || is_qcall(method);
    bool is_delegate = delegate_is_supplied(method);
    MdToken accessor = accessor_attribute(method);
    if (!is_import && !is_internal && !is_delegate && !accessor)
        return NULL;
    Stub stub = stub_begin(environment, method, signature);
    if (is_delegate)
        return delegate_body(&stub);
    if (is_internal)
        return stub_throw_unimplemented(&stub);
    return is_import ? marshal_import_body(&stub) : accessor_body(&stub, accessor);
}

IrFunction *ir_supply_body(const IrEnvironment *environment, Method *method) {
    if (method->kind == METHOD_DYNAMIC)
        return NULL;
    Error error;
    const Signature *signature = method_signature(method, &error);
    if (!signature)
        return ir_failed_function(method, &error);
    return method->kind == METHOD_DECLARED ? declared_body(environment, method, signature)
                                           : variant_body(environment, method, signature);
}

static bool is_array_accessor(const Method *method) {
    return method->kind == METHOD_ARRAY_GET || method->kind == METHOD_ARRAY_SET || method->kind == METHOD_ARRAY_ADDRESS;
}

bool ir_expand_call(const IrEnvironment *environment, IrBuilder *builder, Method *method, const IrOperand *arguments,
                    IrOperand *result) {
    *result = (IrOperand){0};
    Error error;
    const Signature *signature = method_signature(method, &error);
    if (!signature)
        return false;
    if (!is_array_accessor(method) && !delegate_is_supplied(method))
        return intrinsic_expand(environment, builder, method, signature, arguments, result);

    uint32_t count = signature->has_this + signature->parameters.count;
    IrValue *values = ARENA_ARRAY(&builder->function->arena, IrValue, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = arguments[i].value;
    if (!is_array_accessor(method))
        return delegate_expand(builder, method, values, &result->value);
    result->value = array_access(builder, method, values);
    return true;
}

static bool have_same_parameters(Method *a, Method *b) {
    Error error;
    const Signature *x = method_signature(a, &error), *y = method_signature(b, &error);
    if (!x || !y || x->parameters.count != y->parameters.count)
        return false;
    for (uint32_t i = 0; i < x->parameters.count; i++) {
        if (x->parameters.items[i] != y->parameters.items[i])
            return false;
    }
    return true;
}

Method *ir_string_factory(Method *constructor) {
    Type *owner = constructor->owner;
    if (!type_is(owner, KNOWN_STRING))
        return NULL;
    const MdImage *image = module_metadata(owner->module);
    MD_EACH (token, md_methods(image, owner->token)) {
        if (strcmp(md_get_string(image, token, MD_METHOD_DEF_NAME), "Ctor") != 0)
            continue;
        Error error;
        Method *factory = method_from_definition(owner, token, &error);
        if (factory && have_same_parameters(factory, constructor))
            return factory;
    }
    return NULL;
}

bool ir_is_unmanaged_callers_only(Method *method) {
    return method->kind == METHOD_DECLARED && method_is_static(method) &&
           md_find_attribute(module_metadata(method_module(method)), method->token, "System.Runtime.InteropServices",
                             "UnmanagedCallersOnlyAttribute");
}
