/* Addresses, loads of what cannot change, and casts. */
#include "opt/fold.h"
#include "types/cast.h"

#include <string.h>

/* Sees through casts between kinds of address, and through constant offsets, which it adds up. */
static IrValue base_of(const Folder *folder, IrValue address, int64_t *offset) {
    for (const IrInstruction *definition; (definition = knowledge_definition(folder->knowledge, address));) {
        int64_t step = 0;
        bool is_offset =
            definition->operation == IR_OFFSET && constant_of(folder->function, definition->operands[1], &step);
        bool is_cast = definition->operation == IR_REINTERPRET &&
                       !ir_type_is_float(ir_type(folder->function, definition->operands[0]));
        if ((!is_offset && !is_cast) || step != (int32_t)step || *offset + step != (int32_t)(*offset + step))
            break;
        *offset += step;
        address = definition->operands[0];
    }
    return address;
}

static IrValue fold_offset(Folder *folder, IrInstruction *instruction) {
    IrFunction *function = folder->function;
    IrValue *operands = instruction->operands;
    int64_t offset;
    if (constant_of(function, operands[1], &offset) && offset == (int32_t)offset) {
        int64_t total = offset;
        operands[0] = base_of(folder, operands[0], &total);
        if (total == 0 && ir_type(function, operands[0]) == IR_BYREF)
            return operands[0];
        if (total != offset)
            operands[1] = ir_int64(function, total);
    }
    return IR_NO_VALUE;
}

/* The offset of an access to a field or a header is also its name, and so stays. */
static void fold_address(const Folder *folder, IrInstruction *access) {
    if (access->alias == ALIAS_FIELD || access->alias == ALIAS_HEADER)
        return;
    int64_t offset = access->offset;
    access->operands[0] = base_of(folder, access->operands[0], &offset);
    access->offset = (int32_t)offset;
}

static void drop_needless_barrier(const Folder *folder, IrInstruction *instruction) {
    int64_t offset = 0;
    const IrValueInfo *base = ir_value(folder->function, base_of(folder, instruction->operands[0], &offset));
    if (base->kind == VALUE_SLOT || (instruction->operation == IR_STORE && instruction->scalar == SCALAR_REFERENCE &&
                                     is_constant(folder->function, instruction->operands[1], 0)))
        instruction->flags |= IR_NO_BARRIER;
}

Type *fold_static_type(const Folder *folder, IrValue value) {
    const IrValueInfo *info = ir_value(folder->function, value);
    if (info->kind == VALUE_HANDLE && info->handle->kind == HANDLE_STRING && folder->function->method)
        return loader_known(type_loader(folder->function->method->owner), KNOWN_STRING);
    Type *type = info->kind == VALUE_REGISTER ? info->static_type : NULL;
    /* The methods of SZArrayHelper run with an array as `this`. */
    return type && !type_is(type, KNOWN_ARRAY_HELPER) ? type : NULL;
}

Type *fold_exact_type(const Folder *folder, IrValue value) {
    Type *type = fold_static_type(folder, value);
    const IrValueInfo *info = ir_value(folder->function, value);
    return type && (info->kind == VALUE_HANDLE || info->is_exact || type_is_final(type)) ? type : NULL;
}

static IrValue load_constant(Folder *folder, Scalar scalar, Bytes data, int64_t offset) {
    uint32_t size = scalar_size(scalar);
    if (offset < 0 || (uint64_t)offset + size > data.size || scalar >= SCALAR_REFERENCE)
        return IR_NO_VALUE;
    uint64_t bits = 0;
    memcpy(&bits, data.data + offset, size);
    IrValue value = ir_constant(folder->function, ir_type_of_scalar(scalar), bits);
    if (size >= sizeof(int32_t))
        return value;
    return ir_emit(&folder->builder, IR_INT32, (IrInstruction){.operation = IR_NARROW, .scalar = scalar},
                   IR_OPERANDS(value));
}

static IrValue load_from_handle(Folder *folder, const IrInstruction *load, const IrHandle *handle) {
    Bytes data;
    Error error;
    switch (handle->kind) {
    case HANDLE_FIELD_DATA:
        return field_data(handle->field, &data, &error) ? load_constant(folder, load->scalar, data, load->offset)
                                                        : IR_NO_VALUE;
    case HANDLE_STRING:
        if (load->offset == OBJECT_LENGTH_OFFSET && load->scalar == SCALAR_INT32)
            return ir_int32(folder->function, (int32_t)(handle->text.size / sizeof(uint16_t)));
        return load_constant(folder, load->scalar, handle->text, (int64_t)load->offset - STRING_DATA_OFFSET);
    case HANDLE_TYPE: /* its flags and its size */
        return load_constant(folder, load->scalar, (Bytes){(const uint8_t *)handle->type, offsetof(Type, traits)},
                             load->offset);
    default:
        return IR_NO_VALUE;
    }
}

static IrValue fold_load(Folder *folder, IrInstruction *load) {
    fold_address(folder, load);
    IrValue address = load->operands[0];
    const IrInstruction *definition = knowledge_definition(folder->knowledge, address);
    if (is_header_load(load, 0) && load->scalar == SCALAR_INT64) {
        if (definition && (definition->operation == IR_NEW || definition->operation == IR_NEW_VECTOR))
            return definition->operands[0];
        Type *type = fold_exact_type(folder, address);
        /* Looking a type up costs more than reading it from the object. */
        return type && !type_has(type, TRAIT_PLACEHOLDER) ? ir_type_value(&folder->builder, type) : IR_NO_VALUE;
    }
    if (is_header_load(load, OBJECT_LENGTH_OFFSET) && load->scalar == SCALAR_INT32 && definition &&
        definition->operation == IR_NEW_VECTOR)
        return ir_unary(&folder->builder, IR_TRUNCATE, IR_INT32, definition->operands[1]);
    const IrValueInfo *info = ir_value(folder->function, address);
    return info->kind == VALUE_HANDLE && !(load->flags & IR_VOLATILE) ? load_from_handle(folder, load, info->handle)
                                                                      : IR_NO_VALUE;
}

/* Of the object, if there is one. */
static Certainty casts_to(const Folder *folder, IrValue object, Type *to) {
    if (to && type_is(to, KNOWN_OBJECT))
        return CERTAINLY;
    Type *from = fold_static_type(folder, object);
    if (!from || !to || type_has(to, TRAIT_NULLABLE))
        return UNCERTAIN;
    Certainty certainty = type_may_cast_to(from, to);
    if (certainty == CERTAINLY_NOT && (!fold_exact_type(folder, object) || type_has(from, TRAIT_DYNAMIC_CASTABLE)))
        return UNCERTAIN;
    return certainty;
}

static IrValue fold_is_instance(Folder *folder, IrInstruction *instruction) {
    IrValue object = instruction->operands[0];
    Certainty casts =
        is_constant(folder->function, object, 0) ? CERTAINLY_NOT : casts_to(folder, object, instruction->type);
    if (casts == CERTAINLY)
        return ir_compare(&folder->builder, IR_NOT_EQUAL, object, ir_constant(folder->function, IR_REFERENCE, 0));
    return casts == CERTAINLY_NOT ? ir_int32(folder->function, 0) : IR_NO_VALUE;
}

static bool passes_cast(const Folder *folder, IrValue object, Type *to) {
    return is_constant(folder->function, object, 0) || casts_to(folder, object, to) == CERTAINLY;
}

static bool passes_element_check(const Folder *folder, const IrInstruction *check) {
    Type *array = fold_exact_type(folder, check->operands[0]);
    return passes_cast(folder, check->operands[1], array && type_is_array(array) ? type_element(array) : NULL);
}

static bool passes_unbox_check(const Folder *folder, const IrInstruction *check) {
    Type *boxed = fold_exact_type(folder, check->operands[0]);
    return boxed && boxed == check->type;
}

IrValue fold_instruction(Folder *folder, IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_OFFSET:
        return fold_offset(folder, instruction);
    case IR_LOAD:
        return fold_load(folder, instruction);
    case IR_STORE:
        fold_address(folder, instruction);
        drop_needless_barrier(folder, instruction);
        return IR_NO_VALUE;
    case IR_COPY:
        drop_needless_barrier(folder, instruction);
        return instruction->operands[0] == instruction->operands[1] ? FOLD_REMOVE : IR_NO_VALUE;
    case IR_IS_INSTANCE:
        return fold_is_instance(folder, instruction);
    case IR_CHECK_CAST:
        return passes_cast(folder, instruction->operands[0], instruction->type) ? FOLD_REMOVE : IR_NO_VALUE;
    case IR_CHECK_UNBOX:
        return passes_unbox_check(folder, instruction) ? FOLD_REMOVE : IR_NO_VALUE;
    case IR_CHECK_ELEMENT:
        return passes_element_check(folder, instruction) ? FOLD_REMOVE : IR_NO_VALUE;
    case IR_FIND_VIRTUAL:
    case IR_FIND_DYNAMIC:
        return fold_dispatch(folder, instruction);
    case IR_CALL_INDIRECT:
        fold_indirect_call(folder, instruction);
        return IR_NO_VALUE;
    case IR_CALL_HELPER:
        return instruction->helper == HELPER_CONSTRUCT_DELEGATE ? fold_delegate_construction(folder, instruction)
                                                                : IR_NO_VALUE;
    default:
        return fold_arithmetic(folder, instruction);
    }
}
