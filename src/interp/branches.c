/* Merges a branch with the instruction before it. That instruction's result is still written, so nothing need be known
 * of who else reads it, and the two may come from different blocks of the IR. */
#include "interp/translator.h"

#define AS_STEPS(id, ...)                                         \
    [OP_BRANCH_##id] = {OP_STEP_32_##id, OP_STEP_64_##id, false}, \
    [OP_BRANCH_##id##_CONSTANT] = {OP_STEP_32_##id##_CONSTANT, OP_STEP_64_##id##_CONSTANT, true},
static const struct {
    uint16_t of_32_bits;
    uint16_t of_64_bits;
    bool is_constant;
} steps[] = {CONDITIONS(AS_STEPS, )};

static bool fits(int64_t value, int64_t most) {
    return value >= -most && value <= most;
}

/* These return OP_NONE when the two cannot be merged. */

static Opcode step_opcode(const Instruction *first, const Instruction *branch) {
    if (first->a != first->b)
        return OP_NONE;
    switch (first->opcode) {
    case OP_ADD_32_CONSTANT:
    case OP_SUBTRACT_32_CONSTANT:
        return steps[branch->opcode].of_32_bits;
    case OP_ADD_64_CONSTANT:
    case OP_SUBTRACT_64_CONSTANT:
        return steps[branch->opcode].of_64_bits;
    default:
        return OP_NONE;
    }
}

/* The one that branches on equality, which the other follows. A load from an absolute address has no base to check. */
static Opcode test_opcode(const Instruction *first, const Instruction *branch) {
    if (first->a != branch->a || first->b == WORD_ZERO ||
        (branch->opcode != OP_BRANCH_EQUAL_CONSTANT && branch->opcode != OP_BRANCH_NOT_EQUAL_CONSTANT))
        return OP_NONE;
    switch (first->opcode) {
    case OP_AND_CONSTANT:
        return OP_TEST_AND_CONSTANT_EQUAL;
    case OP_LOAD_UINT8:
    case OP_LOAD_CHECKED_UINT8:
        return OP_TEST_LOAD_UINT8_EQUAL;
    case OP_LOAD_INT32:
    case OP_LOAD_CHECKED_INT32:
        return OP_TEST_LOAD_INT32_EQUAL;
    case OP_LOAD_INT64:
    case OP_LOAD_CHECKED_INT64:
        return OP_TEST_LOAD_INT64_EQUAL;
    default:
        return OP_NONE;
    }
}

static bool merge(Instruction *first, const Instruction *branch) {
    if (branch->opcode >= COUNT_OF(steps) || !steps[branch->opcode].of_32_bits)
        return false;
    int64_t y = steps[branch->opcode].is_constant ? branch->wide.i : branch->d;
    Opcode test = test_opcode(first, branch);
    Opcode opcode = test ? test + (branch->opcode == OP_BRANCH_NOT_EQUAL_CONSTANT) : step_opcode(first, branch);
    if (opcode == OP_NONE || !fits(y, INT16_MAX) || !fits(first->wide.i, INT32_MAX))
        return false;
    bool subtracts = first->opcode == OP_SUBTRACT_32_CONSTANT || first->opcode == OP_SUBTRACT_64_CONSTANT;
    *first = (Instruction){.opcode = opcode,
                           .a = branch->a,
                           .fused = {(int16_t)y, first->b, subtracts ? -first->wide.i32 : first->wide.i32}};
    return true;
}

void translator_emit_branch(Translator *translator, Instruction branch, const IrBlock *target) {
    uint32_t count = translator->instructions.count;
    if (count > translator->block_start && merge(&ARRAY_LAST(&translator->instructions), &branch))
        ARRAY_PUSH(&translator->arena, &translator->jumps, (Jump){count - 1, target});
    else
        translator_emit_jump(translator, branch, target);
}
