/* A recursive lock for kiln's own tables. A zeroed Lock is free. Never hold one across a call to managed code. */
#pragma once

#include "support/base.h"

typedef struct Lock {
    uint32_t state;
    uint32_t depth;
    const void *owner;
} Lock;

/* Both preserve errno. */
void lock_acquire(Lock *lock);
void lock_release(Lock *lock);
/* By the calling thread. */
bool lock_is_held(const Lock *lock);
