/* Calls into native code and back: P/Invokes, unmanaged `calli`, delegates that wrap a C function, and callbacks.
 * Arguments are marshalled to C values (marshal.h), which are then cut up as the target wants (native_layout.h). */
#include "ir/supplied/marshal.h"
#include "metadata/attribute.h"

#define MARSHAL_CLASS "System.Runtime.InteropServices.Marshal"
#define INTEROP_NAMESPACE "System.Runtime.InteropServices"

enum { CHAR_SET_UNICODE = 3 };

typedef struct NativeCall {
    MarshalRules rules;
    const Signature *signature;
    bool suppresses_transition;
    bool sets_last_error;
    bool returns_hresult; /* the managed result is then a last, `out` parameter */
} NativeCall;

static NativeLayout lay_out(Arena *arena, Loader *loader, const NativeType *types, uint32_t argument_count) {
    switch (loader->target->native_convention) {
    case NATIVE_CONVENTION_SYSTEM_V:
        return native_layout_system_v(arena, loader, types[0], types + 1, argument_count);
    }
    UNREACHABLE();
}

/* With room for one more. */
static NativeType *native_types(Arena *arena, const Marshalling *marshallings, uint32_t count) {
    NativeType *types = ARENA_ARRAY(arena, NativeType, count + 1);
    for (uint32_t i = 0; i < count; i++)
        types[i] = marshallings[i].native;
    return types;
}

/* The part of a C value that one register or one word of the stack carries. */
static IrValue take_part(IrBuilder *builder, NativeType type, IrValue value, Scalar carrier, uint32_t offset) {
    if (type.structure)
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
    if (type.structure) {
        if (*value == IR_NO_VALUE)
            *value = ir_slot_for(builder->function, type.structure);
        ir_store(builder, carrier, *value, (int32_t)offset, part, ALIAS_ANY);
        return;
    }
    if (carrier == SCALAR_INT64 && scalar_size(type.scalar) < sizeof(int64_t))
        part = ir_unary(builder, IR_TRUNCATE, IR_INT32, part);
    *value = stub_narrow(builder, type.scalar, ir_reinterpret(builder, ir_type_of_scalar(type.scalar), part));
}

/* `types` and `values` have the result's place first. Fills it. */
static void call_c_function(IrBuilder *builder, Loader *loader, IrValue address, const NativeType *types,
                            IrValue *values, uint32_t argument_count, bool suppresses_transition) {
    IrFunction *function = builder->function;
    NativeLayout layout = lay_out(&function->arena, loader, types, argument_count);
    const Shape *shape = layout.shape;
    values[0] = types[0].structure ? ir_slot_for(function, types[0].structure) : IR_NO_VALUE;
    IrValue *operands = ARENA_ARRAY(&function->arena, IrValue, shape->parameter_count + 1);
    for (uint32_t i = 0; i < shape->parameter_count; i++) {
        NativePart part = layout.parts[i];
        Scalar carrier = shape->parameters[i].scalar;
        if (part.argument == NATIVE_PADDING)
            operands[i] = ir_constant(function, ir_type_of_scalar(carrier), 0);
        else if (part.argument == NATIVE_RESULT_BUFFER)
            operands[i] = ir_reinterpret(builder, IR_INT64, values[0]);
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
}

static IrValue call_marshal_class(IrBuilder *builder, Loader *loader, const char *name, const char *parameters,
                                  IrValue argument) {
    return ir_call_direct(builder, stub_core_method(loader, MARSHAL_CLASS, name, parameters), &argument, 0);
}

static IrValue call_marshalled(IrBuilder *builder, const NativeCall *call, const Marshalling *marshallings,
                               IrValue address, const IrValue *arguments) {
    IrFunction *function = builder->function;
    Loader *loader = call->rules.module->loader;
    uint32_t count = call->signature->parameters.count, native_count = count;
    NativeType *types = native_types(&function->arena, marshallings, count + 1);
    IrValue *values = ARENA_ARRAY(&function->arena, IrValue, count + 2);
    for (uint32_t i = 1; i <= count; i++)
        values[i] = marshallings[i].marshaller->to_native(builder, &marshallings[i], arguments[i - 1]);

    NativeType result = types[0];
    bool has_result = result.structure || result.scalar != SCALAR_NONE;
    IrValue out = IR_NO_VALUE;
    if (call->returns_hresult)
        types[0] = (NativeType){.scalar = SCALAR_INT32};
    if (call->returns_hresult && has_result) {
        out = result.structure ? ir_slot_for(function, result.structure) : ir_slot(function, sizeof(uint64_t), 0);
        types[++native_count] = (NativeType){.scalar = SCALAR_INT64};
        values[native_count] = ir_reinterpret(builder, IR_INT64, out);
    }

    if (call->sets_last_error)
        call_marshal_class(builder, loader, "SetLastSystemError", NULL, ir_int32(function, 0));
    call_c_function(builder, loader, address, types, values, native_count, call->suppresses_transition);
    if (call->sets_last_error)
        call_marshal_class(builder, loader, "SetLastPInvokeError", NULL,
                           call_marshal_class(builder, loader, "GetLastSystemError", NULL, IR_NO_VALUE));

    for (uint32_t i = 1; i <= count; i++) {
        if (marshallings[i].marshaller->after_call)
            marshallings[i].marshaller->after_call(builder, &marshallings[i], arguments[i - 1], values[i]);
    }
    if (call->returns_hresult) {
        call_marshal_class(builder, loader, "ThrowExceptionForHR", "Int32", values[0]);
        values[0] = result.scalar != SCALAR_NONE ? ir_load(builder, result.scalar, out, 0, ALIAS_ANY) : out;
    }
    return marshallings[0].marshaller->to_managed(builder, &marshallings[0], values[0]);
}

/* NULL, with the error filled, when the signature cannot be marshalled. */
static const Marshalling *plan(Arena *arena, const MarshalRules *rules, const Signature *signature, Error *error) {
    Marshalling *marshallings = ARENA_ARRAY(arena, Marshalling, signature->parameters.count + 1);
    return marshal_signature(rules, signature, marshallings, error) ? marshallings : NULL;
}

IrValue ir_call_native(IrBuilder *builder, const Signature *signature, IrValue address, const IrValue *arguments) {
    IrFunction *function = builder->function;
    NativeCall call = {.rules = {.module = method_module(function->method)},
                       .signature = signature,
                       .suppresses_transition = signature->suppresses_transition};
    Error error;
    const Marshalling *marshallings = plan(&function->arena, &call.rules, signature, &error);
    if (marshallings)
        return call_marshalled(builder, &call, marshallings, address, arguments);
    ir_throw_error(builder, call.rules.module->loader, &error);
    builder->block = ir_block_beside(builder);
    Type *result = signature->result;
    if (type_is_struct(result))
        return ir_slot_for(function, result);
    return result->scalar == SCALAR_NONE ? IR_NO_VALUE : ir_constant(function, ir_type_of_scalar(result->scalar), 0);
}

static IrValue bind_import(Stub *stub) {
    IrBuilder *builder = &stub->builder;
    IrValue method = ir_materialize(builder, (IrHandle){.kind = HANDLE_METHOD, .method = stub->method});
    IrValue address = ir_register(builder->function, IR_INT64);
    ir_move(builder, address, ir_load(builder, SCALAR_INT64, method, offsetof(Method, native_target), ALIAS_RUNTIME));
    IrBlock *bound = ir_block_beside(builder), *unbound = ir_block_beside(builder);
    ir_branch(builder, IR_NOT_EQUAL, address, ir_int64(builder->function, 0), bound, unbound);
    builder->block = unbound;
    ir_move(builder, address, ir_call_helper(builder, HELPER_BIND_NATIVE, IR_OPERANDS(method)));
    ir_jump(builder, bound);
    builder->block = bound;
    return address;
}

IrFunction *native_import_body(Stub *stub) {
    Method *method = stub->method;
    const MdImage *image = module_metadata(method_module(method));
    uint32_t flags = md_get(image, md_impl_map(image, method->token), MD_IMPL_MAP_FLAGS);
    NativeCall call = {
        .rules = {method_module(method), method->token,
                  (flags & MD_PINVOKE_CHAR_SET_MASK) == MD_PINVOKE_CHAR_SET_UNICODE, false},
        .signature = stub->signature,
        .suppresses_transition =
            md_find_attribute(image, method->token, INTEROP_NAMESPACE, "SuppressGCTransitionAttribute"),
        .sets_last_error = flags & MD_PINVOKE_SET_LAST_ERROR,
        .returns_hresult = !(method->implementation_attributes & MD_IMPL_PRESERVE_SIG),
    };
    Error error;
    if (stub->signature->has_this || stub->signature->convention == MD_SIGNATURE_VARARG) {
        error_set(&error, ERROR_INVALID_PROGRAM, "%s",
                  stub->signature->has_this ? "Common Language Runtime detected an invalid program."
                                            : "Vararg calling convention not supported.");
        return stub_throw(stub, &error);
    }
    const Marshalling *marshallings = plan(&stub->builder.function->arena, &call.rules, call.signature, &error);
    if (!marshallings)
        return stub_throw(stub, &error);
    IrValue address = bind_import(stub);
    return stub_return(stub, call_marshalled(&stub->builder, &call, marshallings, address, stub->arguments));
}

static void read_function_pointer_attribute(Type *delegate, NativeCall *call) {
    const MdImage *image = module_metadata(delegate->module);
    MdToken attribute =
        md_find_attribute(image, delegate->token, INTEROP_NAMESPACE, "UnmanagedFunctionPointerAttribute");
    if (!attribute)
        return;
    MdReader reader = md_attribute_arguments(image, attribute);
    md_read_u32(&reader); /* the calling convention */
    MdNamedArgument argument;
    if (md_find_named_argument(reader, "CharSet", &argument))
        call->rules.is_unicode = md_read_u32(&argument.value) == CHAR_SET_UNICODE;
    if (md_find_named_argument(reader, "SetLastError", &argument))
        call->sets_last_error = md_read_u8(&argument.value);
}

IrFunction *native_delegate_body(Stub *stub, IrValue address) {
    NativeCall call = {.rules = {.module = method_module(stub->method), .method = stub->method->token},
                       .signature = stub->signature};
    read_function_pointer_attribute(stub->method->owner, &call);
    Error error;
    const Marshalling *marshallings = plan(&stub->builder.function->arena, &call.rules, call.signature, &error);
    if (!marshallings)
        return stub_throw(stub, &error);
    return stub_return(stub, call_marshalled(&stub->builder, &call, marshallings, address, stub->arguments + 1));
}

static void return_to_native(IrBuilder *builder, const NativeLayout *layout, NativeType type, IrValue value,
                             IrValue buffer) {
    IrValue results[2] = {buffer};
    if (layout->has_result_buffer) {
        ir_copy(builder, type.structure, buffer, value)->flags |= IR_NO_BARRIER;
    } else {
        for (uint32_t i = 0; i < layout->shape->result_count; i++)
            results[i] = take_part(builder, type, value, layout->shape->results[i], i * sizeof(uint64_t));
    }
    ir_insert(builder, (IrInstruction){.operation = IR_RETURN}, results, layout->shape->result_count);
}

static IrFunction *marshalled_callback(Arena *scratch, Method *method, const Marshalling *marshallings,
                                       uint32_t count) {
    NativeType *types = native_types(scratch, marshallings, count + 1);
    NativeLayout layout = lay_out(scratch, type_loader(method->owner), types, count);
    IrFunction *function = ir_function_new(method, layout.shape);
    function->must_keep_frame = true;
    IrBuilder builder = {.function = function, .block = function->blocks.items[0]};
    IrValue frame = ir_slot(function, IR_CALLBACK_FRAME_SIZE, 16);
    ir_call_helper(&builder, HELPER_ENTER_CALLBACK, IR_OPERANDS(frame));

    IrValue *arguments = ARENA_ARRAY(scratch, IrValue, count);
    IrValue buffer = IR_NO_VALUE;
    for (uint32_t i = 0; i < layout.shape->parameter_count; i++) {
        NativePart part = layout.parts[i];
        if (part.argument == NATIVE_RESULT_BUFFER)
            buffer = function->parameters[i];
        else if (part.argument != NATIVE_PADDING)
            put_part(&builder, types[1 + part.argument], &arguments[part.argument], layout.shape->parameters[i].scalar,
                     part.offset, function->parameters[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = marshallings[1 + i].marshaller->to_managed(&builder, &marshallings[1 + i], arguments[i]);
    IrValue result = ir_call_direct(&builder, method_variant(method, METHOD_DECLARED), arguments, 0);
    result = marshallings[0].marshaller->to_native(&builder, &marshallings[0], result);

    ir_call_helper(&builder, HELPER_LEAVE_CALLBACK, IR_OPERANDS(frame));
    return_to_native(&builder, &layout, types[0], result, buffer);
    return function;
}

/* The thread must be the runtime's before it can throw. */
static IrFunction *throwing_callback(Method *method, const Error *error) {
    Loader *loader = type_loader(method->owner);
    IrFunction *function = ir_function_new(method, abi_intern_shape(loader, (Shape){0}));
    function->must_keep_frame = true;
    IrBuilder builder = {.function = function, .block = function->blocks.items[0]};
    ir_call_helper(&builder, HELPER_ENTER_CALLBACK, IR_OPERANDS(ir_slot(function, IR_CALLBACK_FRAME_SIZE, 16)));
    ir_throw_error(&builder, loader, error);
    return function;
}

IrFunction *native_callback_body(Method *method, const Signature *signature) {
    Error error;
    if (signature->has_this) {
        error_set(&error, ERROR_NOT_SUPPORTED, "kiln does not implement native calls to delegates.");
        return throwing_callback(method, &error);
    }
    Arena scratch = {0};
    MarshalRules rules = {.module = method_module(method), .is_callback = true};
    const Marshalling *marshallings = plan(&scratch, &rules, signature, &error);
    IrFunction *function = marshallings
                               ? marshalled_callback(&scratch, method, marshallings, signature->parameters.count)
                               : throwing_callback(method, &error);
    arena_free(&scratch);
    return function;
}
