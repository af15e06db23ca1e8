#include "aot/image/packing.h"

#include "metadata/strip.h"
#include "metadata/tables.h"
#include "metadata/writer.h"
#include "support/hash.h"

#include <zstd.h>

/* Smaller files take less time to compress than to find. */
enum { SMALLEST_CACHED = 16 << 10 };

static PackLevel level_of(const Compilation *compilation) {
    return compilation->options->trimming == AOT_TRIM_FULL ? PACK_TIGHTLY : PACK_QUICKLY;
}

static Digest cache_key(const Compilation *compilation, Bytes file, uint32_t chunk_shift) {
    Digest digest = hash_digest(file.data, file.size);
    const uint64_t words[] = {digest.low,   digest.high,         chunk_shift, level_of(compilation),
                              PACK_VERSION, ZSTD_versionNumber()};
    return hash_digest(words, sizeof words);
}

Bytes packing_pack(const Compilation *compilation, Arena *arena, Bytes file, uint32_t chunk_shift,
                   const PackedRanges *stored) {
    Text compressed = {0}, packed = {0};
    bool is_cached = file.size >= SMALLEST_CACHED;
    Digest key = cache_key(compilation, file, chunk_shift);
    if (!is_cached || !cache_read(compilation->cache, CACHE_PACKED_FILES, key, &compressed)) {
        pack_compress(file, chunk_shift, level_of(compilation), &compressed);
        if (is_cached)
            cache_write(compilation->cache, CACHE_PACKED_FILES, key, text_bytes(&compressed));
    }
    pack_store(text_bytes(&compressed), file, stored->items, stored->count, &packed);
    Bytes result = {arena_copy(arena, packed.data, packed.size), packed.size};
    text_free(&compressed);
    text_free(&packed);
    return result;
}

static void add_rows(Arena *arena, const MdImage *image, MdRange rows, PackedRanges *ranges) {
    MD_EACH (row, rows)
        ARRAY_PUSH(arena, ranges, md_row_range(image, row));
}

/* What the loader reads to make the details of a prebuilt type again. */
static void add_members(Arena *arena, const MdImage *image, MdToken type, PackedRanges *ranges) {
    add_rows(arena, image, md_methods(image, type), ranges);
    add_rows(arena, image, md_custom_attributes(image, type), ranges);
    MD_EACH (method, md_methods(image, type))
        ARRAY_PUSH(arena, ranges, md_range_of(image, md_get_blob(image, method, MD_METHOD_DEF_SIGNATURE)));
    MD_EACH (field, md_fields(image, type))
        ARRAY_PUSH(arena, ranges, md_range_of(image, md_get_blob(image, field, MD_FIELD_SIGNATURE)));
}

void packing_add_start_up_ranges(Arena *arena, const MdImage *corelib, const Map *types, PackedRanges *ranges) {
    static const MdTable tables[] = {
        MD_TABLE_TYPE_DEF,  MD_TABLE_FIELD,    MD_TABLE_INTERFACE_IMPL, MD_TABLE_METHOD_IMPL,
        MD_TABLE_TYPE_SPEC, MD_TABLE_IMPL_MAP, MD_TABLE_NESTED_CLASS,   MD_TABLE_GENERIC_PARAM,
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        ARRAY_PUSH(arena, ranges, md_table_range(corelib, tables[i]));
    ARRAY_PUSH(arena, ranges, md_strings_range(corelib));
    MD_EACH (type, md_all_rows(corelib, MD_TABLE_TYPE_DEF))
        if (map_get(types, type))
            add_members(arena, corelib, type, ranges);
}
