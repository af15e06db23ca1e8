/* A file that an executable carries in compressed chunks, each of which inflates when it is first read. A chunk may
 * instead be stored, and is then read in place. Only the compiler writes this format, so it is trusted.
 *
 * Any thread may read, also from the handler of a fatal signal: reading does not allocate. */
#pragma once

#include "support/base.h"

/* The format: this header, a PackedChunk for each chunk, the stored chunks in order, and zstd frames. */
typedef struct PackedHeader {
    uint32_t size; /* of the file inside */
    uint32_t chunk_shift;
} PackedHeader;

typedef struct PackedChunk {
    uint32_t offset;     /* from the header */
    uint32_t frame_size; /* 0 when it is stored */
} PackedChunk;

/* Bytes keep their alignment up to this, provided that the header lies at a multiple of it. */
enum { PACKED_ALIGNMENT = 64 };

static inline uint32_t packed_chunk_count(PackedHeader header) {
    return (uint32_t)(align_up(header.size, (uint64_t)1 << header.chunk_shift) >> header.chunk_shift);
}

typedef struct Packed {
    /* Room for the whole file. It takes memory only where chunks have been put, and must not be read elsewhere. */
    Bytes view;
    const PackedHeader *header;
    uint32_t chunk_shift;
    const uint8_t **chunks; /* where each can be read; NULL until then */
    bool *is_in_view;
} Packed;

/* Borrows `bytes` until packed_close. */
Packed *packed_open(const uint8_t *bytes);
void packed_close(Packed *packed);
const uint8_t *packed_read_slowly(Packed *packed, size_t offset, size_t size);

/* `size` bytes of the file, which must lie inside it. The same range always has the same address, and one that lies in
 * stored chunks alone is not copied. */
static inline const uint8_t *packed_read(Packed *packed, size_t offset, size_t size) {
    size_t index = offset >> packed->chunk_shift;
    bool is_in_one = size && (offset + size - 1) >> packed->chunk_shift == index;
    const uint8_t *chunk = is_in_one ? LOAD_ACQUIRE(packed->chunks[index]) : NULL;
    return LIKELY(chunk) ? chunk + (offset - (index << packed->chunk_shift)) : packed_read_slowly(packed, offset, size);
}

/* The file must have a zero byte at or after `offset`. */
const char *packed_read_string(Packed *packed, size_t offset);
/* Of all files, since the process started. */
uint64_t packed_inflated_bytes(void);
