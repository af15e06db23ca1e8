/* Branches, and carrying the evaluation stack along them.
 *
 * A block with one entrance takes the stack over as it is. Any other has a register or a slot for each entry, which
 * every edge assigns. Its types are those of the first edge; when a later one needs wider types, they are recorded
 * and the whole method is imported again. */
#include "ir/evaluate.h"
#include "ir/import/importer.h"

/* Pairs that have no common type get `a`, and fail when they are converted. */
static IrType merge_types(IrType a, IrType b) {
    if (a == b || a == IR_VOID || b == IR_VOID || ir_type_is_float(a) != ir_type_is_float(b))
        return a;
    if (ir_type_is_float(a))
        return IR_FLOAT64;
    return MAX(a, b) == IR_INT64 ? IR_INT64 : IR_BYREF;
}

static void make_merged_stack(Importer *importer, uint32_t index) {
    BlockState *state = &importer->blocks[index];
    MergedTypes *merged = &importer->attempts->merged[index];
    if (merged->count != state->depth)
        *merged = (MergedTypes){arena_allocate(importer->arena, state->depth), state->depth};
    for (uint32_t i = 0; i < state->depth; i++) {
        const Entry *entry = &importer->stack[i];
        if (entry_is_struct(entry)) {
            IrValue slot = ir_slot_for(importer->function, entry->type);
            state->stack[i] = (Entry){.kind = ENTRY_TEMPORARY_STRUCT, .place.base = slot, .type = entry->type};
        } else {
            IrType type = merged->types[i] != IR_VOID ? merged->types[i] : import_entry_type(importer, entry);
            state->stack[i] = (Entry){.place.base = ir_register(importer->function, type)};
        }
    }
}

static BlockState *reach_block(Importer *importer, uint32_t index) {
    const IlBlock *block = &importer->flow->blocks[index];
    BlockState *state = &importer->blocks[index];
    import_spend(importer, importer->depth);
    if (state->block)
        return state;
    state->block = import_block_in_range(importer, block->range);
    ARRAY_PUSH(importer->arena, &importer->waiting_blocks, index);
    if (importer->depth == 0 || importer->has_failed)
        return state;
    if (block->range && block->range->kind == IL_RANGE_TRY && block->range->start == block->start)
        import_invalid(importer, "the stack is not empty at the start of a try block");
    state->depth = importer->depth;
    state->stack = arena_copy(importer->arena, importer->stack, state->depth * sizeof(Entry));
    if (block->entrances > 1)
        make_merged_stack(importer, index);
    return state;
}

/* Going upwards is safe, as an entry that holds a lower one's register was duplicated from it, which is then as it
 * was. */
static void assign_merged_stack(Importer *importer, uint32_t index) {
    const BlockState *state = &importer->blocks[index];
    for (uint32_t i = 0; i < state->depth; i++) {
        const Entry *from = &importer->stack[i], *to = &state->stack[i];
        if (entry_is_struct(to)) {
            import_store(importer, to->type, to->place, from);
            continue;
        }
        IrType type = import_entry_type(importer, to);
        IrType wider = merge_types(type, import_entry_type(importer, from));
        if (wider != type) {
            importer->attempts->merged[index].types[i] = wider;
            importer->attempts->must_repeat = true;
        }
        IrValue value = import_coerce(importer, import_scalar(importer, from), type);
        if (value != to->place.base)
            ir_move(&importer->builder, to->place.base, value);
    }
}

void import_jump(Importer *importer, int64_t offset) {
    uint32_t index = il_block_at(importer->flow, offset);
    const BlockState *state = reach_block(importer, index);
    if (state->depth != importer->depth)
        import_invalid(importer, "paths meet with different numbers of values on the stack");
    else if (importer->flow->blocks[index].entrances > 1)
        assign_merged_stack(importer, index);
    ir_jump(&importer->builder, state->block);
}

IrBlock *import_edge(Importer *importer, int64_t offset) {
    uint32_t index = il_block_at(importer->flow, offset);
    const BlockState *state = reach_block(importer, index);
    if (importer->has_failed || importer->flow->blocks[index].entrances == 1 || (!state->depth && !importer->depth))
        return state->block;
    IrBlock *source = importer->builder.block;
    IrBlock *edge = importer->builder.block = ir_block_beside(&importer->builder);
    import_jump(importer, offset);
    importer->builder.block = source;
    return edge;
}

static void branch(Importer *importer, IrCondition condition, IrValue a, IrValue b) {
    const IlInstruction *instruction = &importer->instruction;
    bool holds;
    if (ir_evaluate_condition(importer->function, condition, a, b, &holds)) {
        import_jump(importer, holds ? instruction->operand : instruction->next);
        return;
    }
    IrBlock *taken = import_edge(importer, instruction->operand);
    ir_branch(&importer->builder, condition, a, b, taken, import_edge(importer, instruction->next));
}

void import_branch_on_value(Importer *importer) {
    IrValue value = import_pop(importer);
    IrType type = ir_type(importer->function, value);
    branch(importer, importer->instruction.opcode->detail, value, ir_constant(importer->function, type, 0));
}

void import_branch_comparing(Importer *importer) {
    IrCondition condition = importer->instruction.opcode->detail;
    IrValue a, b;
    import_pop_comparands(importer, condition, &a, &b);
    branch(importer, condition, a, b);
}

/* A native int must be compared whole before it is cut to what IR_SWITCH takes. */
static IrValue pop_selector(Importer *importer, uint32_t count) {
    IrBuilder *builder = &importer->builder;
    IrValue value = import_pop(importer);
    if (ir_type(importer->function, value) == IR_INT32)
        return value;
    value = import_coerce(importer, value, IR_INT64);
    IrValue is_outside = ir_compare(builder, IR_GREATER_OR_EQUAL_UNSIGNED, value, ir_int64(importer->function, count));
    IrValue all_ones_if_outside = ir_unary(builder, IR_NEGATE, IR_INT32, is_outside);
    return ir_binary(builder, IR_OR, import_coerce(importer, value, IR_INT32), all_ones_if_outside);
}

void import_switch(Importer *importer) {
    const IlInstruction *instruction = &importer->instruction;
    uint32_t count = il_target_count(instruction);
    IrValue selector = pop_selector(importer, count);
    IrValueInfo info = *ir_value(importer->function, selector);
    if (info.kind == VALUE_CONSTANT || count == 0) {
        uint32_t index = (uint32_t)info.bits;
        import_jump(importer, index < count ? il_target(instruction, index) : instruction->next);
        return;
    }
    IrBlock *block = importer->builder.block;
    ir_insert(&importer->builder, (IrInstruction){.operation = IR_SWITCH}, IR_OPERANDS(selector));
    for (uint32_t index = 0; index <= count; index++) {
        IrBlock *edge = import_edge(importer, index < count ? il_target(instruction, index) : instruction->next);
        ARRAY_PUSH(&importer->function->arena, &block->successors, edge);
    }
}

void import_return(Importer *importer) {
    Type *type = importer->signature->result;
    bool has_result = !type_is(type, KNOWN_VOID);
    if (importer->monitor != IR_NO_VALUE)
        import_exit_monitor(importer);
    IrValue value = IR_NO_VALUE;
    if (has_result) {
        Entry entry = import_pop_entry(importer);
        value = import_value(importer, &entry, type);
    }
    if (importer->depth != 0)
        import_invalid(importer, "values are left on the stack at `ret`");
    ir_return_value(&importer->builder, importer->signature, value);
}
