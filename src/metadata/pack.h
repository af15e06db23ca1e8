/* Writes the format of packed.h. Compressing is slow and depends on the file alone, and choosing what to store is
 * quick and depends on the program, so they are two steps and the first can be cached. */
#pragma once

#include "metadata/packed.h"
#include "support/text.h"

/* Changes when pack_compress writes something else. */
enum { PACK_VERSION = 1 };

/* zstd's levels. The second saves a tenth, and takes ten times as long. */
typedef enum PackLevel { PACK_QUICKLY = 9, PACK_TIGHTLY = 19 } PackLevel;

/* Replaces `out` with `file` in chunks of 2^chunk_shift bytes, all compressed. */
void pack_compress(Bytes file, uint32_t chunk_shift, PackLevel level, Text *out);

typedef struct PackedRange {
    size_t offset;
    size_t size;
} PackedRange;

/* Replaces `out` with `compressed`, which was made from `file`, but with the chunks that the ranges touch stored. */
void pack_store(Bytes compressed, Bytes file, const PackedRange *ranges, size_t range_count, Text *out);
/* Where a byte of the file lies in the packed form. Its chunk must be stored. */
size_t pack_stored_offset(Bytes packed, size_t offset);
