#include "opt/knowledge.h"

#include "ir/evaluate.h"
#include "types/cast.h"

#include <string.h>

/* The ways in which two integers can compare, with a sign and without. */
enum {
    SAME = 1 << 0,
    LESS_BELOW = 1 << 1,
    LESS_ABOVE = 1 << 2,
    GREATER_BELOW = 1 << 3,
    GREATER_ABOVE = 1 << 4,
    LESS = LESS_BELOW | LESS_ABOVE,
    GREATER = GREATER_BELOW | GREATER_ABOVE,
    BELOW = LESS_BELOW | GREATER_BELOW,
    ABOVE = LESS_ABOVE | GREATER_ABOVE,
};

static const struct {
    uint8_t orders;
    uint8_t mirrored, negated, negated_for_floats;
} conditions[] = {
    // clang-format off
    [IR_EQUAL]                     = {SAME,           IR_EQUAL,                     IR_NOT_EQUAL,                 IR_NOT_EQUAL},
    [IR_NOT_EQUAL]                 = {LESS | GREATER, IR_NOT_EQUAL,                 IR_EQUAL,                     IR_EQUAL},
    [IR_LESS]                      = {LESS,           IR_GREATER,                   IR_GREATER_OR_EQUAL,          IR_GREATER_OR_EQUAL_UNSIGNED},
    [IR_LESS_OR_EQUAL]             = {LESS | SAME,    IR_GREATER_OR_EQUAL,          IR_GREATER,                   IR_GREATER_UNSIGNED},
    [IR_GREATER]                   = {GREATER,        IR_LESS,                      IR_LESS_OR_EQUAL,             IR_LESS_OR_EQUAL_UNSIGNED},
    [IR_GREATER_OR_EQUAL]          = {GREATER | SAME, IR_LESS_OR_EQUAL,             IR_LESS,                      IR_LESS_UNSIGNED},
    [IR_LESS_UNSIGNED]             = {BELOW,          IR_GREATER_UNSIGNED,          IR_GREATER_OR_EQUAL_UNSIGNED, IR_GREATER_OR_EQUAL},
    [IR_LESS_OR_EQUAL_UNSIGNED]    = {BELOW | SAME,   IR_GREATER_OR_EQUAL_UNSIGNED, IR_GREATER_UNSIGNED,          IR_GREATER},
    [IR_GREATER_UNSIGNED]          = {ABOVE,          IR_LESS_UNSIGNED,             IR_LESS_OR_EQUAL_UNSIGNED,    IR_LESS_OR_EQUAL},
    [IR_GREATER_OR_EQUAL_UNSIGNED] = {ABOVE | SAME,   IR_LESS_OR_EQUAL_UNSIGNED,    IR_LESS_UNSIGNED,             IR_LESS},
    // clang-format on
};

IrCondition condition_negated(IrCondition condition, IrType operands) {
    return ir_type_is_float(operands) ? conditions[condition].negated_for_floats : conditions[condition].negated;
}

IrCondition condition_mirrored(IrCondition condition) {
    return conditions[condition].mirrored;
}

void knowledge_enter(Knowledge *knowledge, uint32_t depth) {
    knowledge->depth = depth;
    while (knowledge->fact_changes.count && ARRAY_LAST(&knowledge->fact_changes).depth >= depth) {
        FactChange change = ARRAY_POP(&knowledge->fact_changes);
        *ir_value(knowledge->function, change.value) = change.earlier;
    }
    while (knowledge->observations.count && ARRAY_LAST(&knowledge->observations).depth >= depth) {
        Observation observation = ARRAY_POP(&knowledge->observations);
        knowledge->buckets[observation.bucket] = observation.previous;
    }
}

void knowledge_define(Knowledge *knowledge, IrValue temporary, const IrInstruction *instruction) {
    if (temporary >= knowledge->definition_capacity) {
        uint32_t capacity = knowledge->function->values.count * 3 / 2;
        const IrInstruction **larger = ARENA_ARRAY(knowledge->arena, const IrInstruction *, capacity);
        if (knowledge->definitions)
            memcpy(larger, knowledge->definitions, knowledge->definition_capacity * sizeof *larger);
        knowledge->definitions = larger;
        knowledge->definition_capacity = capacity;
    }
    knowledge->definitions[temporary] = instruction;
}

const IrHandle *knowledge_handle(const Knowledge *knowledge, IrValue value) {
    const IrInstruction *lookup = knowledge_made_by(knowledge, value, IR_LOOKUP);
    const IrValueInfo *info = ir_value(knowledge->function, lookup ? lookup->operands[0] : value);
    return info->kind == VALUE_HANDLE ? info->handle : NULL;
}

static bool says_more_of_type(const IrValueInfo *facts, const IrValueInfo *known) {
    if (!facts->static_type || known->is_exact)
        return false;
    return facts->is_exact || !known->static_type ||
           (facts->static_type != known->static_type &&
            type_may_cast_to(known->static_type, facts->static_type) != CERTAINLY);
}

void knowledge_refine(Knowledge *knowledge, IrValue value, IrValueInfo facts) {
    IrValueInfo *info = ir_value(knowledge->function, value);
    if (info->kind != VALUE_REGISTER)
        return;
    bool takes_type = info->type == IR_REFERENCE && says_more_of_type(&facts, info);
    if (!takes_type && (info->is_not_null || !facts.is_not_null))
        return;
    ARRAY_PUSH(knowledge->arena, &knowledge->fact_changes, (FactChange){value, knowledge->depth, *info});
    info->is_not_null |= facts.is_not_null;
    if (takes_type) {
        info->static_type = facts.static_type;
        info->is_exact = facts.is_exact;
    }
}

/* Equal constants and handles may be different values. */
static uint64_t value_key(const IrFunction *function, IrValue value) {
    const IrValueInfo *info = ir_value(function, value);
    if (info->kind == VALUE_HANDLE)
        return info->handle->kind == HANDLE_STRING ? info->handle->text.size : ir_handle_hash(info->handle);
    return info->kind == VALUE_CONSTANT ? info->bits : value;
}

static uint8_t bucket_of(const IrFunction *function, const IrValue operands[2]) {
    return (value_key(function, operands[0]) + value_key(function, operands[1])) % KNOWLEDGE_BUCKETS;
}

static void observe(Knowledge *knowledge, Observation observation) {
    observation.depth = knowledge->depth;
    observation.bucket = bucket_of(knowledge->function, observation.operands);
    observation.previous = knowledge->buckets[observation.bucket];
    ARRAY_PUSH(knowledge->arena, &knowledge->observations, observation);
    knowledge->buckets[observation.bucket] = knowledge->observations.count;
}

/* Only the latest few of a bucket are searched, which keeps a huge function linear. */
#define EACH_OBSERVATION(observation, knowledge, operands)                                          \
    for (uint32_t at = (knowledge)->buckets[bucket_of((knowledge)->function, operands)], left = 16; \
         at && left-- && ((observation) = &(knowledge)->observations.items[at - 1]); at = (observation)->previous)

static bool has_operands(const IrFunction *function, const Observation *observation, IrValue a, IrValue b) {
    return ir_same_value(function, observation->operands[0], a) && ir_same_value(function, observation->operands[1], b);
}

static void learn_types(Knowledge *knowledge, IrCondition condition, IrValue a, IrValue b) {
    const IrInstruction *definition = knowledge_definition(knowledge, a);
    if (!definition)
        return;
    const IrHandle *handle = knowledge_handle(knowledge, b);
    if (definition->operation == IR_IS_INSTANCE && condition == IR_NOT_EQUAL && is_constant(knowledge->function, b, 0))
        knowledge_refine(knowledge, definition->operands[0],
                         (IrValueInfo){.static_type = definition->type, .is_not_null = true});
    else if (condition == IR_EQUAL && is_header_load(definition, 0) && handle && handle->kind == HANDLE_TYPE)
        knowledge_refine(knowledge, definition->operands[0],
                         (IrValueInfo){.static_type = handle->type, .is_exact = true});
}

void knowledge_assume(Knowledge *knowledge, IrCondition condition, IrValue a, IrValue b) {
    IrType type = ir_type(knowledge->function, a);
    if (ir_type_is_float(type))
        return;
    learn_types(knowledge, condition, a, b);
    if (condition == IR_NOT_EQUAL && is_constant(knowledge->function, b, 0))
        knowledge_refine(knowledge, a, (IrValueInfo){.is_not_null = true});
    else
        observe(knowledge, (Observation){.operands = {a, b}, .orders = conditions[condition].orders});
}

bool knowledge_decide(const Knowledge *knowledge, IrCondition condition, IrValue a, IrValue b, bool *holds) {
    const IrFunction *function = knowledge->function;
    if (ir_evaluate_condition(function, condition, a, b, holds))
        return true;
    IrValue operands[] = {a, b};
    const Observation *observation;
    EACH_OBSERVATION(observation, knowledge, operands) {
        if (observation->instruction)
            continue;
        bool is_mirrored = !has_operands(function, observation, a, b);
        if (is_mirrored && !has_operands(function, observation, b, a))
            continue;
        uint8_t satisfying =
            observation->orders & conditions[is_mirrored ? condition_mirrored(condition) : condition].orders;
        *holds = satisfying != 0;
        if (satisfying == 0 || satisfying == observation->orders)
            return true;
    }
    return false;
}

const IrInstruction *knowledge_find_or_add(Knowledge *knowledge, const IrInstruction *instruction) {
    IrValue a = instruction->operands[0], b = instruction->operand_count > 1 ? instruction->operands[1] : IR_NO_VALUE;
    IrValue operands[] = {a, b};
    const Observation *observation;
    EACH_OBSERVATION(observation, knowledge, operands) {
        const IrInstruction *earlier = observation->instruction;
        if (earlier && earlier->operation == instruction->operation && earlier->scalar == instruction->scalar &&
            earlier->offset == instruction->offset && has_operands(knowledge->function, observation, a, b))
            return earlier;
    }
    observe(knowledge, (Observation){.instruction = instruction, .operands = {a, b}});
    return NULL;
}
