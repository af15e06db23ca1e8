/* Which methods a delegate is likely to call: the instance methods, lambdas among them, whose address the program
 * takes and whose signature is the delegate's own. */
#pragma once

#include "support/arena.h"
#include "support/map.h"
#include "types/member.h"

typedef struct DelegateTargets {
    Map by_signature;
    Map seen;
    Arena arena;
} DelegateTargets;

void delegate_targets_add(DelegateTargets *targets, Method *method);
/* See CallOracle. */
uint32_t delegate_targets_list(const DelegateTargets *targets, Type *delegate, Method **methods, uint32_t capacity);
void delegate_targets_free(DelegateTargets *targets);
