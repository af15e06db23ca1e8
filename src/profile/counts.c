#include "profile/counts.h"

#include <stdlib.h>

const CountedBlock *counts_block_at(const MethodCounts *counts, uint32_t offset) {
    uint32_t low = 0, high = counts->block_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(counts->blocks[middle].start <= offset ? &low : &high) = middle;
    }
    return counts->block_count ? &counts->blocks[low] : NULL;
}

uint64_t counts_edge(const MethodCounts *counts, uint32_t from, uint32_t to) {
    const CountedBlock *block = counts_block_at(counts, from);
    for (uint32_t i = 0; block && i < block->edge_count; i++)
        if (block->edges[i].to == to)
            return block->edges[i].count;
    return 0;
}

static int compare_with_site(const void *offset, const void *site) {
    uint32_t a = *(const uint32_t *)offset, b = ((const CountedSite *)site)->offset;
    return ORDER(a, b);
}

const CountedSite *counts_site_at(const MethodCounts *counts, uint32_t offset) {
    return counts->site_count
               ? bsearch(&offset, counts->sites, counts->site_count, sizeof(CountedSite), compare_with_site)
               : NULL;
}
