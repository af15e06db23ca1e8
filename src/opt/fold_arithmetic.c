/* Only the identities that inlining and splitting leave behind. LLVM knows the rest, and the interpreter gains little
 * from them. */
#include "ir/evaluate.h"
#include "opt/fold.h"

static void swap_operands(IrInstruction *instruction) {
    IrValue first = instruction->operands[0];
    instruction->operands[0] = instruction->operands[1];
    instruction->operands[1] = first;
}

static bool is_fixed(const IrFunction *function, IrValue value) {
    IrValueKind kind = ir_value(function, value)->kind;
    return kind == VALUE_CONSTANT || kind == VALUE_HANDLE;
}

/* Compares what the operands were made from, when that gives the same answer. */
static bool look_through_operands(Folder *folder, IrInstruction *instruction) {
    IrFunction *function = folder->function;
    IrValue *operands = instruction->operands;
    const IrInstruction *left = knowledge_definition(folder->knowledge, operands[0]);
    bool is_equal = instruction->condition == IR_EQUAL;
    if (!left || (!is_equal && instruction->condition != IR_NOT_EQUAL))
        return false;
    bool against_zero = is_constant(function, operands[1], 0);
    const IrInstruction *right = knowledge_definition(folder->knowledge, operands[1]);
    if (left->operation == IR_COMPARE && (against_zero || is_constant(function, operands[1], 1))) {
        IrType compared = ir_type(function, left->operands[0]);
        instruction->condition =
            is_equal == against_zero ? condition_negated(left->condition, compared) : left->condition;
        operands[1] = left->operands[1];
    } else if (left->operation == IR_TYPE_OBJECT && right && right->operation == IR_TYPE_OBJECT) {
        operands[1] = right->operands[0];
    } else if (left->operation == IR_REINTERPRET && against_zero && !ir_type_is_float(ir_type(function, operands[0])) &&
               !ir_type_is_float(ir_type(function, left->operands[0]))) {
        operands[1] = ir_constant(function, ir_type(function, left->operands[0]), 0);
    } else {
        return false;
    }
    operands[0] = left->operands[0];
    return true;
}

static void normalize_condition(const IrFunction *function, IrInstruction *instruction) {
    if (is_fixed(function, instruction->operands[0]) && !is_fixed(function, instruction->operands[1])) {
        swap_operands(instruction);
        instruction->condition = condition_mirrored(instruction->condition);
    }
    if (ir_type_is_float(ir_type(function, instruction->operands[0])) ||
        !is_constant(function, instruction->operands[1], 0))
        return;
    if (instruction->condition == IR_GREATER_UNSIGNED)
        instruction->condition = IR_NOT_EQUAL;
    else if (instruction->condition == IR_LESS_OR_EQUAL_UNSIGNED)
        instruction->condition = IR_EQUAL;
}

bool fold_condition(Folder *folder, IrInstruction *instruction, bool *holds) {
    do {
        normalize_condition(folder->function, instruction);
        if (knowledge_decide(folder->knowledge, instruction->condition, instruction->operands[0],
                             instruction->operands[1], holds))
            return true;
    } while (look_through_operands(folder, instruction));
    return false;
}

/* The narrowest scalar that an IR_INT32 is known to fit. */
static Scalar range_of(const Folder *folder, IrValue value) {
    const IrInstruction *definition = knowledge_definition(folder->knowledge, value);
    const IrFunction *function = folder->function;
    if (!definition) {
        for (uint32_t i = 0; i < function->shape->parameter_count; i++) {
            if (function->parameters[i] == value)
                return function->shape->parameters[i].scalar;
        }
        return SCALAR_INT32;
    }
    switch (definition->operation) {
    case IR_LOAD:
    case IR_NARROW:
        return definition->scalar;
    case IR_COMPARE:
    case IR_IS_INSTANCE:
        return SCALAR_UINT8;
    case IR_CALL: /* an indirect call may be to C, which does not extend its results */
        return definition->shape->results[definition->results[0] == value ? 0 : 1];
    default:
        return SCALAR_INT32;
    }
}

static IrValue fold_narrow(const Folder *folder, const IrInstruction *instruction) {
    Scalar from = range_of(folder, instruction->operands[0]), to = instruction->scalar;
    bool fits =
        from == to || (from == SCALAR_UINT8 && to != SCALAR_INT8) || (from == SCALAR_INT8 && to == SCALAR_INT16);
    return fits ? instruction->operands[0] : IR_NO_VALUE;
}

static IrValue fold_truncate(const Folder *folder, const IrInstruction *instruction) {
    const IrInstruction *inner = knowledge_definition(folder->knowledge, instruction->operands[0]);
    bool was_extended = inner && (inner->operation == IR_SIGN_EXTEND || inner->operation == IR_ZERO_EXTEND);
    return was_extended ? inner->operands[0] : IR_NO_VALUE;
}

static IrValue fold_reinterpret(const Folder *folder, IrInstruction *instruction) {
    IrFunction *function = folder->function;
    const IrInstruction *inner = knowledge_made_by(folder->knowledge, instruction->operands[0], IR_REINTERPRET);
    if (inner)
        instruction->operands[0] = inner->operands[0];
    return ir_type(function, instruction->operands[0]) == ir_type(function, instruction->results[0])
               ? instruction->operands[0]
               : IR_NO_VALUE;
}

static bool is_commutative(IrOperation operation) {
    return operation == IR_ADD || operation == IR_MULTIPLY || operation == IR_AND || operation == IR_OR ||
           operation == IR_XOR;
}

static IrValue fold_binary(const Folder *folder, IrInstruction *instruction) {
    IrFunction *function = folder->function;
    IrValue *operands = instruction->operands;
    int64_t constant;
    if (ir_type_is_float(ir_type(function, operands[0])))
        return IR_NO_VALUE;
    if (is_commutative(instruction->operation) && constant_of(function, operands[0], &constant))
        swap_operands(instruction);
    if (!constant_of(function, operands[1], &constant))
        return IR_NO_VALUE;
    switch (instruction->operation) {
    case IR_MULTIPLY:
        return constant == 1 ? operands[0] : constant == 0 ? operands[1] : IR_NO_VALUE;
    case IR_AND:
        return constant == -1 ? operands[0] : constant == 0 ? operands[1] : IR_NO_VALUE;
    case IR_DIVIDE:
    case IR_DIVIDE_UNSIGNED:
        return constant == 1 ? operands[0] : IR_NO_VALUE;
    default:
        return constant == 0 ? operands[0] : IR_NO_VALUE;
    }
}

IrValue fold_arithmetic(Folder *folder, IrInstruction *instruction) {
    IrFunction *function = folder->function;
    if (instruction->results[0] == IR_NO_VALUE)
        return IR_NO_VALUE;
    IrType type = ir_type(function, instruction->results[0]);
    bool holds;
    uint64_t bits;
    if (instruction->operation == IR_COMPARE)
        return fold_condition(folder, instruction, &holds) ? ir_int32(function, holds) : IR_NO_VALUE;
    if (ir_evaluate(function, instruction, type, &bits))
        return ir_constant(function, type, bits);
    switch (instruction->operation) {
    case IR_NARROW:
        return fold_narrow(folder, instruction);
    case IR_TRUNCATE:
        return fold_truncate(folder, instruction);
    case IR_REINTERPRET:
        return fold_reinterpret(folder, instruction);
    case IR_ADD:
    case IR_SUBTRACT:
    case IR_MULTIPLY:
    case IR_DIVIDE:
    case IR_DIVIDE_UNSIGNED:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_RIGHT_UNSIGNED:
        return fold_binary(folder, instruction);
    default:
        return IR_NO_VALUE;
    }
}
