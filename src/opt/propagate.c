/* One walk down the dominator tree, which renames as SSA construction does and folds as it goes.
 *
 * A use of a variable becomes the value that was last moved into it, or else a temporary that reads it. Assignments to
 * variables stay, for pass_remove_dead_code to judge. Folding a branch does not update the tree, which only makes the
 * rest of the walk more careful than it need be, so the pass then asks to run again. */
#include "ir/evaluate.h"
#include "opt/fold.h"
#include "opt/passes.h"
#include "opt/variables.h"

typedef struct Propagation {
    IrFunction *function;
    Graph graph;
    Variables variables;
    Knowledge knowledge;
    Folder folder;
    IrValue *replacements; /* of the temporaries that have been folded away */
    bool changed_flow;
} Propagation;

static IrValue new_temporary(Propagation *propagation, IrValue variable) {
    IrValueInfo info = *ir_value(propagation->function, variable);
    IrValue temporary = ir_register(propagation->function, info.type);
    *ir_value(propagation->function, temporary) = info;
    return temporary;
}

static IrValue resolve(Propagation *propagation, IrValue value) {
    Variables *variables = &propagation->variables;
    if (value >= variables->register_count)
        return value;
    if (!variables->registers[value].is_variable)
        return propagation->replacements[value] ? propagation->replacements[value] : value;
    if (variables->registers[value].content)
        return variables->registers[value].content;
    IrValue temporary = new_temporary(propagation, value);
    ir_move(&propagation->folder.builder, temporary, value);
    variables_set(variables, value, temporary);
    return temporary;
}

/* Makes `value` the result of the instruction, which becomes a move or goes away. */
static void replace_result(Propagation *propagation, IrInstruction *instruction, IrValue value) {
    IrValue result = instruction->results[0];
    IrBuilder *builder = &propagation->folder.builder;
    if (result != IR_NO_VALUE)
        knowledge_refine(&propagation->knowledge, value, *ir_value(propagation->function, result));
    if (is_variable(&propagation->variables, result)) {
        variables_set(&propagation->variables, result, value);
        if (instruction->operation == IR_MOVE) {
            instruction->operands[0] = value;
            return;
        }
        ir_move(builder, result, value);
    } else if (result != IR_NO_VALUE) {
        propagation->replacements[result] = value;
    }
    ir_remove(builder->block, instruction);
}

static void visit_move(Propagation *propagation, IrInstruction *move) {
    Variables *variables = &propagation->variables;
    IrValue source = move->operands[0], result = move->results[0];
    bool is_first_read = is_variable(variables, source) && !variables->registers[source].content;
    if (is_first_read && !is_variable(variables, result))
        variables_set(variables, source, result);
    else
        replace_result(propagation, move, resolve(propagation, source));
}

static void define_results(Propagation *propagation, IrInstruction *instruction) {
    IrBuilder after = propagation->folder.builder;
    after.before = instruction->next;
    for (uint32_t i = 0; i < COUNT_OF(instruction->results); i++) {
        IrValue result = instruction->results[i];
        if (is_variable(&propagation->variables, result)) {
            instruction->results[i] = new_temporary(propagation, result);
            ir_move(&after, result, instruction->results[i]);
            variables_set(&propagation->variables, result, instruction->results[i]);
        }
        if (result != IR_NO_VALUE)
            knowledge_define(&propagation->knowledge, instruction->results[i], instruction);
    }
}

/* Whether running it a second time gives the same result and has no further effect. */
static bool is_repeatable(const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_LOAD:
        return instruction->alias == ALIAS_HEADER;
    case IR_LOOKUP:
    case IR_INITIALIZE:
    case IR_THREAD_STATICS:
    case IR_TYPE_OBJECT:
    case IR_IS_INSTANCE:
    case IR_CHECK_CAST:
    case IR_CHECK_UNBOX:
    case IR_CHECK_ELEMENT:
        return true;
    default:
        return false;
    }
}

static void learn_from(Propagation *propagation, const IrInstruction *instruction) {
    IrFunction *function = propagation->function;
    IrOperation operation = instruction->operation;
    if (operation == IR_CHECK_CAST && instruction->type && !type_has(instruction->type, TRAIT_NULLABLE))
        knowledge_refine(&propagation->knowledge, instruction->operands[0],
                         (IrValueInfo){.static_type = instruction->type});
    else if (operation == IR_OFFSET && ir_is_not_null(function, instruction->operands[0]))
        ir_value(function, instruction->results[0])->is_not_null = true;
}

static void visit_ordinary(Propagation *propagation, IrInstruction *instruction) {
    const IrInstruction *previous = instruction->previous;
    IrValue value = fold_instruction(&propagation->folder, instruction);
    for (const IrInstruction *added = instruction->previous; added != previous; added = added->previous) {
        if (added->results[0] != IR_NO_VALUE)
            knowledge_define(&propagation->knowledge, added->results[0], added);
    }
    if (value == IR_NO_VALUE && is_repeatable(instruction)) {
        const IrInstruction *earlier = knowledge_find_or_add(&propagation->knowledge, instruction);
        if (earlier)
            value = earlier->results[0] != IR_NO_VALUE ? earlier->results[0] : FOLD_REMOVE;
    }
    if (value != IR_NO_VALUE) {
        replace_result(propagation, instruction, value);
        return;
    }
    define_results(propagation, instruction);
    learn_from(propagation, instruction);
}

/* An address that was computed from another is taken to be valid: comparing it with zero could only catch the first
 * byte of a null base, and would cost a branch for each element in the library's unsafe loops. */
static bool is_needless_null_check(const Propagation *propagation, const IrInstruction *check) {
    const IrInstruction *offset = knowledge_made_by(&propagation->knowledge, check->operands[0], IR_OFFSET);
    return check->fault == FAULT_NULL_REFERENCE && offset &&
           !is_constant(propagation->function, offset->operands[1], 0);
}

/* False when the check always fails, and so has ended the block. */
static bool visit_check(Propagation *propagation, IrInstruction *check) {
    IrFunction *function = propagation->function;
    IrBlock *block = propagation->folder.builder.block;
    bool fails;
    bool is_decided = fold_condition(&propagation->folder, check, &fails);
    if (is_decided && fails) {
        check->operands[0] = ir_int32(function, check->fault);
        check->operand_count = 1;
        check->operation = IR_CALL_HELPER;
        check->condition = 0;
        check->helper = HELPER_THROW_FAULT;
        graph_end_block_after(function, block, check);
        propagation->changed_flow = true;
        return false;
    }
    if (is_decided || is_needless_null_check(propagation, check))
        ir_remove(block, check);
    else
        knowledge_assume(&propagation->knowledge,
                         condition_negated(check->condition, ir_type(function, check->operands[0])), check->operands[0],
                         check->operands[1]);
    return true;
}

static void visit_choice(Propagation *propagation, IrBlock *block, IrInstruction *choice) {
    bool holds;
    int64_t selector;
    uint32_t taken;
    if (choice->operation == IR_BRANCH && fold_condition(&propagation->folder, choice, &holds))
        taken = holds ? 0 : 1;
    else if (choice->operation == IR_SWITCH && constant_of(propagation->function, choice->operands[0], &selector))
        taken = MIN((uint32_t)selector, block->successors.count - 1);
    else
        return;
    graph_redirect(propagation->function, block, block->successors.items[taken]);
    propagation->changed_flow = true;
}

static void visit_block(Propagation *propagation, IrBlock *block) {
    IrBuilder *builder = &propagation->folder.builder;
    builder->block = block;
    IR_EACH_INSTRUCTION (instruction, block) {
        builder->before = instruction;
        builder->il_offset = instruction->il_offset;
        if (instruction->operation == IR_MOVE) {
            visit_move(propagation, instruction);
            continue;
        }
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            instruction->operands[i] = resolve(propagation, instruction->operands[i]);
        if (instruction == block->last)
            visit_choice(propagation, block, instruction);
        else if (instruction->operation != IR_CHECK)
            visit_ordinary(propagation, instruction);
        else if (!visit_check(propagation, instruction))
            return;
    }
}

/* Learns from the one edge that leads to the block. False when that edge has been folded away. */
static bool follow_only_edge(Propagation *propagation, const IrBlock *block) {
    const GraphNode *node = &propagation->graph.nodes[block->index];
    if (node->is_handler || !node->predecessors || node->predecessors->next)
        return true;
    const IrBlock *from = propagation->function->blocks.items[node->predecessors->from];
    const IrInstruction *last = from->last;
    if (last->operation == IR_BRANCH) {
        IrCondition condition = last->condition;
        if (from->successors.items[0] != block)
            condition = condition_negated(condition, ir_type(propagation->function, last->operands[0]));
        knowledge_assume(&propagation->knowledge, condition, last->operands[0], last->operands[1]);
    }
    return from->successors.count > 1 || (from->successors.count == 1 && from->successors.items[0] == block);
}

bool pass_propagate(Pass *pass) {
    IrFunction *function = pass->function;
    Propagation propagation = {.function = function,
                               .graph = graph_analyse(&pass->scratch, function),
                               .knowledge = {.arena = &pass->scratch, .function = function},
                               .replacements = ARENA_ARRAY(&pass->scratch, IrValue, function->values.count)};
    propagation.variables = variables_find(&pass->scratch, &propagation.graph);
    propagation.folder = (Folder){&propagation.knowledge, function, {.function = function}};
    for (uint32_t position = 0; position < function->blocks.count;) {
        IrBlock *block = function->blocks.items[propagation.graph.preorder[position]];
        const GraphNode *node = &propagation.graph.nodes[block->index];
        variables_enter(&propagation.variables, block->index);
        knowledge_enter(&propagation.knowledge, node->depth);
        bool is_reached = follow_only_edge(&propagation, block);
        if (is_reached)
            visit_block(&propagation, block);
        position += is_reached ? 1 : node->size;
    }
    knowledge_enter(&propagation.knowledge, 0);
    /* A region may also have lost the last instruction that could throw. */
    if (propagation.changed_flow || function->regions.count)
        graph_order_blocks(function);
    return propagation.changed_flow && propagation.variables.crossing_count;
}
