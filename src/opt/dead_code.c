/* Removes instructions whose results nothing needs, also those that only need each other round a loop.
 *
 * A register with one assignment is needed or not, everywhere. Only the others get a bit in each block's live set,
 * and in a huge function only as many as keep the sets small.
 * Whatever a handler or a filter needs is live at every instruction that can throw to it. */
#include "opt/graph.h"
#include "opt/passes.h"

#include <string.h>

enum { WORD_BITS = 64, MOST_BITS_IN_ALL = 1 << 26 };

typedef struct Usage {
    uint32_t bit; /* plus one, or 0 for a register that has none */
    uint8_t assignments;
    bool is_assigned_by_filter;
    bool is_needed;
} Usage;

typedef struct Liveness {
    IrFunction *function;
    Usage *usages;
    uint32_t word_count;
    uint64_t *at_starts; /* a set for each block */
    uint64_t *live;      /* at the instruction being looked at */
    bool changed;
} Liveness;

static uint32_t assign_bits(Liveness *liveness) {
    IR_EACH_BLOCK (block, liveness->function) {
        for (const IrInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            for (uint32_t i = 0; i < COUNT_OF(instruction->results); i++) {
                Usage *usage = &liveness->usages[instruction->results[i]];
                usage->assignments += usage->assignments < 2;
                usage->is_assigned_by_filter |= block->filter_of != NULL;
            }
        }
    }
    uint32_t count = 0, limit = MOST_BITS_IN_ALL / liveness->function->blocks.count;
    for (IrValue value = 1; value < liveness->function->values.count && count < limit; value++) {
        Usage *usage = &liveness->usages[value];
        if (usage->assignments > 1 && !usage->is_assigned_by_filter)
            usage->bit = ++count;
    }
    return count;
}

static uint64_t *at_start(const Liveness *liveness, const IrBlock *block) {
    return liveness->at_starts + (size_t)block->index * liveness->word_count;
}

static void add_live_at(Liveness *liveness, const IrBlock *block) {
    const uint64_t *set = at_start(liveness, block);
    for (uint32_t i = 0; i < liveness->word_count; i++)
        liveness->live[i] |= set[i];
}

static void note_use(Liveness *liveness, IrValue value) {
    Usage *usage = &liveness->usages[value];
    if (usage->bit) {
        liveness->live[(usage->bit - 1) / WORD_BITS] |= UINT64_C(1) << (usage->bit - 1) % WORD_BITS;
    } else if (!usage->is_needed) {
        usage->is_needed = true;
        liveness->changed = true;
    }
}

/* Says whether the value that is assigned is needed. */
static bool note_assignment(Liveness *liveness, IrValue value) {
    const Usage *usage = &liveness->usages[value];
    if (!usage->bit)
        return usage->is_needed;
    uint64_t *word = &liveness->live[(usage->bit - 1) / WORD_BITS], mask = UINT64_C(1) << (usage->bit - 1) % WORD_BITS;
    bool is_live = *word & mask;
    *word &= ~mask;
    return is_live;
}

static bool is_removable(const IrInstruction *instruction) {
    unsigned effects = ir_operations[instruction->operation].effects;
    if (instruction->operation == IR_NEW)
        return instruction->type && instruction->type->kind != TYPE_PLACEHOLDER &&
               !type_has(instruction->type, TRAIT_FINALIZER);
    if (instruction->flags & (IR_VOLATILE | IR_DISPENSABLE))
        return instruction->flags & IR_DISPENSABLE;
    return effects == IR_PURE || (effects & IR_REMOVABLE);
}

static bool is_call(const IrInstruction *instruction) {
    return instruction->operation == IR_CALL || instruction->operation == IR_CALL_INDIRECT;
}

static void scan_instruction(Liveness *liveness, IrBlock *block, IrInstruction *instruction, bool sweeps) {
    bool is_needed = !is_removable(instruction);
    for (uint32_t i = 0; i < COUNT_OF(instruction->results); i++) {
        if (instruction->results[i] != IR_NO_VALUE && note_assignment(liveness, instruction->results[i]))
            is_needed = true;
        else if (sweeps && is_call(instruction))
            instruction->results[i] = IR_NO_VALUE;
    }
    if (!is_needed) {
        if (sweeps)
            ir_remove(block, instruction);
        return;
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        note_use(liveness, instruction->operands[i]);
    for (IrRegion *region = block->region; region && ir_may_throw(instruction); region = region->parent) {
        add_live_at(liveness, region->handler);
        if (region->filter)
            add_live_at(liveness, region->filter);
    }
}

static void scan(Liveness *liveness, bool sweeps) {
    size_t size = liveness->word_count * sizeof(uint64_t);
    for (uint32_t index = liveness->function->blocks.count; index-- > 0;) {
        IrBlock *block = liveness->function->blocks.items[index];
        memset(liveness->live, 0, size);
        ARRAY_EACH (successor, &block->successors)
            add_live_at(liveness, *successor);
        for (IrInstruction *instruction = block->last; instruction; instruction = instruction->previous)
            scan_instruction(liveness, block, instruction, sweeps);
        liveness->changed |= memcmp(at_start(liveness, block), liveness->live, size) != 0;
        memcpy(at_start(liveness, block), liveness->live, size);
    }
}

bool pass_remove_dead_code(Pass *pass) {
    IrFunction *function = pass->function;
    Liveness liveness = {.function = function, .usages = ARENA_ARRAY(&pass->scratch, Usage, function->values.count)};
    liveness.word_count = (assign_bits(&liveness) + WORD_BITS - 1) / WORD_BITS;
    liveness.live = ARENA_ARRAY(&pass->scratch, uint64_t, (size_t)liveness.word_count *(function->blocks.count + 1));
    liveness.at_starts = liveness.live + liveness.word_count;
    for (liveness.changed = function->regions.count || graph_has_loop(function); liveness.changed;) {
        liveness.changed = false;
        scan(&liveness, false);
    }
    scan(&liveness, true);
    if (function->regions.count)
        graph_order_blocks(function);
    return false;
}
