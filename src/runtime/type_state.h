/* What the runtime remembers about the few types that need more than a Type holds. */
#pragma once

#include "runtime/collectible.h"

typedef struct TypeState {
    struct Initializer *initializer; /* the thread that is running the class constructor */
    Object **failure;                /* the TypeInitializationException, once that has failed */
    Method *invoke;                  /* a delegate's Invoke */
    void *open_entry;                /* of its METHOD_DELEGATE_OPEN variant */
    void *multicast_entry;
    void *closed_entries[7];
} TypeState;

/* Made on first use, by any thread. */
static inline TypeState *runtime_type_state(Type *type) {
    TypeState *state = LOAD_ACQUIRE(type->runtime_state);
    if (LIKELY(state))
        return state;
    TypeState *fresh = runtime_allocate(type_lifetime(type), sizeof *fresh);
    return PUBLISH_FIRST(type->runtime_state, fresh);
}
