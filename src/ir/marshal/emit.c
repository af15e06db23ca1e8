#include "ir/marshal/emit.h"

IrValue emit_core_call(IrBuilder *builder, const char *type, const char *name, const char *parameters,
                       const IrValue *arguments) {
    Loader *loader = type_loader(builder->function->method->owner);
    return ir_call_direct(builder, stub_core_method(loader, type, name, parameters), arguments, 0);
}

void emit_clear_bytes(IrBuilder *builder, IrValue address, IrValue size) {
    ir_insert(builder, (IrInstruction){.operation = IR_FILL_BYTES},
              IR_OPERANDS(address, ir_int32(builder->function, 0), size));
}

void emit_copy_bytes(IrBuilder *builder, IrValue destination, IrValue source, IrValue size) {
    ir_insert(builder, (IrInstruction){.operation = IR_COPY_BYTES}, IR_OPERANDS(destination, source, size));
}

/* Objects never move, so this also pins one. */
void emit_keep_alive(IrBuilder *builder, IrValue value) {
    ir_unary(builder, IR_KEEP_ALIVE, IR_VOID, value);
}

IrValue emit_interior_pointer(IrBuilder *builder, IrValue object, IrValue offset) {
    IrValue address = ir_reinterpret(builder, IR_INT64, object);
    IrValue exists = ir_compare(builder, IR_NOT_EQUAL, address, ir_int64(builder->function, 0));
    return ir_binary(builder, IR_ADD, address,
                     ir_binary(builder, IR_MULTIPLY, stub_widen(builder, exists, false), offset));
}

IrBlock *emit_if(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b) {
    IrBlock *taken = ir_block_beside(builder), *otherwise = ir_block_beside(builder);
    ir_branch(builder, condition, a, b, taken, otherwise);
    builder->block = taken;
    return otherwise;
}

IrBlock *emit_if_not_zero(IrBuilder *builder, IrValue value) {
    return emit_if(builder, IR_NOT_EQUAL, value, ir_constant(builder->function, ir_type(builder->function, value), 0));
}

IrBlock *emit_else(IrBuilder *builder, IrBlock *otherwise) {
    IrBlock *end = ir_block_beside(builder);
    ir_jump(builder, end);
    builder->block = otherwise;
    return end;
}

/* A branch that throws has ended its own block. */
void emit_end_if(IrBuilder *builder, IrBlock *end) {
    const IrInstruction *last = builder->block->last;
    if (!last || last->operation != IR_UNREACHABLE)
        ir_jump(builder, end);
    builder->block = end;
}

CountedLoop emit_loop(IrBuilder *builder, IrValue count) {
    CountedLoop loop = {.index = ir_register(builder->function, IR_INT64), .test = ir_block_beside(builder)};
    ir_move(builder, loop.index, ir_int64(builder->function, 0));
    emit_end_if(builder, loop.test);
    loop.end = emit_if(builder, IR_LESS, loop.index, count);
    return loop;
}

void emit_end_loop(IrBuilder *builder, CountedLoop loop) {
    ir_move(builder, loop.index, ir_binary(builder, IR_ADD, loop.index, ir_int64(builder->function, 1)));
    ir_jump(builder, loop.test);
    builder->block = loop.end;
}

IrRegion *emit_protection(IrBuilder *builder) {
    if (builder->block->filter_of)
        return NULL;
    IrRegion *region = ir_region_new(builder->function, IR_REGION_FAULT, builder->block->region);
    emit_end_if(builder, ir_block_new(builder->function, region, NULL));
    return region;
}

void emit_end_protection(IrBuilder *builder, IrRegion *region, void (*clean_up)(const void *context),
                         const void *context) {
    if (!region)
        return;
    IrFunction *function = builder->function;
    IrBlock *outside = ir_block_new(function, region->parent, NULL);
    ir_jump(builder, outside);
    builder->block = region->handler = ir_block_new(function, region->parent, NULL);
    IrInstruction caught = {.operation = IR_CATCH,
                            .results = {ir_register(function, IR_REFERENCE), ir_register(function, IR_INT64)}};
    ir_insert(builder, caught, NULL, 0);
    clean_up(context);
    ir_call_helper(builder, HELPER_RESUME, caught.results, COUNT_OF(caught.results));
    builder->block = outside;
}
