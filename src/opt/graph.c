#include "opt/graph.h"

typedef struct Visit {
    IrBlock *block;
    IrRegion *region; /* the next whose handler is to be visited, or NULL */
    uint32_t remaining_successors;
} Visit;

static bool block_may_throw(const IrBlock *block) {
    if (!block->region)
        return false;
    for (const IrInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        if (ir_may_throw(instruction))
            return true;
    }
    return false;
}

static Visit begin_visit(IrBlock *block, bool *seen) {
    seen[block->index] = true;
    return (Visit){block, block_may_throw(block) ? block->region : NULL, block->successors.count};
}

/* Handlers are visited first and the first successor last, so that the order follows the likely path. */
static IrBlock *next_unseen(Visit *visit, const bool *seen) {
    for (; visit->region; visit->region = visit->region->parent) {
        if (!seen[visit->region->handler->index])
            return visit->region->handler;
        if (visit->region->filter && !seen[visit->region->filter->index])
            return visit->region->filter;
    }
    while (visit->remaining_successors) {
        IrBlock *successor = visit->block->successors.items[--visit->remaining_successors];
        if (!seen[successor->index])
            return successor;
    }
    return NULL;
}

static IrRegion *nearest_live_region(IrRegion *region, const bool *seen) {
    while (region && !seen[region->handler->index])
        region = region->parent;
    return region;
}

static void drop_dead_regions(IrFunction *function, const bool *seen) {
    if (!function->regions.count)
        return;
    IR_EACH_BLOCK (block, function)
        block->region = nearest_live_region(block->region, seen);
    uint32_t count = 0;
    ARRAY_EACH (region, &function->regions) {
        if (!seen[(*region)->handler->index])
            continue;
        (*region)->index = count;
        function->regions.items[count++] = *region;
    }
    function->regions.count = count;
}

void graph_order_blocks(IrFunction *function) {
    uint32_t total = function->blocks.count;
    Visit *stack = memory_allocate(total * (sizeof(Visit) + sizeof(IrBlock *) + sizeof(bool)));
    IrBlock **postorder = (IrBlock **)(stack + total);
    bool *seen = (bool *)(postorder + total);
    uint32_t depth = 0, count = 0;
    stack[depth++] = begin_visit(function->blocks.items[0], seen);
    while (depth) {
        IrBlock *next = next_unseen(&stack[depth - 1], seen);
        if (next)
            stack[depth++] = begin_visit(next, seen);
        else
            postorder[count++] = stack[--depth].block;
    }
    drop_dead_regions(function, seen);
    function->blocks.count = count;
    for (uint32_t i = 0; i < count; i++) {
        function->blocks.items[i] = postorder[count - 1 - i];
        function->blocks.items[i]->index = i;
    }
    free(stack);
}
