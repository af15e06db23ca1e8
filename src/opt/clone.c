#include "opt/clone.h"

#include "opt/graph.h"

/* A damaged profile could otherwise multiply up to infinity. */
#define MOST_RUNS 1e15F

typedef struct Cloner {
    const IrFunction *source;
    IrFunction *target;
    IrValue *values;       /* the target's for each of the source's, once it is needed */
    uint32_t first_block;  /* the copy of the source's entry */
    uint32_t first_region; /* likewise */
    const IrBlock *site;   /* whose region and filter the copy lies in; NULL for a whole function */
} Cloner;

static IrValue clone_value(Cloner *cloner, IrValue value) {
    if (value == IR_NO_VALUE || cloner->values[value] != IR_NO_VALUE)
        return cloner->values[value];
    IrFunction *target = cloner->target;
    const IrValueInfo *info = ir_value(cloner->source, value);
    if (info->kind == VALUE_HANDLE)
        return cloner->values[value] = ir_handle(target, *info->handle);
    ARRAY_PUSH(&target->arena, &target->values, *info);
    return cloner->values[value] = target->values.count - 1;
}

static IrBlock *cloned_block(const Cloner *cloner, const IrBlock *block) {
    return block ? cloner->target->blocks.items[cloner->first_block + block->index] : NULL;
}

static IrRegion *cloned_region(const Cloner *cloner, const IrRegion *region, IrRegion *outside) {
    return region ? cloner->target->regions.items[cloner->first_region + region->index] : outside;
}

static void clone_regions(Cloner *cloner) {
    ARRAY_EACH (region, &cloner->source->regions)
        ir_region_new(cloner->target, (*region)->kind, NULL);
    ARRAY_EACH (item, &cloner->source->regions) {
        const IrRegion *region = *item;
        IrRegion *copy = cloned_region(cloner, region, NULL);
        copy->parent = cloned_region(cloner, region->parent, cloner->site ? cloner->site->region : NULL);
        copy->unwraps = region->unwraps;
        copy->type = region->type;
        copy->filter = cloned_block(cloner, region->filter);
        copy->handler = cloned_block(cloner, region->handler);
    }
}

/* The site gets its share of what the callee did for all its callers. */
static float cloned_runs(const Cloner *cloner, const IrBlock *block) {
    if (!cloner->site)
        return block->runs;
    float share = ir_has_runs(cloner->source) ? block->runs / cloner->source->blocks.items[0]->runs : 1;
    return MIN(cloner->site->runs * share, MOST_RUNS);
}

/* Inlined code takes the IL offset of its `call`. */
static void clone_block(Cloner *cloner, const IrBlock *block, const IrInstruction *call) {
    IrBlock *copy = cloned_block(cloner, block);
    copy->runs = cloned_runs(cloner, block);
    copy->region = cloned_region(cloner, block->region, cloner->site ? cloner->site->region : NULL);
    copy->filter_of = cloned_region(cloner, block->filter_of, cloner->site ? cloner->site->filter_of : NULL);
    ARRAY_EACH (successor, &block->successors)
        ARRAY_PUSH(&cloner->target->arena, &copy->successors, cloned_block(cloner, *successor));
    IrBuilder builder = {.function = cloner->target, .block = copy};
    for (const IrInstruction *original = block->first; original; original = original->next) {
        builder.il_offset = (call ? call : original)->il_offset;
        IrInstruction *instruction = ir_insert(&builder, *original, original->operands, original->operand_count);
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            instruction->operands[i] = clone_value(cloner, instruction->operands[i]);
        for (uint32_t i = 0; i < COUNT_OF(instruction->results); i++)
            instruction->results[i] = clone_value(cloner, instruction->results[i]);
    }
}

static void clone_body(Cloner *cloner, const IrInstruction *call) {
    while (cloner->target->blocks.count < cloner->first_block + cloner->source->blocks.count)
        ir_block_new(cloner->target, NULL, NULL);
    clone_regions(cloner);
    IR_EACH_BLOCK (block, cloner->source)
        clone_block(cloner, block, call);
    free(cloner->values);
}

IrFunction *clone_function(const IrFunction *function) {
    IrFunction *copy = ir_function_new(function->method, function->shape);
    copy->must_keep_frame = function->must_keep_frame;
    if (function->failure)
        copy->failure = arena_copy(&copy->arena, function->failure, sizeof *function->failure);
    Cloner cloner = {
        .source = function, .target = copy, .values = memory_allocate(function->values.count * sizeof(IrValue))};
    for (uint32_t i = 0; i < function->shape->parameter_count; i++) {
        cloner.values[function->parameters[i]] = copy->parameters[i];
        *ir_value(copy, copy->parameters[i]) = *ir_value(function, function->parameters[i]);
    }
    clone_body(&cloner, NULL);
    return copy;
}

void clone_in_place(IrFunction *function) {
    IrFunction *copy = clone_function(function);
    IrFunction old = *function;
    *function = *copy;
    *copy = old;
    ir_function_free(copy);
}

/* A move carries a parameter's static type over to its argument. */
static void bind_parameters(Cloner *cloner, IrBuilder *builder, const IrInstruction *call) {
    for (uint32_t i = 0; i < call->operand_count; i++) {
        IrValue parameter = cloner->source->parameters[i], argument = call->operands[i];
        const IrValueInfo *given = ir_value(cloner->target, argument);
        if (given->kind == VALUE_REGISTER && !given->static_type && ir_value(cloner->source, parameter)->static_type)
            ir_move(builder, clone_value(cloner, parameter), argument);
        else
            cloner->values[parameter] = argument;
    }
}

/* The call's results stay temporaries, with their facts, however many returns there are. */
static void connect_returns(IrFunction *function, uint32_t first_block, const IrInstruction *call, IrBlock *rest) {
    IrBuilder builder = {.function = function, .block = rest, .before = rest->first, .il_offset = call->il_offset};
    IrValue carriers[COUNT_OF(call->results)] = {0};
    for (uint32_t i = 0; i < COUNT_OF(carriers); i++) {
        if (call->results[i] == IR_NO_VALUE)
            continue;
        carriers[i] = ir_register(function, ir_type(function, call->results[i]));
        ir_move(&builder, call->results[i], carriers[i]);
    }
    builder.before = NULL;
    for (uint32_t index = first_block; index < rest->index; index++) {
        builder.block = function->blocks.items[index];
        IrInstruction *last = builder.block->last;
        if (last->operation != IR_RETURN)
            continue;
        ir_remove(builder.block, last);
        for (uint32_t i = 0; i < last->operand_count; i++) {
            if (carriers[i] != IR_NO_VALUE)
                ir_move(&builder, carriers[i], last->operands[i]);
        }
        ir_jump(&builder, rest);
    }
}

void clone_into_call(IrFunction *function, IrBlock *block, IrInstruction *call, const IrFunction *callee) {
    Cloner cloner = {.source = callee,
                     .target = function,
                     .values = memory_allocate(callee->values.count * sizeof(IrValue)),
                     .first_block = function->blocks.count,
                     .first_region = function->regions.count,
                     .site = block};
    IrBuilder builder = {.function = function, .block = block, .before = call, .il_offset = call->il_offset};
    bind_parameters(&cloner, &builder, call);
    clone_body(&cloner, call);

    IrBlock *rest = graph_split_at(function, block, call);
    builder.before = NULL;
    ir_jump(&builder, function->blocks.items[cloner.first_block]);
    connect_returns(function, cloner.first_block, call, rest);
}
