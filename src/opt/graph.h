/* The shape of a function's control flow, for the passes. */
#pragma once

#include "ir/builder.h"

/* Drops the blocks and regions that cannot be reached, and puts the rest in reverse postorder. A handler is reached
 * from the blocks of its region that can throw. The entry is left outside every region. */
void graph_order_blocks(IrFunction *function);
/* The blocks must be in order. */
bool graph_has_loop(const IrFunction *function);
/* By block index: whether an edge leads back to it. The blocks must be in order. */
bool *graph_find_loop_headers(Arena *arena, const IrFunction *function);
/* Whether a profile saw it run often, and on more than a small part of the function's calls. */
bool graph_is_hot(const IrFunction *function, const IrBlock *block);
bool graph_block_may_throw(const IrBlock *block);
/* Replaces the terminator by a jump. */
void graph_redirect(IrFunction *function, IrBlock *block, IrBlock *target);
/* Replaces all that follows `last` by IR_UNREACHABLE. */
void graph_end_block_after(IrFunction *function, IrBlock *block, IrInstruction *last);
/* Removes the instruction and moves what follows it to a new block, which it returns. `block` is left unterminated. */
IrBlock *graph_split_at(IrFunction *function, IrBlock *block, IrInstruction *instruction);

typedef struct GraphEdge {
    struct GraphEdge *next;
    uint32_t from;
} GraphEdge;

typedef struct GraphNode {
    GraphEdge *predecessors; /* of a handler or a filter: the blocks that throw to it */
    /* The nearest block that has always run to its end when this one starts. A block that throws has not, so a handler
     * is not dominated by the blocks that throw to it. */
    uint32_t dominator;
    uint32_t depth;    /* in the dominator tree */
    uint32_t position; /* in Graph.preorder */
    uint32_t size;     /* of its subtree, itself included */
    bool is_handler;
} GraphNode;

typedef struct Graph {
    IrFunction *function;
    GraphNode *nodes;   /* by block index */
    uint32_t *preorder; /* of the dominator tree */
    bool has_cycle;
} Graph;

/* The blocks must be in order. */
Graph graph_analyse(Arena *arena, IrFunction *function);
/* By block index: whether it lies on a cycle. */
bool *graph_find_loops(Arena *arena, const Graph *graph);
/* By block index: whether every path from it ends in a throw. */
bool *graph_find_throwing_paths(Arena *arena, const IrFunction *function);

static inline bool graph_dominates(const Graph *graph, uint32_t a, uint32_t b) {
    return graph->nodes[b].position - graph->nodes[a].position < graph->nodes[a].size;
}
