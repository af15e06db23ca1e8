/* Each block is two nodes, its start and its end, with an arc between them that carries its count. One more node is the
 * outside: calls and handlers come from there, and returns and throws go there. At every other node, what comes in goes
 * out, so an arc that is the last unknown one of a node follows. Microsoft's JIT leaves a spanning tree uncounted, and
 * that is solved from its leaves. Its counters race, so the sums are approximate, and what comes out negative is 0. */
#include "profile/flow_solver.h"

#define MADE_BY_THE_JIT 0x80000000u

typedef struct Arc {
    uint32_t from;
    uint32_t to;
    uint64_t count;
    bool is_known;
} Arc;

typedef struct Node {
    __int128 surplus; /* of the known arcs: in, less out */
    uint32_t unknown_count;
    uint32_t unknown_sum; /* of their indexes, so the index of the last */
    uint32_t first_exit;  /* of a block's end: the arcs that leave it lie together */
    uint32_t exit_count;
} Node;

typedef struct Solver {
    Arena *arena;
    const IlFlow *flow;
    Node *nodes;
    uint32_t outside;
    ARRAY(Arc) arcs; /* first the blocks' own, by their indexes; then the calls */
    Map arc_numbers; /* by its nodes: one more than its index */
    ARRAY(uint32_t) ready;
} Solver;

bool flow_needs_solving(const ProfileEntry *entry) {
    return entry->edges.count ? entry->edges_are_sparse : entry->blocks.count && !entry->il_hash;
}

static uint32_t start_of(uint32_t block) {
    return 2 * block;
}

static uint32_t end_of(uint32_t block) {
    return 2 * block + 1;
}

static Arc *find_arc(const Solver *solver, uint32_t from, uint32_t to) {
    uintptr_t number = (uintptr_t)map_get(&solver->arc_numbers, (uint64_t)from << 32 | to);
    return number ? &solver->arcs.items[number - 1] : NULL;
}

static void add_arc(Solver *solver, uint32_t from, uint32_t to) {
    if (find_arc(solver, from, to))
        return;
    ARRAY_PUSH(solver->arena, &solver->arcs, (Arc){.from = from, .to = to});
    map_put(&solver->arc_numbers, (uint64_t)from << 32 | to, (void *)(uintptr_t)solver->arcs.count);
}

/* The flow's analysis has checked every instruction and target. */
static void add_exits(Solver *solver, uint32_t index) {
    const IlFlow *flow = solver->flow;
    const IlBlock *block = &flow->blocks[index];
    IlInstruction last = {.next = block->start};
    Error unexpected;
    while (last.next < block->end && il_decode(flow->il, last.next, &last, &unexpected)) {
    }
    Node *end = &solver->nodes[end_of(index)];
    end->first_exit = solver->arcs.count;
    for (uint32_t i = 0; i < il_target_count(&last); i++)
        add_arc(solver, end_of(index), start_of(il_block_at(flow, il_target(&last, i))));
    if (il_falls_through(last.action) && index + 1 < flow->block_count)
        add_arc(solver, end_of(index), start_of(index + 1));
    if (solver->arcs.count == end->first_exit) {
        add_arc(solver, end_of(index), solver->outside);
        /* In a method that can return, the JIT takes it that nothing throws. */
        ARRAY_LAST(&solver->arcs).is_known = last.action == IL_THROW || last.action == IL_RETHROW;
    }
    end->exit_count = solver->arcs.count - end->first_exit;
}

static void build_graph(Solver *solver) {
    const IlFlow *flow = solver->flow;
    solver->outside = start_of(flow->block_count);
    solver->nodes = ARENA_ARRAY(solver->arena, Node, solver->outside + 1);
    for (uint32_t i = 0; i < flow->block_count; i++)
        ARRAY_PUSH(solver->arena, &solver->arcs, (Arc){.from = start_of(i), .to = end_of(i)});
    add_arc(solver, solver->outside, start_of(0));
    for (const MdClause *clause = flow->clauses; clause < flow->clauses + flow->clause_count; clause++) {
        add_arc(solver, solver->outside, start_of(il_block_at(flow, clause->handler_offset)));
        if (clause->kind == MD_CLAUSE_FILTER)
            add_arc(solver, solver->outside, start_of(il_block_at(flow, clause->filter_offset)));
    }
    for (uint32_t i = 0; i < flow->block_count; i++)
        add_exits(solver, i);
}

/* The JIT's block may be several here, as it drops a branch to the next instruction. NULL when there is no such arc. */
static Arc *find_edge(const Solver *solver, const ProfileEdge *edge) {
    enum { MOST_JOINED_BLOCKS = 16 };
    const IlFlow *flow = solver->flow;
    uint32_t block = il_block_at(flow, edge->from);
    for (uint32_t joined = 0; joined < MOST_JOINED_BLOCKS; joined++, block++) {
        const Node *end = &solver->nodes[end_of(block)];
        Arc *first = &solver->arcs.items[end->first_exit];
        Arc *arc = il_starts_block(flow, edge->to)
                       ? find_arc(solver, end_of(block), start_of(il_block_at(flow, edge->to)))
                       : NULL;
        if (arc || first->to == solver->outside)
            return arc ? arc : first;
        if (end->exit_count > 1 || first->to != start_of(block + 1) || flow->blocks[block + 1].entrances > 1)
            return end->exit_count == 1 && edge->to & MADE_BY_THE_JIT ? first : NULL;
    }
    return NULL;
}

static bool take_edges(Solver *solver, const ProfileEntry *entry) {
    ARRAY_EACH (edge, &entry->edges) {
        Arc *arc = il_starts_block(solver->flow, edge->from) ? find_edge(solver, edge) : NULL;
        if (arc) {
            arc->count = profile_sum(arc->count, edge->count);
            arc->is_known = true;
        } else if (!((edge->from | edge->to) & MADE_BY_THE_JIT)) {
            return false;
        }
    }
    return true;
}

static bool never_ran(const Solver *solver, uint32_t node) {
    return node != solver->outside && !solver->arcs.items[node / 2].count;
}

static bool take_blocks(Solver *solver, const ProfileEntry *entry) {
    ARRAY_EACH (block, &entry->blocks) {
        if (il_starts_block(solver->flow, block->offset))
            solver->arcs.items[il_block_at(solver->flow, block->offset)].count = block->count;
        else if (!(block->offset & MADE_BY_THE_JIT))
            return false;
    }
    for (uint32_t i = 0; i < solver->arcs.count; i++) {
        Arc *arc = &solver->arcs.items[i];
        arc->is_known = i < solver->flow->block_count || never_ran(solver, arc->from) || never_ran(solver, arc->to);
    }
    return true;
}

static void settle(Solver *solver, uint32_t index, __int128 count) {
    Arc *arc = &solver->arcs.items[index];
    arc->count = count < 0 ? 0 : (uint64_t)MIN(count, UINT64_MAX);
    arc->is_known = true;
    solver->nodes[arc->from].surplus -= arc->count;
    solver->nodes[arc->to].surplus += arc->count;
    const uint32_t ends[] = {arc->from, arc->to};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        solver->nodes[ends[i]].unknown_sum -= index;
        if (--solver->nodes[ends[i]].unknown_count == 1)
            ARRAY_PUSH(solver->arena, &solver->ready, ends[i]);
    }
}

static void propagate(Solver *solver) {
    while (solver->ready.count) {
        uint32_t index = ARRAY_POP(&solver->ready);
        const Node *node = &solver->nodes[index];
        if (node->unknown_count == 1 && index != solver->outside)
            settle(solver, node->unknown_sum,
                   solver->arcs.items[node->unknown_sum].from == index ? node->surplus : -node->surplus);
    }
}

/* For a cycle of unknown arcs: an even share of what its source has left, if its target lacks that much. */
static __int128 guess(const Solver *solver, const Arc *arc) {
    const Node *from = &solver->nodes[arc->from], *to = &solver->nodes[arc->to];
    if (arc->from == solver->outside)
        return -to->surplus / to->unknown_count;
    __int128 share = from->surplus / from->unknown_count;
    return to->surplus < 0 && arc->to != solver->outside ? MIN(share, -to->surplus) : share;
}

static void solve(Solver *solver) {
    const Arc *arcs = solver->arcs.items;
    for (uint32_t i = 0; i < solver->arcs.count; i++) {
        Node *ends[] = {&solver->nodes[arcs[i].from], &solver->nodes[arcs[i].to]};
        for (size_t end = 0; end < COUNT_OF(ends); end++) {
            ends[end]->unknown_count++;
            ends[end]->unknown_sum += i;
        }
    }
    for (uint32_t node = 0; node < solver->outside; node++)
        ARRAY_PUSH(solver->arena, &solver->ready, node);
    for (uint32_t i = 0; i < solver->arcs.count; i++)
        if (arcs[i].is_known)
            settle(solver, i, arcs[i].count);
    propagate(solver);
    for (uint32_t i = solver->arcs.count; i--;) {
        if (arcs[i].is_known)
            continue;
        settle(solver, i, guess(solver, &arcs[i]));
        propagate(solver);
    }
}

static void write_counts(const Solver *solver, ProfileEntry *solved) {
    const IlFlow *flow = solver->flow;
    if (!solved->calls)
        solved->calls = solver->arcs.items[flow->block_count].count;
    for (uint32_t i = 0; i < solver->arcs.count; i++) {
        const Arc *arc = &solver->arcs.items[i];
        if (i < flow->block_count)
            ARRAY_PUSH(solver->arena, &solved->blocks, (ProfileBlock){flow->blocks[i].start, arc->count});
        else if (arc->count && arc->from != solver->outside && arc->to != solver->outside)
            ARRAY_PUSH(solver->arena, &solved->edges,
                       (ProfileEdge){flow->blocks[arc->from / 2].start, flow->blocks[arc->to / 2].start, arc->count});
    }
}

bool flow_solve(Arena *arena, const IlFlow *flow, const ProfileEntry *entry, ProfileEntry *solved) {
    Solver solver = {.arena = arena, .flow = flow};
    build_graph(&solver);
    bool fits = entry->edges.count ? take_edges(&solver, entry) : take_blocks(&solver, entry);
    map_free(&solver.arc_numbers);
    if (!fits)
        return false;
    solve(&solver);
    *solved = (ProfileEntry){
        .method = entry->method, .calls = entry->calls, .samples = entry->samples, .targets = entry->targets};
    write_counts(&solver, solved);
    return true;
}
