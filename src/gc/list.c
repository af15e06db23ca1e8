#include "gc/list.h"

#include "platform/memory.h"

enum { FIRST_CAPACITY = 8192, LARGEST_IDLE_CAPACITY = 65536 };

void gc_list_grow(GcList *list) {
    size_t capacity = MAX(list->capacity * 2, FIRST_CAPACITY);
    list->items = pages_resize(list->items, list->capacity * sizeof(void *), capacity * sizeof(void *));
    if (!list->items)
        fatal("out of memory for the collector's own tables");
    list->capacity = capacity;
}

void gc_list_trim(GcList *list) {
    if (list->count || list->capacity <= LARGEST_IDLE_CAPACITY)
        return;
    pages_free(list->items, list->capacity * sizeof(void *));
    *list = (GcList){0};
}
