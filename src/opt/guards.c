#include "opt/guards.h"

#include "opt/graph.h"
#include "opt/passes.h"
#include "types/dispatch.h"

/* With few targets, all get a test. Among more, only those that cost less than the call would. */
enum { FEW_TARGETS = 3, MOST_TARGETS = 16, MOST_TRIVIAL_GUARDS = 2, TRIVIAL_COST = 16, TRIVIAL_IL_SIZE = 24 };

typedef struct Guard {
    Type *receiver; /* NULL for a delegate, whose code pointer is tested instead */
    Method *target;
} Guard;

typedef struct Guards {
    Guard items[MOST_TARGETS];
    uint32_t count;
} Guards;

typedef struct Site {
    IrInstruction *call;
    const IrInstruction *find; /* NULL for a delegate */
} Site;

static bool is_trivial(Callees *callees, Method *method) {
    const Callee *callee = callees_find(callees, method, TRIVIAL_IL_SIZE);
    if (!callee || !callee->can_be_inlined || callee->cost > TRIVIAL_COST)
        return false;
    IR_EACH_BLOCK (block, callee->body)
        IR_EACH_INSTRUCTION (instruction, block)
            if (instruction->operation == IR_CALL_INDIRECT)
                return false;
    return true;
}

static Site site_of(IrInstruction *call) {
    if (call->operation != IR_CALL_INDIRECT || (call->flags & IR_TAIL) || call->operand_count < 2)
        return (Site){0};
    if (call->type)
        return (Site){call, NULL};
    for (const IrInstruction *find = call->previous; find; find = find->previous) {
        if (find->results[0] != call->operands[call->operand_count - 1])
            continue;
        bool is_find = find->operation == IR_FIND_VIRTUAL || find->operation == IR_FIND_DYNAMIC;
        return is_find && find->method && find->operands[0] == call->operands[0] ? (Site){call, find} : (Site){0};
    }
    return (Site){0};
}

static Guards possible_guards(const CallOracle *oracle, Site site) {
    Guards guards = {0};
    if (site.find && !(site.find->method->traits & TRAIT_PLACEHOLDER)) {
        Type *receivers[MOST_TARGETS];
        uint32_t count = oracle->list_receivers(oracle->context, site.find->method, receivers, MOST_TARGETS);
        for (uint32_t i = 0; i < count; i++) {
            Method *target = type_dispatch_certain(receivers[i], site.find->method);
            if (target)
                guards.items[guards.count++] = (Guard){receivers[i], method_for_object(target)};
        }
    } else if (site.call && !site.find && !type_has(site.call->type, TRAIT_PLACEHOLDER)) {
        Method *targets[MOST_TARGETS];
        guards.count = oracle->list_delegate_targets(oracle->context, site.call->type, targets, MOST_TARGETS);
        for (uint32_t i = 0; i < guards.count; i++)
            guards.items[i] = (Guard){NULL, targets[i]};
    }
    return guards;
}

static Guards choose_guards(Callees *callees, const CallOracle *oracle, Site site) {
    Guards possible = possible_guards(oracle, site);
    Guards chosen = {0};
    for (uint32_t i = 0; i < possible.count; i++)
        if (is_trivial(callees, possible.items[i].target))
            chosen.items[chosen.count++] = possible.items[i];
    for (uint32_t i = 0; possible.count <= FEW_TARGETS && i < possible.count; i++)
        if (!is_trivial(callees, possible.items[i].target))
            chosen.items[chosen.count++] = possible.items[i];
    /* Nothing tells which of many trivial ones is likely. */
    return possible.count <= FEW_TARGETS || chosen.count <= MOST_TRIVIAL_GUARDS ? chosen : (Guards){0};
}

/* Ends the builder's block with a copy of the call that goes to `code`. */
static void call_and_join(IrBuilder *builder, const IrInstruction *call, IrValue code, const IrValue *joined,
                          IrBlock *rest) {
    IrInstruction *copy = ir_insert(builder, *call, call->operands, call->operand_count);
    copy->operands[copy->operand_count - 1] = code;
    copy->type = NULL;
    for (size_t i = 0; i < COUNT_OF(call->results); i++) {
        if (call->results[i] == IR_NO_VALUE)
            continue;
        copy->results[i] = ir_register(builder->function, ir_type(builder->function, call->results[i]));
        ir_move(builder, joined[i], copy->results[i]);
    }
    ir_jump(builder, rest);
}

/* Returns the block that holds what followed the call. */
static IrBlock *guard_call(IrFunction *function, IrBlock *block, Site site, const Guards *guards) {
    const IrInstruction *call = site.call;
    IrBlock *rest = graph_split_at(function, block, site.call);
    IrBuilder builder = {.function = function, .block = rest, .before = rest->first, .il_offset = call->il_offset};
    IrValue joined[COUNT_OF(call->results)] = {IR_NO_VALUE};
    for (size_t i = 0; i < COUNT_OF(joined); i++) {
        if (call->results[i] == IR_NO_VALUE)
            continue;
        joined[i] = ir_register(function, ir_type(function, call->results[i]));
        ir_move(&builder, call->results[i], joined[i]);
    }
    builder.block = block;
    builder.before = NULL;
    IrValue code = call->operands[call->operand_count - 1];
    IrValue tested = site.find ? ir_load(&builder, SCALAR_INT64, call->operands[0], 0, ALIAS_HEADER) : code;
    for (const Guard *guard = guards->items; guard != guards->items + guards->count; guard++) {
        IrBlock *matched = ir_block_beside(&builder);
        IrBlock *other = ir_block_beside(&builder);
        IrValue entry = ir_handle(function, (IrHandle){.kind = HANDLE_ENTRY, .method = guard->target});
        ir_branch(&builder, IR_EQUAL, tested, site.find ? ir_type_value(&builder, guard->receiver) : entry, matched,
                  other);
        builder.block = matched;
        call_and_join(&builder, call, entry, joined, rest);
        builder.block = other;
    }
    /* The search moves behind the tests, and the first one dies. */
    if (site.find)
        code = ir_emit(&builder, IR_INT64, *site.find, site.find->operands, site.find->operand_count);
    call_and_join(&builder, call, code, joined, rest);
    return rest;
}

static bool has_candidate(Callees *callees, const IrFunction *function, const CallOracle *oracle) {
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            if (block->last->operation != IR_UNREACHABLE && choose_guards(callees, oracle, site_of(instruction)).count)
                return true;
    return false;
}

bool guard_calls(Callees *callees, IrFunction *function, const CallOracle *oracle) {
    if (!has_candidate(callees, function, oracle))
        return false;
    /* In normal form the operands of the search keep their values until the call. */
    passes_simplify(function, OPT_HOT);
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++) {
        IrBlock *block = function->blocks.items[i];
        for (IrInstruction *at = block->last->operation == IR_UNREACHABLE ? NULL : block->first; at;) {
            Site site = site_of(at);
            Guards guards = choose_guards(callees, oracle, site);
            if (guards.count)
                block = guard_call(function, block, site, &guards);
            at = guards.count ? block->first : at->next;
        }
    }
    return true;
}
