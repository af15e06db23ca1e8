#include "metadata/save.h"

#include "metadata/pe_format.h"
#include "metadata/writer.h"

#include <string.h>

/* Metadata. */

static void write_tables(const MdContent *content, Text *out) {
    MdImage *layout = memory_allocate(sizeof *layout);
    const MdImage *image = content->image;
    uint64_t present = 0, sorted = 0;
    for (MdColumn column = 0; column < MD_COLUMN_COUNT; column++) {
        MdTable table = md_column_table(column);
        bool is_in_order = image->builder ? !image->tables[table].count : !image->tables[table].order;
        layout->tables[table].count = content->cells[column].count;
        present |= (uint64_t)(content->cells[column].count != 0) << table;
        sorted |= (uint64_t)(md_key_column(table) == column && is_in_order) << table;
    }
    uint8_t heap_sizes = md_lay_out(layout, content->strings.size, image->guids.size, content->blobs.size);
    const MdHeaders *headers = &image->headers;
    const uint8_t start[] = {0, 0, 0, 0, headers->tables_major_version, headers->tables_minor_version, heap_sizes, 1};
    text_append_bytes(out, start, sizeof start);
    text_append_bytes(out, &present, sizeof present);
    text_append_bytes(out, &sorted, sizeof sorted);
    for (MdTable table = 0; table < MD_TABLE_COUNT; table++)
        if (layout->tables[table].count)
            md_write_u32(out, layout->tables[table].count);
    for (MdTable table = 0; table < MD_TABLE_COUNT; table++) {
        const MdTableData *data = &layout->tables[table];
        uint8_t *rows = text_extend(out, (size_t)data->count * data->row_size);
        EACH_COLUMN(column, table) {
            for (size_t row = 0; row < data->count; row++)
                memcpy(rows + row * data->row_size + layout->columns[column].offset, &content->cells[column].items[row],
                       layout->columns[column].width);
        }
    }
    free(layout);
}

static void write_name(Text *out, const char *name) {
    text_append_bytes(out, name, strlen(name) + 1);
    text_align(out, sizeof(uint32_t));
}

void md_write_metadata(const MdContent *content, Text *out) {
    Text tables = {0};
    write_tables(content, &tables);
    const struct {
        const char *name;
        Bytes bytes;
    } streams[] = {
        {content->is_pruned ? "#-" : "#~", text_bytes(&tables)},
        {"#Strings", content->strings},
        {"#Blob", content->blobs},
        {"#GUID", content->image->guids},
        {"#US", content->user_strings},
        {MD_PRUNED_STREAM, {0}},
    };
    uint32_t count = COUNT_OF(streams) - !content->is_pruned;
    const char *version = content->image->headers.runtime_version;
    const uint32_t start[] = {MD_ROOT_SIGNATURE, 0x10001, 0, (uint32_t)align_up(strlen(version) + 1, 4)};
    text_append_bytes(out, start, sizeof start);
    write_name(out, version);
    md_write_u32(out, count << 16);
    size_t offset = out->size;
    for (size_t i = 0; i < count; i++)
        offset += 2 * sizeof(uint32_t) + align_up(strlen(streams[i].name) + 1, 4);
    for (size_t i = 0; i < count; i++) {
        md_write_u32(out, (uint32_t)offset);
        md_write_u32(out, (uint32_t)streams[i].bytes.size);
        write_name(out, streams[i].name);
        offset += align_up(streams[i].bytes.size, 4);
    }
    for (size_t i = 0; i < count; i++) {
        md_write_bytes(out, streams[i].bytes);
        text_align(out, sizeof(uint32_t));
    }
    text_free(&tables);
}

/* An image that has grown. */

enum { HEADER_RVA = 0x2000, CONTENT_RVA = HEADER_RVA + sizeof(PeCliHeader) };

static void place_bodies(const MdImage *image, MdCells *addresses, Text *section) {
    ARRAY_EACH (rva, addresses) {
        if (!*rva)
            continue;
        Bytes body = md_rva_bytes(image, *rva);
        *rva = CONTENT_RVA + (uint32_t)section->size;
        md_write_bytes(section, body);
        text_align(section, sizeof(uint32_t));
    }
}

static void start_lists(const MdImage *image, MdCells *cells, MdColumn list) {
    for (uint32_t row = 1, next = 1; row <= cells[list].count; row++) {
        cells[list].items[row - 1] = next;
        next += md_list(image, md_token(md_column_table(list), row), list).count;
    }
}

/* The new section takes the place of all else in an image that has only a CLI header. */
static void write_file(const MdReplacement *replacement, Text *out) {
    PeCliHeader header = {.size = sizeof header, .runtime_version = {2, 5}};
    PeSection section = {.rva = HEADER_RVA, .virtual_size = sizeof header, .raw_size = sizeof header};
    MdImage empty = {.file = {(const uint8_t *)&header, sizeof header},
                     .sections = {(const uint8_t *)&section, sizeof section},
                     .cli_directory = {HEADER_RVA, sizeof header},
                     .headers = {.machine = PE_MACHINE_I386, .cli_flags = MD_CLI_IL_ONLY}};
    md_write_replaced(&empty, replacement, out);
}

void md_save(const MdImage *image, Text *out) {
    Arena arena = {0};
    MdCells *cells = ARENA_ARRAY(&arena, MdCells, MD_COLUMN_COUNT);
    for (MdColumn column = 0; column < MD_COLUMN_COUNT; column++)
        for (uint32_t row = 1; row <= md_row_count(image, md_column_table(column)); row++)
            ARRAY_PUSH(&arena, &cells[column], md_get_raw(image, row, column));
    start_lists(image, cells, MD_TYPE_DEF_FIELD_LIST);
    start_lists(image, cells, MD_TYPE_DEF_METHOD_LIST);
    start_lists(image, cells, MD_METHOD_DEF_PARAM_LIST);
    Text section = {0}, metadata = {0};
    place_bodies(image, &cells[MD_METHOD_DEF_RVA], &section);
    md_write_metadata(&(MdContent){image, cells, image->strings, image->blobs, image->user_strings, false}, &metadata);
    MdDirectory directory = {CONTENT_RVA + (uint32_t)section.size, (uint32_t)metadata.size};
    md_write_bytes(&section, text_bytes(&metadata));
    write_file(&(MdReplacement){.rva = CONTENT_RVA, .section = text_bytes(&section), .metadata = directory}, out);
    text_free(&section);
    text_free(&metadata);
    arena_free(&arena);
}
