/* Adds up the entries of one method into its MethodCounts. */
#pragma once

#include "profile/counts.h"
#include "profile/lookup.h"

/* Ignores counts for places that the method's IL does not have, and adds to `stale` the entries that therefore cannot
 * be solved (flow_solver.h). The result lives in `arena`. */
MethodCounts tally_entries(Arena *arena, Method *method, const ProfileEntry *const *entries, uint32_t count,
                           FoundNames names, uint32_t *stale);
