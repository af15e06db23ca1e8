/* Boxes, casts and typed references. */
#include "ir/import/importer.h"
#include "types/cast.h"

static Place box_contents(IrValue box) {
    return (Place){.base = box, .offset = OBJECT_DATA_OFFSET};
}

static IrValue null_reference(Importer *importer) {
    return ir_constant(importer->function, IR_REFERENCE, 0);
}

/* The type of the object that stands for a value of `type`. */
static Type *boxed_type(Type *type) {
    return type_has(type, TRAIT_NULLABLE) ? type->arguments[0] : type;
}

IrValue import_is_instance_of(Importer *importer, IrValue object, Type *type) {
    return ir_on_object(&importer->builder, IR_IS_INSTANCE, IR_INT32, object, type);
}

/* A reference that is null unless a flag is set. What is emitted between these two runs only when it is. */
typedef struct Optional {
    IrValue result;
    IrBlock *join;
} Optional;

static Optional begin_optional(Importer *importer, IrValue flag) {
    IrBuilder *builder = &importer->builder;
    IrBlock *present = ir_block_beside(builder);
    Optional optional = {ir_register(importer->function, IR_REFERENCE), ir_block_beside(builder)};
    ir_move(builder, optional.result, null_reference(importer));
    ir_branch(builder, IR_NOT_EQUAL, flag, ir_int32(importer->function, 0), present, optional.join);
    builder->block = present;
    return optional;
}

/* The same object in a register of its own, which can carry the type. */
static IrValue retype(Importer *importer, IrValue object, Type *type) {
    return import_describe(importer, ir_unary(&importer->builder, IR_MOVE, IR_REFERENCE, object), type, false, false);
}

static IrValue end_optional(Importer *importer, Optional optional, IrValue object, Type *type) {
    ir_move(&importer->builder, optional.result, object);
    ir_jump(&importer->builder, optional.join);
    importer->builder.block = optional.join;
    return retype(importer, optional.result, type);
}

static IrValue load_has_value(Importer *importer, IrValue nullable) {
    return ir_load(&importer->builder, SCALAR_UINT8, nullable, 0, ALIAS_ANY);
}

IrValue import_box_value(Importer *importer, Type *type, const Entry *value) {
    if (type_has(type, TRAIT_BYREF_LIKE) || (type->kind != TYPE_NAMED && type->scalar != SCALAR_REFERENCE)) {
        import_invalid(importer, "a value of this type cannot be boxed");
        return null_reference(importer);
    }
    if (type_has(type, TRAIT_NULLABLE)) {
        Place inner = {.base = import_value(importer, value, type), .offset = (int32_t)type->nullable.value_offset};
        Optional optional = begin_optional(importer, load_has_value(importer, inner.base));
        Entry contents = import_load(importer, boxed_type(type), inner);
        return end_optional(importer, optional, import_box_value(importer, boxed_type(type), &contents),
                            boxed_type(type));
    }
    IrValue box = ir_new_object(&importer->builder, type);
    import_store(importer, type, box_contents(box), value);
    return box;
}

/* What the instructions after one that gives a reference do, if all that they do is to test it for null. */
typedef enum NullTest { NOT_A_TEST, TEST_BY_BRANCH, TEST_IS_NULL, TEST_IS_NOT_NULL } NullTest;

/* `last` is moved to the last instruction that a flag would replace. */
static NullTest find_null_test(const Importer *importer, IlInstruction *last) {
    IlInstruction first, second;
    if (!import_peek(importer, last, &first))
        return NOT_A_TEST;
    if (first.action == IL_BRANCH_ON_VALUE)
        return TEST_BY_BRANCH;
    if (first.action != IL_NULL || !import_peek(importer, &first, &second) || second.action != IL_COMPARE ||
        (second.opcode->detail != IR_EQUAL && second.opcode->detail != IR_GREATER_UNSIGNED))
        return NOT_A_TEST;
    *last = second;
    return second.opcode->detail == IR_EQUAL ? TEST_IS_NULL : TEST_IS_NOT_NULL;
}

static void answer_null_test(Importer *importer, NullTest test, const IlInstruction *last, IrValue is_not_null) {
    import_consume(importer, last);
    if (test == TEST_IS_NULL)
        is_not_null = ir_compare(&importer->builder, IR_EQUAL, is_not_null, ir_int32(importer->function, 0));
    import_push_flag(importer, is_not_null);
}

static IrValue compare_types(Importer *importer, Type *a, Type *b) {
    IrValue first = ir_type_value(&importer->builder, a);
    return ir_compare(&importer->builder, IR_EQUAL, first, ir_type_value(&importer->builder, b));
}

/* `box; unbox.any`, which generic code uses to convert a T to what it knows T to be. */
static bool fold_unboxing(Importer *importer, Type *type, const Entry *value, const IlInstruction *unboxing) {
    Type *target = import_type(importer, (MdToken)unboxing->operand);
    if (!target)
        return true;
    if (target != type && (type->scalar == SCALAR_NONE || !type_unboxes_to(type, target))) {
        if (!type_has(type, TRAIT_BYREF_LIKE) || type_may_equal(type, target) == CERTAINLY_NOT)
            return false;
        ir_check(&importer->builder, IR_EQUAL, compare_types(importer, type, target), ir_int32(importer->function, 0),
                 FAULT_INVALID_CAST);
    }
    import_consume(importer, unboxing);
    if (target == type && type->scalar != SCALAR_NONE)
        import_push_entry(importer, *value); /* RyuJIT does not even narrow it */
    else if (entry_is_struct(value) && value->type->value_size == target->value_size)
        import_push_entry(importer, (Entry){.kind = value->kind, .place = value->place, .type = target});
    else
        import_push_value(importer, target, import_value(importer, value, target));
    return true;
}

/* Leaves out a box that is only tested or unboxed at once. For a byref-like type that is the only valid use. */
static bool fold_box(Importer *importer, Type *type, const Entry *value) {
    IlInstruction last = importer->instruction, next;
    Type *uncertain = NULL;
    if (import_peek(importer, &last, &next) && next.action == IL_IS_INSTANCE) {
        Type *target = import_type(importer, (MdToken)next.operand);
        Certainty casts = target ? type_may_cast_to(boxed_type(type), boxed_type(target)) : CERTAINLY_NOT;
        if (casts == CERTAINLY_NOT) {
            import_consume(importer, &next);
            import_push(importer, null_reference(importer));
            return true;
        }
        if (casts == UNCERTAIN && !(type_has(type, TRAIT_BYREF_LIKE) && type_has(target, TRAIT_VALUE_TYPE)))
            return false;
        uncertain = casts == UNCERTAIN ? target : NULL;
        last = next;
    }
    if (import_peek(importer, &last, &next) && next.action == IL_UNBOX_ANY)
        return fold_unboxing(importer, type, value, &next);
    NullTest test = find_null_test(importer, &last);
    if (test == NOT_A_TEST)
        return false;
    IrValue is_not_null = ir_int32(importer->function, 1);
    if (uncertain)
        is_not_null = compare_types(importer, type, uncertain);
    else if (type_has(type, TRAIT_NULLABLE))
        is_not_null = load_has_value(importer, import_value(importer, value, type));
    answer_null_test(importer, test, &last, is_not_null);
    return true;
}

void import_box(Importer *importer) {
    Type *type = import_operand_type(importer);
    if (!type)
        return;
    Entry value = import_pop_entry(importer);
    if (!type_has(type, TRAIT_VALUE_TYPE))
        import_push(importer, import_value(importer, &value, type));
    else if (!fold_box(importer, type, &value))
        import_push(importer, import_box_value(importer, type, &value));
}

static bool always_casts(const Importer *importer, IrValue object, Type *type) {
    return type_is(type, KNOWN_OBJECT) || ir_value(importer->function, object)->kind == VALUE_CONSTANT;
}

/* IDynamicInterfaceCastable makes a cast run the program's own code. */
static IrValue pop_object_to_cast(Importer *importer) {
    IrValue object = import_pop_as(importer, IR_REFERENCE);
    import_settle_memory(importer);
    return object;
}

static void cast_to(Importer *importer, Type *type) {
    /* The result of `typeof` is a RuntimeType already, and so stays known to intrinsics. */
    const Entry *top = importer->depth ? &importer->stack[importer->depth - 1] : NULL;
    if (top && top->known_type && top->kind == ENTRY_SCALAR && type_is(type, KNOWN_RUNTIME_TYPE))
        return;
    IrValue object = pop_object_to_cast(importer);
    if (!always_casts(importer, object, type)) {
        ir_on_object(&importer->builder, IR_CHECK_CAST, IR_VOID, object, type);
        object = retype(importer, object, type);
    }
    import_push(importer, object);
}

void import_cast(Importer *importer) {
    Type *type = import_operand_type(importer);
    if (type)
        cast_to(importer, boxed_type(type));
}

void import_is_instance(Importer *importer) {
    Type *type = import_operand_type(importer);
    if (!type)
        return;
    type = boxed_type(type);
    IrValue object = pop_object_to_cast(importer);
    if (always_casts(importer, object, type)) {
        import_push(importer, object);
        return;
    }
    IrValue is_instance = import_is_instance_of(importer, object, type);
    IlInstruction last = importer->instruction;
    NullTest test = find_null_test(importer, &last);
    if (test != NOT_A_TEST)
        answer_null_test(importer, test, &last, is_instance);
    else
        import_push(importer, end_optional(importer, begin_optional(importer, is_instance), object, type));
}

void import_unbox(Importer *importer) {
    IrBuilder *builder = &importer->builder;
    bool loads = importer->instruction.action == IL_UNBOX_ANY;
    Type *type = import_operand_type(importer);
    if (!type)
        return;
    if (loads && !type_has(type, TRAIT_VALUE_TYPE)) {
        cast_to(importer, type);
        return;
    }
    IrValue object = import_pop_as(importer, IR_REFERENCE);
    Place place = box_contents(object);
    if (type_has(type, TRAIT_NULLABLE)) {
        place = (Place){.base = ir_slot_for(importer->function, type)};
        ir_call_helper(builder, HELPER_UNBOX_NULLABLE, IR_OPERANDS(place.base, ir_type_value(builder, type), object));
    } else {
        ir_check_null(builder, object);
        ir_on_object(&importer->builder, IR_CHECK_UNBOX, IR_VOID, object, type);
    }
    if (loads)
        import_push_entry(importer, import_load(importer, type, place));
    else
        import_push_address(importer, type, place);
}

/* CoreLib's TypeHandle lies at a distance from the Type that depends only on its kind. */
static IrValue type_handle(Importer *importer, Type *type) {
    IrValue value = ir_type_value(&importer->builder, type);
    int64_t distance = (uint8_t *)type_to_handle(type) - (uint8_t *)type;
    return distance ? ir_binary(&importer->builder, IR_ADD, value, ir_int64(importer->function, distance)) : value;
}

void import_typed_reference(Importer *importer) {
    IrBuilder *builder = &importer->builder;
    IlAction action = importer->instruction.action;
    Type *typed_reference = loader_known(importer->loader, KNOWN_TYPED_REFERENCE);
    int32_t value_offset = import_core_field_offset(importer, KNOWN_TYPED_REFERENCE, "_value");
    int32_t type_offset = import_core_field_offset(importer, KNOWN_TYPED_REFERENCE, "_type");
    Type *type = action == IL_TYPED_REFERENCE_TYPE ? typed_reference : import_operand_type(importer);
    if (!type)
        return;
    if (action == IL_MAKE_TYPED_REFERENCE) {
        IrValue slot = ir_slot_for(importer->function, typed_reference);
        ir_store(builder, SCALAR_BYREF, slot, value_offset, import_pop_as(importer, IR_BYREF), ALIAS_ANY);
        ir_store(builder, SCALAR_INT64, slot, type_offset, type_handle(importer, type), ALIAS_ANY);
        import_push_value(importer, typed_reference, slot);
        return;
    }
    Entry entry = import_pop_entry(importer);
    IrValue reference = import_value(importer, &entry, typed_reference);
    IrValue handle = ir_load(builder, SCALAR_INT64, reference, type_offset, ALIAS_ANY);
    if (action == IL_TYPED_REFERENCE_VALUE) {
        ir_check(builder, IR_NOT_EQUAL, handle, type_handle(importer, type), FAULT_INVALID_CAST);
        import_push(importer, ir_load(builder, SCALAR_BYREF, reference, value_offset, ALIAS_ANY));
        return;
    }
    Method *from_pointer = import_core_method(importer, "System.RuntimeTypeHandle", "FromIntPtr", "IntPtr");
    if (from_pointer)
        import_push_value(importer, from_pointer->owner, ir_call_direct(builder, from_pointer, &handle, 0));
}
