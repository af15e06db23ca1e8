/* Compresses the files that an executable carries into the format of metadata/packed.h. */
#pragma once

#include "aot/compilation.h"
#include "metadata/pack.h"

typedef ARRAY(PackedRange) PackedRanges;

/* Small chunks suit a file of which every program reads a little, and large ones compress better. */
enum { SMALL_CHUNK_SHIFT = 12, LARGE_CHUNK_SHIFT = 15, WHOLE_FILE_CHUNK_SHIFT = 20 };

/* `stored` is left uncompressed. The result lives in `arena`. Compressed files are cached, as far as that works. */
Bytes packing_pack(const Compilation *compilation, Arena *arena, Bytes file, uint32_t chunk_shift,
                   const PackedRanges *stored);
/* Adds the parts of CoreLib's file that a program reads here and there while it starts. `types` has the tokens of those
 * that are prebuilt. */
void packing_add_start_up_ranges(Arena *arena, const MdImage *corelib, const Map *types, PackedRanges *ranges);
