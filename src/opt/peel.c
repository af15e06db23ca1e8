/* Gives a small innermost loop a copy of its first turn, ahead of it.
 *
 * Nothing that may throw can be moved out of a loop, nor any load that such a check guards. But after the copy has run,
 * what every turn does alike has been done already: pass_propagate removes the checks and lookups that the loop
 * repeats, and LLVM the loads. A pointer that only moves along is checked for null in the copy alone, by the rule that
 * an address which was computed from a valid one is valid. */
#include "opt/callees.h"
#include "opt/graph.h"
#include "opt/passes.h"

enum {
    LARGEST_HOT_COST = 160,
    LARGEST_OTHER_COST = 40,
    MOST_GROWTH = 640,
    FEWEST_RECORDED_TURNS = 4,
    LONGEST_CHAIN_OF_MOVES = 4
};
/* What a turn saves. LLVM moves a loop's first load by itself. */
enum { GAIN_OF_LOAD = 1, GAIN_OF_CHECK = 2, LEAST_GAIN = 2 };

/* What a loop does to a register. */
typedef struct Assignments {
    uint32_t loop; /* its header's index; the rest is stale for any other */
    uint32_t count;
    const IrInstruction *last;
    bool is_invariant;
    bool is_fetched; /* may hold an address that came from memory or a call */
} Assignments;

typedef struct Loop {
    IrFunction *function;
    const Graph *graph;
    IrBlock *header;
    ARRAY(IrBlock *) blocks; /* in order */
    uint32_t latch;          /* the last block that every completed turn runs */
    uint32_t cost;
    uint32_t *headers; /* by block: of the last loop that it was found in */
    Assignments *assignments;
    ARRAY(const IrInstruction *) stores;
    bool changes_any_memory;
} Loop;

static int compare_blocks(const void *left, const void *right) {
    return (*(IrBlock *const *)left)->index < (*(IrBlock *const *)right)->index ? -1 : 1;
}

static bool contains(const Loop *loop, uint32_t block) {
    return loop->headers[block] == loop->header->index;
}

/* Walks back from the edges that return to the header. False for a loop that is too large, holds another or a handler,
 * or has a second way in. */
static bool find_blocks(Arena *arena, Loop *loop, uint32_t largest_cost) {
    uint32_t header = loop->header->index;
    loop->headers[header] = header;
    ARRAY_PUSH(arena, &loop->blocks, loop->header);
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        const IrBlock *block = loop->blocks.items[i];
        const GraphNode *node = &loop->graph->nodes[block->index];
        for (const IrInstruction *instruction = block->first; instruction; instruction = instruction->next)
            loop->cost += instruction_cost(instruction);
        if (node->is_handler || block->filter_of || loop->cost + i > largest_cost)
            return false;
        for (const GraphEdge *edge = node->predecessors; edge; edge = edge->next) {
            if (i == 0 && edge->from < header)
                continue;
            if ((i != 0 && edge->from >= block->index) || !graph_dominates(loop->graph, header, edge->from))
                return false;
            if (i == 0 && !loop->latch)
                loop->latch = edge->from;
            while (i == 0 && !graph_dominates(loop->graph, loop->latch, edge->from))
                loop->latch = loop->graph->nodes[loop->latch].dominator;
            if (!contains(loop, edge->from))
                ARRAY_PUSH(arena, &loop->blocks, loop->function->blocks.items[edge->from]);
            loop->headers[edge->from] = header;
        }
    }
    ARRAY_SORT(&loop->blocks, compare_blocks);
    return true;
}

static Assignments *assignments_of(const Loop *loop, IrValue value) {
    Assignments *assignments = &loop->assignments[value];
    if (assignments->loop != loop->header->index)
        *assignments = (Assignments){.loop = loop->header->index, .is_invariant = true};
    return assignments;
}

/* These may throw, and yet do nothing when they are repeated. */
static bool is_costly_test(const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    return operation == IR_INITIALIZE || operation == IR_LOOKUP || operation == IR_THREAD_STATICS ||
           operation == IR_IS_INSTANCE || operation == IR_CHECK_CAST || operation == IR_CHECK_UNBOX;
}

/* To LLVM, a store with the write barrier is a fence. */
static void note_effect(Arena *arena, Loop *loop, const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    if (operation == IR_STORE && instruction->alias != ALIAS_ANY && instruction->scalar != SCALAR_REFERENCE)
        ARRAY_PUSH(arena, &loop->stores, instruction);
    else if (operation == IR_STORE || operation == IR_COPY || operation == IR_CLEAR)
        loop->changes_any_memory |= ir_value(loop->function, instruction->operands[0])->kind != VALUE_SLOT;
    else if (operation != IR_CHECK && !is_costly_test(instruction))
        loop->changes_any_memory |= ir_may_throw(instruction) || (instruction->flags & IR_VOLATILE);
}

static void survey(Arena *arena, Loop *loop) {
    ARRAY_EACH (block, &loop->blocks) {
        for (const IrInstruction *instruction = (*block)->first; instruction; instruction = instruction->next) {
            note_effect(arena, loop, instruction);
            for (size_t i = 0; i < COUNT_OF(instruction->results) && instruction->results[i] != IR_NO_VALUE; i++) {
                Assignments *assignments = assignments_of(loop, instruction->results[i]);
                assignments->count++;
                assignments->last = instruction;
                assignments->is_invariant = false;
            }
        }
    }
}

static bool is_overwritten(const Loop *loop, const IrInstruction *load) {
    if (load->alias == ALIAS_HEADER)
        return false;
    ARRAY_EACH (store, &loop->stores)
        if (load->alias == ALIAS_ANY ||
            ((*store)->alias == load->alias && (load->alias == ALIAS_ELEMENT || (*store)->offset == load->offset)))
            return true;
    return loop->changes_any_memory;
}

static bool is_invariant(const Loop *loop, const IrInstruction *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!assignments_of(loop, instruction->operands[i])->is_invariant)
            return false;
    if (instruction->operation == IR_LOAD)
        return !is_overwritten(loop, instruction);
    return is_costly_test(instruction) || !ir_may_throw(instruction);
}

static bool copies_address(const IrInstruction *instruction) {
    return instruction->operation == IR_MOVE || instruction->operation == IR_REINTERPRET;
}

static bool moves_address(const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    return operation == IR_ADD || operation == IR_SUBTRACT || operation == IR_OFFSET;
}

static bool fetches(const Loop *loop, const IrInstruction *instruction) {
    IrOperation operation = instruction->operation;
    if (operation == IR_SIGN_EXTEND || operation == IR_ZERO_EXTEND || operation == IR_MULTIPLY ||
        operation == IR_SHIFT_LEFT)
        return false; /* an index */
    bool is_fetched = !copies_address(instruction) && !moves_address(instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        is_fetched |= assignments_of(loop, instruction->operands[i])->is_fetched;
    return is_fetched;
}

static void find_fetched(const Loop *loop) {
    for (bool changed = true; changed;) {
        changed = false;
        ARRAY_EACH (block, &loop->blocks) {
            for (const IrInstruction *instruction = (*block)->first; instruction; instruction = instruction->next) {
                for (size_t i = 0; i < COUNT_OF(instruction->results) && instruction->results[i] != IR_NO_VALUE; i++) {
                    Assignments *assignments = assignments_of(loop, instruction->results[i]);
                    changed |= !assignments->is_fetched && fetches(loop, instruction);
                    assignments->is_fetched |= fetches(loop, instruction);
                }
            }
        }
    }
}

static bool checks_moving_pointer(const Loop *loop, const IrInstruction *check) {
    if (check->operation != IR_CHECK || check->fault != FAULT_NULL_REFERENCE)
        return false;
    IrValue address = check->operands[0];
    for (int i = 0; i < LONGEST_CHAIN_OF_MOVES && ir_type(loop->function, address) != IR_INT32; i++) {
        const Assignments *assignments = assignments_of(loop, address);
        if (assignments->count != 1 || assignments->is_fetched)
            return false;
        if (!copies_address(assignments->last))
            return moves_address(assignments->last);
        address = assignments->last->operands[0];
    }
    return false;
}

static bool runs_in_every_turn(const Loop *loop, const IrBlock *block) {
    return graph_dominates(loop->graph, block->index, loop->latch);
}

static uint32_t gain_of_peeling(const Loop *loop) {
    uint32_t gain = 0;
    ARRAY_EACH (block, &loop->blocks) {
        for (const IrInstruction *at = runs_in_every_turn(loop, *block) ? (*block)->first : NULL; at; at = at->next) {
            gain += checks_moving_pointer(loop, at) ? GAIN_OF_CHECK : 0;
            if (!is_invariant(loop, at))
                continue;
            gain += is_costly_test(at) ? GAIN_OF_CHECK : at->operation == IR_LOAD ? GAIN_OF_LOAD : 0;
            Assignments *result = assignments_of(loop, at->results[0]);
            result->is_invariant |= result->count == 1;
        }
    }
    return gain;
}

/* The part of the loop's turns that are first ones, as far as a profile tells. */
static float share_of_first_turns(const Loop *loop) {
    float entries = 0;
    for (const GraphEdge *edge = loop->graph->nodes[loop->header->index].predecessors; edge; edge = edge->next)
        entries += contains(loop, edge->from) ? 0 : loop->function->blocks.items[edge->from]->runs;
    return loop->header->runs > 0 ? entries / loop->header->runs : 0;
}

static bool is_busy(const Loop *loop) {
    return !ir_has_runs(loop->function) ||
           (loop->header->runs >= OPT_HOT_RUNS && share_of_first_turns(loop) * FEWEST_RECORDED_TURNS <= 1);
}

/* A register that is assigned twice may carry no facts, so each assignment goes through a temporary that has them. */
static void assign_through_temporaries(IrFunction *function, IrBlock *block, bool is_last_to_assign) {
    IR_EACH_INSTRUCTION (instruction, block) {
        IrBuilder after = {
            .function = function, .block = block, .before = instruction->next, .il_offset = instruction->il_offset};
        for (size_t i = 0; i < COUNT_OF(instruction->results) && instruction->results[i] != IR_NO_VALUE; i++) {
            IrValue result = instruction->results[i];
            IrValueInfo info = *ir_value(function, result);
            instruction->results[i] = ir_register(function, info.type);
            *ir_value(function, instruction->results[i]) = info;
            if (is_last_to_assign)
                *ir_value(function, result) = (IrValueInfo){.kind = info.kind, .type = info.type};
            ir_move(&after, result, instruction->results[i]);
        }
    }
}

/* The copy assigns the same registers. A check of a moving pointer goes to the copy, and leaves the loop. */
static IrBlock *copy_block(const Loop *loop, IrBlock *block) {
    IrBuilder builder = {.function = loop->function, .block = ir_block_new(loop->function, block->region, NULL)};
    builder.block->runs = block->runs * share_of_first_turns(loop);
    IR_EACH_INSTRUCTION (instruction, block) {
        builder.il_offset = instruction->il_offset;
        ir_insert(&builder, *instruction, instruction->operands, instruction->operand_count);
        if (runs_in_every_turn(loop, block) && checks_moving_pointer(loop, instruction))
            ir_remove(block, instruction);
    }
    return builder.block;
}

/* `copies` is by the index of the original. */
static void peel(const Loop *loop, IrBlock **copies) {
    IrFunction *function = loop->function;
    ARRAY_EACH (block, &loop->blocks)
        copies[(*block)->index] = copy_block(loop, *block);
    ARRAY_EACH (block, &loop->blocks) {
        assign_through_temporaries(function, copies[(*block)->index], false);
        assign_through_temporaries(function, *block, true);
        ARRAY_EACH (successor, &(*block)->successors) {
            bool stays_in_copy = *successor != loop->header && contains(loop, (*successor)->index);
            ARRAY_PUSH(&function->arena, &copies[(*block)->index]->successors,
                       stays_in_copy ? copies[(*successor)->index] : *successor);
        }
    }
}

/* Done last, since one loop's exit, and its copy's, may be the way into the next. */
static void enter_through_copies(IrFunction *function, const uint32_t *headers, IrBlock *const *copies,
                                 uint32_t count) {
    uint32_t *originals = memory_allocate(function->blocks.count * sizeof *originals);
    for (uint32_t i = 0; i < count; i++) {
        originals[i] = i;
        if (copies[i])
            originals[copies[i]->index] = i;
    }
    IR_EACH_BLOCK (block, function) {
        ARRAY_EACH (successor, &block->successors) {
            uint32_t target = (*successor)->index;
            if (target < count && copies[target] && headers[originals[block->index]] != headers[target])
                *successor = copies[target];
        }
    }
    free(originals);
}

bool pass_peel_loops(Pass *pass) {
    IrFunction *function = pass->function;
    Arena *arena = &pass->scratch;
    uint32_t count = function->blocks.count, growth = 0;
    uint32_t largest_cost = pass->level == OPT_HOT ? LARGEST_HOT_COST : LARGEST_OTHER_COST;
    Graph graph = graph_analyse(arena, function);
    const bool *is_header = graph_find_loop_headers(arena, function);
    uint32_t *headers = ARENA_ARRAY(arena, uint32_t, count);
    IrBlock **copies = ARENA_ARRAY(arena, IrBlock *, count);
    Assignments *assignments = ARENA_ARRAY(arena, Assignments, function->values.count);
    /* An outer loop comes first, and so does not take an inner one's blocks from it. */
    for (uint32_t i = 1; i < count && growth < MOST_GROWTH; i++) {
        Loop loop = {function, &graph, function->blocks.items[i], .headers = headers, .assignments = assignments};
        if (!is_header[i] || !find_blocks(arena, &loop, largest_cost) || !is_busy(&loop))
            continue;
        survey(arena, &loop);
        find_fetched(&loop);
        if (gain_of_peeling(&loop) < LEAST_GAIN)
            continue;
        peel(&loop, copies);
        growth += loop.cost;
    }
    if (function->blocks.count == count)
        return false;
    enter_through_copies(function, headers, copies, count);
    graph_order_blocks(function);
    return true;
}
