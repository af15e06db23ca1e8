#include "opt/variables.h"

static void add_link(Arena *arena, Link **list, uint32_t number) {
    if (*list && (*list)->number == number)
        return;
    Link *link = ARENA_NEW(arena, Link);
    *link = (Link){*list, number};
    *list = link;
}

static void make_variable(Variables *variables, RegisterInfo *info) {
    if (!info->is_variable && info->last_assigned_in)
        add_link(variables->arena, &info->assigning_blocks, info->last_assigned_in - 1);
    info->is_variable = true;
}

/* Dominators come first in the order, so an assignment that has not been seen yet is not one. */
static void note_use(Variables *variables, const IrBlock *block, IrValue value) {
    RegisterInfo *info = &variables->registers[value];
    if (info->last_assigned_in == block->index + 1 ||
        ir_value(variables->graph->function, value)->kind != VALUE_REGISTER)
        return;
    info->crosses_blocks = true;
    if (!info->last_assigned_in || !graph_dominates(variables->graph, info->last_assigned_in - 1, block->index))
        make_variable(variables, info);
}

static void note_assignment(Variables *variables, const IrBlock *block, IrValue value) {
    RegisterInfo *info = &variables->registers[value];
    if (info->last_assigned_in)
        make_variable(variables, info);
    if (info->is_variable)
        add_link(variables->arena, &info->assigning_blocks, block->index);
    info->last_assigned_in = block->index + 1;
    info->is_assigned_by_filter |= block->filter_of != NULL;
}

static Link **find_frontiers(Arena *arena, const Graph *graph) {
    uint32_t count = graph->function->blocks.count;
    Link **frontiers = ARENA_ARRAY(arena, Link *, count);
    for (uint32_t block = 1; block < count; block++) {
        for (const GraphEdge *edge = graph->nodes[block].predecessors; edge; edge = edge->next) {
            for (uint32_t at = edge->from; at != graph->nodes[block].dominator; at = graph->nodes[at].dominator) {
                if (frontiers[at] && frontiers[at]->number == block)
                    break;
                add_link(arena, &frontiers[at], block);
            }
        }
    }
    return frontiers;
}

/* Where SSA construction would put phis: the iterated dominance frontier of the assignments. */
static void find_merges(Variables *variables) {
    Link **frontiers = find_frontiers(variables->arena, variables->graph);
    uint32_t *pending = ARENA_ARRAY(variables->arena, uint32_t, 2 * variables->graph->function->blocks.count);
    for (IrValue value = 1; value < variables->register_count; value++) {
        const RegisterInfo *info = &variables->registers[value];
        if (!info->is_variable || !info->crosses_blocks)
            continue;
        uint32_t count = 0;
        for (const Link *link = info->assigning_blocks; link; link = link->next)
            pending[count++] = link->number;
        while (count) {
            for (const Link *link = frontiers[pending[--count]]; link; link = link->next) {
                Link **merged = &variables->merged[link->number];
                if (*merged && (*merged)->number == value)
                    continue;
                add_link(variables->arena, merged, value);
                pending[count++] = link->number;
            }
        }
    }
}

Variables variables_find(Arena *arena, const Graph *graph) {
    const IrFunction *function = graph->function;
    Variables variables = {.arena = arena,
                           .graph = graph,
                           .registers = ARENA_ARRAY(arena, RegisterInfo, function->values.count),
                           .register_count = function->values.count,
                           .merged = ARENA_ARRAY(arena, Link *, function->blocks.count)};
    for (uint32_t i = 0; i < function->shape->parameter_count; i++)
        variables.registers[function->parameters[i]].last_assigned_in = 1;
    IR_EACH_BLOCK (block, function) {
        for (const IrInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                note_use(&variables, block, instruction->operands[i]);
            for (uint32_t i = 0; i < COUNT_OF(instruction->results); i++) {
                if (instruction->results[i] != IR_NO_VALUE)
                    note_assignment(&variables, block, instruction->results[i]);
            }
        }
    }
    for (IrValue value = 1; value < variables.register_count; value++)
        variables.crossing_count += variables.registers[value].is_variable && variables.registers[value].crosses_blocks;
    if (variables.crossing_count)
        find_merges(&variables);
    return variables;
}

void variables_set(Variables *variables, IrValue variable, IrValue content) {
    RegisterInfo *info = &variables->registers[variable];
    if (info->is_assigned_by_filter || info->content == content)
        return;
    ARRAY_PUSH(variables->arena, &variables->changes, (VariableChange){variable, info->content, variables->depth});
    info->content = content;
}

void variables_enter(Variables *variables, uint32_t block) {
    variables->depth = variables->graph->nodes[block].depth;
    while (variables->changes.count && ARRAY_LAST(&variables->changes).depth >= variables->depth) {
        VariableChange change = ARRAY_POP(&variables->changes);
        variables->registers[change.variable].content = change.earlier;
    }
    for (const Link *link = variables->merged[block]; link; link = link->next)
        variables_set(variables, link->number, IR_NO_VALUE);
}
