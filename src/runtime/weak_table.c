#include "runtime/weak_table.h"

#include "support/array.h"

#include <stdlib.h>

enum { FEWEST_SWEPT = 256 };

typedef struct WeakEntry {
    GcHandle object;
    void *value;
} WeakEntry;

static void discard(const WeakTable *table, void *value) {
    if (table->discard)
        table->discard(value);
}

static void drop(WeakTable *table, uint64_t key) {
    WeakEntry *entry = map_get(&table->entries, key);
    map_remove(&table->entries, key);
    discard(table, entry->value);
    gc_handle_free(entry->object);
    free(entry);
}

/* The address may have been a dead object's. */
static void *find(WeakTable *table, Object *object) {
    const WeakEntry *entry = map_get(&table->entries, POINTER_KEY(object));
    if (entry && *entry->object == object)
        return entry->value;
    if (entry)
        drop(table, POINTER_KEY(object));
    return NULL;
}

/* Each time that the table has doubled, so that an addition costs constant time on average. */
static void sweep_if_due(WeakTable *table) {
    if (table->entries.count < 2 * MAX(table->count_after_sweep, FEWEST_SWEPT))
        return;
    ARRAY(uint64_t) dead = {0};
    MAP_EACH (item, &table->entries)
        if (!*((const WeakEntry *)item->value)->object)
            ARRAY_PUSH(NULL, &dead, item->key);
    ARRAY_EACH (key, &dead)
        drop(table, *key);
    ARRAY_FREE(&dead);
    table->count_after_sweep = table->entries.count;
}

void *weak_table_get(WeakTable *table, Object *object) {
    lock_acquire(&table->lock);
    void *value = find(table, object);
    lock_release(&table->lock);
    return value;
}

void *weak_table_add(WeakTable *table, Object *object, void *value) {
    lock_acquire(&table->lock);
    void *known = find(table, object);
    if (known) {
        discard(table, value);
    } else {
        sweep_if_due(table);
        WeakEntry *entry = memory_allocate(sizeof *entry);
        *entry = (WeakEntry){gc_handle_new(GC_HANDLE_WEAK_TRACKING_RESURRECTION, object), value};
        map_put(&table->entries, POINTER_KEY(object), entry);
    }
    lock_release(&table->lock);
    return known ? known : value;
}
