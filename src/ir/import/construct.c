/* `newobj`, and the function pointers that delegates are made from. */
#include "ir/evaluate.h"
#include "ir/import/importer.h"
#include "types/dispatch.h"

static IrValue entry_of(Importer *importer, Method *method) {
    return ir_materialize(&importer->builder, (IrHandle){.kind = HANDLE_ENTRY, .method = method});
}

void import_function(Importer *importer) {
    const Signature *signature;
    Method *method = import_method(importer, (MdToken)importer->instruction.operand, &signature);
    if (!method)
        return;
    Entry result = {0};
    Method *target = import_constrain_static(importer, method, &result.place.base);
    if (target) {
        import_enter_module(importer, target->owner);
        bool is_callback = ir_is_unmanaged_callers_only(target);
        result.place.base = entry_of(importer, is_callback ? method_variant(target, METHOD_CALLBACK) : target);
        result.known_method = is_callback ? NULL : target;
    }
    import_push_entry(importer, result);
}

void import_virtual_function(Importer *importer) {
    IrBuilder *builder = &importer->builder;
    const Signature *signature;
    Method *method = import_method(importer, (MdToken)importer->instruction.operand, &signature);
    if (method && !signature->has_this)
        import_fail_with(importer, ERROR_MISSING_METHOD, "Method not found: '?'.");
    if (importer->has_failed)
        return;
    IrValue object = import_pop_as(importer, IR_REFERENCE);
    ir_check_null(builder, object);
    Entry result = {.known_method = method};
    result.is_dispatched = method_is_virtual(method) && !type_has(method->owner, TRAIT_VALUE_TYPE);
    if (result.is_dispatched) {
        IrValue key = ir_materialize(builder, (IrHandle){.kind = HANDLE_METHOD, .method = method});
        result.place.base = ir_emit(builder, IR_INT64, (IrInstruction){.operation = IR_FIND_DYNAMIC, .method = method},
                                    IR_OPERANDS(object, key));
    } else {
        result.place.base = entry_of(importer, method);
    }
    import_push_entry(importer, result);
}

static void set_delegate_field(Importer *importer, IrValue delegate, const char *name, IrValue value) {
    Scalar scalar = ir_type(importer->function, value) == IR_REFERENCE ? SCALAR_REFERENCE : SCALAR_INT64;
    int32_t offset = OBJECT_DATA_OFFSET + import_core_field_offset(importer, KNOWN_DELEGATE, name);
    ir_store(&importer->builder, scalar, delegate, offset, value, ALIAS_FIELD);
}

static void check_delegate_target(Importer *importer, IrValue target) {
    IrBuilder *builder = &importer->builder;
    if (ir_is_not_null(importer->function, target))
        return;
    Method *thrower = import_core_method(importer, "System.MulticastDelegate", "ThrowNullThisInDelegateToInstance", "");
    if (!thrower)
        return;
    IrBlock *is_null = ir_block_beside(builder), *rest = ir_block_beside(builder);
    ir_branch(builder, IR_EQUAL, target, ir_constant(importer->function, IR_REFERENCE, 0), is_null, rest);
    builder->block = is_null;
    ir_call_direct(builder, thrower, NULL, 0);
    ir_insert(builder, (IrInstruction){.operation = IR_UNREACHABLE}, NULL, 0);
    builder->block = rest;
}

/* Sets the fields in place when the code shows which method the delegate is for, and is closed or open and static. */
static bool construct_known_delegate(Importer *importer, Type *type, const Arguments *arguments) {
    if (arguments->count != 3 || !arguments->entries[2].known_method ||
        ir_type(importer->function, arguments->values[1]) != IR_REFERENCE ||
        ir_type(importer->function, arguments->values[2]) != IR_INT64)
        return false;
    Error error;
    const Entry *pointer = &arguments->entries[2];
    Method *method = pointer->known_method, *invoke = type_find_method(type, "Invoke", NULL);
    const Signature *wanted = invoke ? method_signature(invoke, &error) : NULL;
    const Signature *given = method_signature(method, &error);
    if (!wanted || !given)
        return false;
    IrValue delegate = arguments->values[0], target = arguments->values[1], code = arguments->values[2];
    if (given->has_this + given->parameters.count == wanted->parameters.count + 1) {
        if (given->has_this && !pointer->is_dispatched)
            check_delegate_target(importer, target);
        if (method_for_object(method) != method)
            code = entry_of(importer, method_for_object(method));
        set_delegate_field(importer, delegate, "_target", target);
        set_delegate_field(importer, delegate, "_methodPtr", code);
        return true;
    }
    if (given->has_this || given->parameters.count != wanted->parameters.count)
        return false;
    set_delegate_field(importer, delegate, "_target", delegate);
    set_delegate_field(importer, delegate, "_methodPtr",
                       entry_of(importer, method_variant(invoke, METHOD_DELEGATE_OPEN)));
    set_delegate_field(importer, delegate, "_methodPtrAux", code);
    return true;
}

static void new_array(Importer *importer, Type *type, uint32_t count) {
    IrBuilder *builder = &importer->builder;
    IrValue numbers = ir_slot(importer->function, count * sizeof(int32_t), sizeof(int32_t));
    for (uint32_t i = count; i > 0; i--)
        ir_store(builder, SCALAR_INT32, numbers, (int32_t)((i - 1) * sizeof(int32_t)),
                 import_pop_as(importer, IR_INT32), ALIAS_ANY);
    IrValue operands[] = {ir_type_value(builder, type), ir_int32(importer->function, (int32_t)count), numbers};
    IrValue array = ir_call_helper(builder, HELPER_NEW_ARRAY, operands, COUNT_OF(operands));
    /* An array of rank 1 whose lower bound is 0 becomes a vector. */
    import_push(importer, import_describe(importer, array, type, type->kind == TYPE_VECTOR || type->number > 1, true));
}

static void new_string(Importer *importer, Method *factory) {
    Error error;
    const Signature *signature = method_signature(factory, &error);
    if (!signature) {
        import_fail(importer, &error);
        return;
    }
    Arguments arguments = import_pop_arguments(importer, signature, false);
    import_call_direct(importer, factory, &arguments);
}

static void new_value(Importer *importer, Method *constructor, const Arguments *arguments) {
    Type *type = constructor->owner;
    IrValue slot = arguments->values[0] = ir_slot_for(importer->function, type);
    ir_insert(&importer->builder, (IrInstruction){.operation = IR_CLEAR, .type = type, .flags = IR_NO_BARRIER},
              IR_OPERANDS(slot));
    import_call_direct(importer, constructor, arguments);
    bool is_struct = type->scalar == SCALAR_NONE;
    import_push_value(importer, type, is_struct ? slot : ir_load_value(&importer->builder, type, slot, 0, ALIAS_ANY));
}

static void new_instance(Importer *importer, Method *constructor, const Arguments *arguments) {
    Type *type = constructor->owner;
    arguments->values[0] = ir_new_object(&importer->builder, type);
    if (!type_has(type, TRAIT_DELEGATE) || !construct_known_delegate(importer, type, arguments))
        import_call_direct(importer, constructor, arguments);
    import_push(importer, arguments->values[0]);
}

void import_new_object(Importer *importer) {
    const Signature *signature;
    Method *constructor = import_method(importer, (MdToken)importer->instruction.operand, &signature);
    if (!constructor)
        return;
    Type *type = constructor->owner;
    Method *factory = ir_string_factory(constructor);
    if (constructor->kind == METHOD_ARRAY_CONSTRUCTOR) {
        new_array(importer, type, signature->parameters.count);
    } else if (factory) {
        new_string(importer, factory);
    } else if (!signature->has_this || !type_is(signature->result, KNOWN_VOID) || type->kind != TYPE_NAMED ||
               type_is(type, KNOWN_STRING)) {
        import_invalid(importer, "`newobj` does not name a constructor");
    } else if (type_has(type, TRAIT_ABSTRACT | TRAIT_INTERFACE)) {
        import_fail_with(importer, ERROR_INVALID_OPERATION, "Instances of abstract classes cannot be created.");
    } else {
        import_enter_module(importer, type);
        Arguments arguments = import_pop_arguments(importer, signature, false);
        (type_has(type, TRAIT_VALUE_TYPE) ? new_value : new_instance)(importer, constructor, &arguments);
    }
}
