/* From a profile's names to what a loader has. The profile is untrusted: what is missing, ambiguous, open, abstract,
 * too deep or against a constraint matches nothing, and counts that do not fit a method's IL are dropped.
 * A generic argument that is missing or left out falls back to __Canon, unless it must be a struct.
 * Matching opens the modules that the profile names. */
#pragma once

#include "profile/counts.h"
#include "profile/profile.h"

typedef struct MatchedMethod {
    Method *method; /* closed and not abstract; exact or canonical, as the profile has it; maybe a variant */
    const ProfileEntry *entry;
} MatchedMethod;

/* Lives no longer than the loader and the profile. Any thread may read it. */
typedef struct ProfileMatch {
    ARRAY(MatchedMethod) methods; /* in first-use order, each once; several may share a canonical form */
    uint32_t matched;             /* entries */
    uint32_t unmatched;
    uint32_t stale; /* matched entries whose counts were dropped, as the method has changed */

    Arena arena;
    Map by_canonical;
} ProfileMatch;

/* Fills `match`. Cannot fail. */
void profile_match(Loader *loader, const Profile *profile, ProfileMatch *match);
void profile_match_free(ProfileMatch *match);

/* For any form of a method: the sum over the entries that share its code. NULL when none of them ran; otherwise not,
 * even if the profile has no counts. */
const MethodCounts *profile_counts(const ProfileMatch *match, Method *method);
