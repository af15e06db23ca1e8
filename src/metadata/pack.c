#include "metadata/pack.h"

#include "metadata/reader.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

static PackedHeader header_of(Bytes packed) {
    return *(const PackedHeader *)packed.data;
}

static PackedChunk *chunks_of(const void *packed) {
    return (PackedChunk *)((const PackedHeader *)packed + 1);
}

static size_t table_end(PackedHeader header) {
    return sizeof header + packed_chunk_count(header) * sizeof(PackedChunk);
}

static void start(PackedHeader header, Text *out) {
    text_truncate(out, 0);
    memcpy(text_extend(out, table_end(header)), &header, sizeof header);
}

static Bytes chunk_of_file(Bytes file, PackedHeader header, size_t index) {
    Bytes rest = md_slice_from(file, index << header.chunk_shift);
    return (Bytes){rest.data, MIN(rest.size, (size_t)1 << header.chunk_shift)};
}

static void append_chunk(Text *out, size_t index, Bytes bytes, bool is_frame) {
    chunks_of(out->data)[index] = (PackedChunk){(uint32_t)out->size, is_frame ? (uint32_t)bytes.size : 0};
    text_append_bytes(out, bytes.data, bytes.size);
}

void pack_compress(Bytes file, uint32_t chunk_shift, PackLevel level, Text *out) {
    ASSERT(file.size <= INT32_MAX);
    PackedHeader header = {(uint32_t)file.size, chunk_shift};
    start(header, out);
    size_t capacity = ZSTD_compressBound((size_t)1 << chunk_shift);
    uint8_t *frame = memory_allocate(capacity);
    ZSTD_CCtx *encoder = ZSTD_createCCtx();
    ASSERT(encoder);
    for (size_t i = 0; i < packed_chunk_count(header); i++) {
        Bytes chunk = chunk_of_file(file, header, i);
        size_t size = ZSTD_compressCCtx(encoder, frame, capacity, chunk.data, chunk.size, level);
        ASSERT(!ZSTD_isError(size));
        append_chunk(out, i, (Bytes){frame, size}, true);
    }
    ZSTD_freeCCtx(encoder);
    free(frame);
}

void pack_store(Bytes compressed, Bytes file, const PackedRange *ranges, size_t range_count, Text *out) {
    PackedHeader header = header_of(compressed);
    size_t count = packed_chunk_count(header);
    bool *is_stored = memory_allocate(count * sizeof *is_stored);
    for (const PackedRange *range = ranges; range != ranges + range_count; range++) {
        ASSERT(range->offset + range->size <= file.size);
        for (size_t i = range->offset >> header.chunk_shift;
             range->size && i << header.chunk_shift < range->offset + range->size; i++)
            is_stored[i] = true;
    }
    start(header, out);
    text_align(out, PACKED_ALIGNMENT);
    for (size_t i = 0; i < count; i++)
        if (is_stored[i])
            append_chunk(out, i, chunk_of_file(file, header, i), false);
    for (size_t i = 0; i < count; i++) {
        PackedChunk chunk = chunks_of(compressed.data)[i];
        if (!is_stored[i])
            append_chunk(out, i, md_slice(compressed, chunk.offset, chunk.frame_size), true);
    }
    free(is_stored);
}

size_t pack_stored_offset(Bytes packed, size_t offset) {
    uint32_t shift = header_of(packed).chunk_shift;
    PackedChunk chunk = chunks_of(packed.data)[offset >> shift];
    ASSERT(!chunk.frame_size);
    return chunk.offset + (offset & (((size_t)1 << shift) - 1));
}
