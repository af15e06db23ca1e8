#include "support/array.h"

#include <string.h>

void *array_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_size) {
    size_t used = *capacity * item_size;
    ASSERT(*capacity <= UINT32_MAX / 2);
    *capacity = *capacity ? *capacity * 2 : 4;
    if (!arena)
        return memory_resize(items, *capacity * item_size);
    void *larger = arena_allocate(arena, *capacity * item_size);
    return used ? memcpy(larger, items, used) : larger;
}
