/* Which methods virtual calls can reach: each call is paired with each type that could receive it, in whichever order
 * the two are found. Both are reduced to canonical forms, which also covers variance. */
#pragma once

#include "aot/search/heat.h"
#include "support/arena.h"
#include "support/map.h"
#include "types/member.h"

typedef struct Overrides {
    void *context;
    void (*reach)(void *context, Method *target, uint8_t heat);
    const Favourites *favourites;
    Map families; /* by canonical class or interface */
    Arena arena;
} Overrides;

void overrides_add_call(Overrides *overrides, Method *virtual_method, uint8_t heat);
/* A canonical type, once. */
void overrides_add_receiver(Overrides *overrides, Type *type);
/* For CallOracle. */
uint32_t overrides_list_receivers(Overrides *overrides, Method *method, Type **receivers, uint32_t capacity);
void overrides_free(Overrides *overrides);
