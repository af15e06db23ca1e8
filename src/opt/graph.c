#include "opt/graph.h"

#include "opt/opt.h"

typedef struct Visit {
    IrBlock *block;
    IrRegion *region; /* the next whose handler is to be visited, or NULL */
    uint32_t remaining_successors;
} Visit;

bool graph_block_may_throw(const IrBlock *block) {
    for (const IrInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        if (ir_may_throw(instruction))
            return true;
    }
    return false;
}

bool graph_is_hot(const IrFunction *function, const IrBlock *block) {
    enum { MOST_CALLS_FOR_EACH_RUN = 16 };
    return block->runs >= OPT_HOT_RUNS && block->runs * MOST_CALLS_FOR_EACH_RUN >= function->blocks.items[0]->runs;
}

/* The innermost region that an exception can reach from the block. */
static IrRegion *thrown_to(const IrBlock *block) {
    return block->region && graph_block_may_throw(block) ? block->region : NULL;
}

static Visit begin_visit(IrBlock *block, bool *seen) {
    seen[block->index] = true;
    return (Visit){block, thrown_to(block), block->successors.count};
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

static void add_entry_outside_regions(IrFunction *function) {
    IrBlock *old = function->blocks.items[0], *entry = ir_block_new(function, NULL, NULL);
    old->index = entry->index;
    entry->index = 0;
    entry->runs = old->runs;
    function->blocks.items[old->index] = old;
    function->blocks.items[0] = entry;
    ir_jump(&(IrBuilder){.function = function, .block = entry}, old);
}

void graph_order_blocks(IrFunction *function) {
    if (function->blocks.items[0]->region)
        add_entry_outside_regions(function);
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

void graph_redirect(IrFunction *function, IrBlock *block, IrBlock *target) {
    IrBuilder builder = {.function = function, .block = block, .il_offset = block->last->il_offset};
    ir_remove(block, block->last);
    block->successors.count = 0;
    ir_jump(&builder, target);
}

/* In reverse postorder, only an edge that closes a loop does not lead forward. */
static bool leads_back(const IrBlock *from, const IrBlock *to) {
    return to->index <= from->index;
}

bool graph_has_loop(const IrFunction *function) {
    IR_EACH_BLOCK (block, function)
        ARRAY_EACH (successor, &block->successors)
            if (leads_back(block, *successor))
                return true;
    return false;
}

bool *graph_find_loop_headers(Arena *arena, const IrFunction *function) {
    bool *is_header = ARENA_ARRAY(arena, bool, function->blocks.count);
    IR_EACH_BLOCK (block, function)
        ARRAY_EACH (successor, &block->successors)
            is_header[(*successor)->index] |= leads_back(block, *successor);
    return is_header;
}

IrBlock *graph_split_at(IrFunction *function, IrBlock *block, IrInstruction *instruction) {
    IrBlock *rest = ir_block_beside(&(IrBuilder){.function = function, .block = block});
    rest->first = instruction->next;
    rest->first->previous = NULL;
    rest->last = block->last;
    rest->successors = block->successors;
    block->successors = (__typeof__(block->successors)){0};
    instruction->next = NULL;
    ir_remove(block, instruction);
    return rest;
}

void graph_end_block_after(IrFunction *function, IrBlock *block, IrInstruction *last) {
    last->next = NULL;
    block->last = last;
    block->successors.count = 0;
    IrBuilder builder = {.function = function, .block = block, .il_offset = last->il_offset};
    ir_insert(&builder, (IrInstruction){.operation = IR_UNREACHABLE}, NULL, 0);
}

static GraphNode *add_edge(Arena *arena, Graph *graph, const IrBlock *from, const IrBlock *to) {
    GraphNode *node = &graph->nodes[to->index];
    GraphEdge *edge = ARENA_NEW(arena, GraphEdge);
    *edge = (GraphEdge){node->predecessors, from->index};
    node->predecessors = edge;
    graph->has_cycle |= leads_back(from, to);
    return node;
}

static void find_predecessors(Arena *arena, Graph *graph) {
    IR_EACH_BLOCK (block, graph->function) {
        ARRAY_EACH (successor, &block->successors)
            add_edge(arena, graph, block, *successor);
        for (IrRegion *region = thrown_to(block); region; region = region->parent) {
            add_edge(arena, graph, block, region->handler)->is_handler = true;
            if (region->filter)
                add_edge(arena, graph, block, region->filter)->is_handler = true;
        }
    }
}

enum { UNKNOWN = INT32_MAX };

static uint32_t dominator_of_predecessors(const GraphNode *nodes, const GraphNode *node) {
    uint32_t common = UNKNOWN;
    for (const GraphEdge *edge = node->predecessors; edge; edge = edge->next) {
        if (nodes[edge->from].dominator == UNKNOWN)
            continue;
        uint32_t other = node->is_handler ? nodes[edge->from].dominator : edge->from;
        if (common == UNKNOWN)
            common = other;
        while (common != other) {
            if (common > other)
                common = nodes[common].dominator;
            else
                other = nodes[other].dominator;
        }
    }
    return common;
}

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
static void find_dominators(Graph *graph) {
    uint32_t count = graph->function->blocks.count;
    for (uint32_t i = 1; i < count; i++)
        graph->nodes[i].dominator = UNKNOWN;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < count; i++) {
            uint32_t dominator = dominator_of_predecessors(graph->nodes, &graph->nodes[i]);
            changed |= graph->has_cycle && dominator != graph->nodes[i].dominator;
            graph->nodes[i].dominator = dominator;
        }
    }
}

static void number_tree(Arena *arena, Graph *graph) {
    uint32_t count = graph->function->blocks.count;
    GraphNode *nodes = graph->nodes;
    for (uint32_t i = count - 1; i > 0; i--)
        nodes[nodes[i].dominator].size += ++nodes[i].size;
    nodes[0].size++;
    uint32_t *numbered_below = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 1; i < count; i++) {
        uint32_t parent = nodes[i].dominator;
        nodes[i].depth = nodes[parent].depth + 1;
        nodes[i].position = nodes[parent].position + 1 + numbered_below[parent];
        numbered_below[parent] += nodes[i].size;
        graph->preorder[nodes[i].position] = i;
    }
}

Graph graph_analyse(Arena *arena, IrFunction *function) {
    Graph graph = {.function = function,
                   .nodes = ARENA_ARRAY(arena, GraphNode, function->blocks.count),
                   .preorder = ARENA_ARRAY(arena, uint32_t, function->blocks.count)};
    find_predecessors(arena, &graph);
    find_dominators(&graph);
    number_tree(arena, &graph);
    return graph;
}

/* Walks back from the edges that return to each outermost header. */
bool *graph_find_loops(Arena *arena, const Graph *graph) {
    uint32_t count = graph->function->blocks.count;
    bool *in_loop = ARENA_ARRAY(arena, bool, count);
    uint32_t *pending = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (uint32_t header = 0; graph->has_cycle && header < count; header++) {
        uint32_t pending_count = 0;
        if (!in_loop[header])
            pending[pending_count++] = header;
        while (pending_count) {
            const GraphNode *node = &graph->nodes[pending[--pending_count]];
            for (const GraphEdge *edge = node->predecessors; edge; edge = edge->next) {
                if (edge->from < header || in_loop[edge->from])
                    continue;
                in_loop[edge->from] = true;
                pending[pending_count++] = edge->from;
            }
        }
    }
    return in_loop;
}

bool *graph_find_throwing_paths(Arena *arena, const IrFunction *function) {
    bool *throws = ARENA_ARRAY(arena, bool, function->blocks.count);
    for (uint32_t i = function->blocks.count; i-- > 0;) {
        const IrBlock *block = function->blocks.items[i];
        bool all = block->successors.count || block->last->operation == IR_UNREACHABLE;
        ARRAY_EACH (successor, &block->successors)
            all &= throws[(*successor)->index];
        throws[i] = all;
    }
    return throws;
}
