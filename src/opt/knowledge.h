/* What is known at one point of a walk down the dominator tree: how temporaries were made, what the branches and
 * checks on the way have shown, and which instructions have already run.
 *
 * Facts about registers are written into the function's own values, so that the builder and the evaluator use them,
 * and are taken back when the walk leaves the blocks where they hold. */
#pragma once

#include "ir/builder.h"

typedef struct FactChange {
    IrValue value;
    uint32_t depth;
    IrValueInfo earlier;
} FactChange;

/* That `instruction` has run or, when it is NULL, how the operands can compare. */
typedef struct Observation {
    const IrInstruction *instruction;
    IrValue operands[2];
    uint32_t depth;
    uint32_t previous; /* in its bucket, plus one */
    uint8_t bucket;
    uint8_t orders;
} Observation;

enum { KNOWLEDGE_BUCKETS = 128 };

typedef struct Knowledge {
    Arena *arena;
    IrFunction *function;
    uint32_t depth;
    const IrInstruction **definitions;
    uint32_t definition_capacity;
    ARRAY(FactChange) fact_changes;
    ARRAY(Observation) observations;
    uint32_t buckets[KNOWLEDGE_BUCKETS];
} Knowledge;

/* Forgets what was learnt at this depth of the tree and below. */
void knowledge_enter(Knowledge *knowledge, uint32_t depth);

void knowledge_define(Knowledge *knowledge, IrValue temporary, const IrInstruction *instruction);
/* NULL for anything but a temporary that an instruction assigns. */
static inline const IrInstruction *knowledge_definition(const Knowledge *knowledge, IrValue value) {
    return value < knowledge->definition_capacity ? knowledge->definitions[value] : NULL;
}

static inline const IrInstruction *knowledge_made_by(const Knowledge *knowledge, IrValue value, IrOperation operation) {
    const IrInstruction *definition = knowledge_definition(knowledge, value);
    return definition && definition->operation == operation ? definition : NULL;
}

/* The handle that a value is, or was looked up from; otherwise NULL. */
const IrHandle *knowledge_handle(const Knowledge *knowledge, IrValue value);

/* Adds the facts of a register to a value's own. */
void knowledge_refine(Knowledge *knowledge, IrValue value, IrValueInfo facts);
void knowledge_assume(Knowledge *knowledge, IrCondition condition, IrValue a, IrValue b);
MUST_USE bool knowledge_decide(const Knowledge *knowledge, IrCondition condition, IrValue a, IrValue b, bool *holds);
/* An earlier instruction that did the same, or NULL, in which case this one is remembered. */
const IrInstruction *knowledge_find_or_add(Knowledge *knowledge, const IrInstruction *instruction);

IrCondition condition_negated(IrCondition condition, IrType operands);
/* With the operands exchanged. */
IrCondition condition_mirrored(IrCondition condition);

static inline bool constant_of(const IrFunction *function, IrValue value, int64_t *bits) {
    const IrValueInfo *info = ir_value(function, value);
    *bits = (int64_t)info->bits;
    return info->kind == VALUE_CONSTANT;
}

static inline bool is_constant(const IrFunction *function, IrValue value, int64_t wanted) {
    int64_t bits;
    return constant_of(function, value, &bits) && bits == wanted;
}

static inline bool is_header_load(const IrInstruction *instruction, int32_t offset) {
    return instruction->operation == IR_LOAD && instruction->alias == ALIAS_HEADER && instruction->offset == offset;
}
