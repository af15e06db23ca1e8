/* Memory that IL reaches by address, and the elements of vectors. */
#include "ir/evaluate.h"
#include "ir/import/importer.h"
#include "types/cast.h"

uint8_t import_access_flags(const Importer *importer) {
    uint32_t prefixes = importer->instruction.prefixes;
    return (prefixes & IL_VOLATILE ? IR_VOLATILE : 0) | (prefixes & IL_UNALIGNED ? IR_UNALIGNED : 0);
}

/* An address keeps its alias class only while it is used as the type that it was taken as. */
static Place pop_place_of(Importer *importer, Type *type) {
    IrAlias alias = ALIAS_ANY;
    const Entry *top = importer->depth ? &importer->stack[importer->depth - 1] : NULL;
    if (top && top->kind == ENTRY_ADDRESS && top->type &&
        (top->type == type || (type->scalar != SCALAR_NONE && top->type->scalar == type->scalar)))
        alias = top->place.alias;
    Place place = import_pop_place(importer);
    place.alias = alias;
    place.flags = import_access_flags(importer);
    return place;
}

static void clear_object(Importer *importer, Type *type) {
    Place place = pop_place_of(importer, type);
    import_settle_memory(importer);
    if (type->scalar != SCALAR_NONE) {
        IrValue zero = ir_constant(importer->function, ir_type_of_scalar(type->scalar), 0);
        import_store(importer, type, place, &(Entry){.place.base = zero});
        return;
    }
    ir_emit(&importer->builder, IR_VOID, (IrInstruction){.operation = IR_CLEAR, .type = type},
            IR_OPERANDS(import_address(importer, place)));
}

void import_indirect(Importer *importer) {
    IlAction action = importer->instruction.action;
    Type *type = import_operand_type(importer);
    if (!type)
        return;
    if (action == IL_CLEAR_OBJECT) {
        clear_object(importer, type);
        return;
    }
    Entry value = action == IL_STORE_INDIRECT ? import_pop_entry(importer)
                                              : import_load(importer, type, pop_place_of(importer, type));
    if (action == IL_LOAD_INDIRECT) {
        import_push_entry(importer, value);
        return;
    }
    Place place = pop_place_of(importer, type);
    import_settle_memory(importer);
    import_store(importer, type, place, &value);
}

static IrValue pop_size(Importer *importer) {
    IrValue size = import_pop(importer);
    if (ir_type(importer->function, size) == IR_INT32)
        return ir_unary(&importer->builder, IR_ZERO_EXTEND, IR_INT64, size);
    return import_coerce(importer, size, IR_INT64);
}

/* An empty block may be at null. */
static IrValue pop_block_address(Importer *importer, IrValue size) {
    IrBuilder *builder = &importer->builder;
    IrFunction *function = importer->function;
    IrValue address = import_pop_as(importer, IR_BYREF);
    if (ir_is_not_null(function, address))
        return address;
    IrValue is_null = ir_compare(builder, IR_EQUAL, address, ir_constant(function, IR_BYREF, 0));
    IrValue is_empty = ir_compare(builder, IR_EQUAL, size, ir_int64(function, 0));
    ir_check(builder, IR_GREATER, is_null, is_empty, FAULT_NULL_REFERENCE);
    return address;
}

static void fence_if_volatile(Importer *importer) {
    if (importer->instruction.prefixes & IL_VOLATILE)
        ir_insert(&importer->builder, (IrInstruction){.operation = IR_FENCE}, NULL, 0);
}

void import_block_operation(Importer *importer) {
    bool copies = importer->instruction.action == IL_COPY_BLOCK;
    IrValue size = pop_size(importer);
    IrValue source = copies ? pop_block_address(importer, size) : import_pop_as(importer, IR_INT32);
    IrValue destination = pop_block_address(importer, size);
    import_settle_memory(importer);
    fence_if_volatile(importer);
    ir_insert(&importer->builder, (IrInstruction){.operation = copies ? IR_COPY_BYTES : IR_FILL_BYTES},
              IR_OPERANDS(destination, source, size));
    fence_if_volatile(importer);
}

void import_stack_allocate(Importer *importer) {
    IrBuilder *builder = &importer->builder;
    IrValue size = pop_size(importer);
    if (importer->depth != 0)
        import_invalid(importer, "the stack holds other values at `localloc`");
    for (const IlRange *range = importer->il_block->range; range; range = range->parent)
        if (range->kind != IL_RANGE_TRY)
            import_invalid(importer, "`localloc` is inside a handler");
    importer->function->must_keep_frame = true;
    IrValue memory = ir_unary(builder, IR_STACK_ALLOCATE, IR_INT64, size);
    if (importer->source->body.init_locals)
        ir_insert(builder, (IrInstruction){.operation = IR_FILL_BYTES},
                  IR_OPERANDS(memory, ir_int32(importer->function, 0), size));
    import_push(importer, memory);
}

static IrValue load_length(Importer *importer, IrValue array) {
    ir_check_null(&importer->builder, array);
    return ir_load(&importer->builder, SCALAR_INT32, array, OBJECT_LENGTH_OFFSET, ALIAS_HEADER);
}

/* RyuJIT gives an int32 where ECMA-335 has a native int. The two behave alike, as a length is never negative. */
void import_length(Importer *importer) {
    import_push(importer, load_length(importer, import_pop_as(importer, IR_REFERENCE)));
}

static Place element_place(Importer *importer, Type *type, IrValue array, IrValue index) {
    IrBuilder *builder = &importer->builder;
    IrValue length = load_length(importer, array);
    bool is_wide = ir_type(importer->function, index) != IR_INT32;
    if (is_wide) {
        index = import_coerce(importer, index, IR_INT64);
        length = ir_unary(builder, IR_ZERO_EXTEND, IR_INT64, length);
    }
    ir_check(builder, IR_GREATER_OR_EQUAL_UNSIGNED, index, length, FAULT_INDEX_OUT_OF_RANGE);
    IrValue distance = is_wide ? index : ir_unary(builder, IR_ZERO_EXTEND, IR_INT64, index);
    if (type->value_size != 1)
        distance = ir_binary(builder, IR_MULTIPLY, distance, ir_int64(importer->function, type->value_size));

    Place place = {.base = array, .offset = ARRAY_DATA_OFFSET};
    place.alias = type->scalar == SCALAR_REFERENCE ? ALIAS_REFERENCE_ELEMENT : ALIAS_ELEMENT;
    const IrValueInfo *known = ir_value(importer->function, distance);
    if (known->kind == VALUE_CONSTANT && known->bits <= UINT16_MAX)
        place.offset += (int32_t)known->bits;
    else
        place.base = import_describe(importer, ir_binary(builder, IR_OFFSET, array, distance), NULL, false, true);
    return place;
}

/* Whoever has a byref to an element may store any `type` there, so the array must be of exactly that type. */
static void check_element_type(Importer *importer, IrValue array, Type *type) {
    IrBuilder *builder = &importer->builder;
    if (type->scalar != SCALAR_REFERENCE || (importer->instruction.prefixes & IL_READONLY) || type_is_final(type))
        return;
    IrValue array_type = ir_load(builder, SCALAR_INT64, array, 0, ALIAS_HEADER);
    IrValue element_type = ir_load(builder, SCALAR_INT64, array_type, offsetof(Type, element_handle), ALIAS_RUNTIME);
    ir_check(builder, IR_NOT_EQUAL, element_type, ir_type_value(builder, type), FAULT_ARRAY_TYPE);
}

static void store_element(Importer *importer, Type *type, IrValue array, Place place, Entry value) {
    import_settle_memory(importer);
    if (type->scalar == SCALAR_REFERENCE) {
        value = (Entry){.place.base = import_value(importer, &value, type)};
        if (ir_value(importer->function, value.place.base)->kind != VALUE_CONSTANT)
            ir_insert(&importer->builder, (IrInstruction){.operation = IR_CHECK_ELEMENT},
                      IR_OPERANDS(array, value.place.base));
    }
    import_store(importer, type, place, &value);
}

/* `ldelem.ref` does not name the type, but the array's may be known. */
static Type *loaded_element_type(const Importer *importer, IrValue array, Type *named) {
    const IrValueInfo *info = ir_value(importer->function, array);
    Type *known = info->kind == VALUE_REGISTER ? info->static_type : NULL;
    bool refines = type_is(named, KNOWN_OBJECT) && known && known->kind == TYPE_VECTOR &&
                   type_element(known)->scalar == SCALAR_REFERENCE;
    return refines ? type_element(known) : named;
}

void import_element(Importer *importer) {
    IlAction action = importer->instruction.action;
    Type *type = import_operand_type(importer);
    if (!type)
        return;
    Entry value = action == IL_STORE_ELEMENT ? import_pop_entry(importer) : (Entry){0};
    IrValue index = import_pop(importer);
    IrValue array = import_pop_as(importer, IR_REFERENCE);
    Place place = element_place(importer, type, array, index);
    if (action == IL_STORE_ELEMENT) {
        store_element(importer, type, array, place, value);
    } else if (action == IL_LOAD_ELEMENT) {
        import_push_entry(importer, import_load(importer, loaded_element_type(importer, array, type), place));
    } else {
        check_element_type(importer, array, type);
        import_push_address(importer, type, place);
    }
}

void import_new_vector(Importer *importer) {
    Type *element = import_operand_type(importer);
    if (!element)
        return;
    Error error;
    Type *type = type_make(TYPE_VECTOR, element, 1, &error);
    if (!type || !type_load(type, &error)) {
        import_fail(importer, &error);
        return;
    }
    IrValue length = import_pop_as(importer, IR_INT64);
    IrValue array = ir_emit(&importer->builder, IR_REFERENCE, (IrInstruction){.operation = IR_NEW_VECTOR, .type = type},
                            IR_OPERANDS(ir_type_value(&importer->builder, type), length));
    import_push(importer, import_describe(importer, array, type, true, true));
}
