#include "metadata/reader.h"

Bytes md_read_bytes(MdReader *reader, size_t size) {
    if (reader->failed || size > (size_t)(reader->end - reader->next)) {
        md_reader_fail(reader);
        return (Bytes){0};
    }
    Bytes bytes = {.data = reader->next, .size = size};
    if (size)
        reader->next += size;
    return bytes;
}

static uint64_t read_little_endian(MdReader *reader, size_t size) {
    Bytes bytes = md_read_bytes(reader, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value |= (uint64_t)bytes.data[i] << (8 * i);
    return value;
}

uint16_t md_read_u16(MdReader *reader) {
    return (uint16_t)read_little_endian(reader, sizeof(uint16_t));
}

uint32_t md_read_u32(MdReader *reader) {
    return (uint32_t)read_little_endian(reader, sizeof(uint32_t));
}

uint64_t md_read_u64(MdReader *reader) {
    return read_little_endian(reader, sizeof(uint64_t));
}

uint32_t md_read_compressed(MdReader *reader) {
    uint32_t first = md_read_u8(reader);
    if (first < 0x80)
        return first;
    if (first >= 0xE0)
        return md_reader_fail(reader);
    bool is_long = first >= 0xC0;
    Bytes rest = md_read_bytes(reader, is_long ? 3 : 1);
    if (!rest.data)
        return 0;
    uint32_t value = first & (is_long ? 0x1F : 0x3F);
    for (size_t i = 0; i < rest.size; i++)
        value = value << 8 | rest.data[i];
    return value;
}

int32_t md_read_compressed_signed(MdReader *reader) {
    uint8_t first = md_peek_u8(reader);
    uint32_t rotated = md_read_compressed(reader);
    int32_t magnitude = (int32_t)(rotated >> 1);
    if (!(rotated & 1))
        return magnitude;
    /* The sign was rotated out of a field of 7, 14 or 29 bits. */
    if (first < 0x80)
        return magnitude - (1 << 6);
    return magnitude - (first < 0xC0 ? 1 << 13 : 1 << 28);
}

Bytes md_read_blob(MdReader *reader) {
    return md_read_bytes(reader, md_read_compressed(reader));
}

MdToken md_read_type_token(MdReader *reader) {
    static const MdTable tables[] = {MD_TABLE_TYPE_DEF, MD_TABLE_TYPE_REF, MD_TABLE_TYPE_SPEC};
    uint32_t coded = md_read_compressed(reader);
    uint32_t tag = coded & 3, row = coded >> 2;
    if (tag >= COUNT_OF(tables) || row > MD_MAX_ROW)
        return md_reader_fail(reader);
    return row ? md_token(tables[tag], row) : 0;
}

Bytes md_slice_from(Bytes bytes, uint64_t offset) {
    if (!bytes.data || offset > bytes.size)
        return (Bytes){0};
    return (Bytes){.data = bytes.data + offset, .size = bytes.size - offset};
}

Bytes md_slice(Bytes bytes, uint64_t offset, uint64_t size) {
    Bytes rest = md_slice_from(bytes, offset);
    return size <= rest.size ? (Bytes){.data = rest.data, .size = size} : (Bytes){0};
}
