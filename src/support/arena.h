/* Memory that shares one lifetime and is freed whole. A zeroed Arena is ready for use.
 * An arena belongs to one thread at a time. Allocation is fatal when memory is exhausted. */
#pragma once

#include "support/base.h"

typedef struct Arena {
    struct ArenaChunk *chunks;
    uint8_t *next;
    uint8_t *end;
    size_t reserved;
} Arena;

/* Zeroed, and aligned to 16 bytes. */
void *arena_allocate(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *arena_string(Arena *arena, const char *text) __attribute__((returns_nonnull));
/* A terminated copy of `size` bytes. */
char *arena_substring(Arena *arena, const void *text, size_t size) __attribute__((returns_nonnull));
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
typedef bool BlockTest(const void *start, size_t size);
/* Whether `test` accepts any of its chunks. The arena's thread may have been stopped in the middle of allocating. */
bool arena_any_chunk(const Arena *arena, BlockTest *test);
/* Leaves the arena empty and usable. */
void arena_free(Arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_allocate((arena), sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_allocate((arena), sizeof(type) * (size_t)(count)))
