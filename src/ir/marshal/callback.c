/* Calls from native code, to an UnmanagedCallersOnly method or to a delegate. What native code passes stays its own,
 * and what it is given becomes its own. An exception cannot leave a callback, so nothing is cleaned up after one. */
#include "ir/marshal/c_call.h"
#include "ir/marshal/convert.h"

/* Arrays have the result's place first. */
typedef struct Incoming {
    IrBuilder *builder;
    const Signature *signature;
    const ParameterPlan *plans;
    Site *sites;        /* one that is not needed has no builder */
    IrValue *values;    /* the native ones */
    IrValue *arguments; /* the managed ones, with the delegate in the result's place */
} Incoming;

static IrValue enter(IrBuilder *builder) {
    builder->function->must_keep_frame = true;
    IrValue frame = ir_slot(builder->function, IR_CALLBACK_FRAME_SIZE, 16);
    ir_call_helper(builder, HELPER_ENTER_CALLBACK, IR_OPERANDS(frame));
    return frame;
}

static Site *make_site(const Incoming *incoming, uint32_t position) {
    IrValue no_list = ir_constant(incoming->builder->function, IR_BYREF, 0);
    incoming->sites[position] = site_for_parameter(incoming->builder, &incoming->plans[position], no_list);
    return &incoming->sites[position];
}

static IrValue receive_converted(const Incoming *incoming, uint32_t position) {
    Site *site = make_site(incoming, position);
    const ParameterPlan *plan = site->plan;
    if (plan->is_byref) {
        site->native = incoming->values[position];
        ir_check_null(site->builder, site->native);
    } else {
        site_store_native(site, incoming->values[position]);
    }
    if (plan->is_byref && !plan->is_in)
        return site->managed;
    site_read_length(site, incoming->signature, incoming->arguments + 1);
    if (plan->is_in)
        convert_to_managed(site);
    else
        convert_step(site, converter_of(site->marshalling)->make_managed);
    return plan->is_byref ? site->managed : site_load_managed(site);
}

static IrValue receive(const Incoming *incoming, uint32_t position) {
    const ParameterPlan *plan = &incoming->plans[position];
    if (plan->marshalling.kind != MARSHAL_BLITTABLE)
        return receive_converted(incoming, position);
    IrValue value = incoming->values[position];
    return plan->is_byref ? ir_reinterpret(incoming->builder, IR_BYREF, value) : value;
}

/* Arrays come last, as they may need another argument for their length. */
static void receive_arguments(const Incoming *incoming) {
    for (int takes_arrays = 0; takes_arrays <= 1; takes_arrays++)
        for (uint32_t i = 1; i <= incoming->signature->parameters.count; i++)
            if ((incoming->plans[i].marshalling.kind == MARSHAL_ARRAY) == takes_arrays)
                incoming->arguments[i] = receive(incoming, i);
}

static void give_back(const Site *site) {
    if (!site->plan->is_byref) {
        if (converter_of(site->marshalling)->make_native)
            convert_contents_to_native(site);
        return;
    }
    if (site->plan->is_in)
        convert_release(site);
    convert_to_native(site);
}

/* Returns the native result. */
static IrValue give_results(const Incoming *incoming, IrValue result) {
    uint32_t count = incoming->signature->parameters.count;
    if (incoming->plans[0].marshalling.kind != MARSHAL_BLITTABLE) {
        const Site *site = make_site(incoming, 0);
        site_store_managed(site, result);
        convert_to_native(site);
        result = site_load_native(site);
    }
    for (uint32_t i = 1; i <= count; i++)
        if (incoming->sites[i].builder && incoming->plans[i].is_out)
            give_back(&incoming->sites[i]);
    for (uint32_t i = 1; i <= count + 1; i++) {
        const Site *site = &incoming->sites[i % (count + 1)]; /* the result is last */
        if (site->builder)
            convert_step(site, converter_of(site->marshalling)->release_managed);
    }
    return result;
}

static IrValue call_target(const Incoming *incoming, Method *method) {
    Method *target = method_variant(method, METHOD_DECLARED);
    bool is_delegate = incoming->signature->has_this;
    return ir_call_direct(incoming->builder, target, incoming->arguments + !is_delegate, 0);
}

static IrFunction *marshalled_callback(Arena *scratch, Method *method, const Signature *signature,
                                       const ParameterPlan *plans) {
    uint32_t count = signature->parameters.count;
    NativeType *types = c_types_of_call(scratch, plans, count);
    NativeLayout layout = c_lay_out(scratch, type_loader(method->owner), types, count);
    IrFunction *function = ir_function_new(method, layout.shape);
    IrBuilder builder = {.function = function, .block = function->blocks.items[0]};
    Incoming incoming = {&builder,
                         signature,
                         plans,
                         ARENA_ARRAY(scratch, Site, count + 1),
                         ARENA_ARRAY(scratch, IrValue, count + 1),
                         ARENA_ARRAY(scratch, IrValue, count + 1)};
    IrValue frame = enter(&builder);
    if (signature->has_this)
        incoming.arguments[0] = ir_call_helper(&builder, HELPER_CALLED_DELEGATE, NULL, 0);
    c_receive_arguments(&builder, &layout, types, incoming.values);
    receive_arguments(&incoming);
    IrValue result = give_results(&incoming, call_target(&incoming, method));
    ir_call_helper(&builder, HELPER_LEAVE_CALLBACK, IR_OPERANDS(frame));
    c_return(&builder, &layout, types[0], result);
    return function;
}

/* The thread must be the runtime's before it can throw. */
static IrFunction *throwing_callback(Method *method, const Error *error) {
    Loader *loader = type_loader(method->owner);
    IrFunction *function = ir_function_new(method, abi_intern_shape(loader, (Shape){0}));
    IrBuilder builder = {.function = function, .block = function->blocks.items[0]};
    enter(&builder);
    ir_throw_error(&builder, loader, error);
    return function;
}

static bool check_blittable(const ParameterPlan *plans, uint32_t count, Error *error) {
    for (uint32_t i = 0; i <= count; i++)
        if (plans[i].is_byref || plans[i].marshalling.kind != MARSHAL_BLITTABLE)
            return error_set(error, ERROR_INVALID_PROGRAM,
                             "Non-blittable parameter types are invalid for UnmanagedCallersOnly methods.");
    return true;
}

const ParameterPlan *marshal_plan_callback(Arena *arena, Method *method, const Signature *signature, Error *error) {
    NativeCall call = signature->has_this ? marshal_declared_delegate(method, signature)
                                          : (NativeCall){.module = method_module(method), .signature = signature};
    call.is_callback = true;
    const ParameterPlan *plans = marshal_plan_call(arena, &call, error);
    return plans && (signature->has_this || check_blittable(plans, signature->parameters.count, error)) ? plans : NULL;
}

IrFunction *marshal_callback_body(Method *method, const Signature *signature) {
    Arena scratch = {0};
    Error error;
    const ParameterPlan *plans = marshal_plan_callback(&scratch, method, signature, &error);
    IrFunction *function =
        plans ? marshalled_callback(&scratch, method, signature, plans) : throwing_callback(method, &error);
    arena_free(&scratch);
    return function;
}
