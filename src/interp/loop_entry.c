/* Lets a call that is still looping in quick bytecode go on in hot bytecode, as a long-running Main needs.
 *
 * The quick IR is edited into a function that starts at the loop's header. It receives the registers that are live
 * there as extra parameters, and keeps using the slots of the old frame, to which there may be pointers. */
#include "interp/translator.h"
#include "ir/builder.h"
#include "runtime/runtime.h"

#include <string.h>

typedef struct Liveness {
    size_t set_size; /* in 64-bit words */
    uint64_t *sets;  /* for each block, the values that are live at its start */
} Liveness;

static uint64_t *live_set(const Liveness *liveness, const IrBlock *block) {
    return liveness->sets + block->index * liveness->set_size;
}

static bool set_has(const uint64_t *set, IrValue value) {
    return set[value / 64] >> value % 64 & 1;
}

static void add_live_at(const Liveness *liveness, uint64_t *set, const IrBlock *block) {
    for (size_t i = 0; block && i < liveness->set_size; i++)
        set[i] |= live_set(liveness, block)[i];
}

static void compute_live_set(const Liveness *liveness, const IrBlock *block, uint64_t *set) {
    memset(set, 0, liveness->set_size * sizeof *set);
    ARRAY_EACH (successor, &block->successors)
        add_live_at(liveness, set, *successor);
    for (const IrInstruction *instruction = block->last; instruction; instruction = instruction->previous) {
        for (size_t i = 0; i < COUNT_OF(instruction->results); i++)
            set[instruction->results[i] / 64] &= ~(UINT64_C(1) << instruction->results[i] % 64);
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            set[instruction->operands[i] / 64] |= UINT64_C(1) << instruction->operands[i] % 64;
    }
    for (const IrRegion *region = block->region; region; region = region->parent) {
        add_live_at(liveness, set, region->handler);
        add_live_at(liveness, set, region->filter);
    }
}

static const uint64_t *find_live_values(Arena *arena, const IrFunction *function, const IrBlock *header) {
    Liveness liveness = {.set_size = function->values.count / 64 + 1};
    liveness.sets = ARENA_ARRAY(arena, uint64_t, liveness.set_size * function->blocks.count);
    uint64_t *set = ARENA_ARRAY(arena, uint64_t, liveness.set_size);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = function->blocks.count; i-- > 0;) {
            const IrBlock *block = function->blocks.items[i];
            compute_live_set(&liveness, block, set);
            changed |= memcmp(live_set(&liveness, block), set, liveness.set_size * sizeof *set) != 0;
            memcpy(live_set(&liveness, block), set, liveness.set_size * sizeof *set);
        }
    }
    return live_set(&liveness, header);
}

typedef struct EntryBuilder {
    IrBuilder builder;
    ARRAY(IrValue) parameters;
    ARRAY(ShapeParameter) shape_parameters;
    ARRAY(WordIndex) words;
} EntryBuilder;

static IrValue add_parameter(EntryBuilder *entry, IrValue parameter, ShapeParameter description, WordIndex word) {
    Arena *arena = &entry->builder.function->arena;
    ARRAY_PUSH(arena, &entry->parameters, parameter);
    ARRAY_PUSH(arena, &entry->shape_parameters, description);
    ARRAY_PUSH(NULL, &entry->words, word);
    return parameter;
}

static IrValue add_new_parameter(EntryBuilder *entry, IrType type, WordIndex word) {
    static const uint8_t scalars[] = {
        [IR_INT32] = SCALAR_INT32,     [IR_INT64] = SCALAR_INT64,         [IR_FLOAT32] = SCALAR_FLOAT32,
        [IR_FLOAT64] = SCALAR_FLOAT64, [IR_REFERENCE] = SCALAR_REFERENCE, [IR_BYREF] = SCALAR_BYREF,
    };
    return add_parameter(entry, ir_register(entry->builder.function, type), (ShapeParameter){scalars[type], 0}, word);
}

static void take_over_value(EntryBuilder *entry, IrValue value, const ValueUse *use, IrValue slots) {
    IrFunction *function = entry->builder.function;
    IrValueInfo *info = ir_value(function, value);
    if (info->kind == VALUE_SLOT) {
        *info = (IrValueInfo){.kind = VALUE_REGISTER, .type = IR_BYREF, .is_not_null = true};
        IrValue offset = ir_int64(function, (int64_t)use->slot_offset);
        ir_insert(&entry->builder, (IrInstruction){.operation = IR_OFFSET, .results = {value}},
                  IR_OPERANDS(slots, offset));
    } else if (info->kind == VALUE_REGISTER && use->word >= WORD_FIRST_PARAMETER + function->shape->parameter_count) {
        IrValueInfo facts = *info;
        *info = (IrValueInfo){.kind = VALUE_REGISTER, .type = facts.type}; /* it now has one more assignment */
        IrValue parameter = add_new_parameter(entry, facts.type, use->word);
        *ir_value(function, parameter) = facts;
        ir_move(&entry->builder, value, parameter);
    }
}

static void make_first(IrFunction *function, IrBlock *block) {
    IrBlock *old = function->blocks.items[0];
    old->index = block->index;
    block->index = 0;
    function->blocks.items[old->index] = old;
    function->blocks.items[0] = block;
}

WordIndex *interp_enter_at_loop(IrFunction *function, uint32_t header_index) {
    Translator survey = {.function = function};
    translator_survey(&survey);
    IrBlock *header = function->blocks.items[header_index];
    const uint64_t *live = find_live_values(&survey.arena, function, header);
    uint32_t value_count = function->values.count;

    EntryBuilder entry = {.builder = {function, ir_block_new(function, NULL, NULL), NULL, header->first->il_offset}};
    Shape shape = *function->shape;
    for (uint32_t i = 0; i < shape.parameter_count; i++)
        add_parameter(&entry, function->parameters[i], shape.parameters[i], WORD_FIRST_PARAMETER + i);
    IrValue slots = add_new_parameter(&entry, IR_BYREF, WORD_SLOTS);
    for (IrValue value = IR_NO_VALUE + 1; value < value_count; value++) {
        if (set_has(live, value))
            take_over_value(&entry, value, &survey.uses[value], slots);
    }
    ir_jump(&entry.builder, header);
    make_first(function, entry.builder.block);

    shape.parameters = entry.shape_parameters.items;
    shape.parameter_count = entry.shape_parameters.count;
    function->shape = abi_intern_shape(&runtime_loader, shape);
    function->parameters = entry.parameters.items;
    arena_free(&survey.arena);
    return entry.words.items;
}
