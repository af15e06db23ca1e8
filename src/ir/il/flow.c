#include "ir/il/flow.h"

/* The first two limits are far beyond what a compiler writes. That on depth keeps every walk up the ranges short. */
enum { MAX_CODE_SIZE = 4 << 20, MAX_RANGE_DEPTH = 1024, MAX_CLAUSES = 0xFFF0 };

enum { STARTS_INSTRUCTION = 1, STARTS_BLOCK = 2 };

typedef struct Analysis {
    Arena *arena;
    IlFlow *flow;
    Error *error;
    uint8_t *marks; /* by offset, the end of the method included */
    ARRAY(IlRange) ranges;
    uint32_t *last_instructions; /* by block */
} Analysis;

static bool mark_targets(Analysis *analysis, const IlInstruction *instruction) {
    for (uint32_t index = 0, count = il_target_count(instruction); index < count; index++) {
        int64_t target = il_target(instruction, index);
        if (target < 0 || target >= (int64_t)analysis->flow->il.size)
            return il_invalid(analysis->error, instruction->offset, "the branch leaves the method");
        analysis->marks[target] |= STARTS_BLOCK;
    }
    analysis->marks[instruction->next] |= STARTS_BLOCK;
    return true;
}

static bool scan_instructions(Analysis *analysis) {
    IlFlow *flow = analysis->flow;
    IlInstruction instruction = {.action = IL_NOTHING};
    for (uint32_t offset = 0; offset < flow->il.size; offset = instruction.next) {
        bool follows_tail_call = instruction.prefixes & IL_TAIL;
        if (!il_decode(flow->il, offset, &instruction, analysis->error))
            return false;
        IlAction action = instruction.action;
        analysis->marks[offset] |= STARTS_INSTRUCTION;
        if (follows_tail_call && action != IL_RETURN)
            return il_invalid(analysis->error, offset, "a tail call is not followed by `ret`");
        if (action == IL_STORE_ARGUMENT || action == IL_ARGUMENT_ADDRESS || action == IL_LOCAL_ADDRESS)
            ARRAY_PUSH(analysis->arena, &flow->variable_uses,
                       (IlVariableUse){action, (uint32_t)instruction.operand, offset});
        if (il_ends_block(action) && !mark_targets(analysis, &instruction))
            return false;
    }
    if (il_falls_through(instruction.action))
        return il_invalid(analysis->error, instruction.offset, "control runs off the end of the method");
    analysis->marks[0] |= STARTS_BLOCK;
    analysis->marks[flow->il.size] |= STARTS_INSTRUCTION;
    return true;
}

static bool add_range(Analysis *analysis, IlRangeKind kind, uint32_t clause, uint32_t start, uint64_t end) {
    if (start >= end)
        return il_invalid(analysis->error, start, "a part of an exception clause is empty");
    if (end > analysis->flow->il.size)
        return il_invalid(analysis->error, start, "an exception clause runs past the end of the method");
    if (!(analysis->marks[start] & analysis->marks[end] & STARTS_INSTRUCTION))
        return il_invalid(analysis->error, start, "an exception clause starts or ends inside an instruction");
    analysis->marks[start] |= STARTS_BLOCK;
    analysis->marks[end] |= STARTS_BLOCK;
    ARRAY_PUSH(analysis->arena, &analysis->ranges, (IlRange){NULL, kind, clause, start, (uint32_t)end});
    return true;
}

/* A clause may have other bits than its kind, which CoreCLR ignores. */
static MdClauseKind clause_kind(uint32_t flags) {
    if (flags & MD_CLAUSE_FILTER)
        return MD_CLAUSE_FILTER;
    if (flags & MD_CLAUSE_FINALLY)
        return MD_CLAUSE_FINALLY;
    return flags & MD_CLAUSE_FAULT ? MD_CLAUSE_FAULT : MD_CLAUSE_CATCH;
}

static bool read_clauses(Analysis *analysis, const MdBody *body) {
    IlFlow *flow = analysis->flow;
    if (body->clause_count > MAX_CLAUSES)
        return il_invalid(analysis->error, 0, "the method has too many exception clauses");
    flow->clause_count = body->clause_count;
    flow->clauses = ARENA_ARRAY(analysis->arena, MdClause, body->clause_count);
    for (uint32_t index = 0; index < body->clause_count; index++) {
        MdClause clause = md_body_clause(body, index);
        clause.kind = clause_kind(clause.kind);
        flow->clauses[index] = clause;
        uint64_t try_end = (uint64_t)clause.try_offset + clause.try_length;
        uint64_t handler_end = (uint64_t)clause.handler_offset + clause.handler_length;
        if (!add_range(analysis, IL_RANGE_TRY, index, clause.try_offset, try_end) ||
            !add_range(analysis, IL_RANGE_HANDLER, index, clause.handler_offset, handler_end))
            return false;
        if (clause.kind == MD_CLAUSE_FILTER &&
            !add_range(analysis, IL_RANGE_FILTER, index, clause.filter_offset, clause.handler_offset))
            return false;
    }
    return true;
}

static bool make_blocks(Analysis *analysis) {
    IlFlow *flow = analysis->flow;
    flow->block_numbers = ARENA_ARRAY(analysis->arena, uint32_t, flow->il.size);
    for (uint32_t offset = 0; offset < flow->il.size; offset++) {
        if (analysis->marks[offset] == STARTS_BLOCK)
            return il_invalid(analysis->error, offset, "a branch leads into the middle of an instruction");
        if (analysis->marks[offset] & STARTS_BLOCK)
            flow->block_numbers[offset] = ++flow->block_count;
    }
    flow->blocks = ARENA_ARRAY(analysis->arena, IlBlock, flow->block_count);
    analysis->last_instructions = ARENA_ARRAY(analysis->arena, uint32_t, flow->block_count);
    uint32_t index = 0;
    for (uint32_t offset = 0; offset < flow->il.size; offset++) {
        if (flow->block_numbers[offset]) {
            index = il_block_at(flow, offset);
            flow->blocks[index].start = offset;
        }
        if (analysis->marks[offset])
            analysis->last_instructions[index] = offset;
        flow->blocks[index].end = offset + 1;
    }
    return true;
}

/* Each range comes before those that it contains. */
static int compare_ranges(const void *first, const void *second) {
    const IlRange *a = first;
    const IlRange *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    if (a->clause != b->clause)
        return a->clause > b->clause ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static bool protects(const MdClause *clause, const IlRange *range) {
    return range->kind == IL_RANGE_TRY && clause->try_offset == range->start &&
           clause->try_length == range->end - range->start;
}

/* The rule that `range` breaks by lying directly inside `parent`, or NULL. */
static const char *misplaced_range(const IlFlow *flow, const IlRange *range, const IlRange *parent) {
    const MdClause *clause = &flow->clauses[range->clause], *outer = &flow->clauses[parent->clause];
    if (range->end > parent->end)
        return "exception clauses overlap without nesting";
    if (parent->kind == IL_RANGE_FILTER)
        return "a filter contains an exception clause";
    if (range->kind == IL_RANGE_TRY && protects(clause, parent) &&
        !(il_clause_catches(clause) && il_clause_catches(outer)))
        return "a finally or fault clause shares its try block with another clause";
    for (uint32_t depth = 1; parent; parent = parent->parent) {
        if (parent->kind == IL_RANGE_TRY && parent->clause < range->clause)
            return "an exception clause is listed after one that protects it";
        if (++depth > MAX_RANGE_DEPTH)
            return "exception clauses nest too deeply";
    }
    return NULL;
}

static bool nest_ranges(Analysis *analysis) {
    IlFlow *flow = analysis->flow;
    ARRAY_SORT(&analysis->ranges, compare_ranges);
    const IlRange *open = NULL;
    uint32_t next = 0;
    for (IlBlock *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        while (open && open->end <= block->start)
            open = open->parent;
        for (; next < analysis->ranges.count && analysis->ranges.items[next].start == block->start; next++) {
            IlRange *range = &analysis->ranges.items[next];
            const char *rule = open ? misplaced_range(flow, range, open) : NULL;
            if (rule)
                return il_invalid(analysis->error, range->start, rule);
            range->parent = open;
            open = range;
            block->entrances += range->kind != IL_RANGE_TRY;
        }
        block->range = open;
    }
    return true;
}

/* What encloses a range, other than the try ranges of clauses that protect the same code. */
static const IlRange *surroundings(const IlRange *range) {
    const IlRange *parent = range->parent;
    while (range->kind == IL_RANGE_TRY && parent && parent->kind == IL_RANGE_TRY && parent->start == range->start &&
           parent->end == range->end)
        parent = parent->parent;
    return parent;
}

static bool check_clauses_are_siblings(Analysis *analysis) {
    const IlRange **around_try = ARENA_ARRAY(analysis->arena, const IlRange *, analysis->flow->clause_count);
    ARRAY_EACH (range, &analysis->ranges)
        if (range->kind == IL_RANGE_TRY)
            around_try[range->clause] = surroundings(range);
    ARRAY_EACH (range, &analysis->ranges)
        if (range->kind != IL_RANGE_TRY && range->parent != around_try[range->clause])
            return il_invalid(analysis->error, range->start, "a handler does not lie beside the code that it protects");
    return true;
}

/* Counts the entrance too. `from` is NULL at the start of the method. */
static bool check_edge(Analysis *analysis, const IlRange *from, const IlInstruction *instruction, uint32_t target) {
    IlFlow *flow = analysis->flow;
    IlBlock *block = &flow->blocks[il_block_at(flow, target)];
    const MdClause *left_catch = NULL;
    block->entrances++;
    for (; from && !il_range_contains(from, target); from = from->parent) {
        const MdClause *clause = &flow->clauses[from->clause];
        bool is_catch = from->kind == IL_RANGE_HANDLER && il_clause_catches(clause);
        if (instruction->action != IL_LEAVE || (from->kind != IL_RANGE_TRY && !is_catch))
            return il_invalid(analysis->error, instruction->offset, "control escapes from a try block or a handler");
        left_catch = is_catch ? clause : NULL;
    }
    for (const IlRange *entered = block->range; entered != from; entered = entered->parent) {
        /* Visual Basic's On Error Resume leaves a catch handler for the middle of its own try block. */
        bool resumes = left_catch && protects(left_catch, entered);
        if (entered->kind != IL_RANGE_TRY || (entered->start != target && !resumes))
            return il_invalid(analysis->error, instruction->offset,
                              "control enters a handler, or the middle of a try block");
    }
    return true;
}

static const char *misplaced_terminator(const IlFlow *flow, const IlBlock *block, IlAction action) {
    const IlRange *range = block->range;
    bool ends_filter = range && range->kind == IL_RANGE_FILTER && range->end == block->end;
    if (ends_filter != (action == IL_END_FILTER))
        return "`endfilter` must be the last instruction of a filter, and only that";
    if (range && (action == IL_RETURN || action == IL_JUMP_TO_METHOD))
        return "the method returns from inside a try block or a handler";
    if (action == IL_END_FINALLY &&
        (!range || range->kind != IL_RANGE_HANDLER || il_clause_catches(&flow->clauses[range->clause])))
        return "`endfinally` is not directly inside a finally or fault handler";
    return NULL;
}

static bool check_edges(Analysis *analysis) {
    IlFlow *flow = analysis->flow;
    if (!check_edge(analysis, NULL, &(IlInstruction){.action = IL_NOTHING}, 0))
        return false;
    for (uint32_t index = 0; index < flow->block_count; index++) {
        const IlBlock *block = &flow->blocks[index];
        IlInstruction last;
        if (!il_decode(flow->il, analysis->last_instructions[index], &last, analysis->error))
            return false;
        const char *rule = misplaced_terminator(flow, block, last.action);
        if (rule)
            return il_invalid(analysis->error, last.offset, rule);
        for (uint32_t target = 0, count = il_target_count(&last); target < count; target++)
            if (!check_edge(analysis, block->range, &last, (uint32_t)il_target(&last, target)))
                return false;
        if (il_falls_through(last.action) && !check_edge(analysis, block->range, &last, last.next))
            return false;
    }
    return true;
}

bool il_analyze_flow(Arena *arena, const MdBody *body, IlFlow *flow, Error *error) {
    *flow = (IlFlow){.il = body->il};
    if (body->il.size > MAX_CODE_SIZE)
        return il_invalid(error, 0, "the method has more than 4 MB of IL");
    Analysis analysis = {.arena = arena, .flow = flow, .error = error};
    analysis.marks = arena_allocate(arena, body->il.size + 1);
    if (!scan_instructions(&analysis) || !read_clauses(&analysis, body) || !make_blocks(&analysis))
        return false;
    if (flow->clause_count && (!nest_ranges(&analysis) || !check_clauses_are_siblings(&analysis)))
        return false;
    return check_edges(&analysis);
}
