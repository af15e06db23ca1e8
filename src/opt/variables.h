/* Tells temporaries from variables (see opt/passes.h), and follows the variables' values down the dominator tree. */
#pragma once

#include "opt/graph.h"

typedef struct Link {
    struct Link *next;
    uint32_t number;
} Link;

typedef struct RegisterInfo {
    uint32_t last_assigned_in; /* a block index plus one, or 0 */
    bool is_variable;
    bool crosses_blocks;
    /* A filter runs in the middle of a throw and may be followed by any handler, so nothing is assumed of a variable
     * that one assigns. */
    bool is_assigned_by_filter;
    Link *assigning_blocks; /* of a variable */
    IrValue content;        /* what a variable holds at this point of the walk, or IR_NO_VALUE */
} RegisterInfo;

typedef struct VariableChange {
    IrValue variable;
    IrValue earlier;
    uint32_t depth;
} VariableChange;

typedef struct Variables {
    Arena *arena;
    const Graph *graph;
    RegisterInfo *registers;
    uint32_t register_count; /* values that are made later are temporaries */
    uint32_t crossing_count; /* of the variables that carry a value between blocks */
    Link **merged;           /* by block: the variables that different paths into it may have set differently */
    ARRAY(VariableChange) changes;
    uint32_t depth;
} Variables;

Variables variables_find(Arena *arena, const Graph *graph);
/* To be called for blocks in the graph's preorder. Forgets what does not hold at the start of this one. */
void variables_enter(Variables *variables, uint32_t block);
void variables_set(Variables *variables, IrValue variable, IrValue content);

static inline bool is_variable(const Variables *variables, IrValue value) {
    return value < variables->register_count && variables->registers[value].is_variable;
}
