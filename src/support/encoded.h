/* Numbers as unwind tables and call-site tables encode them (Linux Standard Base, "DWARF Exception Header Encoding").
 * Each function steps past what it reads. The tables are the linker's own output, and are trusted. */
#pragma once

#include "support/base.h"

enum {
    ENCODING_FORMAT = 0x0F,
    ENCODING_ULEB128 = 0x01,
    ENCODING_UDATA2 = 0x02,
    ENCODING_UDATA4 = 0x03,
    ENCODING_SLEB128 = 0x09,
    ENCODING_SDATA2 = 0x0A,
    ENCODING_SDATA4 = 0x0B,
    ENCODING_BASE = 0x70,
    ENCODING_PC_RELATIVE = 0x10,
    ENCODING_DATA_RELATIVE = 0x30,
    ENCODING_INDIRECT = 0x80,
    ENCODING_OMITTED = 0xFF,
};

uint64_t encoded_fixed(const uint8_t **at, size_t size);
uint64_t encoded_leb128(const uint8_t **at, bool is_signed);
uint64_t encoded_number(const uint8_t **at, uint8_t encoding);
const uint8_t *encoded_pointer(const uint8_t **at, uint8_t encoding);
