#include "support/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_CHUNK = 2048, LARGEST_CHUNK = 256 * 1024 };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size;
    _Alignas(ALIGNMENT) uint8_t data[];
} ArenaChunk;

static uint8_t *add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = memory_resize(NULL, sizeof(ArenaChunk) + size);
    chunk->previous = arena->chunks;
    chunk->size = size;
    STORE_RELEASE(arena->chunks, chunk);
    arena->reserved += size;
    return chunk->data;
}

/* Chunks grow with the arena, so that the many small arenas stay small. */
static uint8_t *take(Arena *arena, size_t size) {
#if __has_feature(address_sanitizer) /* which knows only the bounds of what malloc returns */
    return add_chunk(arena, size);
#endif
    size = align_up(MAX(size, 1), ALIGNMENT);
    if (size > (size_t)(arena->end - arena->next)) {
        size_t chunk_size = MIN(MAX(arena->reserved, SMALLEST_CHUNK), LARGEST_CHUNK);
        if (size > chunk_size / 2)
            return add_chunk(arena, size);
        arena->next = add_chunk(arena, chunk_size);
        arena->end = arena->next + chunk_size;
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_allocate(Arena *arena, size_t size) {
    return memset(take(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = take(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text) {
    return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_substring(Arena *arena, const void *text, size_t size) {
    char *copy = arena_allocate(arena, size + 1);
    return size ? memcpy(copy, text, size) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = (char *)take(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool arena_any_chunk(const Arena *arena, BlockTest *test) {
    for (const ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->previous)
        if (test(chunk->data, chunk->size))
            return true;
    return false;
}

void arena_free(Arena *arena) {
    for (ArenaChunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}
