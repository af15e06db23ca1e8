/* The metadata root, its heaps, and the layout and decoding of table rows (ECMA-335 II.24.2). */
#include "metadata/internal.h"

#include <stdlib.h>
#include <string.h>

/* The tables of each coded index, in the order of their tags (II.24.2.6). */
#define T(id) MD_TABLE_##id
#define CODED_INDEXES(X)                                                                                             \
    X(TYPE_DEF_OR_REF, 2, T(TYPE_DEF), T(TYPE_REF), T(TYPE_SPEC))                                                    \
    X(HAS_CONSTANT, 2, T(FIELD), T(PARAM), T(PROPERTY))                                                              \
    X(HAS_CUSTOM_ATTRIBUTE, 5, T(METHOD_DEF), T(FIELD), T(TYPE_REF), T(TYPE_DEF), T(PARAM), T(INTERFACE_IMPL),       \
      T(MEMBER_REF), T(MODULE), T(DECL_SECURITY), T(PROPERTY), T(EVENT), T(STAND_ALONE_SIG), T(MODULE_REF),          \
      T(TYPE_SPEC), T(ASSEMBLY), T(ASSEMBLY_REF), T(FILE), T(EXPORTED_TYPE), T(MANIFEST_RESOURCE), T(GENERIC_PARAM), \
      T(GENERIC_PARAM_CONSTRAINT), T(METHOD_SPEC))                                                                   \
    X(HAS_FIELD_MARSHAL, 1, T(FIELD), T(PARAM))                                                                      \
    X(HAS_DECL_SECURITY, 2, T(TYPE_DEF), T(METHOD_DEF), T(ASSEMBLY))                                                 \
    X(MEMBER_REF_PARENT, 3, T(TYPE_DEF), T(TYPE_REF), T(MODULE_REF), T(METHOD_DEF), T(TYPE_SPEC))                    \
    X(HAS_SEMANTICS, 1, T(EVENT), T(PROPERTY))                                                                       \
    X(METHOD_DEF_OR_REF, 1, T(METHOD_DEF), T(MEMBER_REF))                                                            \
    X(MEMBER_FORWARDED, 1, T(FIELD), T(METHOD_DEF))                                                                  \
    X(IMPLEMENTATION, 2, T(FILE), T(ASSEMBLY_REF), T(EXPORTED_TYPE))                                                 \
    X(CUSTOM_ATTRIBUTE_TYPE, 3, NO_TABLE, NO_TABLE, T(METHOD_DEF), T(MEMBER_REF))                                    \
    X(RESOLUTION_SCOPE, 2, T(MODULE), T(MODULE_REF), T(ASSEMBLY_REF), T(TYPE_REF))                                   \
    X(TYPE_OR_METHOD_DEF, 1, T(TYPE_DEF), T(METHOD_DEF))

enum { NO_TABLE = 0xFF, MAX_CODED_TABLES = 22 };

#define AS_ENUM(id, ...) CODED_##id,
enum { CODED_INDEXES(AS_ENUM) CODED_COUNT };
#undef AS_ENUM

typedef struct CodedIndex {
    uint8_t tag_bits;
    uint8_t table_count;
    uint8_t tables[MAX_CODED_TABLES];
} CodedIndex;

#define AS_ROW(id, bits, ...) {bits, sizeof((uint8_t[]){__VA_ARGS__}), {__VA_ARGS__}},
static const CodedIndex coded_indexes[] = {CODED_INDEXES(AS_ROW)};
#undef AS_ROW

typedef enum ColumnKind {
    KIND_U8,
    KIND_U16,
    KIND_U32,
    KIND_STRING,
    KIND_GUID,
    KIND_BLOB,
    KIND_ROW,
    KIND_LIST,
    KIND_CODED,
    KIND_COUNT
} ColumnKind;

typedef struct Column {
    uint8_t table;
    uint8_t kind;
    uint8_t target; /* a table or a coded index */
} Column;

#define TARGET_U8(target) 0
#define TARGET_U16(target) 0
#define TARGET_U32(target) 0
#define TARGET_STRING(target) 0
#define TARGET_GUID(target) 0
#define TARGET_BLOB(target) 0
#define TARGET_ROW(target) MD_TABLE_##target
#define TARGET_LIST(target) MD_TABLE_##target
#define TARGET_CODED(target) CODED_##target
#define AS_ROW(table, column, kind, target) {MD_TABLE_##table, KIND_##kind, TARGET_##kind(target)},
static const Column columns[] = {MD_COLUMNS(AS_ROW)};
#undef AS_ROW

#define AS_BIT(id, number) | (uint64_t)1 << (number)
static const uint64_t known_tables = 0 MD_TABLES(AS_BIT);
#undef AS_BIT

/* The columns that tables.c searches by. */
static const MdColumn key_columns[] = {
    MD_INTERFACE_IMPL_CLASS,
    MD_CONSTANT_PARENT,
    MD_CUSTOM_ATTRIBUTE_PARENT,
    MD_FIELD_MARSHAL_PARENT,
    MD_CLASS_LAYOUT_PARENT,
    MD_FIELD_LAYOUT_FIELD,
    MD_METHOD_SEMANTICS_ASSOCIATION,
    MD_METHOD_IMPL_CLASS,
    MD_IMPL_MAP_MEMBER,
    MD_FIELD_RVA_FIELD,
    MD_NESTED_CLASS_NESTED,
    MD_GENERIC_PARAM_OWNER,
    MD_GENERIC_PARAM_CONSTRAINT_OWNER,
};

/* The HeapSizes byte of the table stream. */
enum { WIDE_STRINGS = 0x01, WIDE_GUIDS = 0x02, WIDE_BLOBS = 0x04, HAS_EXTRA_DATA = 0x40 };

static uint8_t index_width(const MdImage *image, uint8_t table, unsigned tag_bits) {
    return table != NO_TABLE && image->tables[table].count >= 0x10000U >> tag_bits ? 4 : 2;
}

static void lay_out_columns(MdImage *image, uint8_t heap_sizes) {
    uint8_t coded_widths[CODED_COUNT] = {0};
    for (size_t i = 0; i < CODED_COUNT; i++) {
        const CodedIndex *coded = &coded_indexes[i];
        for (size_t tag = 0; tag < coded->table_count; tag++)
            coded_widths[i] = MAX(coded_widths[i], index_width(image, coded->tables[tag], coded->tag_bits));
    }
    const uint8_t plain_widths[KIND_COUNT] = {
        [KIND_U8] = 1,
        [KIND_U16] = 2,
        [KIND_U32] = 4,
        [KIND_STRING] = heap_sizes & WIDE_STRINGS ? 4 : 2,
        [KIND_GUID] = heap_sizes & WIDE_GUIDS ? 4 : 2,
        [KIND_BLOB] = heap_sizes & WIDE_BLOBS ? 4 : 2,
    };
    for (size_t i = 0; i < MD_COLUMN_COUNT; i++) {
        Column column = columns[i];
        uint8_t width = plain_widths[column.kind];
        if (!width)
            width = column.kind == KIND_CODED ? coded_widths[column.target] : index_width(image, column.target, 0);
        MdTableData *table = &image->tables[column.table];
        image->columns[i] = (MdColumnPlace){.offset = (uint8_t)table->row_size, .width = width};
        table->row_size += width;
    }
}

uint8_t md_lay_out(MdImage *image, size_t strings_size, size_t guids_size, size_t blobs_size) {
    uint8_t heap_sizes = (strings_size > UINT16_MAX ? WIDE_STRINGS : 0) | (guids_size > UINT16_MAX ? WIDE_GUIDS : 0) |
                         (blobs_size > UINT16_MAX ? WIDE_BLOBS : 0);
    lay_out_columns(image, heap_sizes);
    return heap_sizes;
}

static int compare_u64(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return ORDER(left, right);
}

static void order_rows(MdImage *image, MdColumn key) {
    MdTableData *table = &image->tables[columns[key].table];
    uint64_t *pairs = memory_allocate(table->count * sizeof *pairs);
    for (uint32_t row = 1; row <= table->count; row++)
        pairs[row - 1] = (uint64_t)md_get_raw(image, row, key) << 32 | row;
    qsort(pairs, table->count, sizeof *pairs, compare_u64);
    table->order = memory_allocate(table->count * sizeof *table->order);
    for (uint32_t i = 0; i < table->count; i++)
        table->order[i] = (uint32_t)pairs[i];
    free(pairs);
}

/* Tables past the known ones, which only a PDB has, come last in the stream and so can be ignored. */
static bool read_row_counts(MdImage *image, MdReader *reader, uint64_t present) {
    for (unsigned table = 0; table < 64; table++) {
        if (!(present >> table & 1))
            continue;
        uint32_t count = md_read_u32(reader);
        if (table >= MD_TABLE_COUNT)
            continue;
        if (count > MD_MAX_ROW || !(known_tables >> table & 1))
            return false;
        image->tables[table].count = count;
    }
    return true;
}

static bool load_tables(MdImage *image, Bytes stream, Error *error) {
    enum { LARGEST_HEADER = 24 + 64 * 4 + 4 };
    Bytes header = md_reach_start(image, stream, LARGEST_HEADER);
    MdReader reader = md_reader(header);
    md_read_u32(&reader); /* reserved */
    image->headers.tables_major_version = md_read_u8(&reader);
    image->headers.tables_minor_version = md_read_u8(&reader);
    uint8_t heap_sizes = md_read_u8(&reader);
    md_read_u8(&reader); /* reserved */
    uint64_t present = md_read_u64(&reader);
    uint64_t sorted = md_read_u64(&reader);
    if (!read_row_counts(image, &reader, present))
        return error_set(error, ERROR_BAD_IMAGE, "its list of metadata tables is damaged");
    if (heap_sizes & HAS_EXTRA_DATA)
        md_read_u32(&reader);

    bool is_cut_short = reader.failed;
    reader = md_reader(md_slice_from(stream, header.size - md_reader_rest(&reader).size));
    lay_out_columns(image, heap_sizes);
    for (MdTableData *table = image->tables; table < image->tables + MD_TABLE_COUNT; table++)
        table->rows = md_read_bytes(&reader, (size_t)table->count * table->row_size).data;
    if (is_cut_short || reader.failed)
        return error_set(error, ERROR_BAD_IMAGE, "its metadata tables run past the end of their stream");

    for (size_t i = 0; i < COUNT_OF(key_columns); i++) {
        uint8_t table = columns[key_columns[i]].table;
        if (!(sorted >> table & 1) && image->tables[table].count > 1)
            order_rows(image, key_columns[i]);
    }
    return true;
}

/* A terminated name, padded to four bytes. NULL when it is damaged. */
static const char *read_stream_name(MdReader *reader) {
    Bytes rest = md_reader_rest(reader);
    size_t length = rest.size ? strnlen((const char *)rest.data, rest.size) : 0;
    return (const char *)md_read_bytes(reader, align_up(length + 1, 4)).data;
}

static void assign_stream(MdImage *image, const char *name, Bytes stream, Bytes *tables) {
    if (!strcmp(name, "#~") || !strcmp(name, "#-"))
        *tables = stream;
    else if (!strcmp(name, "#Strings"))
        image->strings = stream;
    else if (!strcmp(name, "#US"))
        image->user_strings = stream;
    else if (!strcmp(name, "#Blob"))
        image->blobs = stream;
    else if (!strcmp(name, "#GUID"))
        image->guids = stream;
    else if (!strcmp(name, "#Pdb"))
        image->pdb_stream = md_reach(image, stream);
    else if (!strcmp(name, MD_PRUNED_STREAM))
        image->headers.is_pruned = true;
}

bool md_load_metadata(MdImage *image, Bytes metadata, Error *error) {
    enum { LARGEST_PACKED_ROOT = 1024 };
    image->metadata = metadata;
    MdReader reader = md_reader(image->packed ? md_reach_start(image, metadata, LARGEST_PACKED_ROOT) : metadata);
    if (md_read_u32(&reader) != MD_ROOT_SIGNATURE)
        return error_set(error, ERROR_BAD_IMAGE, "its metadata has the wrong signature");
    md_read_u64(&reader); /* version and reserved */
    Bytes version = md_read_bytes(&reader, md_read_u32(&reader));
    bool is_terminated = version.size && memchr(version.data, 0, version.size);
    image->headers.runtime_version = is_terminated ? (const char *)version.data : "";
    md_read_u16(&reader); /* flags */

    Bytes tables = {0};
    for (uint16_t remaining = md_read_u16(&reader); remaining; remaining--) {
        uint32_t offset = md_read_u32(&reader);
        Bytes stream = md_slice(metadata, offset, md_read_u32(&reader));
        const char *name = read_stream_name(&reader);
        if (!name || !stream.data)
            return error_set(error, ERROR_BAD_IMAGE, "a metadata stream lies outside the metadata");
        assign_stream(image, name, stream, &tables);
    }
    if (!tables.data)
        return error_set(error, ERROR_BAD_IMAGE, "it has no metadata tables");
    while (image->strings.size && *md_reach(image, md_slice_from(image->strings, image->strings.size - 1)).data)
        image->strings.size--;
    return load_tables(image, tables, error);
}

MdHolds md_column_holds(MdColumn column) {
    static const uint8_t holds[KIND_COUNT] = {[KIND_STRING] = MD_HOLDS_STRING,
                                              [KIND_BLOB] = MD_HOLDS_BLOB,
                                              [KIND_ROW] = MD_HOLDS_TOKEN,
                                              [KIND_CODED] = MD_HOLDS_TOKEN};
    return holds[columns[column].kind];
}

MdTable md_column_table(MdColumn column) {
    return columns[column].table;
}

MdTable md_column_target(MdColumn column) {
    return columns[column].target;
}

MdColumn md_key_column(MdTable table) {
    for (size_t i = 0; i < COUNT_OF(key_columns); i++)
        if (columns[key_columns[i]].table == table)
            return key_columns[i];
    return MD_COLUMN_COUNT;
}

/* An image may grow meanwhile, so a size is read before the address that it applies to. */
uint32_t md_row_count(const MdImage *image, MdTable table) {
    return table < MD_TABLE_COUNT ? LOAD_ACQUIRE(image->tables[table].count) : 0;
}

bool md_is_valid(const MdImage *image, MdToken token) {
    if (md_token_table(token) == MD_TABLE_USER_STRING)
        return md_user_string(image, token).data != NULL;
    return md_token_row(token) - 1 < md_row_count(image, md_token_table(token));
}

uint32_t md_get_raw(const MdImage *image, uint32_t row, MdColumn column) {
    const MdTableData *table = &image->tables[columns[column].table];
    MdColumnPlace place = image->columns[column];
    const uint8_t *cell = LOAD_ACQUIRE(table->rows) + (size_t)(row - 1) * table->row_size + place.offset;
    cell = md_reach(image, (Bytes){cell, place.width}).data;
    if (place.width == 2)
        return cell[0] | (uint32_t)cell[1] << 8;
    if (place.width == 4)
        return cell[0] | (uint32_t)cell[1] << 8 | (uint32_t)cell[2] << 16 | (uint32_t)cell[3] << 24;
    return cell[0];
}

static MdToken token_or_none(uint8_t table, uint32_t row) {
    return table != NO_TABLE && row && row <= MD_MAX_ROW ? md_token(table, row) : 0;
}

uint32_t md_get(const MdImage *image, MdToken token, MdColumn column) {
    Column info = columns[column];
    if (md_token_table(token) != info.table || md_token_row(token) - 1 >= LOAD_ACQUIRE(image->tables[info.table].count))
        return 0;
    uint32_t raw = md_get_raw(image, md_token_row(token), column);
    if (info.kind == KIND_ROW)
        return token_or_none(info.target, raw);
    if (info.kind != KIND_CODED)
        return raw;
    const CodedIndex *coded = &coded_indexes[info.target];
    uint32_t tag = raw & ((1U << coded->tag_bits) - 1);
    return tag < coded->table_count ? token_or_none(coded->tables[tag], raw >> coded->tag_bits) : 0;
}

uint32_t md_encode_token(MdColumn column, MdToken token) {
    Column info = columns[column];
    if (!md_token_row(token))
        return 0;
    if (info.kind != KIND_CODED)
        return md_token_table(token) == info.target ? md_token_row(token) : 0;
    const CodedIndex *coded = &coded_indexes[info.target];
    for (uint32_t tag = 0; tag < coded->table_count; tag++) {
        if (coded->tables[tag] == md_token_table(token))
            return md_token_row(token) << coded->tag_bits | tag;
    }
    return 0;
}

uint32_t md_encode_cell(MdColumn column, uint32_t value) {
    return md_column_holds(column) == MD_HOLDS_TOKEN ? md_encode_token(column, value) : value;
}

static Bytes current_heap(const Bytes *heap) {
    size_t size = LOAD_ACQUIRE(heap->size);
    return (Bytes){LOAD_ACQUIRE(heap->data), size};
}

const char *md_get_string(const MdImage *image, MdToken token, MdColumn column) {
    uint32_t index = md_get(image, token, column);
    Bytes heap = current_heap(&image->strings);
    if (!index || index >= heap.size)
        return "";
    const uint8_t *text = heap.data + index;
    return image->packed ? packed_read_string(image->packed, (size_t)(text - image->packed->view.data))
                         : (const char *)text;
}

static Bytes heap_entry(const MdImage *image, const Bytes *heap, uint32_t index) {
    Bytes rest = md_slice_from(current_heap(heap), index);
    Bytes prefix = md_reach_start(image, rest, sizeof(uint32_t));
    MdReader reader = md_reader(prefix);
    uint32_t size = md_read_compressed(&reader);
    return reader.failed ? (Bytes){0}
                         : md_reach(image, md_slice(rest, prefix.size - md_reader_rest(&reader).size, size));
}

Bytes md_blob(const MdImage *image, uint32_t index) {
    return index ? heap_entry(image, &image->blobs, index) : (Bytes){0};
}

Bytes md_get_blob(const MdImage *image, MdToken token, MdColumn column) {
    return md_blob(image, md_get(image, token, column));
}

Bytes md_user_string(const MdImage *image, MdToken token) {
    if (md_token_table(token) != MD_TABLE_USER_STRING)
        return (Bytes){0};
    Bytes entry = heap_entry(image, &image->user_strings, md_token_row(token));
    entry.size &= ~(size_t)1; /* a final byte says whether any character is special */
    return entry;
}

MdGuid md_mvid(const MdImage *image) {
    MdGuid guid = {0};
    uint32_t number = md_get(image, MD_THIS_MODULE, MD_MODULE_MVID);
    Bytes bytes = md_reach(image, md_slice(image->guids, (uint64_t)(number - 1) * sizeof guid, sizeof guid));
    if (bytes.data)
        memcpy(&guid, bytes.data, sizeof guid);
    return guid;
}
