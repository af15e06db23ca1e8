#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *make_room(Text *text, size_t size) {
    if (text->size + size >= text->capacity) {
        text->capacity = MAX(2 * text->capacity, text->size + size + 64);
        text->data = memory_resize(text->data, text->capacity);
    }
    text->size += size;
    text->data[text->size] = '\0';
    return text->data + text->size - size;
}

void *text_extend(Text *text, size_t size) {
    return memset(make_room(text, size), 0, size);
}

void text_align(Text *text, size_t alignment) {
    text_extend(text, align_up(text->size, alignment) - text->size);
}

void text_append_bytes(Text *text, const void *data, size_t size) {
    if (size)
        memcpy(make_room(text, size), data, size);
}

void text_append(Text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_append_char(Text *text, char character) {
    *make_room(text, 1) = character;
}

void text_format(Text *text, const char *format, ...) {
    char small[256];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (size < sizeof small) {
        text_append_bytes(text, small, size);
        return;
    }
    va_start(arguments, format);
    vsnprintf(make_room(text, size), size + 1, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

Bytes text_bytes(const Text *text) {
    return (Bytes){(const uint8_t *)text_string(text), text->size};
}

void text_truncate(Text *text, size_t size) {
    if (size < text->size) {
        text->size = size;
        text->data[size] = '\0';
    }
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

char *text_move_to(Arena *arena, Text *text) {
    char *string = arena_string(arena, text_string(text));
    text_free(text);
    return string;
}

Bytes string_bytes(const char *string) {
    return (Bytes){(const uint8_t *)string, strlen(string)};
}

bool starts_with(const char *string, const char *prefix) {
    return !strncmp(string, prefix, strlen(prefix));
}

bool skip_prefix(const char **string, const char *prefix) {
    bool has_prefix = starts_with(*string, prefix);
    *string += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
