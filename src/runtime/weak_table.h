/* Attaches C data to objects without keeping them alive. An object's entry is dropped some time after it has died,
 * when the table is next added to. May be used from any thread. Allocates no object and does not throw. */
#pragma once

#include "gc/gc.h"
#include "platform/lock.h"
#include "support/map.h"

/* Zeroed, but for `discard`. */
typedef struct WeakTable {
    void (*discard)(void *value); /* runs under the table's lock; may be NULL */
    Lock lock;
    Map entries; /* by address, which an object keeps for life */
    uint32_t count_after_sweep;
} WeakTable;

/* NULL when the object has no value. */
void *weak_table_get(WeakTable *table, Object *object);
/* Returns the value that the object then has. If it had one already, `value` is discarded. */
void *weak_table_add(WeakTable *table, Object *object, void *value);
