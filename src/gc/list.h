/* A growable list of pointers that does not use malloc, whose lock a stopped thread may hold. A zeroed one is empty. */
#pragma once

#include "support/base.h"

typedef struct GcList {
    void **items;
    size_t count;
    size_t capacity;
} GcList;

void gc_list_grow(GcList *list);
/* Frees the memory of an empty list that once was long. */
void gc_list_trim(GcList *list);

static inline void gc_list_push(GcList *list, void *item) {
    if (UNLIKELY(list->count == list->capacity))
        gc_list_grow(list);
    list->items[list->count++] = item;
}

static inline void *gc_list_pop(GcList *list) {
    return list->items[--list->count];
}
