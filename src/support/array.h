/* Growable arrays. A zeroed one is empty. Growing moves the items, so pointers to them do not last.
 * Items live in the given arena or, when it is NULL, on the C heap until ARRAY_FREE. */
#pragma once

#include "support/arena.h"

#include <stdlib.h>

#define ARRAY(type)        \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

/* The value may read the array, but must not grow it. */
#define ARRAY_PUSH(arena, array, ...)                                                                               \
    ((array)->count == (array)->capacity                                                                            \
         ? (void)((array)->items = array_grow((arena), (array)->items, &(array)->capacity, sizeof *(array)->items)) \
         : (void)0,                                                                                                 \
     (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)
#define ARRAY_POP(array) ((array)->items[--(array)->count])
#define ARRAY_LAST(array) ((array)->items[(array)->count - 1])
#define ARRAY_FREE(array) (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))
#define ARRAY_SORT(array, compare) \
    ((array)->count ? qsort((void *)(array)->items, (array)->count, sizeof *(array)->items, (compare)) : (void)0)

/* `item` points at each item in turn. The body must not grow the array. */
#define ARRAY_EACH(item, array) \
    for (__typeof__(&(array)->items[0]) item = (array)->items; item && item != (array)->items + (array)->count; item++)

void *array_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_size) __attribute__((returns_nonnull));
