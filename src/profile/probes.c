/* Every block of the IL has a counter. An edge has one only when the blocks at its ends do not tell its count, and a
 * virtual call or a cast has a table of targets. The probes go in before any inlining, so a body counts for its own
 * method wherever it is copied to. */
#include "profile/probes.h"

#include "ir/builder.h"
#include "profile/naming.h"
#include "types/lifetime.h"
#include "types/sharing.h"

enum { NO_COUNTER = UINT32_MAX };

/* Between blocks, by their indexes, which are also those of their counters. */
typedef struct Edge {
    uint32_t from;
    uint32_t to;
    uint32_t counter;
} Edge;

typedef struct Site {
    uint32_t offset;
    uint32_t counter;
} Site;

typedef struct Plan {
    Arena arena;
    IlFlow flow; /* has no blocks unless the method has valid IL */
    ARRAY(Edge) edges;
    ARRAY(Site) sites;
    uint32_t counter_count;
    /* By the offset of an instruction. */
    uint32_t *blocks;
    uint32_t *site_counters; /* 0 for none */
} Plan;

static void plan_edges(Plan *plan, uint32_t from, const IlInstruction *last, uint32_t *latest_sources) {
    uint32_t first = plan->edges.count;
    uint32_t targets = il_target_count(last);
    for (uint32_t i = 0; i < targets + il_falls_through(last->action); i++) {
        int64_t offset = i < targets ? il_target(last, i) : last->next;
        if (offset >= (int64_t)plan->flow.il.size)
            continue;
        uint32_t to = il_block_at(&plan->flow, offset);
        if (latest_sources[to] != from + 1)
            ARRAY_PUSH(&plan->arena, &plan->edges, (Edge){from, to, NO_COUNTER});
        latest_sources[to] = from + 1;
    }
    for (uint32_t i = first; plan->edges.count - first > 1 && i < plan->edges.count; i++)
        if (plan->flow.blocks[plan->edges.items[i].to].entrances > 1)
            plan->edges.items[i].counter = plan->counter_count++;
}

static void plan_block(Plan *plan, uint32_t index, uint32_t *latest_sources) {
    const IlBlock *block = &plan->flow.blocks[index];
    IlInstruction instruction = {.next = block->start};
    while (instruction.next < block->end) {
        Error error;
        bool is_whole = il_decode(plan->flow.il, instruction.next, &instruction, &error);
        ASSERT(is_whole);
        plan->blocks[instruction.offset] = index;
        IlAction action = instruction.action;
        if (action == IL_CALL_VIRTUAL || action == IL_CAST || action == IL_IS_INSTANCE) {
            plan->site_counters[instruction.offset] = plan->counter_count;
            ARRAY_PUSH(&plan->arena, &plan->sites, (Site){instruction.offset, plan->counter_count++});
        }
    }
    plan_edges(plan, index, &instruction, latest_sources);
}

/* The caller frees its arena. */
static Plan make_plan(Method *method) {
    Plan plan = {0};
    if (method->kind != METHOD_DECLARED)
        return plan;
    const MdImage *metadata = module_metadata(method_module(method));
    MdBody body;
    Error error;
    if (!md_get(metadata, method->token, MD_METHOD_DEF_RVA) ||
        !md_method_body(metadata, method->token, &body, &error) ||
        !il_analyze_flow(&plan.arena, &body, &plan.flow, &error)) {
        plan.flow = (IlFlow){0};
        return plan;
    }
    plan.counter_count = plan.flow.block_count;
    plan.blocks = ARENA_ARRAY(&plan.arena, uint32_t, body.il.size);
    plan.site_counters = ARENA_ARRAY(&plan.arena, uint32_t, body.il.size);
    uint32_t *latest_sources = ARENA_ARRAY(&plan.arena, uint32_t, plan.flow.block_count);
    for (uint32_t i = 0; i < plan.flow.block_count; i++)
        plan_block(&plan, i, latest_sources);
    return plan;
}

bool probes_can_count(const Method *method) {
    return method->kind != METHOD_DYNAMIC && !method_module(method)->is_dynamic && !method_lifetime(method);
}

size_t probes_counters_size(Method *method) {
    Plan plan = make_plan(method);
    arena_free(&plan.arena);
    return sizeof(Counters) + plan.counter_count * sizeof(Counter);
}

typedef struct Instrumenter {
    IrFunction *function;
    IrValue counters;
    Plan plan;
    Map counted_edges;
} Instrumenter;

static uint64_t edge_key(uint32_t from, uint32_t to) {
    return (uint64_t)from << 32 | to;
}

/* `subject` is IR_NO_VALUE for IR_COUNT. */
static void add_probe(const Instrumenter *instrumenter, IrBuilder *builder, IrOperation operation, uint32_t counter,
                      IrValue subject) {
    IrInstruction probe = {.operation = operation, .offset = (int32_t)(sizeof(Counters) + counter * sizeof(Counter))};
    ir_insert(builder, probe, (const IrValue[]){instrumenter->counters, subject}, subject ? 2 : 1);
}

/* The code address of a delegate's call is loaded from the delegate shortly before. */
static IrValue called_delegate(const IrInstruction *call) {
    for (const IrInstruction *load = call->previous; load; load = load->previous)
        if (load->results[0] == call->operands[call->operand_count - 1])
            return load->operation == IR_LOAD ? load->operands[0] : IR_NO_VALUE;
    return IR_NO_VALUE;
}

/* The object whose type or method decides what the instruction does, or IR_NO_VALUE. */
static IrValue subject_of(const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_FIND_VIRTUAL:
    case IR_FIND_DYNAMIC:
    case IR_IS_INSTANCE:
    case IR_CHECK_CAST:
        return instruction->operands[0];
    case IR_CALL_INDIRECT:
        return instruction->type ? called_delegate(instruction) : IR_NO_VALUE;
    default:
        return IR_NO_VALUE;
    }
}

/* An object of known type tells nothing, and a probe would keep a box from being optimised away. */
static void probe_sites(const Instrumenter *instrumenter, IrBlock *block) {
    IR_EACH_INSTRUCTION (instruction, block) {
        uint32_t counter = instrumenter->plan.site_counters[instruction->il_offset];
        IrValue subject = counter ? subject_of(instruction) : IR_NO_VALUE;
        bool is_delegate = instruction->operation == IR_CALL_INDIRECT;
        const IrValueInfo *info = ir_value(instrumenter->function, subject);
        if (!subject || info->kind != VALUE_REGISTER || (info->is_exact && !is_delegate))
            continue;
        IrBuilder builder = {instrumenter->function, block, instruction, instruction->il_offset};
        add_probe(instrumenter, &builder, is_delegate ? IR_COUNT_DELEGATE : IR_COUNT_TYPE, counter, subject);
    }
}

/* This also finds the jump that a branch on a constant has become. */
static void probe_edges(const Instrumenter *instrumenter, IrBlock *block) {
    const Plan *plan = &instrumenter->plan;
    uint32_t offset = block->last->il_offset;
    ARRAY_EACH (successor, &block->successors) {
        uint32_t start = (*successor)->il_start;
        /* The prologue's jump has the offset 0, where no conditional branch can be. */
        if (!start || !offset)
            continue;
        const Edge *edge =
            map_get(&instrumenter->counted_edges, edge_key(plan->blocks[offset], plan->blocks[start - 1]));
        if (!edge)
            continue;
        IrBlock *between = ir_block_new(instrumenter->function, block->region, block->filter_of);
        IrBuilder builder = {instrumenter->function, between, NULL, offset};
        add_probe(instrumenter, &builder, IR_COUNT, edge->counter, IR_NO_VALUE);
        ir_jump(&builder, *successor);
        *successor = between;
    }
}

static void probe_blocks(Instrumenter *instrumenter) {
    IrFunction *function = instrumenter->function;
    ARRAY_EACH (edge, &instrumenter->plan.edges)
        if (edge->counter != NO_COUNTER)
            map_put(&instrumenter->counted_edges, edge_key(edge->from, edge->to), edge);
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++) {
        IrBlock *block = function->blocks.items[i];
        if (block->il_start) {
            IrBuilder builder = {function, block, block->first, block->il_start - 1};
            add_probe(instrumenter, &builder, IR_COUNT, instrumenter->plan.blocks[block->il_start - 1], IR_NO_VALUE);
        }
        probe_sites(instrumenter, block);
        probe_edges(instrumenter, block);
    }
    map_free(&instrumenter->counted_edges);
}

static bool comes_from_il(const IrFunction *function) {
    IR_EACH_BLOCK (block, function)
        if (block->il_start)
            return true;
    return false;
}

/* Shared code counts for its canonical form, as looking up each instantiation's counters would cost too much. */
void probes_instrument(IrFunction *function) {
    Method *method = function->method;
    if (method->traits & TRAIT_PLACEHOLDER)
        method = method_canonical(method);
    if (!probes_can_count(method) || (method->traits & TRAIT_PLACEHOLDER))
        return;
    IrValue counters = ir_handle(function, (IrHandle){.kind = HANDLE_COUNTERS, .method = method});
    if (comes_from_il(function)) {
        Instrumenter instrumenter = {.function = function, .counters = counters, .plan = make_plan(method)};
        probe_blocks(&instrumenter);
        arena_free(&instrumenter.plan.arena);
    }
    IrBlock *entry = function->blocks.items[0];
    ir_unary(&(IrBuilder){function, entry, entry->first, 0}, IR_COUNT_CALL, IR_VOID, counters);
}

static uint64_t edge_count(const Counters *counters, const Edge *edge) {
    if (edge->counter != NO_COUNTER)
        return counters->items[edge->counter].count;
    /* It is the only way out of one block or into the other, and an exception may have cut the first short. */
    return MIN(counters->items[edge->from].count, counters->items[edge->to].count);
}

static void add_targets(Profile *profile, ProfileEntry *entry, uint32_t offset, const SiteCounts *site) {
    uint64_t rest = site->total;
    for (const SiteTarget *target = site->targets; target != site->targets + TARGETS_PER_SITE; target++) {
        SiteTarget seen = *target;
        ProfileTarget named = {.offset = offset, .count = MIN(seen.count, rest)};
        named.type = seen.type ? profile_name_type(profile, seen.type) : NULL;
        named.method = seen.method ? profile_name_method(profile, seen.method) : NULL;
        if (!named.count || (!named.type && !named.method))
            continue;
        ARRAY_PUSH(&profile->arena, &entry->targets, named);
        rest -= named.count;
    }
    if (rest)
        ARRAY_PUSH(&profile->arena, &entry->targets, (ProfileTarget){.offset = offset, .count = rest});
}

void probes_add_to_profile(Profile *profile, Method *method, const Counters *counters) {
    const ProfileMethod *name = profile_name_method(profile, method);
    if (!name)
        return;
    ProfileEntry *entry = profile_add_entry(profile, name);
    entry->calls = profile_sum(entry->calls, counters->calls);
    Plan plan = make_plan(method);
    const IlBlock *blocks = plan.flow.blocks;
    if (plan.flow.block_count)
        entry->il_hash = profile_hash_il(method);
    for (uint32_t i = 0; i < plan.flow.block_count; i++)
        if (counters->items[i].count)
            ARRAY_PUSH(&profile->arena, &entry->blocks, (ProfileBlock){blocks[i].start, counters->items[i].count});
    ARRAY_EACH (edge, &plan.edges) {
        uint64_t count = edge_count(counters, edge);
        if (count)
            ARRAY_PUSH(&profile->arena, &entry->edges,
                       (ProfileEdge){blocks[edge->from].start, blocks[edge->to].start, count});
    }
    ARRAY_EACH (site, &plan.sites) {
        const SiteCounts *counts = LOAD_ACQUIRE(counters->items[site->counter].site);
        if (counts)
            add_targets(profile, entry, site->offset, counts);
    }
    arena_free(&plan.arena);
}
