/* Open addressing with linear probing, at most three quarters full. */
#include "support/map.h"

#include "support/hash.h"

#include <stdlib.h>

static uint32_t home_of(const Map *map, uint64_t key) {
    return (uint32_t)hash_spread(key, 32) & (map->capacity - 1);
}

static uint32_t next_index(const Map *map, uint32_t index) {
    return (index + 1) & (map->capacity - 1);
}

static MapEntry *find_entry(const Map *map, uint64_t key, MapMatch *matches, const void *wanted) {
    if (!map->count)
        return NULL;
    for (uint32_t i = home_of(map, key); map->entries[i].value; i = next_index(map, i)) {
        MapEntry *entry = &map->entries[i];
        if (entry->key == key && (!matches || matches(entry->value, wanted)))
            return entry;
    }
    return NULL;
}

static void place(Map *map, MapEntry entry) {
    uint32_t i = home_of(map, entry.key);
    while (map->entries[i].value)
        i = next_index(map, i);
    map->entries[i] = entry;
    map->count++;
}

static void grow(Map *map) {
    Map larger = {.capacity = map->capacity ? map->capacity * 2 : 16};
    larger.entries = memory_allocate(larger.capacity * sizeof(MapEntry));
    MAP_EACH (entry, map)
        place(&larger, *entry);
    free(map->entries);
    *map = larger;
}

void *map_find(const Map *map, uint64_t key, MapMatch *matches, const void *wanted) {
    MapEntry *entry = find_entry(map, key, matches, wanted);
    return entry ? entry->value : NULL;
}

void *map_get(const Map *map, uint64_t key) {
    return map_find(map, key, NULL, NULL);
}

void map_add(Map *map, uint64_t key, void *value) {
    ASSERT(value);
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    place(map, (MapEntry){.key = key, .value = value});
}

void map_put(Map *map, uint64_t key, void *value) {
    MapEntry *entry = find_entry(map, key, NULL, NULL);
    if (entry)
        entry->value = value;
    else
        map_add(map, key, value);
}

bool map_is_marked(const Map *set, const void *item) {
    return map_get(set, POINTER_KEY(item)) != NULL;
}

bool map_mark(Map *set, const void *item) {
    if (map_is_marked(set, item))
        return false;
    map_add(set, POINTER_KEY(item), (void *)item);
    return true;
}

/* The entries that follow are placed again, since the hole would hide those that probed past it. */
static void vacate(Map *map, MapEntry *entry) {
    if (!entry)
        return;
    entry->value = NULL;
    map->count--;
    for (uint32_t i = next_index(map, (uint32_t)(entry - map->entries)); map->entries[i].value;
         i = next_index(map, i)) {
        MapEntry moved = map->entries[i];
        map->entries[i].value = NULL;
        map->count--;
        place(map, moved);
    }
}

void map_remove(Map *map, uint64_t key) {
    vacate(map, find_entry(map, key, NULL, NULL));
}

static bool is_same(const void *value, const void *wanted) {
    return value == wanted;
}

void map_remove_entry(Map *map, MapEntry entry) {
    vacate(map, find_entry(map, entry.key, is_same, entry.value));
}

MapEntry *map_next(const Map *map, MapEntry *previous) {
    for (size_t i = previous ? (size_t)(previous - map->entries) + 1 : 0; i < map->capacity; i++)
        if (map->entries[i].value)
            return &map->entries[i];
    return NULL;
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
