/* Works from the top down, in rounds. Each round inlines the calls that the function has at its start, and the trivial
 * calls that those bring in; simplifying then removes the calls that constant arguments have made dead, and makes
 * virtual calls direct, before the next round judges what is left. */
#include "opt/inline.h"

#include "opt/clone.h"
#include "opt/graph.h"
#include "opt/passes.h"

/* A callee is inlined when its cost exceeds that of the call by no more than the allowance. */
typedef struct Policy {
    uint32_t rounds;
    uint32_t il_limit; /* a larger callee is not even translated, unless it asks to be inlined */
    uint32_t allowance;
    uint32_t allowance_in_loop;
    uint32_t allowance_on_request;
    uint32_t for_constant;   /* added for each such argument */
    uint32_t for_local;      /* the address of a slot, or an object of known type: may be split or devirtualised */
    uint32_t growth;         /* of the whole function, past which only trivial calls are inlined */
    uint32_t growth_in_loop; /* also on request */
} Policy;

static const Policy policies[] = {
    [OPT_COLD] = {2, 40, 2, 2, 12, 1, 3, 200, 300},
    [OPT_HOT] = {8, 400, 24, 110, LARGEST_CALLEE_COST, 6, 25, 500, 2500},
};

enum {
    TRIVIAL_ALLOWANCE = 2,
    TRIVIAL_IL_LIMIT = 40,
    DEEPEST_NESTING = 8,
    MOST_TRIVIAL_CALLS_IN_ONE = 64,
    LARGEST_IL = 4000
};

/* A block that is still to be searched for calls. */
typedef struct Site {
    IrBlock *block;
    uint32_t nesting; /* of the callees that this round has put it in */
    bool in_loop;
    bool is_rare;
} Site;

typedef struct Inliner {
    Callees *callees;
    IrFunction *function;
    const Policy *policy;
    Arena scratch;
    ARRAY(Site) sites;
    uint32_t growth;
    uint32_t nested_count; /* since the last call of the function's own was inlined */
    bool changed;
} Inliner;

static bool asks_for_inlining(const Method *method) {
    return method->implementation_attributes & MD_IMPL_AGGRESSIVE_INLINING;
}

static bool takes_only_trivial(const Site *site) {
    return site->nesting > 0 || site->is_rare;
}

static uint32_t argument_bonus(const Inliner *inliner, const IrInstruction *call) {
    uint32_t bonus = 0;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        const IrValueInfo *info = ir_value(inliner->function, call->operands[i]);
        if (info->kind == VALUE_CONSTANT)
            bonus += inliner->policy->for_constant;
        else if (info->kind == VALUE_SLOT || (info->kind == VALUE_REGISTER && info->is_exact))
            bonus += inliner->policy->for_local;
    }
    return MIN(bonus, 2 * inliner->policy->for_local);
}

static uint32_t allowance(const Inliner *inliner, const Site *site, const IrInstruction *call, const Callee *callee) {
    const Policy *policy = inliner->policy;
    bool is_requested = asks_for_inlining(call->method);
    if (takes_only_trivial(site) ||
        inliner->growth > (site->in_loop || is_requested ? policy->growth_in_loop : policy->growth))
        return TRIVIAL_ALLOWANCE;
    uint32_t allowed = (site->in_loop ? policy->allowance_in_loop : policy->allowance) + argument_bonus(inliner, call);
    /* Beside a loop or a handler, the call itself costs little. */
    if (callee->has_loop || callee->body->regions.count)
        allowed /= 2;
    return is_requested ? MAX(allowed, policy->allowance_on_request) : allowed;
}

static bool should_inline(const Inliner *inliner, const Site *site, const IrInstruction *call, const Callee *callee) {
    if (!callee->can_be_inlined || callee->body->shape != call->shape || call->method == inliner->function->method ||
        (callee->body->regions.count && site->block->filter_of))
        return false;
    if (site->nesting >= DEEPEST_NESTING || (site->nesting > 0 && inliner->nested_count >= MOST_TRIVIAL_CALLS_IN_ONE))
        return false;
    return callee->cost <= instruction_cost(call) + allowance(inliner, site, call, callee);
}

static void inline_call(Inliner *inliner, Site site, IrInstruction *call, const Callee *callee) {
    IrFunction *function = inliner->function;
    uint32_t first_new = function->blocks.count;
    inliner->growth += callee->cost - MIN(callee->cost, instruction_cost(call));
    inliner->nested_count = site.nesting ? inliner->nested_count + 1 : 0;
    clone_into_call(function, site.block, call, callee->body);
    site.block = ARRAY_LAST(&function->blocks);
    ARRAY_PUSH(&inliner->scratch, &inliner->sites, site);
    site.nesting++;
    for (uint32_t index = function->blocks.count - 1; index-- > first_new;) {
        site.block = function->blocks.items[index];
        ARRAY_PUSH(&inliner->scratch, &inliner->sites, site);
    }
}

static const Callee *find_callee(Inliner *inliner, const Site *site, const IrInstruction *call) {
    if (call->operation != IR_CALL || (call->flags & (IR_TAIL | IR_DISPENSABLE)))
        return NULL;
    uint32_t il_limit = asks_for_inlining(call->method) ? LARGEST_IL : inliner->policy->il_limit;
    return callees_find(inliner->callees, call->method, takes_only_trivial(site) ? TRIVIAL_IL_LIMIT : il_limit);
}

static void search(Inliner *inliner, Site site) {
    for (IrInstruction *call = site.block->first; call; call = call->next) {
        const Callee *callee = find_callee(inliner, &site, call);
        if (!callee)
            continue;
        if (callee->never_returns && call->next->operation != IR_UNREACHABLE)
            graph_end_block_after(inliner->function, site.block, call);
        else if (should_inline(inliner, &site, call, callee))
            inline_call(inliner, site, call, callee);
        else
            continue;
        inliner->changed = true;
        return;
    }
}

/* Whether the block calls a method that only throws, which then ends it. */
static bool calls_thrower(Inliner *inliner, IrBlock *block) {
    for (const IrInstruction *call = block->first; call; call = call->next) {
        const Callee *callee = find_callee(inliner, &(Site){.is_rare = true}, call);
        if (callee && callee->never_returns)
            return true;
    }
    return false;
}

static bool run_round(Inliner *inliner) {
    IrFunction *function = inliner->function;
    Graph graph = graph_analyse(&inliner->scratch, function);
    const bool *in_loop = graph_find_loops(&inliner->scratch, &graph);
    bool *is_rare = graph_find_throwing_paths(&inliner->scratch, function);
    uint32_t count = function->blocks.count;
    for (uint32_t i = 1; i < count; i++)
        is_rare[i] |= graph.nodes[i].is_handler || is_rare[graph.nodes[i].dominator] ||
                      calls_thrower(inliner, function->blocks.items[i]);
    /* The last are searched first, so loops have the first claim on growth. */
    for (int loops = false; loops <= true; loops++) {
        for (uint32_t i = count; i-- > 0;) {
            if (in_loop[i] == loops)
                ARRAY_PUSH(&inliner->scratch, &inliner->sites,
                           (Site){function->blocks.items[i], 0, in_loop[i], is_rare[i]});
        }
    }
    inliner->changed = false;
    while (inliner->sites.count)
        search(inliner, ARRAY_POP(&inliner->sites));
    return inliner->changed;
}

void inline_calls(Callees *callees, IrFunction *function, OptLevel level) {
    Inliner inliner = {.callees = callees, .function = function, .policy = &policies[level]};
    uint32_t round = 0;
    for (; round < inliner.policy->rounds && run_round(&inliner); round++) {
        passes_verify(function, "inlining");
        passes_simplify(function, level);
    }
    /* The body was first simplified as cold code. */
    if (round == 0 && level == OPT_HOT)
        passes_simplify(function, level);
    arena_free(&inliner.scratch);
}
