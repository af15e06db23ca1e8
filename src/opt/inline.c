/* Works from the top down, in rounds. Each round inlines the calls that the function has at its start, and the trivial
 * calls that those bring in; simplifying then removes the calls that constant arguments have made dead, and makes
 * virtual calls direct, before the next round judges what is left. With a profile, a round first makes direct calls
 * of the targets that were seen. */
#include "opt/inline.h"

#include "opt/clone.h"
#include "opt/graph.h"
#include "opt/guards.h"
#include "opt/passes.h"

/* How much a call's speed matters, which a profile tells or else the shape of the code. */
typedef enum Urgency {
    URGENCY_RARE,   /* in a handler, or on the way to a throw */
    URGENCY_COLD,   /* in code that is compiled for size */
    URGENCY_SELDOM, /* in code that is compiled for speed, though not for this call's sake */
    URGENCY_WARM,
    URGENCY_LOOP,
    URGENCY_HOT,
} Urgency;

/* A callee is inlined when its cost exceeds that of the call by no more than the allowance. */
typedef struct Policy {
    uint32_t il_limit; /* a larger callee is not even translated, unless it asks to be inlined */
    uint32_t allowance;
    uint32_t allowance_on_request;
    uint32_t for_constant; /* added for each such argument */
    uint32_t for_local;    /* the address of a slot, or an object of known type: may be split or devirtualised */
    uint32_t growth;       /* of the whole function, past which only trivial calls are inlined */
    uint32_t growth_on_request;
} Policy;

/* A struct whose address is passed to a seldom call stays in memory on the hot paths too. */
static const Policy policies[] = {
    [URGENCY_COLD] = {40, 2, 12, 1, 3, 200, 300},
    [URGENCY_SELDOM] = {100, 2, 60, 1, 20, 500, 2500},
    [URGENCY_WARM] = {400, 24, LARGEST_CALLEE_COST, 6, 25, 500, 2500},
    [URGENCY_LOOP] = {400, 110, LARGEST_CALLEE_COST, 6, 25, 2500, 2500},
    [URGENCY_HOT] = {800, 200, LARGEST_CALLEE_COST, 10, 40, 2500, 4000},
};

static const uint32_t round_limits[] = {[OPT_COLD] = 2, [OPT_LOOPS] = 8, [OPT_HOT] = 8};

enum {
    TRIVIAL_ALLOWANCE = 2,
    TRIVIAL_IL_LIMIT = 40,
    DEEPEST_NESTING = 8,
    MOST_TRIVIAL_CALLS_IN_ONE = 64,
    LARGEST_IL = 4000,
    LARGEST_UNROLLED_COST = 48,
};

/* A block that is still to be searched for calls. */
typedef struct Site {
    IrBlock *block;
    uint32_t nesting; /* of the callees that this round has put it in */
    Urgency urgency;
    float runs; /* 0 unless they are heeded */
} Site;

typedef struct Inliner {
    Callees *callees;
    IrFunction *function;
    OptLevel level;
    Arena scratch;
    ARRAY(Site) sites;
    uint32_t round;
    uint32_t growth;
    uint32_t nested_count; /* since the last call of the function's own was inlined */
    bool changed;
} Inliner;

static bool asks_for_inlining(const Method *method) {
    return method->implementation_attributes & MD_IMPL_AGGRESSIVE_INLINING;
}

static bool takes_only_trivial(const Site *site) {
    return site->nesting > 0 || site->urgency == URGENCY_RARE;
}

static uint32_t argument_bonus(const Inliner *inliner, const Policy *policy, const IrInstruction *call) {
    uint32_t bonus = 0;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        const IrValueInfo *info = ir_value(inliner->function, call->operands[i]);
        if (info->kind == VALUE_CONSTANT)
            bonus += policy->for_constant;
        else if (info->kind == VALUE_SLOT || (info->kind == VALUE_REGISTER && info->is_exact))
            bonus += policy->for_local;
    }
    return MIN(bonus, 2 * policy->for_local);
}

static uint32_t allowance(const Inliner *inliner, const Site *site, const IrInstruction *call, const Callee *callee) {
    const Policy *policy = &policies[site->urgency];
    bool is_requested = asks_for_inlining(call->method);
    if (takes_only_trivial(site) || inliner->growth > (is_requested ? policy->growth_on_request : policy->growth))
        return TRIVIAL_ALLOWANCE;
    uint32_t allowed = policy->allowance + argument_bonus(inliner, policy, call);
    /* Beside a loop or a handler, the call itself costs little. */
    if (callee->has_loop || callee->body->regions.count)
        allowed /= 2;
    return is_requested ? MAX(allowed, policy->allowance_on_request) : allowed;
}

/* A small recursive method spends its time in calling, and one level of itself halves that. */
static bool should_unroll(const Inliner *inliner, const Site *site, const IrInstruction *call, const Callee *callee) {
    return call->method == inliner->function->method && inliner->round == 0 && site->nesting == 0 &&
           site->urgency >= URGENCY_WARM && !callee->has_loop && !callee->body->regions.count &&
           callee->cost <= LARGEST_UNROLLED_COST;
}

static bool should_inline(const Inliner *inliner, const Site *site, const IrInstruction *call, const Callee *callee) {
    if (!callee->can_be_inlined || callee->body->shape != call->shape ||
        (callee->body->regions.count && site->block->filter_of))
        return false;
    if (callee->is_recursive || call->method == inliner->function->method)
        return should_unroll(inliner, site, call, callee);
    if (site->nesting >= DEEPEST_NESTING || (site->nesting > 0 && inliner->nested_count >= MOST_TRIVIAL_CALLS_IN_ONE))
        return false;
    return callee->cost <= instruction_cost(call) + allowance(inliner, site, call, callee);
}

static void inline_call(Inliner *inliner, Site site, IrInstruction *call, const Callee *callee) {
    IrFunction *function = inliner->function;
    uint32_t first_new = function->blocks.count;
    inliner->growth += callee->cost - MIN(callee->cost, instruction_cost(call));
    inliner->nested_count = site.nesting ? inliner->nested_count + 1 : 0;
    const Annotator *annotator = &inliner->callees->annotator;
    if (annotator->note_inlining)
        annotator->note_inlining(annotator->context, call->method);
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
    uint32_t il_limit = asks_for_inlining(call->method) ? LARGEST_IL : policies[site->urgency].il_limit;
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
        const Callee *callee = find_callee(inliner, &(Site){.urgency = URGENCY_RARE}, call);
        if (callee && callee->never_returns)
            return true;
    }
    return false;
}

static Urgency urgency_of(const Inliner *inliner, const IrBlock *block, bool in_loop) {
    if (inliner->level == OPT_COLD)
        return URGENCY_COLD;
    if (inliner->level == OPT_LOOPS || !ir_has_runs(inliner->function))
        return in_loop ? URGENCY_LOOP : inliner->level == OPT_HOT ? URGENCY_WARM : URGENCY_SELDOM;
    if (graph_is_hot(inliner->function, block))
        return URGENCY_HOT;
    return block->runs >= OPT_WARM_RUNS ? URGENCY_WARM : URGENCY_SELDOM;
}

/* The last is searched first, and has the first claim on growth. */
static int compare_sites(const void *left, const void *right) {
    const Site *a = left, *b = right;
    if (a->urgency != b->urgency)
        return a->urgency < b->urgency ? -1 : 1;
    if (a->runs != b->runs)
        return a->runs < b->runs ? -1 : 1;
    return a->block->index > b->block->index ? -1 : 1;
}

static void list_sites(Inliner *inliner) {
    IrFunction *function = inliner->function;
    Graph graph = graph_analyse(&inliner->scratch, function);
    const bool *in_loop = graph_find_loops(&inliner->scratch, &graph);
    bool *is_rare = graph_find_throwing_paths(&inliner->scratch, function);
    IR_EACH_BLOCK (block, function) {
        uint32_t i = block->index;
        if (i != 0)
            is_rare[i] |=
                graph.nodes[i].is_handler || is_rare[graph.nodes[i].dominator] || calls_thrower(inliner, block);
        Urgency urgency = is_rare[i] ? URGENCY_RARE : urgency_of(inliner, block, in_loop[i]);
        ARRAY_PUSH(&inliner->scratch, &inliner->sites,
                   (Site){block, 0, urgency, inliner->level == OPT_HOT ? block->runs : 0});
    }
    ARRAY_SORT(&inliner->sites, compare_sites);
}

static bool run_round(Inliner *inliner) {
    if (inliner->level == OPT_HOT && inliner->growth <= policies[URGENCY_HOT].growth &&
        guard_recorded_targets(inliner->function))
        passes_simplify(inliner->function, inliner->level);
    list_sites(inliner);
    inliner->changed = false;
    while (inliner->sites.count)
        search(inliner, ARRAY_POP(&inliner->sites));
    return inliner->changed;
}

void inline_calls(Callees *callees, IrFunction *function, OptLevel level) {
    Inliner inliner = {.callees = callees, .function = function, .level = level};
    for (; inliner.round < round_limits[level] && run_round(&inliner); inliner.round++) {
        passes_verify(function, "inlining");
        passes_simplify(function, level);
    }
    /* The body was first simplified as cold code. */
    if (inliner.round == 0 && level != OPT_COLD)
        passes_simplify(function, level);
    arena_free(&inliner.scratch);
}
