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
