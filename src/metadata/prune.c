/* Rows that tokens name are blanked where they are, which costs nothing once compressed, and the lists of members go
 * through tables of pointers (ECMA-335's unoptimised form) that skip them. Other tables, and the heaps, are packed. */
#include "metadata/prune.h"

#include "metadata/pe_format.h"
#include "metadata/writer.h"
#include "support/array.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/unicode.h"

#include <string.h>

typedef struct Heap {
    Text bytes;
    Map offsets; /* by the hash of an entry */
} Heap;

typedef struct Pruner {
    const MdImage *image;
    const MdPruning *pruning;
    Arena arena;
    uint32_t *new_rows[MD_TABLE_COUNT]; /* by old row; 0 when it is dropped */
    MdCells cells[MD_COLUMN_COUNT];     /* as the file will store them */
    Heap strings;
    Heap blobs;
    Text section; /* bodies, resources, field data and metadata */
    uint32_t section_rva;
} Pruner;

typedef enum Fate {
    FATE_FOLLOWS, /* packed; a row stays if what it refers to does */
    FATE_CHOSEN,  /* the same, and only if the caller keeps it */
    FATE_BLANKED,
    FATE_REBUILT,
    FATE_WHOLE,
} Fate;

#define T(id) [MD_TABLE_##id]
static const uint8_t fates[MD_TABLE_COUNT] = {
    T(TYPE_REF) = FATE_BLANKED,        T(TYPE_DEF) = FATE_BLANKED,        T(FIELD) = FATE_BLANKED,
    T(METHOD_DEF) = FATE_BLANKED,      T(PARAM) = FATE_BLANKED,           T(MEMBER_REF) = FATE_BLANKED,
    T(STAND_ALONE_SIG) = FATE_BLANKED, T(EVENT) = FATE_BLANKED,           T(PROPERTY) = FATE_BLANKED,
    T(MODULE_REF) = FATE_BLANKED,      T(TYPE_SPEC) = FATE_BLANKED,       T(EXPORTED_TYPE) = FATE_BLANKED,
    T(GENERIC_PARAM) = FATE_BLANKED,   T(METHOD_SPEC) = FATE_BLANKED,     T(INTERFACE_IMPL) = FATE_CHOSEN,
    T(METHOD_IMPL) = FATE_CHOSEN,      T(CUSTOM_ATTRIBUTE) = FATE_CHOSEN, T(MANIFEST_RESOURCE) = FATE_CHOSEN,
    T(FIELD_PTR) = FATE_REBUILT,       T(METHOD_PTR) = FATE_REBUILT,      T(PARAM_PTR) = FATE_REBUILT,
    T(EVENT_PTR) = FATE_REBUILT,       T(PROPERTY_PTR) = FATE_REBUILT,    T(MODULE) = FATE_WHOLE,
    T(ASSEMBLY) = FATE_WHOLE,          T(ASSEMBLY_REF) = FATE_WHOLE,      T(FILE) = FATE_WHOLE,
};
#undef T

static bool is_chosen(const Pruner *pruner, MdToken token) {
    return !pruner->pruning->keeps || pruner->pruning->keeps(pruner->pruning->context, token);
}

static uint32_t new_row(const Pruner *pruner, MdToken token) {
    const uint32_t *rows = md_token_table(token) < MD_TABLE_COUNT ? pruner->new_rows[md_token_table(token)] : NULL;
    return rows && md_is_valid(pruner->image, token) ? rows[md_token_row(token)] : 0;
}

/* A row that has moved counts as gone, since sorted tables that refer to it would lose their order. */
static bool refers_to_what_stays(const Pruner *pruner, MdToken row, MdColumn first) {
    for (MdColumn column = first; column < MD_COLUMN_COUNT && md_column_table(column) == md_token_table(row);
         column++) {
        MdToken target = md_column_holds(column) == MD_HOLDS_TOKEN ? md_get(pruner->image, row, column) : 0;
        if (target && new_row(pruner, target) != md_token_row(target))
            return false;
    }
    return true;
}

static void number_rows(Pruner *pruner, MdTable table) {
    uint32_t *rows = ARENA_ARRAY(&pruner->arena, uint32_t, md_row_count(pruner->image, table) + 1), count = 0;
    MdColumn first = 0;
    while (first < MD_COLUMN_COUNT && md_column_table(first) != table)
        first++;
    MD_EACH (row, md_all_rows(pruner->image, table)) {
        Fate fate = fates[table];
        if (fate == FATE_WHOLE || (fate == FATE_BLANKED && is_chosen(pruner, row)))
            rows[md_token_row(row)] = md_token_row(row);
        else if ((fate == FATE_FOLLOWS || (fate == FATE_CHOSEN && is_chosen(pruner, row))) &&
                 refers_to_what_stays(pruner, row, first))
            rows[md_token_row(row)] = ++count;
    }
    pruner->new_rows[table] = rows;
}

/* Each table comes after those that it can refer to. */
static void number_all_rows(Pruner *pruner) {
    for (MdTable table = 0; table < MD_TABLE_DOCUMENT; table++)
        if (fates[table] >= FATE_BLANKED)
            number_rows(pruner, table);
    for (MdTable table = 0; table < MD_TABLE_DOCUMENT; table++)
        if (fates[table] < FATE_BLANKED && table != MD_TABLE_CUSTOM_ATTRIBUTE)
            number_rows(pruner, table);
    number_rows(pruner, MD_TABLE_CUSTOM_ATTRIBUTE);
}

typedef struct HeapEntry {
    Bytes content;
    uint32_t offset;
} HeapEntry;

static bool has_content(const void *entry, const void *content) {
    return bytes_equal(((const HeapEntry *)entry)->content, *(const Bytes *)content);
}

static uint32_t add_entry(Pruner *pruner, Heap *heap, Bytes content) {
    if (!content.size)
        return 0;
    uint64_t hash = hash_bytes(content.data, content.size);
    HeapEntry *entry = map_find(&heap->offsets, hash, has_content, &content);
    if (entry)
        return entry->offset;
    entry = arena_copy(&pruner->arena, &(HeapEntry){content, (uint32_t)heap->bytes.size}, sizeof *entry);
    map_add(&heap->offsets, hash, entry);
    if (heap == &pruner->blobs)
        md_write_blob(&heap->bytes, content);
    else
        text_append_bytes(&heap->bytes, content.data, content.size + 1);
    return entry->offset;
}

/* Returns its offset in the section. */
static uint32_t append(Pruner *pruner, Bytes bytes, size_t alignment) {
    Text *section = &pruner->section;
    text_align(section, alignment);
    uint32_t offset = (uint32_t)section->size;
    md_write_bytes(section, bytes);
    return offset;
}

static uint32_t place_body(Pruner *pruner, MdToken method) {
    const MdPruning *pruning = pruner->pruning;
    uint32_t old_rva = md_get(pruner->image, method, MD_METHOD_DEF_RVA);
    if (!old_rva || (pruner->image->headers.is_pruned && old_rva == MD_BODY_TRIMMED))
        return old_rva;
    Bytes body = pruning->body(pruning->context, method);
    bool is_fat = body.size && (body.data[0] & 3) == 3;
    return body.size ? pruner->section_rva + append(pruner, body, is_fat ? 4 : 1) : pruning->reason;
}

static uint32_t convert_cell(Pruner *pruner, MdToken row, MdColumn column) {
    const MdImage *image = pruner->image;
    if (!new_row(pruner, row))
        return column == md_key_column(md_token_table(row)) ? md_get_raw(image, md_token_row(row), column) : 0;
    if (column == MD_METHOD_DEF_RVA)
        return place_body(pruner, row);
    if (md_column_holds(column) == MD_HOLDS_BLOB)
        return add_entry(pruner, &pruner->blobs, md_get_blob(image, row, column));
    if (md_column_holds(column) != MD_HOLDS_STRING)
        return md_get_raw(image, md_token_row(row), column);
    const char *text = md_get_string(image, row, column);
    return add_entry(pruner, &pruner->strings, string_bytes(text));
}

/* Column by column, so that like entries lie together in the heaps. */
static void convert_table(Pruner *pruner, MdTable table) {
    EACH_COLUMN(column, table) {
        MD_EACH (row, md_all_rows(pruner->image, table))
            if (fates[table] == FATE_BLANKED || new_row(pruner, row))
                ARRAY_PUSH(&pruner->arena, &pruner->cells[column], convert_cell(pruner, row, column));
    }
}

static void rebuild_list(Pruner *pruner, MdColumn list, MdColumn pointer) {
    MdTable owners = md_column_table(list), members = md_column_target(list);
    MdCells *pointers = &pruner->cells[pointer];
    uint32_t index = 0;
    bool is_identity = true;
    MD_EACH (owner, md_all_rows(pruner->image, owners)) {
        bool is_kept = new_row(pruner, owner);
        if (is_kept || fates[owners] == FATE_BLANKED)
            pruner->cells[list].items[index++] = pointers->count + 1;
        MD_EACH (member, md_list(pruner->image, owner, list)) {
            if (!is_kept || !new_row(pruner, member) || pointers->count == md_row_count(pruner->image, members))
                continue;
            ARRAY_PUSH(&pruner->arena, pointers, md_token_row(member));
            is_identity &= md_token_row(member) == pointers->count;
        }
    }
    if (!is_identity)
        return;
    /* The kept rows come first, so the table can end after them. */
    EACH_COLUMN(column, members) {
        pruner->cells[column].count = pointers->count;
    }
    pointers->count = 0;
}

static MdDirectory place_resources(Pruner *pruner) {
    uint32_t start = append(pruner, (Bytes){0}, sizeof(uint64_t));
    MD_EACH (row, md_all_rows(pruner->image, MD_TABLE_MANIFEST_RESOURCE)) {
        Bytes content = md_resource_bytes(pruner->image, row);
        if (!new_row(pruner, row) || !content.data)
            continue;
        pruner->cells[MD_MANIFEST_RESOURCE_OFFSET].items[new_row(pruner, row) - 1] =
            append(pruner, (Bytes){0}, sizeof(uint64_t)) - start;
        md_write_u32(&pruner->section, (uint32_t)content.size);
        md_write_bytes(&pruner->section, content);
    }
    return (MdDirectory){pruner->section_rva + start, (uint32_t)pruner->section.size - start};
}

typedef struct FieldData {
    uint32_t rva;
    uint32_t size;
    uint32_t *cell;
} FieldData;

static int compare_data(const void *a, const void *b) {
    uint32_t left = ((const FieldData *)a)->rva, right = ((const FieldData *)b)->rva;
    return ORDER(left, right);
}

/* Data that touches or overlaps moves as one piece, and keeps its alignment. */
static void place_field_data(Pruner *pruner) {
    enum { ALIGNMENT = 16 };
    ARRAY(FieldData) all = {0};
    MD_EACH (row, md_all_rows(pruner->image, MD_TABLE_FIELD_RVA))
        if (new_row(pruner, row))
            ARRAY_PUSH(&pruner->arena, &all,
                       (FieldData){md_get(pruner->image, row, MD_FIELD_RVA_RVA),
                                   (uint32_t)md_field_data_extent(pruner->image, row).size,
                                   &pruner->cells[MD_FIELD_RVA_RVA].items[new_row(pruner, row) - 1]});
    ARRAY_SORT(&all, compare_data);
    uint32_t copied_end = 0;
    ARRAY_EACH (data, &all) {
        if (data->rva > copied_end) {
            text_extend(&pruner->section, (data->rva - pruner->section.size) % ALIGNMENT);
            copied_end = data->rva;
        }
        *data->cell = data->size ? pruner->section_rva + (uint32_t)pruner->section.size - (copied_end - data->rva) : 0;
        uint32_t added = data->rva + data->size > copied_end ? data->rva + data->size - copied_end : 0;
        md_write_bytes(&pruner->section, md_slice(md_rva_bytes(pruner->image, copied_end), 0, added));
        copied_end += added;
    }
}

/* Their offsets are their tokens, so the dropped ones become zeros, which read as empty entries. */
static void write_user_strings(const Pruner *pruner, Text *out) {
    Bytes heap = pruner->image->user_strings;
    uint8_t *copy = text_extend(out, heap.size);
    for (MdReader reader = md_reader(heap); md_reader_rest(&reader).size;) {
        size_t start = (size_t)(reader.next - heap.data);
        md_read_blob(&reader);
        if (start <= MD_MAX_ROW && is_chosen(pruner, md_token(MD_TABLE_USER_STRING, (uint32_t)start)))
            memcpy(copy + start, heap.data + start, (size_t)(reader.next - heap.data) - start);
    }
    md_write_bytes(out, pruner->pruning->added_strings);
}

MdToken md_prune_add_string(const MdImage *image, Text *added, const char *utf8) {
    text_extend(added, 1); /* so that even in an empty heap it is not first */
    size_t offset = image->user_strings.size + added->size;
    uint16_t *wide = memory_allocate((strlen(utf8) + 1) * sizeof *wide);
    size_t length = utf8_to_utf16(utf8, strlen(utf8), wide);
    md_write_blob(added, (Bytes){(const uint8_t *)wide, length * sizeof *wide + 1});
    free(wide);
    return offset <= MD_MAX_ROW ? md_token(MD_TABLE_USER_STRING, (uint32_t)offset) : 0;
}

static MdDirectory place_metadata(Pruner *pruner) {
    Text user_strings = {0}, metadata = {0};
    write_user_strings(pruner, &user_strings);
    MdContent content = {.image = pruner->image,
                         .cells = pruner->cells,
                         .strings = text_bytes(&pruner->strings.bytes),
                         .blobs = text_bytes(&pruner->blobs.bytes),
                         .user_strings = text_bytes(&user_strings),
                         .is_pruned = true};
    md_write_metadata(&content, &metadata);
    MdDirectory directory = {pruner->section_rva + append(pruner, text_bytes(&metadata), 4), (uint32_t)metadata.size};
    text_free(&user_strings);
    text_free(&metadata);
    return directory;
}

void md_prune(const MdImage *image, const MdPruning *pruning, Text *out) {
    Pruner *pruner = memory_allocate(sizeof *pruner);
    *pruner = (Pruner){.image = image, .pruning = pruning, .section_rva = md_free_rva(image)};
    text_extend(&pruner->strings.bytes, 1);
    text_extend(&pruner->blobs.bytes, 1);
    number_all_rows(pruner);
    for (MdTable table = 0; table < MD_TABLE_DOCUMENT; table++)
        convert_table(pruner, table);
    /* Parameters come before methods, whose table may be cut short. */
    rebuild_list(pruner, MD_METHOD_DEF_PARAM_LIST, MD_PARAM_PTR_PARAM);
    rebuild_list(pruner, MD_TYPE_DEF_METHOD_LIST, MD_METHOD_PTR_METHOD);
    rebuild_list(pruner, MD_TYPE_DEF_FIELD_LIST, MD_FIELD_PTR_FIELD);
    rebuild_list(pruner, MD_PROPERTY_MAP_PROPERTY_LIST, MD_PROPERTY_PTR_PROPERTY);
    rebuild_list(pruner, MD_EVENT_MAP_EVENT_LIST, MD_EVENT_PTR_EVENT);
    MdReplacement replacement = {.rva = pruner->section_rva, .resources = place_resources(pruner)};
    place_field_data(pruner);
    replacement.metadata = place_metadata(pruner);
    replacement.section = text_bytes(&pruner->section);
    md_write_replaced(image, &replacement, out);

    Heap *heaps[] = {&pruner->strings, &pruner->blobs};
    for (size_t i = 0; i < COUNT_OF(heaps); i++) {
        text_free(&heaps[i]->bytes);
        map_free(&heaps[i]->offsets);
    }
    text_free(&pruner->section);
    arena_free(&pruner->arena);
    free(pruner);
}
