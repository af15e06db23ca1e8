#include "profile/tally.h"

#include "ir/il/flow.h"
#include "ir/il/source.h"
#include "profile/flow_solver.h"

enum { MOST_TARGETS = 32 };

typedef struct Place {
    ARRAY(CountedEdge) edges;     /* of the block that starts here */
    ARRAY(CountedTarget) targets; /* of the call that is here */
    uint64_t calls;
} Place;

typedef struct Tally {
    Arena *arena;
    Arena scratch;
    IlFlow flow;
    CountedBlock *blocks;
    Place *places;    /* by offset */
    uint32_t *starts; /* by offset: that of its instruction; NULL until a call needs it */
    FoundNames names;
} Tally;

static void add_edge(Tally *tally, const ProfileEdge *edge) {
    if (!il_starts_block(&tally->flow, edge->from) || !il_starts_block(&tally->flow, edge->to))
        return;
    Place *place = &tally->places[edge->from];
    ARRAY_EACH (known, &place->edges) {
        if (known->to == edge->to) {
            known->count = profile_sum(known->count, edge->count);
            return;
        }
    }
    ARRAY_PUSH(tally->arena, &place->edges, (CountedEdge){edge->to, edge->count});
}

/* Microsoft's offsets are those of the calls themselves, after any prefixes. */
static uint32_t instruction_holding(Tally *tally, uint32_t offset) {
    Bytes il = tally->flow.il;
    if (!tally->starts) {
        tally->starts = ARENA_ARRAY(&tally->scratch, uint32_t, il.size);
        IlInstruction instruction;
        Error unexpected;
        for (uint32_t at = 0; at < il.size && il_decode(il, at, &instruction, &unexpected);)
            while (at < instruction.next)
                tally->starts[at++] = instruction.offset;
    }
    return tally->starts[offset];
}

static void add_target(Tally *tally, const ProfileTarget *seen) {
    if (seen->offset >= tally->flow.il.size || !seen->count)
        return;
    Place *place = &tally->places[instruction_holding(tally, seen->offset)];
    place->calls = profile_sum(place->calls, seen->count);
    CountedTarget target = {.type = seen->type ? tally->names.types[seen->type->index] : NULL, .count = seen->count};
    target.method = seen->method && !seen->type ? tally->names.methods[seen->method->index] : NULL;
    if (target.type ? type_has(target.type, TRAIT_OPEN | TRAIT_ABSTRACT | TRAIT_INTERFACE) : !target.method)
        return;
    ARRAY_EACH (known, &place->targets) {
        if (known->type == target.type && known->method == target.method) {
            known->count = profile_sum(known->count, target.count);
            return;
        }
    }
    if (place->targets.count < MOST_TARGETS)
        ARRAY_PUSH(tally->arena, &place->targets, target);
}

static void add_entry(Tally *tally, const ProfileEntry *entry) {
    ARRAY_EACH (block, &entry->blocks) {
        CountedBlock *sum = il_starts_block(&tally->flow, block->offset)
                                ? &tally->blocks[il_block_at(&tally->flow, block->offset)]
                                : NULL;
        if (sum)
            sum->count = profile_sum(sum->count, block->count);
    }
    ARRAY_EACH (edge, &entry->edges)
        add_edge(tally, edge);
    ARRAY_EACH (target, &entry->targets)
        add_target(tally, target);
}

static int likelier_first(const void *left, const void *right) {
    const CountedTarget *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    uint64_t x = a->type ? a->type->hash : a->method->hash, y = b->type ? b->type->hash : b->method->hash;
    return ORDER(x, y);
}

static void list_blocks(Tally *tally, MethodCounts *counts) {
    for (uint32_t i = 0; i < tally->flow.block_count; i++) {
        const IlBlock *il_block = &tally->flow.blocks[i];
        const Place *place = &tally->places[il_block->start];
        CountedBlock *block = &tally->blocks[i];
        *block = (CountedBlock){il_block->start, place->edges.count, place->edges.items, block->count};
        uint64_t work;
        bool overflows = __builtin_mul_overflow(block->count, il_block->end - il_block->start, &work);
        counts->work = profile_sum(counts->work, overflows ? UINT64_MAX : work);
    }
    counts->blocks = tally->blocks;
    counts->block_count = tally->flow.block_count;
}

static void list_sites(Tally *tally, MethodCounts *counts) {
    ARRAY(CountedSite) sites = {0};
    for (uint32_t offset = 0; offset < tally->flow.il.size; offset++) {
        Place *place = &tally->places[offset];
        if (!place->targets.count)
            continue;
        ARRAY_SORT(&place->targets, likelier_first);
        ARRAY_PUSH(tally->arena, &sites,
                   (CountedSite){offset, place->targets.count, place->targets.items, place->calls});
    }
    counts->sites = sites.items;
    counts->site_count = sites.count;
}

static bool open_tally(Tally *tally, Method *method) {
    IlSource source;
    Error ignored;
    if (method->kind != METHOD_DECLARED || !il_source_of_method(method, &source, &ignored) ||
        !il_analyze_flow(&tally->scratch, &source.body, &tally->flow, &ignored))
        return false;
    tally->blocks = ARENA_ARRAY(tally->arena, CountedBlock, tally->flow.block_count);
    tally->places = ARENA_ARRAY(&tally->scratch, Place, tally->flow.il.size);
    return true;
}

MethodCounts tally_entries(Arena *arena, Method *method, const ProfileEntry *const *entries, uint32_t count,
                           FoundNames names, uint32_t *stale) {
    bool has_places = false, has_blocks = false;
    for (uint32_t i = 0; i < count; i++)
        has_places |= entries[i]->blocks.count || entries[i]->edges.count || entries[i]->targets.count;
    Tally tally = {.arena = arena, .names = names};
    has_places = has_places && open_tally(&tally, method);
    MethodCounts counts = {0};
    for (uint32_t i = 0; i < count; i++) {
        ProfileEntry entry = *entries[i];
        if (has_places && flow_needs_solving(&entry) && !flow_solve(&tally.scratch, &tally.flow, entries[i], &entry)) {
            ++*stale;
            continue;
        }
        counts.calls = profile_sum(counts.calls, entry.calls);
        counts.samples = profile_sum(counts.samples, entry.samples);
        has_blocks |= entry.blocks.count != 0;
        if (has_places)
            add_entry(&tally, &entry);
    }
    if (has_places && has_blocks)
        list_blocks(&tally, &counts);
    if (has_places)
        list_sites(&tally, &counts);
    arena_free(&tally.scratch);
    return counts;
}
