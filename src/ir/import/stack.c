/* The evaluation stack, and moving its values to and from memory. */
#include "ir/import/importer.h"

void import_push_entry(Importer *importer, Entry entry) {
    importer->settled_depth = MIN(importer->settled_depth, importer->depth);
    if (importer->depth == importer->max_depth)
        import_invalid(importer, "the stack grows past .maxstack");
    else
        importer->stack[importer->depth++] = entry;
}

void import_push(Importer *importer, IrValue scalar) {
    import_push_entry(importer, (Entry){.place.base = scalar});
}

void import_push_flag(Importer *importer, IrValue zero_or_one) {
    import_push_entry(importer, (Entry){.place.base = zero_or_one, .narrowed = SCALAR_UINT8});
}

void import_push_address(Importer *importer, Type *type, Place place) {
    import_push_entry(importer, (Entry){.kind = ENTRY_ADDRESS, .place = place, .type = type});
}

void import_push_value(Importer *importer, Type *type, IrValue value) {
    if (type->scalar != SCALAR_NONE)
        import_push_entry(importer, (Entry){.place.base = value, .narrowed = type->scalar});
    else if (type_is_struct(type))
        import_push_entry(importer, (Entry){.kind = ENTRY_TEMPORARY_STRUCT, .place.base = value, .type = type});
}

Entry import_pop_entry(Importer *importer) {
    if (importer->depth > 0)
        return importer->stack[--importer->depth];
    import_invalid(importer, "the instruction needs more values than the stack holds");
    return (Entry){.place.base = ir_int32(importer->function, 0)};
}

IrType import_entry_type(const Importer *importer, const Entry *entry) {
    if (entry_is_struct(entry))
        return IR_VOID;
    return entry->kind == ENTRY_ADDRESS ? IR_BYREF : ir_type(importer->function, entry->place.base);
}

IrValue import_describe(Importer *importer, IrValue value, Type *static_type, bool is_exact, bool is_not_null) {
    IrValueInfo *info = ir_value(importer->function, value);
    if (info->kind == VALUE_REGISTER) {
        info->static_type = static_type;
        info->is_exact = is_exact;
        info->is_not_null = is_not_null;
    }
    return value;
}

IrValue import_address(Importer *importer, Place place) {
    IrValue address = ir_offset(&importer->builder, place.base, place.offset);
    return address == place.base ? address : import_describe(importer, address, NULL, false, true);
}

IrValue import_scalar(Importer *importer, const Entry *entry) {
    if (entry->kind == ENTRY_SCALAR)
        return entry->place.base;
    if (entry->kind == ENTRY_ADDRESS)
        return import_address(importer, entry->place);
    import_invalid(importer, "the instruction cannot take a struct");
    return ir_int32(importer->function, 0);
}

IrValue import_coerce(Importer *importer, IrValue value, IrType type) {
    IrBuilder *builder = &importer->builder;
    IrType from = ir_type(importer->function, value);
    if (from == type)
        return value;
    if (ir_type_is_float(from) != ir_type_is_float(type)) {
        import_invalid(importer, "a floating-point value is mixed with one that is not");
        return ir_constant(importer->function, type, 0);
    }
    if (ir_type_is_float(type))
        return ir_unary(builder, IR_FLOAT_CONVERT, type, value);
    if (type == IR_INT32)
        return ir_unary(builder, IR_TRUNCATE, type, ir_reinterpret(builder, IR_INT64, value));
    return ir_reinterpret(builder, type, from == IR_INT32 ? ir_unary(builder, IR_SIGN_EXTEND, IR_INT64, value) : value);
}

IrValue import_pop(Importer *importer) {
    Entry entry = import_pop_entry(importer);
    return import_scalar(importer, &entry);
}

IrValue import_pop_as(Importer *importer, IrType type) {
    return import_coerce(importer, import_pop(importer), type);
}

Place import_pop_place(Importer *importer) {
    Entry entry = import_pop_entry(importer);
    if (entry.kind == ENTRY_ADDRESS)
        return (Place){.base = entry.place.base, .offset = entry.place.offset};
    IrValue address = import_scalar(importer, &entry);
    IrType type = ir_type(importer->function, address);
    if (type != IR_REFERENCE && type != IR_BYREF)
        address = import_coerce(importer, address, IR_INT64);
    ir_check_null(&importer->builder, address);
    return (Place){.base = address};
}

static bool range_includes(Scalar outer, Scalar inner) {
    return outer == inner || (inner == SCALAR_UINT8 && scalar_size(outer) == 2) ||
           (inner == SCALAR_INT8 && outer == SCALAR_INT16);
}

IrValue import_narrow(Importer *importer, const Entry *entry, Scalar scalar) {
    IrValue value = import_coerce(importer, import_scalar(importer, entry), ir_type_of_scalar(scalar));
    if (scalar_size(scalar) >= sizeof(int32_t) || range_includes(scalar, entry->narrowed))
        return value;
    return ir_emit(&importer->builder, IR_INT32, (IrInstruction){.operation = IR_NARROW, .scalar = scalar},
                   IR_OPERANDS(value));
}

static void copy_struct(Importer *importer, Type *type, Place to, Place from) {
    IrBuilder *builder = &importer->builder;
    if (to.base == from.base && to.offset == from.offset)
        return;
    IrInstruction fence = {.operation = IR_FENCE, .flags = IR_VOLATILE};
    if (to.flags & IR_VOLATILE)
        ir_insert(builder, fence, NULL, 0);
    IrValue source = import_address(importer, from);
    IrInstruction *copy = ir_copy(builder, type, import_address(importer, to), source);
    copy->flags |= ir_barrier_flag(importer->function, to.base, to.alias) | ((to.flags | from.flags) & IR_UNALIGNED);
    if (from.flags & IR_VOLATILE)
        ir_insert(builder, fence, NULL, 0);
}

static void make_temporary(Importer *importer, Entry *entry) {
    Place temporary = {.base = ir_slot_for(importer->function, entry->type)};
    copy_struct(importer, entry->type, temporary, entry->place);
    entry->kind = ENTRY_TEMPORARY_STRUCT;
    entry->place = temporary;
}

/* RyuJIT lets one struct pass for another, and a struct that wraps a scalar for that scalar. */
static Place place_of_struct(Importer *importer, const Entry *entry, Type *type) {
    if (entry_is_struct(entry) && entry->type->value_size >= type->value_size)
        return entry->place;
    Place temporary = {.base = ir_slot_for(importer->function, type)};
    if (entry_is_struct(entry)) {
        copy_struct(importer, entry->type, temporary, entry->place);
        return temporary;
    }
    AbiValue abi = abi_classify(type);
    if (abi.part_count != 1) {
        import_invalid(importer, "the value is not the struct that the instruction needs");
        return temporary;
    }
    Scalar scalar = abi.parts[0].scalar;
    ir_store(&importer->builder, scalar, temporary.base, 0, import_narrow(importer, entry, scalar), ALIAS_ANY);
    return temporary;
}

static IrValue scalar_of_type(Importer *importer, const Entry *entry, Type *type, bool narrows) {
    if (entry_is_struct(entry) && entry->type->value_size == type->value_size)
        return import_load(importer, type, (Place){entry->place.base, entry->place.offset, ALIAS_ANY, 0}).place.base;
    if (narrows)
        return import_narrow(importer, entry, type->scalar);
    return import_coerce(importer, import_scalar(importer, entry), ir_type_of_scalar(type->scalar));
}

IrValue import_value(Importer *importer, const Entry *entry, Type *type) {
    if (type->scalar != SCALAR_NONE)
        return scalar_of_type(importer, entry, type, true);
    Entry value = {.place = place_of_struct(importer, entry, type), .type = type};
    bool is_whole_slot = value.place.offset == 0 && ir_value(importer->function, value.place.base)->kind == VALUE_SLOT;
    if (!is_whole_slot && type->value_size % 8 != 0)
        make_temporary(importer, &value); /* its last word may be read whole */
    return import_address(importer, value.place);
}

Entry import_load(Importer *importer, Type *type, Place place) {
    if (type->scalar == SCALAR_NONE) {
        Entry entry = {.kind = ENTRY_MEMORY_STRUCT, .place = place, .type = type};
        if (place.flags)
            make_temporary(importer, &entry);
        return entry;
    }
    IrValue value = ir_load_value(&importer->builder, type, place.base, place.offset, place.alias);
    importer->builder.block->last->flags |= place.flags;
    return (Entry){.place.base = value, .narrowed = type->scalar};
}

void import_store(Importer *importer, Type *type, Place place, const Entry *value) {
    if (type->scalar == SCALAR_NONE) {
        copy_struct(importer, type, place, place_of_struct(importer, value, type));
        return;
    }
    IrValue scalar = scalar_of_type(importer, value, type, false);
    ir_store(&importer->builder, type->scalar, place.base, place.offset, scalar, place.alias)->flags |= place.flags;
}

void import_settle_memory(Importer *importer) {
    for (uint32_t i = importer->settled_depth; i < importer->depth; i++)
        if (importer->stack[i].kind == ENTRY_MEMORY_STRUCT)
            make_temporary(importer, &importer->stack[i]);
    importer->settled_depth = importer->depth;
}

void import_settle_variable(Importer *importer, const Variable *variable) {
    if (variable->is_exposed) {
        import_settle_memory(importer);
        return;
    }
    import_spend(importer, importer->depth);
    for (Entry *entry = importer->stack; entry < importer->stack + importer->depth; entry++) {
        if (entry->place.base != variable->value)
            continue;
        if (variable->is_in_memory) {
            make_temporary(importer, entry);
        } else {
            IrType type = ir_type(importer->function, variable->value);
            entry->place.base = ir_unary(&importer->builder, IR_MOVE, type, variable->value);
        }
    }
}
