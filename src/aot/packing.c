#include "aot/packing.h"

#include "metadata/strip.h"
#include "metadata/tables.h"
#include "metadata/writer.h"
#include "platform/file.h"
#include "support/hash.h"

#include <inttypes.h>
#include <zstd.h>

/* Smaller files take less time to compress than to find. */
enum { SMALLEST_CACHED = 16 << 10 };

static PackLevel level_of(const Compilation *compilation) {
    return compilation->options->trimming == AOT_TRIM_FULL ? PACK_TIGHTLY : PACK_QUICKLY;
}

/* NULL when the file is not to be cached. */
static const char *cache_path(const Compilation *compilation, Arena *arena, Bytes file, uint32_t chunk_shift) {
    Error ignored;
    if (!compilation->options->use_cache || file.size < SMALLEST_CACHED)
        return NULL;
    const char *directory = file_cache_directory(arena, "packed", &ignored);
    Digest digest = hash_digest(file.data, file.size);
    return directory ? arena_format(arena, "%s/%016" PRIx64 "%016" PRIx64 "-%u-%u-%u-%u", directory, digest.high,
                                    digest.low, chunk_shift, level_of(compilation), PACK_VERSION, ZSTD_versionNumber())
                     : NULL;
}

static bool read_cached(const char *path, size_t file_size, Text *compressed) {
    Bytes cached;
    Error ignored;
    if (!path || !file_map(path, &cached, &ignored))
        return false;
    bool is_whole = pack_is_whole(cached, file_size);
    if (is_whole)
        md_write_bytes(compressed, cached);
    file_unmap(cached);
    return is_whole;
}

Bytes packing_pack(const Compilation *compilation, Arena *arena, Bytes file, uint32_t chunk_shift,
                   const PackedRanges *stored) {
    Text compressed = {0}, packed = {0};
    const char *path = cache_path(compilation, arena, file, chunk_shift);
    if (!read_cached(path, file.size, &compressed)) {
        pack_compress(file, chunk_shift, level_of(compilation), &compressed);
        Error ignored;
        if (path)
            (void)file_write(path, md_written(&compressed), FILE_PLAIN, &ignored);
    }
    pack_store(md_written(&compressed), file, stored->items, stored->count, &packed);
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
