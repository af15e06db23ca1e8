/* The counts of one method, checked against the IL that it has now and ready to be looked up by IL offset.
 * They are hints: any numbers are possible, and a target need not suit its call. */
#pragma once

#include "types/member.h"

typedef struct CountedEdge {
    uint32_t to;
    uint64_t count;
} CountedEdge;

/* A block of ir/il/flow.h. */
typedef struct CountedBlock {
    uint32_t start;
    uint32_t edge_count;
    const CountedEdge *edges; /* one for each distinct block that it branches or falls to */
    uint64_t count;
} CountedBlock;

/* Has one of the two. Either is loaded and closed, but may be a canonical form (TRAIT_SHARED). A type is not abstract
 * or an interface, and a method is not abstract. */
typedef struct CountedTarget {
    Type *type;
    Method *method;
    uint64_t count;
} CountedTarget;

typedef struct CountedSite {
    uint32_t offset; /* of the instruction's first prefix, as in IlInstruction */
    uint32_t target_count;
    const CountedTarget *targets; /* at least one, and the likeliest first */
    uint64_t total;               /* not 0; includes targets that are not listed. Only ratios to it have a meaning */
} CountedSite;

typedef struct MethodCounts {
    uint64_t calls;   /* 0 when it is not known */
    uint64_t samples; /* of a sampling profiler, in the method itself */
    uint64_t work;    /* bytes of IL that ran: each block's size times its count, or else the body's times `calls` */
    const CountedBlock *blocks; /* all of them, in order; none when they are not known */
    uint32_t block_count;
    uint32_t site_count;
    const CountedSite *sites; /* in order */
} MethodCounts;

/* The block that holds the offset; NULL when there are no blocks. */
const CountedBlock *counts_block_at(const MethodCounts *counts, uint32_t offset);
/* How often control went from the block that holds `from` to the one that starts at `to`. */
uint64_t counts_edge(const MethodCounts *counts, uint32_t from, uint32_t to);
/* NULL when nothing is known of the call. */
const CountedSite *counts_site_at(const MethodCounts *counts, uint32_t offset);
