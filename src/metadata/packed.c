#include "metadata/packed.h"

#include "platform/lock.h"
#include "platform/memory.h"

#include <stdlib.h>
#include <string.h>

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

/* One decoder serves all files. Its memory is static because a stack overflow's report needs names. */
static Lock lock;
static _Alignas(uint64_t) uint8_t decoder_memory[192 << 10];
static ZSTD_DCtx *decoder;
static uint64_t inflated_bytes;

/* Debian's decoder also reads the formats of zstd 0.5 to 0.7, with code that would be a thirtieth of a small
 * executable. These definitions keep the linker from fetching it. */
#define REFUSE(name)                                                        \
    __attribute__((weak, visibility("hidden"), noreturn)) void name(void) { \
        fatal("this executable is damaged");                                \
    }                                                                       \
    void name(void)
#define REFUSE_FORMAT(version)                         \
    REFUSE(ZBUFF##version##_createDCtx);               \
    REFUSE(ZBUFF##version##_decompressContinue);       \
    REFUSE(ZBUFF##version##_decompressInitDictionary); \
    REFUSE(ZBUFF##version##_freeDCtx);                 \
    REFUSE(ZSTD##version##_createDCtx);                \
    REFUSE(ZSTD##version##_decompress_usingDict);      \
    REFUSE(ZSTD##version##_findFrameSizeInfoLegacy);   \
    REFUSE(ZSTD##version##_freeDCtx);                  \
    REFUSE(ZSTD##version##_getFrameParams)
REFUSE_FORMAT(v05);
REFUSE_FORMAT(v06);
REFUSE_FORMAT(v07);

Packed *packed_open(const uint8_t *bytes) {
    const PackedHeader *header = (const PackedHeader *)bytes;
    size_t count = packed_chunk_count(*header);
    Packed *packed = memory_allocate(sizeof *packed + count * (sizeof *packed->chunks + sizeof *packed->is_in_view));
    packed->header = header;
    packed->chunk_shift = header->chunk_shift;
    packed->chunks = (const uint8_t **)(packed + 1);
    packed->is_in_view = (bool *)(packed->chunks + count);
    /* Not zeroed, which would touch it. */
    void *view = aligned_allocate(align_up(header->size + 1, PACKED_ALIGNMENT), PACKED_ALIGNMENT);
    if (!view)
        fatal("out of memory while asking for %u bytes", header->size);
    packed->view = (Bytes){view, header->size};
    return packed;
}

void packed_close(Packed *packed) {
    if (packed)
        aligned_free((void *)packed->view.data);
    free(packed);
}

static PackedChunk chunk_at(const Packed *packed, size_t index) {
    return ((const PackedChunk *)(packed->header + 1))[index];
}

static const uint8_t *chunk_source(const Packed *packed, size_t index) {
    return (const uint8_t *)packed->header + chunk_at(packed, index).offset;
}

static void inflate_chunk(uint8_t *out, size_t size, Bytes frame) {
    if (!decoder)
        decoder = ZSTD_initStaticDCtx(decoder_memory, sizeof decoder_memory);
    ASSERT(decoder);
    if (ZSTD_decompressDCtx(decoder, out, size, frame.data, frame.size) != size)
        fatal("this executable is damaged");
    STORE_RELEASE(inflated_bytes, inflated_bytes + size);
}

static void put_in_view(Packed *packed, size_t index) {
    lock_acquire(&lock);
    if (!packed->is_in_view[index]) {
        size_t start = index << packed->chunk_shift;
        size_t size = MIN(packed->view.size - start, (size_t)1 << packed->chunk_shift);
        uint8_t *place = (uint8_t *)packed->view.data + start;
        Bytes frame = {chunk_source(packed, index), chunk_at(packed, index).frame_size};
        if (frame.size) {
            inflate_chunk(place, size, frame);
            STORE_RELEASE(packed->chunks[index], place);
        } else {
            memcpy(place, frame.data, size);
        }
        STORE_RELEASE(packed->is_in_view[index], true);
    }
    lock_release(&lock);
}

const uint8_t *packed_read_slowly(Packed *packed, size_t offset, size_t size) {
    ASSERT(offset <= packed->view.size && size <= packed->view.size - offset);
    if (!size)
        return packed->view.data + offset;
    size_t first = offset >> packed->chunk_shift, last = (offset + size - 1) >> packed->chunk_shift;
    size_t stored_end = first;
    while (stored_end <= last && !chunk_at(packed, stored_end).frame_size)
        stored_end++;
    if (stored_end > last) {
        STORE_RELEASE(packed->chunks[first], chunk_source(packed, first));
        return chunk_source(packed, first) + (offset - (first << packed->chunk_shift));
    }
    for (size_t index = first; index <= last; index++)
        if (!LOAD_ACQUIRE(packed->is_in_view[index]))
            put_in_view(packed, index);
    return packed->view.data + offset;
}

const char *packed_read_string(Packed *packed, size_t offset) {
    for (size_t searched = 0;;) {
        size_t end = MIN(packed->view.size, align_up(offset + searched + 1, (uint64_t)1 << packed->chunk_shift));
        const uint8_t *text = packed_read(packed, offset, end - offset);
        if (memchr(text + searched, 0, end - offset - searched))
            return (const char *)text;
        ASSERT(end < packed->view.size);
        searched = end - offset;
    }
}

uint64_t packed_inflated_bytes(void) {
    return LOAD_ACQUIRE(inflated_bytes);
}
