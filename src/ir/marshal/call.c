/* Calls into native code: P/Invokes, unmanaged `calli`, and delegates that wrap a C function.
 *
 * A blittable value is passed as it is, and a pinned one as an address. Any other has a Site, whose native home starts
 * cleared, so that one clean-up serves the normal path and an exception at any point. */
#include "ir/marshal/c_call.h"
#include "ir/marshal/convert.h"

/* Arrays have the result's place first. */
typedef struct Outgoing {
    IrBuilder *builder;
    const NativeCall *call;
    const ParameterPlan *plans;
    const IrValue *arguments; /* the managed ones, with no place for the result */
    uint32_t count;           /* of parameters */
    Site *sites;              /* one that is not needed has no builder */
    IrValue *values;          /* the native ones */
    IrValue cleanup_list;     /* IR_NO_VALUE unless fields are converted */
} Outgoing;

static bool is_converted(const ParameterPlan *plan) {
    return !plan->is_pinned && plan->marshalling.kind != MARSHAL_BLITTABLE;
}

/* Returns whether there will be anything to clean up. */
static bool make_sites(Outgoing *outgoing) {
    bool needs_clean_up = false;
    for (uint32_t i = 0; i <= outgoing->count; i++) {
        const ParameterPlan *plan = &outgoing->plans[i];
        if (!is_converted(plan))
            continue;
        if (marshal_inner_layout(&plan->marshalling) && outgoing->cleanup_list == IR_NO_VALUE)
            outgoing->cleanup_list = stub_cleared_slot(outgoing->builder, TARGET_POINTER_SIZE, 0);
        outgoing->sites[i] = site_for_parameter(outgoing->builder, plan, outgoing->cleanup_list);
        needs_clean_up |= converter_of(&plan->marshalling)->release != NULL;
    }
    return needs_clean_up;
}

static IrValue pin(IrBuilder *builder, const ParameterPlan *plan, IrValue argument) {
    if (plan->is_byref)
        return ir_reinterpret(builder, IR_INT64, argument);
    const Marshalling *marshalling = &plan->marshalling;
    uint32_t offset = marshalling->kind == MARSHAL_STRING ? STRING_DATA_OFFSET : OBJECT_DATA_OFFSET;
    if (marshalling->kind == MARSHAL_ARRAY)
        offset = type_array_data_offset(marshalling->managed);
    return emit_interior_pointer(builder, argument, ir_int64(builder->function, offset));
}

static IrValue send_by_value(const Site *site, IrValue argument) {
    site_store_managed(site, argument);
    if (site->plan->is_in)
        convert_to_native(site);
    else
        convert_step(site, converter_of(site->marshalling)->make_native);
    return site_load_native(site);
}

static IrValue send_by_reference(const Site *site, IrValue argument) {
    IrBuilder *builder = site->builder;
    ir_check_null(builder, argument);
    if (site->plan->is_out)
        convert_step(site, converter_of(site->marshalling)->expect);
    if (site->plan->is_in) {
        site_store_managed(site, ir_load_value(builder, site->marshalling->managed, argument, 0, ALIAS_ANY));
        convert_to_native(site);
    }
    return ir_reinterpret(builder, IR_INT64, site->native);
}

static void send_arguments(const Outgoing *outgoing) {
    if (outgoing->sites[0].builder)
        convert_step(&outgoing->sites[0], converter_of(outgoing->sites[0].marshalling)->expect);
    for (uint32_t i = 1; i <= outgoing->count; i++) {
        const ParameterPlan *plan = &outgoing->plans[i];
        IrValue argument = outgoing->arguments[i - 1];
        if (!is_converted(plan))
            outgoing->values[i] = plan->is_pinned ? pin(outgoing->builder, plan, argument) : argument;
        else if (plan->is_byref)
            outgoing->values[i] = send_by_reference(&outgoing->sites[i], argument);
        else
            outgoing->values[i] = send_by_value(&outgoing->sites[i], argument);
    }
}

static void keep_arguments_alive(const Outgoing *outgoing) {
    for (uint32_t i = 1; i <= outgoing->count; i++) {
        const ParameterPlan *plan = &outgoing->plans[i];
        if (plan->is_pinned)
            emit_keep_alive(outgoing->builder, outgoing->arguments[i - 1]);
        else if (plan->marshalling.kind == MARSHAL_DELEGATE)
            emit_keep_alive(outgoing->builder, site_load_managed(&outgoing->sites[i]));
    }
}

static void insert_locale(const Outgoing *outgoing, NativeType *types) {
    static const char culture_type[] = "System.Globalization.CultureInfo";
    IrBuilder *builder = outgoing->builder;
    uint32_t position = outgoing->call->locale_index + 1;
    for (uint32_t i = outgoing->count; i >= position; i--) {
        types[i + 1] = types[i];
        outgoing->values[i + 1] = outgoing->values[i];
    }
    IrValue culture = emit_core_call(builder, culture_type, "get_CurrentCulture", NULL, NULL);
    Method *getter = stub_core_method(outgoing->call->module->loader, culture_type, "get_LCID", NULL);
    types[position] = (NativeType){.scalar = SCALAR_INT32};
    outgoing->values[position] = ir_call_virtual(builder, getter, &culture, 0);
}

/* Leaves the native result in its place. */
static void call_function(const Outgoing *outgoing, IrValue address) {
    IrBuilder *builder = outgoing->builder;
    const NativeCall *call = outgoing->call;
    uint32_t count = outgoing->count;
    NativeType *types = c_types_of_call(&builder->function->arena, outgoing->plans, count);
    if (call->passes_locale)
        insert_locale(outgoing, types);
    count += call->passes_locale;
    Scalar result = types[0].scalar;
    IrValue result_place = IR_NO_VALUE;
    if (call->returns_hresult)
        types[0] = (NativeType){.scalar = SCALAR_INT32};
    if (call->returns_hresult && result != SCALAR_NONE) {
        result_place = stub_cleared_slot(builder, scalar_size(result), 0);
        types[++count] = (NativeType){.scalar = SCALAR_INT64};
        outgoing->values[count] = ir_reinterpret(builder, IR_INT64, result_place);
    }

    if (call->sets_last_error)
        emit_core_call(builder, STUB_HELPERS, "ClearLastError", NULL, NULL);
    c_call(builder, address, types, outgoing->values, count, call->suppresses_transition);
    if (call->sets_last_error)
        emit_core_call(builder, STUB_HELPERS, "SetLastError", NULL, NULL);
    keep_arguments_alive(outgoing);

    if (call->returns_hresult) {
        CORE_CALL(builder, MARSHAL_API, "ThrowExceptionForHR", "Int32", outgoing->values[0]);
        outgoing->values[0] = result_place ? ir_load(builder, result, result_place, 0, ALIAS_ANY) : IR_NO_VALUE;
    }
}

static void take_back(const Outgoing *outgoing, uint32_t position) {
    Site *site = &outgoing->sites[position];
    if (position && !site->plan->is_byref) {
        convert_contents_to_managed(site);
        return;
    }
    if (site->plan->is_in)
        convert_step(site, converter_of(site->marshalling)->release_managed);
    site_read_length(site, outgoing->call->signature, outgoing->arguments);
    convert_to_managed(site);
    if (position)
        ir_store_value(site->builder, site->marshalling->managed, outgoing->arguments[position - 1], 0,
                       site_load_managed(site), ALIAS_ANY);
}

/* Handles get their owners first, since any other conversion could throw. */
static void take_results(const Outgoing *outgoing) {
    if (outgoing->sites[0].builder)
        site_store_native(&outgoing->sites[0], outgoing->values[0]);
    for (int takes_handles = 1; takes_handles >= 0; takes_handles--) {
        for (uint32_t i = 0; i <= outgoing->count; i++) {
            const Site *site = &outgoing->sites[i];
            if (site->builder && site->plan->is_out &&
                (converter_of(site->marshalling)->expect != NULL) == takes_handles)
                take_back(outgoing, i);
        }
    }
}

static void clean_up(const void *context) {
    const Outgoing *outgoing = context;
    for (uint32_t i = 1; i <= outgoing->count; i++)
        if (outgoing->sites[i].builder)
            convert_release(&outgoing->sites[i]);
    if (outgoing->sites[0].builder)
        convert_release(&outgoing->sites[0]);
    if (outgoing->cleanup_list != IR_NO_VALUE)
        CORE_CALL(outgoing->builder, STUB_HELPERS, "DestroyCleanupList", NULL, outgoing->cleanup_list);
}

static IrValue call_marshalled(IrBuilder *builder, const NativeCall *call, const ParameterPlan *plans, IrValue address,
                               const IrValue *arguments) {
    Arena *arena = &builder->function->arena;
    uint32_t count = call->signature->parameters.count;
    Outgoing outgoing = {builder,
                         call,
                         plans,
                         arguments,
                         count,
                         .sites = ARENA_ARRAY(arena, Site, count + 1),
                         .values = ARENA_ARRAY(arena, IrValue, 1 + count + MOST_HIDDEN_ARGUMENTS)};
    IrRegion *region = make_sites(&outgoing) ? emit_protection(builder) : NULL;
    send_arguments(&outgoing);
    call_function(&outgoing, address);
    take_results(&outgoing);
    emit_end_protection(builder, region, clean_up, &outgoing);
    clean_up(&outgoing);
    return outgoing.sites[0].builder ? site_load_managed(&outgoing.sites[0]) : outgoing.values[0];
}

IrValue ir_call_native(IrBuilder *builder, const Signature *signature, IrValue address, const IrValue *arguments) {
    IrFunction *function = builder->function;
    NativeCall call = {.module = method_module(function->method),
                       .signature = signature,
                       .suppresses_transition = signature->suppresses_transition};
    Error error;
    const ParameterPlan *plans = marshal_plan_call(&function->arena, &call, &error);
    if (plans)
        return call_marshalled(builder, &call, plans, address, arguments);
    ir_throw_error(builder, call.module->loader, &error);
    builder->block = ir_block_beside(builder);
    return type_is(signature->result, KNOWN_VOID) ? IR_NO_VALUE : stub_zero(builder, signature->result);
}

static IrValue bind_import(Stub *stub) {
    IrBuilder *builder = &stub->builder;
    IrValue method = ir_materialize(builder, (IrHandle){.kind = HANDLE_METHOD, .method = stub->method});
    IrValue address = ir_register(builder->function, IR_INT64);
    ir_move(builder, address, ir_load(builder, SCALAR_INT64, method, offsetof(Method, native_target), ALIAS_RUNTIME));
    IrBlock *bound = emit_if(builder, IR_EQUAL, address, ir_int64(builder->function, 0));
    ir_move(builder, address, ir_call_helper(builder, HELPER_BIND_NATIVE, IR_OPERANDS(method)));
    emit_end_if(builder, bound);
    return address;
}

/* As for any static method. A class constructor is where programs say how their libraries are found. */
static void initialize_owner(Stub *stub) {
    Type *owner = stub->method->owner;
    if (type_has(owner, TRAIT_CLASS_CONSTRUCTOR) && !type_has(owner, TRAIT_BEFORE_FIELD_INIT))
        ir_on_type(&stub->builder, IR_INITIALIZE, IR_VOID, owner);
}

IrFunction *marshal_import_body(Stub *stub) {
    Error error;
    if (stub->signature->has_this) {
        error_set(&error, ERROR_INVALID_PROGRAM, "Common Language Runtime detected an invalid program.");
        return stub_throw(stub, &error);
    }
    initialize_owner(stub);
    NativeCall call = marshal_declared_import(stub->method, stub->signature);
    const ParameterPlan *plans = marshal_plan_call(&stub->builder.function->arena, &call, &error);
    if (!plans)
        return stub_throw(stub, &error);
    IrValue address = bind_import(stub);
    return stub_return(stub, call_marshalled(&stub->builder, &call, plans, address, stub->arguments));
}

IrFunction *marshal_delegate_body(Stub *stub, IrValue address) {
    Error error;
    NativeCall call = marshal_declared_delegate(stub->method, stub->signature);
    const ParameterPlan *plans = marshal_plan_call(&stub->builder.function->arena, &call, &error);
    if (!plans)
        return stub_throw(stub, &error);
    return stub_return(stub, call_marshalled(&stub->builder, &call, plans, address, stub->arguments + 1));
}
