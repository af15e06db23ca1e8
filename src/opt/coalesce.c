/* Normal form reads each variable into a temporary and computes each new value in another. This puts the variable back
 * wherever it still holds that temporary's value, so that `i = i + 1` is one instruction again. */
#include "opt/passes.h"
#include "opt/variables.h"

enum { LONGEST_SEARCH = 8 };

static bool is_followed(const Variables *variables, IrValue value) {
    return is_variable(variables, value) && variables->registers[value].crosses_blocks;
}

static void use_variables(Variables *variables, IrValue *holders, IrInstruction *instruction) {
    const IrFunction *function = variables->graph->function;
    IrValue source = instruction->operation == IR_MOVE ? instruction->operands[0] : IR_NO_VALUE;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        IrValue operand = instruction->operands[i], holder = holders[operand];
        if (holder != IR_NO_VALUE && variables->registers[holder].content == operand)
            instruction->operands[i] = holder;
    }
    for (uint32_t i = 0; i < COUNT_OF(instruction->results); i++) {
        if (is_followed(variables, instruction->results[i]))
            variables_set(variables, instruction->results[i], IR_NO_VALUE);
    }
    if (source == IR_NO_VALUE)
        return;
    IrValue result = instruction->results[0];
    bool is_read = is_followed(variables, source);
    IrValue variable = is_read ? source : result, temporary = is_read ? result : source;
    if (!is_followed(variables, variable) || is_variable(variables, temporary) || holders[temporary] != IR_NO_VALUE ||
        ir_value(function, temporary)->kind != VALUE_REGISTER)
        return;
    holders[temporary] = variable;
    variables_set(variables, variable, temporary);
}

static bool mentions(const IrInstruction *instruction, IrValue value) {
    return ir_has_operand(instruction, value) || instruction->results[0] == value || instruction->results[1] == value;
}

/* Makes the instruction that computes a move's source assign the destination itself. */
static bool assign_directly(const IrBlock *block, const IrInstruction *move) {
    IrValue source = move->operands[0], destination = move->results[0];
    uint32_t count = 0;
    for (IrInstruction *earlier = move->previous; earlier && count++ < LONGEST_SEARCH; earlier = earlier->previous) {
        for (uint32_t i = 0; i < COUNT_OF(earlier->results); i++) {
            if (earlier->results[i] == source && earlier->results[1 - i] != destination) {
                earlier->results[i] = destination;
                return true;
            }
        }
        if (mentions(earlier, destination) || (block->region && ir_may_throw(earlier)))
            return false;
    }
    return false;
}

static void remove_moves(Pass *pass, const Variables *variables) {
    IrFunction *function = pass->function;
    uint32_t *uses = ARENA_ARRAY(&pass->scratch, uint32_t, function->values.count);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                uses[instruction->operands[i]]++;
        }
    }
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (move, block) {
            if (move->operation == IR_MOVE && (uses[move->results[0]] == 0 || move->operands[0] == move->results[0]))
                ir_remove(block, move);
        }
        IR_EACH_INSTRUCTION (move, block) {
            if (move->operation == IR_MOVE && !is_variable(variables, move->operands[0]) &&
                uses[move->operands[0]] == 1 && assign_directly(block, move))
                ir_remove(block, move);
        }
    }
}

bool pass_coalesce(Pass *pass) {
    IrFunction *function = pass->function;
    if (function->blocks.count == 1)
        return false;
    Graph graph = graph_analyse(&pass->scratch, function);
    Variables variables = variables_find(&pass->scratch, &graph);
    if (!variables.crossing_count)
        return false;
    IrValue *holders = ARENA_ARRAY(&pass->scratch, IrValue, function->values.count);
    for (uint32_t position = 0; position < function->blocks.count; position++) {
        IrBlock *block = function->blocks.items[graph.preorder[position]];
        variables_enter(&variables, block->index);
        IR_EACH_INSTRUCTION (instruction, block)
            use_variables(&variables, holders, instruction);
    }
    remove_moves(pass, &variables);
    return false;
}
