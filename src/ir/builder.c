#include "ir/builder.h"

#include "ir/evaluate.h"
#include "types/sharing.h"

static IrValue add_value(IrFunction *function, IrValueInfo info) {
    ARRAY_PUSH(&function->arena, &function->values, info);
    return function->values.count - 1;
}

IrValue ir_register(IrFunction *function, IrType type) {
    return add_value(function, (IrValueInfo){.kind = VALUE_REGISTER, .type = type, .static_type = NULL});
}

IrValue ir_constant(IrFunction *function, IrType type, uint64_t bits) {
    if (type == IR_INT32)
        bits = (uint64_t)(int64_t)(int32_t)bits;
    else if (type == IR_FLOAT32)
        bits = (uint32_t)bits;
    return add_value(function, (IrValueInfo){.kind = VALUE_CONSTANT, .type = type, .bits = bits});
}

IrValue ir_int32(IrFunction *function, int32_t value) {
    return ir_constant(function, IR_INT32, (uint64_t)value);
}

IrValue ir_int64(IrFunction *function, int64_t value) {
    return ir_constant(function, IR_INT64, (uint64_t)value);
}

IrValue ir_float(IrFunction *function, IrType type, double value) {
    return ir_constant(function, type, ir_float_bits(type, value));
}

IrValue ir_slot(IrFunction *function, uint32_t size, uint32_t alignment) {
    IrSlot slot = {.size = (uint32_t)align_up(MAX(size, 1), 8), .alignment = (uint16_t)MAX(alignment, 8)};
    return add_value(function, (IrValueInfo){.kind = VALUE_SLOT, .type = IR_BYREF, .slot = slot});
}

static IrType handle_type(IrHandleKind kind) {
    if (kind == HANDLE_STATICS || kind == HANDLE_FIELD_DATA)
        return IR_BYREF;
    return kind == HANDLE_STRING ? IR_REFERENCE : IR_INT64;
}

IrValue ir_handle(IrFunction *function, IrHandle handle) {
    const IrHandle *copy = arena_copy(&function->arena, &handle, sizeof handle);
    return add_value(function, (IrValueInfo){.kind = VALUE_HANDLE, .type = handle_type(handle.kind), .handle = copy});
}

IrType ir_type(const IrFunction *function, IrValue value) {
    return ir_value(function, value)->type;
}

IrBlock *ir_block_new(IrFunction *function, IrRegion *region, IrRegion *filter_of) {
    IrBlock *block = ARENA_NEW(&function->arena, IrBlock);
    *block = (IrBlock){.index = function->blocks.count, .region = region, .filter_of = filter_of};
    ARRAY_PUSH(&function->arena, &function->blocks, block);
    return block;
}

IrBlock *ir_block_beside(const IrBuilder *builder) {
    IrBlock *block = ir_block_new(builder->function, builder->block->region, builder->block->filter_of);
    block->runs = builder->block->runs;
    return block;
}

IrRegion *ir_region_new(IrFunction *function, IrRegionKind kind, IrRegion *parent) {
    IrRegion *region = ARENA_NEW(&function->arena, IrRegion);
    *region = (IrRegion){.parent = parent, .kind = kind, .index = function->regions.count};
    ARRAY_PUSH(&function->arena, &function->regions, region);
    return region;
}

IrInstruction *ir_insert(IrBuilder *builder, IrInstruction prototype, const IrValue *operands, uint32_t count) {
    IrInstruction *instruction =
        arena_allocate(&builder->function->arena, sizeof *instruction + count * sizeof *operands);
    *instruction = prototype;
    instruction->il_offset = builder->il_offset;
    instruction->operand_count = count;
    instruction->operands = (IrValue *)(instruction + 1);
    for (uint32_t i = 0; i < count; i++)
        instruction->operands[i] = operands[i];

    IrBlock *block = builder->block;
    instruction->next = builder->before;
    instruction->previous = builder->before ? builder->before->previous : block->last;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction;
    return instruction;
}

void ir_remove(IrBlock *block, IrInstruction *instruction) {
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
}

IrValue ir_emit(IrBuilder *builder, IrType result, IrInstruction prototype, const IrValue *operands, uint32_t count) {
    IrFunction *function = builder->function;
    prototype.operands = (IrValue *)operands;
    prototype.operand_count = count;
    uint64_t bits;
    if (result != IR_VOID && ir_evaluate(function, &prototype, result, &bits))
        return ir_constant(function, result, bits);
    bool fails;
    if (prototype.operation == IR_CHECK &&
        ir_evaluate_condition(function, prototype.condition, operands[0], operands[1], &fails) && !fails)
        return IR_NO_VALUE;
    prototype.results[0] = result == IR_VOID ? IR_NO_VALUE : ir_register(function, result);
    return ir_insert(builder, prototype, operands, count)->results[0];
}

IrValue ir_unary(IrBuilder *builder, IrOperation operation, IrType result, IrValue a) {
    return ir_emit(builder, result, (IrInstruction){.operation = operation}, IR_OPERANDS(a));
}

IrValue ir_binary(IrBuilder *builder, IrOperation operation, IrValue a, IrValue b) {
    IrType result = operation == IR_OFFSET ? IR_BYREF : ir_type(builder->function, a);
    return ir_emit(builder, result, (IrInstruction){.operation = operation}, IR_OPERANDS(a, b));
}

IrValue ir_compare(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b) {
    return ir_emit(builder, IR_INT32, (IrInstruction){.operation = IR_COMPARE, .condition = condition},
                   IR_OPERANDS(a, b));
}

IrValue ir_reinterpret(IrBuilder *builder, IrType result, IrValue a) {
    return ir_type(builder->function, a) == result ? a : ir_unary(builder, IR_REINTERPRET, result, a);
}

IrValue ir_offset(IrBuilder *builder, IrValue address, int64_t offset) {
    if (offset == 0 && ir_type(builder->function, address) == IR_BYREF)
        return address;
    return ir_binary(builder, IR_OFFSET, address, ir_int64(builder->function, offset));
}

void ir_move(IrBuilder *builder, IrValue destination, IrValue source) {
    ir_insert(builder, (IrInstruction){.operation = IR_MOVE, .results = {destination}}, IR_OPERANDS(source));
}

IrValue ir_load(IrBuilder *builder, Scalar scalar, IrValue address, int32_t offset, IrAlias alias) {
    IrInstruction load = {.operation = IR_LOAD, .scalar = scalar, .alias = alias, .offset = offset};
    return ir_emit(builder, ir_type_of_scalar(scalar), load, IR_OPERANDS(address));
}

/* Statics have no cards, but where memory is weakly ordered the barrier is also what publishes an object. */
uint8_t ir_barrier_flag(const IrFunction *function, IrValue destination, IrAlias alias) {
    const IrValueInfo *info = ir_value(function, destination);
    bool is_statics = alias == ALIAS_STATIC || (info->kind == VALUE_HANDLE && info->handle->kind == HANDLE_STATICS);
    bool is_ordered = !function->method || type_loader(function->method->owner)->target->keeps_memory_order;
    return info->kind == VALUE_SLOT || (is_statics && is_ordered) ? IR_NO_BARRIER : 0;
}

IrInstruction *ir_store(IrBuilder *builder, Scalar scalar, IrValue address, int32_t offset, IrValue value,
                        IrAlias alias) {
    IrInstruction store = {.operation = IR_STORE, .scalar = scalar, .alias = alias, .offset = offset};
    store.flags = ir_barrier_flag(builder->function, address, alias);
    return ir_insert(builder, store, IR_OPERANDS(address, value));
}

IrInstruction *ir_copy(IrBuilder *builder, Type *type, IrValue destination, IrValue source) {
    IrInstruction copy = {.operation = IR_COPY, .type = type};
    copy.flags = ir_barrier_flag(builder->function, destination, ALIAS_ANY);
    return ir_insert(builder, copy, IR_OPERANDS(destination, source));
}

void ir_check(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b, IrFault fault) {
    ir_emit(builder, IR_VOID, (IrInstruction){.operation = IR_CHECK, .condition = condition, .fault = fault},
            IR_OPERANDS(a, b));
}

void ir_check_null(IrBuilder *builder, IrValue address) {
    IrFunction *function = builder->function;
    bool is_pointer = ir_type(function, address) == IR_INT64;
    if (is_pointer && (ir_value(function, address)->kind == VALUE_CONSTANT || !ir_is_not_null(function, address)))
        ir_check(builder, IR_LESS_UNSIGNED, address, ir_int64(function, IR_NULL_PAGE_SIZE), FAULT_NULL_REFERENCE);
    else if (!ir_is_not_null(function, address))
        ir_check(builder, IR_EQUAL, address, ir_constant(function, ir_type(function, address), 0),
                 FAULT_NULL_REFERENCE);
}

IrValue ir_materialize(IrBuilder *builder, IrHandle handle) {
    IrFunction *function = builder->function;
    IrValue value = ir_handle(function, handle);
    if (!ir_handle_has_placeholder(&handle))
        return value;
    IrValue result = ir_unary(builder, IR_LOOKUP, ir_type(function, value), value);
    ir_value(function, result)->is_not_null = true;
    return result;
}

IrValue ir_type_value(IrBuilder *builder, Type *type) {
    return ir_materialize(builder, (IrHandle){.kind = HANDLE_TYPE, .type = type});
}

IrValue ir_on_type(IrBuilder *builder, IrOperation operation, IrType result, Type *type) {
    return ir_emit(builder, result, (IrInstruction){.operation = operation, .type = type},
                   IR_OPERANDS(ir_type_value(builder, type)));
}

IrValue ir_on_object(IrBuilder *builder, IrOperation operation, IrType result, IrValue object, Type *type) {
    return ir_emit(builder, result, (IrInstruction){.operation = operation, .type = type},
                   IR_OPERANDS(object, ir_type_value(builder, type)));
}

IrValue ir_new_object(IrBuilder *builder, Type *type) {
    IrValue object = ir_on_type(builder, IR_NEW, IR_REFERENCE, type);
    IrValueInfo *info = ir_value(builder->function, object);
    info->static_type = type;
    info->is_exact = info->is_not_null = true;
    return object;
}

IrValue ir_context_argument(IrBuilder *builder, Method *method) {
    switch (method_context_kind(method)) {
    case CONTEXT_TYPE:
        return ir_type_value(builder, method->owner);
    case CONTEXT_METHOD:
        return ir_materialize(builder, (IrHandle){.kind = HANDLE_METHOD, .method = method});
    default:
        return IR_NO_VALUE;
    }
}

IrValue ir_call_helper(IrBuilder *builder, IrHelper helper, const IrValue *operands, uint32_t count) {
    IrValue value = ir_emit(builder, ir_helper_result(helper),
                            (IrInstruction){.operation = IR_CALL_HELPER, .helper = helper}, operands, count);
    if (ir_helpers[helper].signature[0] == 'n')
        ir_insert(builder, (IrInstruction){.operation = IR_UNREACHABLE}, NULL, 0);
    return value;
}

void ir_jump(IrBuilder *builder, IrBlock *target) {
    ir_insert(builder, (IrInstruction){.operation = IR_JUMP}, NULL, 0);
    ARRAY_PUSH(&builder->function->arena, &builder->block->successors, target);
}

void ir_branch(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b, IrBlock *taken, IrBlock *otherwise) {
    ir_insert(builder, (IrInstruction){.operation = IR_BRANCH, .condition = condition}, IR_OPERANDS(a, b));
    ARRAY_PUSH(&builder->function->arena, &builder->block->successors, taken);
    ARRAY_PUSH(&builder->function->arena, &builder->block->successors, otherwise);
}
