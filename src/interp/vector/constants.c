/* The class library spells its constant vectors out inside loops, and leaves it to the JIT to hoist them. Each is made
 * once on entry instead, in a slot of its own, and the copy that takes its place is left for copies.c to remove. */
#include "interp/translator.h"
#include "opt/graph.h"

typedef struct Hoister {
    IrFunction *function;
    IrBlock *block;
} Hoister;

static bool is_constant(const IrFunction *function, IrValue value) {
    return ir_value(function, value)->kind == VALUE_CONSTANT;
}

/* `first` to `last` write `size` bytes through their first operand, and read only constants. */
static void hoist(Hoister hoister, IrInstruction *first, IrInstruction *last, uint32_t size) {
    IrFunction *function = hoister.function;
    IrValue slot = ir_slot(function, size, VECTOR_BLOCK_SIZE);
    IrBuilder here = {function, hoister.block, first, first->il_offset};
    IrInstruction move = {
        .operation = IR_VECTOR, .vector_operation = VECTOR_MOVE, .lane = LANE_UINT64, .offset = (int32_t)size};
    ir_insert(&here, move, IR_OPERANDS(first->operands[0], slot));
    IrBlock *entry = function->blocks.items[0];
    IrBuilder on_entry = {function, entry, entry->last, first->il_offset};
    for (IrInstruction *end = last->next, *next; first != end; first = next) {
        next = first->next;
        ir_remove(hoister.block, first);
        ir_insert(&on_entry, *first, first->operands, first->operand_count)->operands[0] = slot;
    }
}

/* The last of the stores of constants that fill a vector's slot in order from `first` on, or NULL. */
static IrInstruction *match_stores(const IrFunction *function, IrInstruction *first, uint32_t *size) {
    const IrValueInfo *target = first->operation == IR_STORE ? ir_value(function, first->operands[0]) : NULL;
    if (!target || target->kind != VALUE_SLOT || target->slot.is_pinned ||
        (target->slot.size != VECTOR_BLOCK_SIZE && target->slot.size != LARGEST_VECTOR_SIZE))
        return NULL;
    *size = 0;
    for (IrInstruction *store = first;; store = store->next) {
        if (store->operation != IR_STORE || store->operands[0] != first->operands[0] || (store->flags & IR_VOLATILE) ||
            store->offset != (int32_t)*size || !is_constant(function, store->operands[1]))
            return NULL;
        *size += scalar_size(store->scalar);
        if (*size >= target->slot.size)
            return *size == target->slot.size ? store : NULL;
    }
}

static void hoist_from(Hoister hoister) {
    for (IrInstruction *at = hoister.block->first, *next; at; at = next) {
        uint32_t size = (uint32_t)at->offset;
        bool is_broadcast = at->operation == IR_VECTOR && at->vector_operation == VECTOR_BROADCAST &&
                            is_constant(hoister.function, at->operands[1]);
        IrInstruction *last = is_broadcast ? at : match_stores(hoister.function, at, &size);
        next = (last ? last : at)->next;
        if (last)
            hoist(hoister, at, last, size);
    }
}

void translator_hoist_vectors(Translator *translator, IrFunction *function) {
    if (!graph_has_loop(function))
        return;
    Graph graph = graph_analyse(&translator->arena, function);
    const bool *in_loop = graph_find_loops(&translator->arena, &graph);
    IR_EACH_BLOCK (block, function)
        if (in_loop[block->index])
            hoist_from((Hoister){function, block});
}
