/* Finds the types and methods that a profile names; match.h says what matches. */
#pragma once

#include "profile/profile.h"

/* By the indexes of the names; NULL for those that matched nothing. */
typedef struct FoundNames {
    Type **types;
    Method **methods;
} FoundNames;

/* The result lives in `arena`. */
FoundNames profile_look_up(Arena *arena, Loader *loader, const Profile *profile);
