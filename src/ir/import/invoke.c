/* Calls of every kind, and their prefixes. */
#include "ir/import/importer.h"
#include "types/cast.h"
#include "types/dispatch.h"

#include <string.h>

static Arguments new_arguments(Importer *importer, const Signature *signature) {
    Arguments arguments = {.signature = signature, .count = signature->has_this + signature->parameters.count};
    arguments.entries = ARENA_ARRAY(importer->arena, Entry, arguments.count);
    arguments.values = ARENA_ARRAY(importer->arena, IrValue, arguments.count);
    return arguments;
}

/* Arguments are the one place where RyuJIT checks the types of values. IR_VOID stands for a struct. */
static bool can_pass(IrType argument, IrType parameter) {
    static const uint8_t accepted[] = {
        [IR_VOID] = 1 << IR_VOID,
        [IR_INT32] = 1 << IR_INT32 | 1 << IR_INT64,
        [IR_INT64] = 1 << IR_INT32 | 1 << IR_INT64 | 1 << IR_BYREF,
        [IR_FLOAT32] = 1 << IR_FLOAT32 | 1 << IR_FLOAT64,
        [IR_FLOAT64] = 1 << IR_FLOAT32 | 1 << IR_FLOAT64,
        [IR_REFERENCE] = 1 << IR_REFERENCE,
        [IR_BYREF] = 1 << IR_INT64 | 1 << IR_REFERENCE | 1 << IR_BYREF,
    };
    return accepted[parameter] >> argument & 1;
}

/* Converts all but `this`, whose type depends on the callee. */
static void convert_parameters(Importer *importer, const Arguments *arguments) {
    const Signature *signature = arguments->signature;
    for (uint32_t i = signature->has_this; i < arguments->count; i++) {
        Type *type = signature->parameters.items[i - signature->has_this];
        if (!can_pass(import_entry_type(importer, &arguments->entries[i]), ir_type_of_scalar(type->scalar)))
            import_invalid(importer, "an argument does not have the type of its parameter");
        arguments->values[i] = import_value(importer, &arguments->entries[i], type);
    }
}

Arguments import_pop_arguments(Importer *importer, const Signature *signature, bool pops_this) {
    Arguments arguments = new_arguments(importer, signature);
    for (uint32_t i = arguments.count; i > (signature->has_this && !pops_this); i--)
        arguments.entries[i - 1] = import_pop_entry(importer);
    convert_parameters(importer, &arguments);
    import_settle_memory(importer);
    return arguments;
}

static bool results_agree(const Type *caller, const Type *callee) {
    if (caller->scalar == SCALAR_NONE || callee->scalar == SCALAR_NONE)
        return caller == callee;
    return caller->scalar == callee->scalar ||
           (caller->scalar == SCALAR_INT32 && ir_type_of_scalar(callee->scalar) == IR_INT32);
}

/* As in CoreCLR, `tail.` is ignored where something is left to do after the call. `method` may be NULL. */
static unsigned tail_flag(Importer *importer, const Method *method, const Signature *signature) {
    if (!(importer->instruction.prefixes & IL_TAIL))
        return 0;
    if (importer->depth != 0)
        import_invalid(importer, "the stack holds more than the arguments of a tail call");
    bool needs_caller = method && (method->attributes & (MD_METHOD_PINVOKE | MD_METHOD_REQUIRE_SECURITY_OBJECT));
    if (needs_caller || importer->monitor != IR_NO_VALUE ||
        !results_agree(importer->signature->result, signature->result))
        return 0;
    importer->function->must_keep_frame = true;
    return IR_TAIL;
}

static void push_result(Importer *importer, const Signature *signature, IrValue result, unsigned flags) {
    if (!(flags & IR_TAIL))
        import_push_value(importer, signature->result, result);
}

static bool expand(Importer *importer, Method *method, const Arguments *arguments) {
    if (method->kind == METHOD_ARRAY_ADDRESS && (importer->instruction.prefixes & IL_READONLY)) {
        import_push(importer, ir_array_element_address(&importer->builder, method->owner, arguments->values));
        return true;
    }
    IrOperand *operands = ARENA_ARRAY(importer->arena, IrOperand, arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++)
        operands[i] =
            (IrOperand){arguments->values[i], arguments->entries[i].known_type, arguments->entries[i].known_field};
    IrOperand result = {0};
    if (!ir_expand_call(importer->environment, &importer->builder, method, operands, &result))
        return false;
    Type *type = arguments->signature->result;
    if (type_is(type, KNOWN_VOID))
        return true;
    for (uint32_t i = 0; i < arguments->count; i++)
        if (type->scalar == SCALAR_NONE && result.value == arguments->values[i])
            result.value = ir_load_value(&importer->builder, type, result.value, 0, ALIAS_ANY);
    import_push_value(importer, type, result.value);
    if (!importer->has_failed)
        importer->stack[importer->depth - 1].known_type = result.known_type;
    return true;
}

static void call_entry(Importer *importer, IrValue entry, const Arguments *arguments) {
    unsigned flags = tail_flag(importer, NULL, arguments->signature);
    IrValue result = ir_call_indirect(&importer->builder, arguments->signature, entry, arguments->values, flags);
    push_result(importer, arguments->signature, result, flags);
}

static IrValue load_delegate_field(Importer *importer, IrValue delegate, const char *name, Scalar scalar) {
    int32_t offset = OBJECT_DATA_OFFSET + import_core_field_offset(importer, KNOWN_DELEGATE, name);
    return ir_load(&importer->builder, scalar, delegate, offset, ALIAS_FIELD);
}

/* The expansion of Invoke makes an ordinary call, and so does the stub behind a delegate for a static method. */
static bool tail_call_delegate(Importer *importer, Method *method, const Arguments *arguments) {
    IrBuilder *builder = &importer->builder;
    const Signature *signature = arguments->signature;
    if (!type_has(method->owner, TRAIT_DELEGATE) || !tail_flag(importer, NULL, signature) || !signature->has_this ||
        strcmp(method_name(method), "Invoke") != 0)
        return false;
    IrValue delegate = arguments->values[0];
    ir_check_null(builder, delegate);
    IrValue code = load_delegate_field(importer, delegate, "_methodPtr", SCALAR_INT64);
    IrHandle stub = {.kind = HANDLE_ENTRY, .method = method_variant(method, METHOD_DELEGATE_OPEN)};
    IrBlock *open = ir_block_beside(builder), *closed = ir_block_beside(builder);
    ir_branch(builder, IR_EQUAL, code, ir_materialize(builder, stub), open, closed);

    builder->block = open;
    Signature without_this = *signature;
    without_this.has_this = false;
    IrValue open_code = load_delegate_field(importer, delegate, "_methodPtrAux", SCALAR_INT64);
    ir_call_indirect(builder, &without_this, open_code, arguments->values + 1, IR_TAIL);

    builder->block = closed;
    arguments->values[0] = load_delegate_field(importer, delegate, "_target", SCALAR_REFERENCE);
    ir_call_indirect(builder, signature, code, arguments->values, IR_TAIL);
    return true;
}

typedef enum Dispatch { DISPATCH_NONE, DISPATCH_CHECK_NULL, DISPATCH_VIRTUAL } Dispatch;

static void call_method(Importer *importer, Method *method, const Arguments *arguments, Dispatch dispatch) {
    IrBuilder *builder = &importer->builder;
    if (importer->has_failed || tail_call_delegate(importer, method, arguments) || expand(importer, method, arguments))
        return;
    for (uint32_t i = 0; i < arguments->count; i++)
        if (arguments->entries[i].is_unfilled)
            import_fill_field_handle(importer, &arguments->entries[i]);
    if (method->attributes & MD_METHOD_REQUIRE_SECURITY_OBJECT)
        importer->function->must_keep_frame = true;
    if (dispatch == DISPATCH_CHECK_NULL)
        ir_check_null(builder, arguments->values[0]);
    unsigned flags = tail_flag(importer, method, arguments->signature);
    IrValue result = dispatch == DISPATCH_VIRTUAL ? ir_call_virtual(builder, method, arguments->values, flags)
                                                  : ir_call_direct(builder, method, arguments->values, flags);
    push_result(importer, arguments->signature, result, flags);
}

void import_call_direct(Importer *importer, Method *method, const Arguments *arguments) {
    call_method(importer, method, arguments, DISPATCH_NONE);
}

/* A method that dispatch has chosen, whose signature may fail to load although the declared one did. */
static Method *checked_target(Importer *importer, Method *target) {
    Error error;
    if (!method_signature(target, &error))
        import_fail(importer, &error);
    return target;
}

/* `this` may be a null byref, which throws only if the method uses it. */
static void call_on_struct(Importer *importer, Method *method, const Arguments *arguments) {
    const Entry *instance = &arguments->entries[0];
    arguments->values[0] = import_narrow(importer, instance, SCALAR_BYREF);
    call_method(importer, method, arguments, DISPATCH_NONE);
}

static void call_on_object(Importer *importer, Method *method, const Arguments *arguments, IrValue object) {
    bool is_final = (method->attributes & MD_METHOD_FINAL) || type_has(method->owner, TRAIT_SEALED);
    bool dispatches = method_is_virtual(method) &&
                      (!is_final || method_is_abstract(method) || type_has(method->owner, TRAIT_INTERFACE));
    arguments->values[0] = object;
    call_method(importer, method, arguments, dispatches ? DISPATCH_VIRTUAL : DISPATCH_CHECK_NULL);
}

static IrValue constrained_entry(Importer *importer, Type *type, Method *method) {
    return ir_materialize(&importer->builder,
                          (IrHandle){.kind = HANDLE_CONSTRAINED_ENTRY, .type = type, .method = method});
}

/* The implementation that a value type has of its own, or NULL. An enum hashes as its underlying type does. */
static Method *own_implementation(Type *type, Method *method) {
    if (method->owner == type)
        return method;
    if (!method_is_virtual(method))
        return NULL;
    if (type_has(type, TRAIT_ENUM) && type_is(method->owner, KNOWN_OBJECT) &&
        strcmp(method_name(method), "GetHashCode") == 0)
        type = type_enum_underlying(type);
    Method *target = type_dispatch_certain(type, method);
    return target && target->owner == type ? target : NULL;
}

/* Whether the struct implements the method itself, in a way that depends on what placeholders stand for. */
static bool has_uncertain_implementation(Type *type, Method *method) {
    if (!((type->traits | method->traits) & TRAIT_PLACEHOLDER) || !method_is_virtual(method) ||
        type_dispatch_certain(type, method))
        return false;
    Error error;
    Method *likely = type_dispatch(type, method, &error);
    return !likely || likely->owner == type;
}

/* ECMA-335 III.2.1. */
static void call_constrained(Importer *importer, Method *method, const Arguments *arguments) {
    Type *type = import_type(importer, importer->instruction.constraint);
    if (!type)
        return;
    bool is_value_type = type_has(type, TRAIT_VALUE_TYPE);
    Method *target = is_value_type ? own_implementation(type, method) : NULL;
    if (target) {
        call_on_struct(importer, checked_target(importer, target), arguments);
        return;
    }
    import_push_entry(importer, arguments->entries[0]);
    Place place = import_pop_place(importer);
    if (is_value_type && has_uncertain_implementation(type, method)) {
        arguments->values[0] = import_address(importer, place);
        call_entry(importer, constrained_entry(importer, type, method), arguments);
        return;
    }
    Entry value = import_load(importer, type, place);
    bool is_object = type->scalar == SCALAR_REFERENCE;
    call_on_object(importer, method, arguments,
                   is_object ? value.place.base : import_box_value(importer, type, &value));
}

Method *import_constrain_static(Importer *importer, Method *method, IrValue *entry) {
    *entry = ir_int64(importer->function, 0);
    if (!(importer->instruction.prefixes & IL_CONSTRAINED) || !method_is_static(method) || !method_is_virtual(method))
        return method;
    Type *type = import_type(importer, importer->instruction.constraint);
    if (!type)
        return NULL;
    Error error;
    bool is_exact = !((type->traits | method->traits) & TRAIT_PLACEHOLDER);
    Method *target = is_exact ? type_dispatch(type, method, &error) : type_dispatch_certain(type, method);
    if (target)
        return checked_target(importer, target);
    if (is_exact)
        import_throw_here(importer, &error);
    else
        *entry = constrained_entry(importer, type, method);
    return NULL;
}

static void call_virtual(Importer *importer, Method *method, const Signature *signature) {
    if (!signature->has_this) {
        import_missing_member(importer, method->owner, method_name(method), signature);
        return;
    }
    Arguments arguments = import_pop_arguments(importer, signature, true);
    if (importer->instruction.prefixes & IL_CONSTRAINED)
        call_constrained(importer, method, &arguments);
    else if (type_has(method->owner, TRAIT_VALUE_TYPE))
        call_on_struct(importer, method, &arguments);
    else
        call_on_object(importer, method, &arguments, import_narrow(importer, &arguments.entries[0], SCALAR_REFERENCE));
}

static bool reject_abstract(Importer *importer, Method *method) {
    if (method_is_abstract(method))
        import_fail_with(importer, ERROR_BAD_IMAGE, "Bad IL format.");
    return importer->has_failed;
}

void import_call(Importer *importer) {
    const Signature *signature;
    Method *method = import_method(importer, (MdToken)importer->instruction.operand, &signature);
    if (!method)
        return;
    if (importer->instruction.action == IL_CALL_VIRTUAL) {
        call_virtual(importer, method, signature);
        return;
    }
    IrValue entry;
    Method *target = import_constrain_static(importer, method, &entry);
    if (target && reject_abstract(importer, target))
        return;
    import_enter_module(importer, (target ? target : method)->owner);
    Arguments arguments = import_pop_arguments(importer, signature, true);
    if (!target) {
        call_entry(importer, entry, &arguments);
    } else if (signature->has_this && type_has(target->owner, TRAIT_VALUE_TYPE)) {
        call_on_struct(importer, target, &arguments);
    } else {
        if (signature->has_this)
            arguments.values[0] = import_narrow(importer, &arguments.entries[0], SCALAR_REFERENCE);
        import_call_direct(importer, target, &arguments);
    }
}

void import_call_indirect(Importer *importer) {
    Error error;
    const Signature *signature =
        importer->source->signature(importer->source, (MdToken)importer->instruction.operand, &error);
    if (!signature)
        import_fail(importer, &error);
    if (!signature || !import_check_signature(importer, signature))
        return;
    IrValue entry = import_pop_as(importer, IR_INT64);
    Arguments arguments = import_pop_arguments(importer, signature, true);
    if (signature->has_this) {
        IrValue instance = import_scalar(importer, &arguments.entries[0]);
        bool is_object = ir_type(importer->function, instance) == IR_REFERENCE;
        arguments.values[0] = is_object ? instance : import_coerce(importer, instance, IR_BYREF);
    }
    if (importer->has_failed)
        return;
    if (signature->convention == MD_SIGNATURE_DEFAULT)
        call_entry(importer, entry, &arguments);
    else
        push_result(importer, signature, ir_call_native(&importer->builder, signature, entry, arguments.values), 0);
}

void import_jump_to_method(Importer *importer) {
    const Signature *signature;
    Method *method = import_method(importer, (MdToken)importer->instruction.operand, &signature);
    if (!method || reject_abstract(importer, method))
        return;
    if (importer->depth != 0 || importer->monitor != IR_NO_VALUE)
        import_invalid(importer, "`jmp` needs an empty stack, in a method that is not synchronized");
    if (signature->has_this != importer->signature->has_this ||
        signature->parameters.count != importer->signature->parameters.count ||
        !results_agree(importer->signature->result, signature->result))
        import_invalid(importer, "the target of `jmp` has another signature");
    if (importer->has_failed)
        return;
    import_enter_module(importer, method->owner);
    Arguments arguments = new_arguments(importer, signature);
    for (uint32_t i = 0; i < arguments.count; i++)
        arguments.entries[i] = import_read_variable(importer, &importer->arguments[i]);
    convert_parameters(importer, &arguments);
    if (signature->has_this)
        arguments.values[0] = import_scalar(importer, &arguments.entries[0]);
    importer->function->must_keep_frame = true;
    ir_call_direct(&importer->builder, method, arguments.values, IR_TAIL);
}
