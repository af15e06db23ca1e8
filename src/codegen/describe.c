/* The cache key of a function. It must cover everything that the rest of this folder reads of the IR and of the
 * loader's objects. Registers are renumbered in order of appearance, so dead values do not count. */
#include "codegen/codegen.h"

#include "codegen/emitter.h"
#include "codegen/symbols.h"
#include "types/cast.h"
#include "types/name.h"
#include "types/sharing.h"

typedef struct Describer {
    Text *text;
    const IrFunction *function;
    uint32_t *numbers;
    uint32_t next_number;
} Describer;

static void add(Describer *describer, uint64_t word) {
    text_append_bytes(describer->text, &word, sizeof word);
}

static void add_type(Describer *describer, Type *type) {
    add(describer, type ? type->hash : 0);
    if (!type)
        return;
    add(describer, (uint64_t)type->traits << 32 | type->alignment << 8 | type_is_final(type));
    add(describer, (uint64_t)type->value_size << 32 | type->data_size);
    add(describer, (uint64_t)type->flags << 32 | type->reference_count);
    text_append_bytes(describer->text, type->reference_offsets, type->reference_count * sizeof(uint32_t));
}

/* A token may come to mean another method when its assembly is rebuilt, and a symbol includes the name. */
static void add_method(Describer *describer, Method *method) {
    add(describer, method ? method->hash : 0);
    if (method)
        method_write_name(describer->text, method_canonical(method));
}

static void add_shape(Describer *describer, const Shape *shape) {
    if (!shape)
        return;
    add(describer, (uint64_t)shape->parameter_count << 32 | shape->buffer << 24 | shape->result_count << 16 |
                       shape->results[0] << 8 | shape->results[1]);
    text_append_bytes(describer->text, shape->parameters, shape->parameter_count * sizeof(ShapeParameter));
}

static void add_handle(Describer *describer, const IrHandle *handle) {
    if (ir_handle_has_placeholder(handle)) {
        Lookup lookup = lookup_in(describer->function, handle);
        add(describer, lookup.is_context ? 0 : lookup_hash(lookup));
    } else if (handle->kind == HANDLE_ENTRY || handle->kind == HANDLE_FUNCTION) {
        text_append(describer->text, symbol_of_handle(handle).name);
    } else {
        add(describer, ir_handle_hash(handle));
    }
}

static void add_value(Describer *describer, IrValue value) {
    if (value == IR_NO_VALUE) {
        add(describer, 0);
        return;
    }
    const IrValueInfo *info = ir_value(describer->function, value);
    bool is_variable = info->kind == VALUE_REGISTER || info->kind == VALUE_SLOT;
    if (is_variable && !describer->numbers[value])
        describer->numbers[value] = ++describer->next_number;
    add(describer, (uint64_t)describer->numbers[value] << 32 | 1 << 16 | info->kind << 8 | info->type);
    if (info->kind == VALUE_CONSTANT)
        add(describer, info->bits);
    else if (info->kind == VALUE_SLOT)
        add(describer, (uint64_t)info->slot.size << 32 | info->slot.alignment << 1 | info->slot.is_pinned);
    else if (info->kind == VALUE_HANDLE)
        add_handle(describer, info->handle);
}

static void add_instruction(Describer *describer, const IrInstruction *instruction) {
    const uint8_t head[] = {instruction->operation, instruction->flags, instruction->scalar, instruction->alias};
    text_append_bytes(describer->text, head, sizeof head);
    add(describer, (uint64_t)instruction->operand_count << 32 | (uint32_t)instruction->offset);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        add_value(describer, instruction->operands[i]);
    add(describer, marks_positions(describer->function) ? instruction->il_offset : UINT32_MAX);
    add_value(describer, instruction->results[0]);
    add_value(describer, instruction->results[1]);
    add_type(describer, instruction->type);
    add_method(describer, instruction->method);
    add_shape(describer, instruction->shape);
}

static void add_likelihoods(Describer *describer, const IrBlock *block) {
    const IrHint *hint = block->last->hint;
    add(describer, (hint != NULL) << 1 | never_ran(describer->function, block));
    for (uint32_t i = 0; hint && i < hint->count; i++)
        add(describer, hint->outcomes[i].weight);
}

static uint64_t region_number(const IrRegion *region) {
    return region ? region->index + 1 : 0;
}

void codegen_describe(Text *description, const IrFunction *function, Tier tier) {
    Describer describer = {.text = description, .function = function};
    describer.numbers = memory_allocate(function->values.count * sizeof(uint32_t));
    add_method(&describer, function->method);
    add(&describer, (uint64_t)function->method->attributes << 8 | method_context_kind(function->method));
    add_type(&describer, function->method->owner);
    add_shape(&describer, function->shape);
    for (uint32_t i = 0; i < function->shape->parameter_count; i++)
        add_value(&describer, function->parameters[i]);
    ARRAY_EACH (entry, &function->regions) {
        const IrRegion *region = *entry;
        add(&describer, region_number(region->parent) << 32 | region->kind << 1 | region->unwraps);
        add(&describer, (uint64_t)region->handler->index << 32 | (region->filter ? region->filter->index : 0));
        add_type(&describer, region->type);
    }
    IR_EACH_BLOCK (block, function) {
        add(&describer, region_number(block->region) << 32 | region_number(block->filter_of));
        IR_EACH_INSTRUCTION (instruction, block)
            add_instruction(&describer, instruction);
        add(&describer, block->successors.count);
        ARRAY_EACH (successor, &block->successors)
            add(&describer, (*successor)->index);
        if (tier == TIER_OPTIMISED)
            add_likelihoods(&describer, block);
    }
    for (uint32_t i = 0; function->variables && i < function->variables->count; i++)
        add_value(&describer, function->variables->items[i].slot);
    debug_describe(description, function);
    free(describer.numbers);
}

/* The fast paths may, and so does linking a FrameRecord. */
bool codegen_uses_thread_locals(const IrFunction *function, Tier tier) {
    IR_EACH_BLOCK (block, function)
        if (block->filter_of)
            return true;
    return tier == TIER_OPTIMISED;
}
