/* Completes counts that cover only some edges of a method, or only its blocks, by conservation of flow. */
#pragma once

#include "ir/il/flow.h"
#include "profile/profile.h"

/* Whether the entry is of one of those kinds. */
bool flow_needs_solving(const ProfileEntry *entry);
/* Gives a copy of the entry every block and edge that ran, in `arena`, and its calls if it lacks them. False when the
 * entry names places that the IL does not have, and so was recorded on another body. Takes linear time. */
MUST_USE bool flow_solve(Arena *arena, const IlFlow *flow, const ProfileEntry *entry, ProfileEntry *solved);
