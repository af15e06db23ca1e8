/* A growable buffer of text or bytes on the C heap, always followed by a zero byte. A zeroed Text is empty. */
#pragma once

#include "support/arena.h"

typedef struct Text {
    char *data;
    size_t size;
    size_t capacity;
} Text;

void text_append(Text *text, const char *string);
void text_append_bytes(Text *text, const void *data, size_t size);
void text_append_char(Text *text, char character);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
/* Adds `size` zero bytes and returns them; valid until the next change. */
void *text_extend(Text *text, size_t size);
/* Adds zero bytes up to a multiple of `alignment`. */
void text_align(Text *text, size_t alignment);
/* These are never NULL, and valid until the next change. */
const char *text_string(const Text *text);
Bytes text_bytes(const Text *text);
void text_truncate(Text *text, size_t size);
void text_free(Text *text);
/* Frees it, and returns a copy of its string. */
char *text_move_to(Arena *arena, Text *text) __attribute__((returns_nonnull));

/* Without its terminator. */
Bytes string_bytes(const char *string);
bool starts_with(const char *string, const char *prefix);
/* Moves `*string` past the prefix, if it has it. */
bool skip_prefix(const char **string, const char *prefix);
/* For qsort, on an array of `const char *`. */
int compare_strings(const void *a, const void *b);
