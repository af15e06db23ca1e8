/* A struct as the scalars that copying it must move. */
#pragma once

#include "types/abi.h"

enum { MOST_LEAVES = 12 };

typedef struct Leaves {
    uint32_t count;
    AbiPart items[MOST_LEAVES];
} Leaves;

/* False when there are more than `limit`, which is at most MOST_LEAVES. */
MUST_USE bool leaves_of_type(Type *type, uint32_t limit, Leaves *leaves);
