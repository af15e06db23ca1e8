/* UTF-8 and UTF-16, as .NET converts them: what is ill-formed becomes U+FFFD.
 * Executables link the C library alone, whose converters depend on the locale and on files that may be absent. */
#pragma once

#include "support/text.h"

/* Returns the number of UTF-16 units, which is at most `size`. With a NULL `out` it only counts. */
size_t utf8_to_utf16(const char *utf8, size_t size, uint16_t *out);
/* `utf16` need not be aligned. */
void text_append_utf16(Text *text, const void *utf16, size_t length);
