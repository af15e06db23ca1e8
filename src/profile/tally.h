/* Adds up the entries of one method into its MethodCounts. */
#pragma once

#include "profile/counts.h"
#include "profile/profile.h"

/* What a profile's names have matched, by their indexes; NULL for those that matched nothing. */
typedef struct TallyNames {
    Type *const *types;
    Method *const *methods;
} TallyNames;

/* Ignores counts for places that the method's IL does not have. The result lives in `arena`. */
MethodCounts tally_entries(Arena *arena, Method *method, const ProfileEntry *const *entries, uint32_t count,
                           TallyNames names);
