#include "opt/guards.h"

#include "opt/graph.h"
#include "opt/passes.h"
#include "types/dispatch.h"

/* With few receivers, all get a test. Among more, only those whose method costs less than the call would. */
enum { FEW_RECEIVERS = 3, MOST_RECEIVERS = 16, MOST_TRIVIAL_GUARDS = 2, TRIVIAL_COST = 10, TRIVIAL_IL_SIZE = 32 };

typedef struct Guard {
    Type *type;
    Method *target;
} Guard;

typedef struct Guards {
    Guard items[FEW_RECEIVERS];
    uint32_t count;
} Guards;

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

static Guards choose_guards(Callees *callees, const ReceiverOracle *oracle, const IrInstruction *find) {
    Guards guards = {0};
    Method *method = find->method;
    bool is_find = find->operation == IR_FIND_VIRTUAL || find->operation == IR_FIND_DYNAMIC;
    if (!is_find || !method || (method->traits & TRAIT_PLACEHOLDER))
        return guards;
    Type *receivers[MOST_RECEIVERS];
    uint32_t count = oracle->list(oracle->context, method, receivers, MOST_RECEIVERS);
    for (uint32_t i = 0; i < count; i++) {
        Method *target = type_dispatch_certain(receivers[i], method);
        if (!target || (count > FEW_RECEIVERS && !is_trivial(callees, target)))
            continue;
        /* Nothing tells which of many trivial ones is likely. */
        if (count > FEW_RECEIVERS && guards.count == MOST_TRIVIAL_GUARDS)
            return (Guards){0};
        guards.items[guards.count++] = (Guard){receivers[i], method_for_object(target)};
    }
    return guards;
}

static IrInstruction *call_through(const IrInstruction *find) {
    for (IrInstruction *call = find->next; call; call = call->next)
        if (call->operation == IR_CALL_INDIRECT && call->operands[call->operand_count - 1] == find->results[0])
            return call->operands[0] == find->operands[0] && !(call->flags & IR_TAIL) ? call : NULL;
    return NULL;
}

/* Ends the builder's block with a copy of the call that goes to `code`. */
static void call_and_join(IrBuilder *builder, const IrInstruction *call, IrValue code, const IrValue *joined,
                          IrBlock *rest) {
    IrInstruction *copy = ir_insert(builder, *call, call->operands, call->operand_count);
    copy->operands[copy->operand_count - 1] = code;
    for (size_t i = 0; i < COUNT_OF(call->results); i++) {
        if (call->results[i] == IR_NO_VALUE)
            continue;
        copy->results[i] = ir_register(builder->function, ir_type(builder->function, call->results[i]));
        ir_move(builder, joined[i], copy->results[i]);
    }
    ir_jump(builder, rest);
}

/* Returns the block that holds what followed the call. */
static IrBlock *guard_call(IrFunction *function, IrBlock *block, const IrInstruction *find, IrInstruction *call,
                           const Guards *guards) {
    IrBlock *rest = graph_split_at(function, block, call);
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
    IrValue type = ir_load(&builder, SCALAR_INT64, call->operands[0], 0, ALIAS_HEADER);
    for (const Guard *guard = guards->items; guard != guards->items + guards->count; guard++) {
        IrBlock *matched = ir_block_beside(&builder);
        IrBlock *other = ir_block_beside(&builder);
        ir_branch(&builder, IR_EQUAL, type, ir_type_value(&builder, guard->type), matched, other);
        builder.block = matched;
        call_and_join(&builder, call, ir_handle(function, (IrHandle){.kind = HANDLE_ENTRY, .method = guard->target}),
                      joined, rest);
        builder.block = other;
    }
    call_and_join(&builder, call, ir_emit(&builder, IR_INT64, *find, find->operands, find->operand_count), joined,
                  rest);
    return rest;
}

static bool has_candidate(Callees *callees, const IrFunction *function, const ReceiverOracle *oracle) {
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            if (block->last->operation != IR_UNREACHABLE && choose_guards(callees, oracle, instruction).count)
                return true;
    return false;
}

bool guard_calls(Callees *callees, IrFunction *function, const ReceiverOracle *oracle) {
    if (!has_candidate(callees, function, oracle))
        return false;
    /* In normal form the operands of the search keep their values until the call. */
    passes_simplify(function, OPT_HOT);
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++) {
        IrBlock *block = function->blocks.items[i];
        for (IrInstruction *find = block->last->operation == IR_UNREACHABLE ? NULL : block->first; find;) {
            Guards guards = choose_guards(callees, oracle, find);
            IrInstruction *call = guards.count ? call_through(find) : NULL;
            if (call)
                block = guard_call(function, block, find, call, &guards);
            find = call ? block->first : find->next;
        }
    }
    return true;
}
