/* Tidies the control flow that translation, inlining and folding leave behind. */
#include "opt/graph.h"
#include "opt/passes.h"

enum { MOST_THREADED_INSTRUCTIONS = 8, MOST_SKIPPED_BLOCKS = 16, LONGEST_SEARCH = 12 };

static bool only_jumps(const IrBlock *block) {
    return block->first->operation == IR_JUMP;
}

static bool skip_empty_blocks(IrFunction *function, IrBlock *block) {
    bool changed = false;
    ARRAY_EACH (successor, &block->successors) {
        for (int step = 0; step < MOST_SKIPPED_BLOCKS && only_jumps(*successor); step++) {
            *successor = (*successor)->successors.items[0];
            changed = true;
        }
    }
    if (block->last->operation == IR_BRANCH && block->successors.items[0] == block->successors.items[1]) {
        graph_redirect(function, block, block->successors.items[0]);
        changed = true;
    }
    return changed;
}

/* The variable that a small block reads and then branches on, comparing it with a constant; or IR_NO_VALUE. */
static IrValue tested_variable(const IrFunction *function, const IrBlock *block) {
    const IrInstruction *last = block->last;
    if (last->operation != IR_SWITCH &&
        (last->operation != IR_BRANCH || ir_value(function, last->operands[1])->kind != VALUE_CONSTANT))
        return IR_NO_VALUE;
    IrValue tested = last->operands[0];
    uint32_t count = 0;
    for (const IrInstruction *instruction = last->previous; instruction; instruction = instruction->previous) {
        if (++count > MOST_THREADED_INSTRUCTIONS ||
            (instruction->operation != IR_MOVE && instruction->operation != IR_NARROW))
            return IR_NO_VALUE;
        if (instruction->results[0] == tested)
            tested = instruction->operands[0];
    }
    return tested;
}

/* Whether the block leaves the variable with a constant, or with a comparison that a branch could make itself. */
static bool decides(const IrFunction *function, const IrBlock *block, IrValue variable, bool is_switch) {
    uint32_t count = 0;
    for (const IrInstruction *instruction = block->last; instruction && count++ < LONGEST_SEARCH;
         instruction = instruction->previous) {
        if (instruction->results[0] != variable)
            continue;
        if (instruction->operation != IR_MOVE)
            return instruction->operation == IR_COMPARE && !is_switch;
        variable = instruction->operands[0];
        if (ir_value(function, variable)->kind == VALUE_CONSTANT)
            return true;
    }
    return false;
}

/* The copies assign the same registers, which so become variables and lose their facts. */
static void append_copy(IrFunction *function, IrBlock *block, const IrBlock *source) {
    ir_remove(block, block->last);
    IrBuilder builder = {.function = function, .block = block};
    for (const IrInstruction *instruction = source->first; instruction; instruction = instruction->next) {
        builder.il_offset = instruction->il_offset;
        ir_insert(&builder, *instruction, instruction->operands, instruction->operand_count);
        if (instruction->results[0] == IR_NO_VALUE)
            continue;
        IrValueInfo *info = ir_value(function, instruction->results[0]);
        info->static_type = NULL;
        info->is_exact = info->is_not_null = false;
    }
    block->successors.count = 0;
    ARRAY_EACH (successor, &source->successors)
        ARRAY_PUSH(&function->arena, &block->successors, *successor);
}

/* Gives a block its own copy of the test that it jumps to, for pass_propagate to fold. A loop's header is left alone,
 * as copying it could give the loop a second entrance. */
static bool thread_jumps(Pass *pass) {
    IrFunction *function = pass->function;
    const bool *is_header = graph_find_loop_headers(&pass->scratch, function);
    bool changed = false;
    IR_EACH_BLOCK (block, function) {
        if (block->last->operation != IR_JUMP || is_header[block->successors.items[0]->index])
            continue;
        const IrBlock *test = block->successors.items[0];
        IrValue variable = tested_variable(function, test);
        if (variable == IR_NO_VALUE || !decides(function, block, variable, test->last->operation == IR_SWITCH))
            continue;
        append_copy(function, block, test);
        changed = true;
    }
    return changed;
}

static void absorb(IrBlock *block, IrBlock *next) {
    ir_remove(block, block->last);
    next->first->previous = block->last;
    *(block->last ? &block->last->next : &block->first) = next->first;
    block->last = next->last;
    block->successors = next->successors;
    /* Inlining and folding leave estimates that are more often too low than too high. The entry's is exact. */
    if (block->index != 0)
        block->runs = MAX(block->runs, next->runs);
    next->first = next->last = NULL;
}

static bool merge_blocks(Pass *pass) {
    IrFunction *function = pass->function;
    uint32_t *entrances = ARENA_ARRAY(&pass->scratch, uint32_t, function->blocks.count);
    IR_EACH_BLOCK (block, function) {
        ARRAY_EACH (successor, &block->successors)
            entrances[(*successor)->index]++;
    }
    bool changed = false;
    IR_EACH_BLOCK (block, function) {
        while (block->last && block->last->operation == IR_JUMP) {
            IrBlock *next = block->successors.items[0];
            if (next == block || entrances[next->index] > 1 ||
                (next->region != block->region && graph_block_may_throw(next)))
                break;
            absorb(block, next);
            changed = true;
        }
    }
    return changed;
}

static bool only_resumes(const IrRegion *region) {
    const IrInstruction *next = region->handler->first->next;
    return region->kind == IR_REGION_FAULT && next->operation == IR_CALL_HELPER && next->helper == HELPER_RESUME;
}

static IrRegion *without_empty_faults(IrRegion *region) {
    while (region && only_resumes(region))
        region = region->parent;
    return region;
}

/* What is left of a `foreach` or a `using` whose Dispose did nothing. */
static bool drop_empty_faults(IrFunction *function) {
    bool changed = false;
    ARRAY_EACH (region, &function->regions) {
        changed |= only_resumes(*region);
        (*region)->parent = without_empty_faults((*region)->parent);
    }
    if (changed) {
        IR_EACH_BLOCK (block, function)
            block->region = without_empty_faults(block->region);
    }
    return changed;
}

static bool reorder_if(bool changed, IrFunction *function) {
    if (changed)
        graph_order_blocks(function);
    return changed;
}

bool pass_tidy_blocks(Pass *pass) {
    IrFunction *function = pass->function;
    if (function->blocks.count == 1)
        return false;
    bool skipped = false, lost_branch = false;
    IR_EACH_BLOCK (block, function) {
        uint32_t successor_count = block->successors.count;
        skipped |= skip_empty_blocks(function, block);
        lost_branch |= block->successors.count < successor_count;
    }
    reorder_if(skipped, function);
    reorder_if(merge_blocks(pass), function);
    bool lost_region = reorder_if(drop_empty_faults(function), function);
    return reorder_if(thread_jumps(pass), function) || lost_region || lost_branch;
}
