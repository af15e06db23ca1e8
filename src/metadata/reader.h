/* A cursor over untrusted bytes. A read that fails yields 0 and sets `failed`, and so does every read after it:
 * a caller may read a whole structure and check once. Copy the struct to look ahead. */
#pragma once

#include "metadata/token.h"

typedef struct MdReader {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
} MdReader;

static inline MdReader md_reader(Bytes bytes) {
    return (MdReader){.next = bytes.data, .end = bytes.size ? bytes.data + bytes.size : bytes.data};
}

/* What is yet to be read. */
static inline Bytes md_reader_rest(const MdReader *reader) {
    return (Bytes){.data = reader->next, .size = (size_t)(reader->end - reader->next)};
}

/* Returns false, for the caller to pass on. */
static inline bool md_reader_fail(MdReader *reader) {
    reader->failed = true;
    reader->next = reader->end;
    return false;
}

/* 0 at the end, without failing. */
static inline uint8_t md_peek_u8(const MdReader *reader) {
    return reader->next < reader->end ? *reader->next : 0;
}

static inline uint8_t md_read_u8(MdReader *reader) {
    return reader->next < reader->end ? *reader->next++ : md_reader_fail(reader);
}

/* Little-endian, at any alignment. */
uint16_t md_read_u16(MdReader *reader);
uint32_t md_read_u32(MdReader *reader);
uint64_t md_read_u64(MdReader *reader);
/* `data` is NULL on failure. */
Bytes md_read_bytes(MdReader *reader, size_t size);

/* ECMA-335 II.23.2. */
uint32_t md_read_compressed(MdReader *reader);
int32_t md_read_compressed_signed(MdReader *reader);
/* A compressed length, and that many bytes. */
Bytes md_read_blob(MdReader *reader);
/* TypeDefOrRefOrSpecEncoded (II.23.2.8). The row need not exist. */
MdToken md_read_type_token(MdReader *reader);

/* `size` bytes at `offset`; `data` is NULL unless all of them are inside. */
Bytes md_slice(Bytes bytes, uint64_t offset, uint64_t size);
/* Everything from `offset` on; `data` is NULL when that is past the end. */
Bytes md_slice_from(Bytes bytes, uint64_t offset);
