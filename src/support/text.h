/* A growable buffer of text or bytes on the C heap, always followed by a zero byte. A zeroed Text is empty. */
#pragma once

#include "support/base.h"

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
/* Never NULL; valid until the next change. */
const char *text_string(const Text *text);
void text_truncate(Text *text, size_t size);
void text_free(Text *text);
