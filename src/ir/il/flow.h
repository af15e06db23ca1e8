/* The blocks and protected ranges of a method's IL, and the rules that hold for all of it, reachable or not:
 * instructions are whole, branches and clauses lie on their boundaries, ranges nest, and control enters and leaves
 * them only as ECMA-335 I.12.4.2.8 allows. No token is resolved here. Takes time linear in the size of the method. */
#pragma once

#include "ir/il/decode.h"
#include "metadata/body.h"
#include "support/array.h"

typedef enum IlRangeKind { IL_RANGE_TRY, IL_RANGE_HANDLER, IL_RANGE_FILTER } IlRangeKind;

/* One part of a clause. Of the clauses that protect the same code, the first is innermost. */
typedef struct IlRange {
    const struct IlRange *parent;
    IlRangeKind kind;
    uint32_t clause; /* an index */
    uint32_t start;
    uint32_t end;
} IlRange;

typedef struct IlBlock {
    uint32_t start;
    uint32_t end;
    uint32_t entrances;   /* branches, fall-throughs, and the start of the method or of a handler or filter */
    const IlRange *range; /* the innermost, or NULL */
} IlBlock;

/* An instruction that stores to an argument or takes the address of an argument or a local. */
typedef struct IlVariableUse {
    IlAction action;
    uint32_t index; /* not checked */
    uint32_t offset;
} IlVariableUse;

typedef struct IlFlow {
    Bytes il;
    IlBlock *blocks; /* in order */
    uint32_t block_count;
    MdClause *clauses;
    uint32_t clause_count;
    ARRAY(IlVariableUse) variable_uses;
    uint32_t *block_numbers; /* by offset: 1 more than the index of the block that starts there, or 0 */
} IlFlow;

MUST_USE bool il_analyze_flow(Arena *arena, const MdBody *body, IlFlow *flow, Error *error);

/* The index of the block that starts at a branch's target or a range's start. */
static inline uint32_t il_block_at(const IlFlow *flow, int64_t offset) {
    return flow->block_numbers[offset] - 1;
}

static inline bool il_starts_block(const IlFlow *flow, uint32_t offset) {
    return offset < flow->il.size && flow->block_numbers[offset];
}

static inline bool il_range_contains(const IlRange *range, uint32_t offset) {
    return range->start <= offset && offset < range->end;
}

/* Whether the clause's handler receives the exception, which a finally or a fault handler does not. */
static inline bool il_clause_catches(const MdClause *clause) {
    return clause->kind == MD_CLAUSE_CATCH || clause->kind == MD_CLAUSE_FILTER;
}
