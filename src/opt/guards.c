#include "opt/guards.h"

#include "opt/graph.h"
#include "opt/passes.h"
#include "types/cast.h"
#include "types/dispatch.h"
#include "types/sharing.h"

/* With few targets, all get a test. Among more, only those that cost less than the call would. */
enum { FEW_TARGETS = 3, MOST_TARGETS = 16, MOST_TRIVIAL_GUARDS = 2, TRIVIAL_COST = 16, TRIVIAL_IL_SIZE = 24 };
/* A recorded target must take this part of the calls that fail the earlier tests, which all pay for its own. */
enum { MOST_RECORDED_GUARDS = 4, LEAST_PERCENT_OF_REST = 24, LEAST_PERCENT_OF_ALL = 3 };

typedef struct Guard {
    Type *receiver; /* NULL for a delegate, whose code pointer is tested instead */
    Method *target;
    bool is_open;    /* a delegate of a static method, which does not get the first argument */
    uint32_t weight; /* as in its IrOutcome */
} Guard;

typedef struct Guards {
    Guard items[MOST_TARGETS];
    uint32_t count;
    uint64_t total_weight; /* also of the targets that get no test; 0 when they are guesses */
} Guards;

typedef struct Site {
    IrInstruction *call;
    const IrInstruction *find; /* NULL for a delegate */
    IrValue delegate;          /* IR_NO_VALUE when it is not at hand */
} Site;

static bool is_trivial(Callees *callees, Method *method) {
    const Callee *callee = callees_find(callees, method, TRIVIAL_IL_SIZE);
    if (!callee || !callee->can_be_inlined || callee->is_recursive || callee->cost > TRIVIAL_COST)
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
    const IrInstruction *source = call->previous;
    while (source && source->results[0] != call->operands[call->operand_count - 1])
        source = source->previous;
    if (call->type) {
        bool is_member = source && source->operation == IR_LOAD && source->alias == ALIAS_FIELD;
        return (Site){.call = call, .delegate = is_member ? source->operands[0] : IR_NO_VALUE};
    }
    bool is_find = source && (source->operation == IR_FIND_VIRTUAL || source->operation == IR_FIND_DYNAMIC);
    if (is_find && source->method && source->operands[0] == call->operands[0])
        return (Site){.call = call, .find = source};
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
                guards.items[guards.count++] = (Guard){.receiver = receivers[i], .target = method_for_object(target)};
        }
    } else if (site.call && !site.find && !type_has(site.call->type, TRAIT_PLACEHOLDER)) {
        Method *targets[MOST_TARGETS];
        guards.count = oracle->list_delegate_targets(oracle->context, site.call->type, targets, MOST_TARGETS);
        for (uint32_t i = 0; i < guards.count; i++)
            guards.items[i] = (Guard){.target = targets[i]};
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

/* The one class or interface of the receiver that shared code can mean by `declarer`, or NULL. */
static Type *only_instantiation(Type *receiver, const Type *declarer) {
    for (Type *ancestor = receiver; ancestor; ancestor = ancestor->parent)
        if (ancestor->canonical == declarer->canonical)
            return ancestor;
    Type *found = NULL;
    TypeList interfaces = type_interfaces(receiver);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        if (type_definition(interfaces.items[i]) != type_definition(declarer->canonical))
            continue;
        if (found)
            return NULL;
        found = interfaces.items[i];
    }
    return found && found->canonical == declarer->canonical ? found : NULL;
}

static Guard guard_for_receiver(Method *method, Type *receiver) {
    if (type_may_cast_to(receiver, method->owner) == CERTAINLY_NOT || type_has(receiver, TRAIT_DYNAMIC_CASTABLE))
        return (Guard){0};
    if (method->traits & TRAIT_PLACEHOLDER) {
        Error ignored;
        bool is_plain = receiver->kind == TYPE_NAMED && !method->argument_count;
        Type *declarer = is_plain ? only_instantiation(receiver, method->owner) : NULL;
        method = declarer ? method_from_definition(declarer, method->token, &ignored) : NULL;
    }
    Method *target = method ? type_dispatch_certain(receiver, method) : NULL;
    if (!target || method_is_abstract(target))
        return (Guard){0};
    return (Guard){.receiver = receiver, .target = method_for_object(target)};
}

static bool lacks_only_first_parameter(const Shape *shape, const Shape *whole, Loader *loader) {
    Shape rest = *whole;
    rest.parameters++;
    rest.parameter_count--;
    return abi_intern_shape(loader, rest) == shape;
}

/* The address of code that learns its instantiation from `this` does not tell which one a delegate calls. */
static Guard guard_for_delegate(Site site, Method *target) {
    Error ignored;
    target = method_for_object(target);
    const Shape *shape = abi_entry_shape(target, &ignored);
    if (!shape || method_context_kind(target) == CONTEXT_THIS)
        return (Guard){0};
    if (shape == site.call->shape)
        return (Guard){.target = target};
    bool is_open = site.delegate != IR_NO_VALUE && method_is_static(target) &&
                   lacks_only_first_parameter(shape, site.call->shape, type_loader(target->owner));
    return is_open ? (Guard){.target = target, .is_open = true} : (Guard){0};
}

static Guards recorded_guards(Site site) {
    const IrHint *hint = site.call->hint;
    Guards guards = {0};
    for (uint32_t i = 0; i < hint->count; i++)
        guards.total_weight += hint->outcomes[i].weight;
    uint64_t rest = guards.total_weight;
    for (uint32_t i = 0; i < hint->count && guards.count < MOST_RECORDED_GUARDS; i++) {
        const IrOutcome *outcome = &hint->outcomes[i];
        Guard guard = {0};
        if (site.find && outcome->receiver)
            guard = guard_for_receiver(site.find->method, outcome->receiver);
        else if (!site.find && outcome->target)
            guard = guard_for_delegate(site, outcome->target);
        uint64_t percent = 100 * (uint64_t)outcome->weight;
        if (!guard.target || percent <= LEAST_PERCENT_OF_REST * rest ||
            percent <= LEAST_PERCENT_OF_ALL * guards.total_weight)
            continue;
        guard.weight = outcome->weight;
        guards.items[guards.count++] = guard;
        rest -= guard.weight;
    }
    return guards;
}

/* Ends the builder's block with a copy of the call that goes to `code`. `guard` is NULL for the last resort. */
static void call_and_join(IrBuilder *builder, const IrInstruction *call, const Guard *guard, IrValue code,
                          const IrValue *joined, IrBlock *rest) {
    bool is_open = guard && guard->is_open;
    IrInstruction *copy = ir_insert(builder, *call, call->operands + is_open, call->operand_count - is_open);
    copy->operands[copy->operand_count - 1] = code;
    copy->type = NULL;
    copy->hint = NULL;
    if (is_open)
        copy->shape = abi_entry_shape(guard->target, &(Error){0});
    for (size_t i = 0; i < COUNT_OF(call->results); i++) {
        if (call->results[i] == IR_NO_VALUE)
            continue;
        copy->results[i] = ir_register(builder->function, ir_type(builder->function, call->results[i]));
        ir_move(builder, joined[i], copy->results[i]);
    }
    ir_jump(builder, rest);
}

/* See runtime/delegate.h. */
static IrValue load_tested(IrBuilder *builder, Site site, const Guard *guard) {
    if (site.find)
        return ir_load(builder, SCALAR_INT64, site.call->operands[0], 0, ALIAS_HEADER);
    if (!guard->is_open)
        return site.call->operands[site.call->operand_count - 1];
    const Field *field = type_find_field(loader_known(type_loader(site.call->type), KNOWN_DELEGATE), "_methodPtrAux");
    return ir_load(builder, SCALAR_INT64, site.delegate, (int32_t)(OBJECT_DATA_OFFSET + field->offset), ALIAS_FIELD);
}

/* Shares the runs of a test's block between its two successors. */
static void weigh_test(IrBlock *block, const Guard *guard, uint64_t weight_of_both) {
    IrHint *hint = loader_allocate(type_loader(guard->target->owner), sizeof *hint + 2 * sizeof(IrOutcome));
    hint->count = 2;
    hint->outcomes[0].weight = guard->weight;
    hint->outcomes[1].weight = (uint32_t)MIN(weight_of_both - guard->weight, UINT32_MAX);
    block->last->hint = hint;
    for (uint32_t i = 0; i < hint->count; i++)
        block->successors.items[i]->runs = block->runs * ((float)hint->outcomes[i].weight / (float)weight_of_both);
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
    uint64_t weight_left = guards->total_weight;
    for (const Guard *guard = guards->items; guard != guards->items + guards->count; guard++) {
        IrBlock *matched = ir_block_beside(&builder);
        IrBlock *other = ir_block_beside(&builder);
        IrValue entry = ir_handle(function, (IrHandle){.kind = HANDLE_ENTRY, .method = guard->target});
        IrValue tested = load_tested(&builder, site, guard);
        ir_branch(&builder, IR_EQUAL, tested, site.find ? ir_type_value(&builder, guard->receiver) : entry, matched,
                  other);
        if (weight_left)
            weigh_test(builder.block, guard, weight_left);
        weight_left -= guard->weight;
        builder.block = matched;
        call_and_join(&builder, call, guard, entry, joined, rest);
        builder.block = other;
    }
    /* The search moves behind the tests, and the first one dies. */
    IrValue code = site.find ? ir_emit(&builder, IR_INT64, *site.find, site.find->operands, site.find->operand_count)
                             : call->operands[call->operand_count - 1];
    call_and_join(&builder, call, NULL, code, joined, rest);
    return rest;
}

static bool has_candidate(Callees *callees, const IrFunction *function, const CallOracle *oracle) {
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            if (block->last->operation != IR_UNREACHABLE && choose_guards(callees, oracle, site_of(instruction)).count)
                return true;
    return false;
}

bool guard_possible_targets(Callees *callees, IrFunction *function, const CallOracle *oracle) {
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

bool guard_recorded_targets(IrFunction *function) {
    uint32_t count = function->blocks.count;
    for (uint32_t i = 0; i < count; i++) {
        IrBlock *block = function->blocks.items[i];
        for (IrInstruction *at = graph_is_hot(function, block) ? block->first : NULL; at;) {
            Site site = at->hint ? site_of(at) : (Site){0};
            Guards guards = site.call ? recorded_guards(site) : (Guards){0};
            if (guards.count)
                block = guard_call(function, block, site, &guards);
            at = guards.count ? block->first : at->next;
        }
    }
    return function->blocks.count != count;
}
