/* A hash map from 64-bit keys to non-null pointers. A zeroed Map is empty. Not thread-safe.
 *
 * A key is either the whole identity (an address, a token), for map_get and map_put, or the hash of a larger
 * one (a name), for map_find and map_add, which let several values share a key. */
#pragma once

#include "support/base.h"

typedef struct MapEntry {
    uint64_t key;
    void *value;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    uint32_t count;
    uint32_t capacity;
} Map;

typedef bool MapMatch(const void *value, const void *wanted);

/* NULL when the key is absent. */
void *map_get(const Map *map, uint64_t key);
/* Replaces the key's value, if it has one. */
void map_put(Map *map, uint64_t key, void *value);
void map_remove(Map *map, uint64_t key);
/* The value under `key` that `matches` accepts, or NULL. */
void *map_find(const Map *map, uint64_t key, MapMatch *matches, const void *wanted);
/* Keeps any other values under the key. */
void map_add(Map *map, uint64_t key, void *value);
/* Removes that one value of the key, if it has it. */
void map_remove_entry(Map *map, MapEntry entry);
void map_free(Map *map);

#define POINTER_KEY(pointer) ((uint64_t)(uintptr_t)(pointer))
/* For a map whose values are numbers, of which 0 then means none. */
static inline void *map_value_of(uint32_t number) {
    return (void *)(uintptr_t)number;
}

static inline uint32_t map_number_in(const void *value) {
    return (uint32_t)(uintptr_t)value;
}

/* For a map that serves as a set of pointers. False when it has `item` already. */
bool map_mark(Map *set, const void *item);
bool map_is_marked(const Map *set, const void *item);

/* `entry` points at each entry in turn, in no stable order. The body must not change the map. */
#define MAP_EACH(entry, map) for (MapEntry *entry = map_next((map), NULL); entry; entry = map_next((map), entry))
MapEntry *map_next(const Map *map, MapEntry *previous);
