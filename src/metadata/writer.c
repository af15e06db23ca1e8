#include "metadata/writer.h"

#include "metadata/internal.h"

void md_write_bytes(Text *text, Bytes bytes) {
    text_append_bytes(text, bytes.data, bytes.size);
}

void md_write_u32(Text *text, uint32_t value) {
    for (unsigned shift = 0; shift < 32; shift += 8)
        text_append_char(text, (char)(value >> shift));
}

void md_write_compressed(Text *text, uint32_t value) {
    int size = 1;
    if (value >= 0x4000) {
        size = 4;
        value = (value & 0x1FFFFFFF) | 0xC0000000;
    } else if (value >= 0x80) {
        size = 2;
        value |= 0x8000;
    }
    while (size--)
        text_append_char(text, (char)(value >> 8 * size));
}

void md_write_blob(Text *text, Bytes blob) {
    md_write_compressed(text, (uint32_t)blob.size);
    md_write_bytes(text, blob);
}

void md_write_type_token(Text *text, MdToken token) {
    md_write_compressed(text, md_encode_token(MD_TYPE_DEF_EXTENDS, token));
}
