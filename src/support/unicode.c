#include "support/unicode.h"

#include <string.h>

enum { REPLACEMENT = 0xFFFD, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SUPPLEMENTARY = 0x10000 };

/* An ill-formed sequence ends before the first byte that cannot continue it (Unicode, table 3-7). */
static uint32_t decode_utf8(const uint8_t **cursor, const uint8_t *end) {
    uint8_t lead = *(*cursor)++;
    if (lead < 0x80)
        return lead;
    if (lead < 0xC2 || lead > 0xF4)
        return REPLACEMENT;
    int trailing = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    uint32_t point = lead & (0x3F >> trailing);
    for (; trailing; trailing--, lowest = 0x80, highest = 0xBF) {
        if (*cursor == end || **cursor < lowest || **cursor > highest)
            return REPLACEMENT;
        point = point << 6 | (*(*cursor)++ & 0x3F);
    }
    return point;
}

size_t utf8_to_utf16(const char *utf8, size_t size, uint16_t *out) {
    size_t length = 0;
    for (const uint8_t *cursor = (const uint8_t *)utf8, *end = cursor + size; cursor != end; length++) {
        uint32_t point = decode_utf8(&cursor, end);
        if (point >= SUPPLEMENTARY) {
            if (out)
                out[length] = (uint16_t)(HIGH_SURROGATE + ((point - SUPPLEMENTARY) >> 10));
            length++;
            point = LOW_SURROGATE + (point & 0x3FF);
        }
        if (out)
            out[length] = (uint16_t)point;
    }
    return length;
}

static void encode_utf8(Text *text, uint32_t point) {
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int trailing = (point >= 0x80) + (point >= 0x800) + (point >= SUPPLEMENTARY);
    text_append_char(text, (char)(leads[trailing] | point >> (6 * trailing)));
    while (trailing--)
        text_append_char(text, (char)(0x80 | ((point >> (6 * trailing)) & 0x3F)));
}

static uint32_t unit_at(const void *utf16, size_t index) {
    uint16_t unit;
    memcpy(&unit, (const uint8_t *)utf16 + index * sizeof unit, sizeof unit);
    return unit;
}

void text_append_utf16(Text *text, const void *utf16, size_t length) {
    for (size_t i = 0; i < length; i++) {
        uint32_t point = unit_at(utf16, i);
        if ((point & 0xFC00) == HIGH_SURROGATE && i + 1 < length && (unit_at(utf16, i + 1) & 0xFC00) == LOW_SURROGATE)
            point = SUPPLEMENTARY + ((point & 0x3FF) << 10) + (unit_at(utf16, ++i) & 0x3FF);
        else if ((point & 0xF800) == HIGH_SURROGATE)
            point = REPLACEMENT;
        encode_utf8(text, point);
    }
}
