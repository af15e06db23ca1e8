#include "support/encoded.h"

#include <string.h>

uint64_t encoded_fixed(const uint8_t **at, size_t size) {
    uint64_t value = 0;
    memcpy(&value, *at, size);
    *at += size;
    return value;
}

uint64_t encoded_leb128(const uint8_t **at, bool is_signed) {
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

uint64_t encoded_number(const uint8_t **at, uint8_t encoding) {
    switch (encoding & ENCODING_FORMAT) {
    case ENCODING_ULEB128:
        return encoded_leb128(at, false);
    case ENCODING_SLEB128:
        return encoded_leb128(at, true);
    case ENCODING_UDATA2:
        return encoded_fixed(at, 2);
    case ENCODING_SDATA2:
        return (int16_t)encoded_fixed(at, 2);
    case ENCODING_UDATA4:
        return encoded_fixed(at, 4);
    case ENCODING_SDATA4:
        return (int32_t)encoded_fixed(at, 4);
    default:
        return encoded_fixed(at, 8);
    }
}

const uint8_t *encoded_pointer(const uint8_t **at, uint8_t encoding) {
    uintptr_t place = (uintptr_t)*at;
    uintptr_t value = encoded_number(at, encoding);
    if (value && (encoding & ENCODING_BASE) == ENCODING_PC_RELATIVE)
        value += place;
    return value && encoding & ENCODING_INDIRECT ? *(const uint8_t **)value : (const uint8_t *)value;
}
