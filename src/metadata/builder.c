/* Tables and heaps grow by moving to a larger block of an arena, which keeps the old block for whoever still reads it.
 * Each publishes its address before its size, so reading a cell needs no lock. Every cell takes four bytes.
 *
 * Nothing is sorted and no list is a run of rows. Instead the rows of each owner or key form a Group. */
#include "metadata/builder.h"

#include "metadata/internal.h"
#include "metadata/tables.h"
#include "metadata/writer.h"
#include "platform/lock.h"
#include "support/array.h"
#include "support/hash.h"
#include "support/map.h"

#include <string.h>

typedef ARRAY(uint32_t) Group;

typedef struct Heap {
    Bytes *content; /* in the image */
    size_t capacity;
    Map entries; /* hash to index */
} Heap;

struct MdBuilder {
    Lock lock;
    Arena arena;
    Heap strings;
    Heap blobs;
    Heap user_strings;
    size_t capacities[MD_TABLE_COUNT]; /* in bytes */
    ARRAY(Bytes) data;                 /* by RVA, from 1 */
    Map groups;                        /* table and owner to Group */
    Map owners;                        /* member to owner */
    Map unique_rows;                   /* hash to token */
};

#define HOLD(builder) MdBuilder *held __attribute__((cleanup(release))) = acquire(builder)

static MdBuilder *acquire(MdBuilder *builder) {
    lock_acquire(&builder->lock);
    return builder;
}

static void release(MdBuilder **builder) {
    lock_release(&(*builder)->lock);
}

/* Puts `added` after the `used` bytes of a block. The caller then publishes the new size. */
static void append(MdBuilder *builder, const uint8_t **block, size_t *capacity, size_t used, Bytes added) {
    if (used + added.size > *capacity) {
        *capacity = 2 * (used + added.size);
        uint8_t *larger = arena_allocate(&builder->arena, *capacity);
        if (used)
            memcpy(larger, *block, used);
        STORE_RELEASE(*block, larger);
    }
    memcpy((uint8_t *)*block + used, added.data, added.size);
}

/* Heaps. */

typedef struct WantedEntry {
    Bytes heap;
    Bytes entry;
} WantedEntry;

static bool is_entry(const void *index, const void *context) {
    const WantedEntry *wanted = context;
    Bytes found = md_slice(wanted->heap, map_number_in(index), wanted->entry.size);
    return found.data && memcmp(found.data, wanted->entry.data, found.size) == 0;
}

static uint32_t add_entry(MdBuilder *builder, Heap *heap, Bytes entry) {
    HOLD(builder);
    uint64_t hash = hash_bytes(entry.data, entry.size);
    uint32_t index = map_number_in(map_find(&heap->entries, hash, is_entry, &(WantedEntry){*heap->content, entry}));
    if (index)
        return index;
    if (heap->content->size + entry.size > UINT32_MAX)
        fatal("the metadata of a dynamic assembly has outgrown 4 GB");
    index = (uint32_t)heap->content->size;
    append(builder, &heap->content->data, &heap->capacity, index, entry);
    STORE_RELEASE(heap->content->size, index + entry.size);
    map_add(&heap->entries, hash, map_value_of(index));
    return index;
}

static uint32_t add_counted_entry(MdBuilder *builder, Heap *heap, Bytes content, size_t padding) {
    Text entry = {0};
    md_write_compressed(&entry, (uint32_t)(content.size + padding));
    md_write_bytes(&entry, content);
    text_extend(&entry, padding);
    uint32_t index = add_entry(builder, heap, text_bytes(&entry));
    text_free(&entry);
    return index;
}

uint32_t md_add_string(MdImage *image, const char *string) {
    MdBuilder *builder = image->builder;
    return *string ? add_entry(builder, &builder->strings, (Bytes){(const uint8_t *)string, strlen(string) + 1}) : 0;
}

uint32_t md_add_blob(MdImage *image, Bytes blob) {
    return blob.size ? add_counted_entry(image->builder, &image->builder->blobs, blob, 0) : 0;
}

MdToken md_add_user_string(MdImage *image, Bytes utf16) {
    uint32_t index = add_counted_entry(image->builder, &image->builder->user_strings, utf16, 1);
    return index <= MD_MAX_ROW ? md_token(MD_TABLE_USER_STRING, index) : 0;
}

uint32_t md_add_data(MdImage *image, Bytes data, size_t size) {
    HOLD(image->builder);
    uint8_t *copy = arena_allocate(&held->arena, size);
    if (data.size)
        memcpy(copy, data.data, data.size);
    ARRAY_PUSH(NULL, &held->data, (Bytes){copy, size});
    return held->data.count;
}

uint32_t md_add_body(MdImage *image, const MdBody *body) {
    Text bytes = {0};
    md_write_body(&bytes, body);
    uint32_t rva = md_add_data(image, text_bytes(&bytes), bytes.size);
    text_free(&bytes);
    return rva;
}

Bytes md_builder_data(MdBuilder *builder, uint32_t rva) {
    HOLD(builder);
    return rva - 1 < builder->data.count ? builder->data.items[rva - 1] : (Bytes){0};
}

/* Rows. */

static uint64_t group_key(MdTable table, MdToken owner) {
    return (uint64_t)table << 32 | owner;
}

static void join_group(MdBuilder *builder, MdToken owner, MdToken token) {
    uint64_t key = group_key(md_token_table(token), owner);
    Group *group = map_get(&builder->groups, key);
    if (!group)
        map_put(&builder->groups, key, group = ARENA_NEW(&builder->arena, Group));
    ARRAY_PUSH(&builder->arena, group, md_token_row(token));
}

MdRange md_builder_group(const MdImage *image, MdTable table, MdToken owner) {
    HOLD(image->builder);
    const Group *found = map_get(&held->groups, group_key(table, owner));
    Group group = found ? *found : (Group){0};
    return (MdRange){
        .image = image, .table = table, .start = 1, .count = group.count, .is_indirect = true, .order = group.items};
}

MdToken md_builder_owner(MdBuilder *builder, MdToken member) {
    HOLD(builder);
    return map_number_in(map_get(&builder->owners, member));
}

/* A row as its table stores it. */
typedef struct StoredRow {
    const MdImage *image;
    MdTable table;
    uint32_t cells[MD_MAX_COLUMNS];
} StoredRow;

static StoredRow encode_row(const MdImage *image, MdTable table, const MdRow *row) {
    StoredRow stored = {.image = image, .table = table};
    size_t count = 0;
    for (MdColumn column = 0; column < MD_COLUMN_COUNT; column++)
        if (md_column_table(column) == table)
            stored.cells[count++] = md_encode_cell(column, row->cells[column]);
    return stored;
}

static Bytes row_bytes(const StoredRow *row) {
    return (Bytes){(const uint8_t *)row->cells, row->image->tables[row->table].row_size};
}

static uint32_t *cells_of(const MdImage *image, MdToken token) {
    const MdTableData *table = &image->tables[md_token_table(token)];
    return (uint32_t *)(table->rows + (size_t)(md_token_row(token) - 1) * table->row_size);
}

MdToken md_add_row(MdImage *image, MdTable table, const MdRow *row) {
    HOLD(image->builder);
    MdTableData *data = &image->tables[table];
    if (data->count == MD_MAX_ROW)
        fatal("a metadata table of a dynamic assembly is full");
    StoredRow stored = encode_row(image, table, row);
    append(held, &data->rows, &held->capacities[table], (size_t)data->count * data->row_size, row_bytes(&stored));
    STORE_RELEASE(data->count, data->count + 1);
    MdToken token = md_token(table, data->count);
    MdColumn key = md_key_column(table);
    if (key != MD_COLUMN_COUNT && md_get(image, token, key))
        join_group(held, row->cells[key], token);
    return token;
}

MdToken md_add_member(MdImage *image, MdToken owner, MdTable table, const MdRow *row) {
    HOLD(image->builder);
    MdToken token = md_add_row(image, table, row);
    map_put(&held->owners, token, map_value_of(owner));
    join_group(held, owner, token);
    return token;
}

static bool is_row(const void *token, const void *context) {
    const StoredRow *wanted = context;
    return md_token_table(map_number_in(token)) == wanted->table &&
           memcmp(cells_of(wanted->image, map_number_in(token)), wanted->cells, row_bytes(wanted).size) == 0;
}

MdToken md_add_unique_row(MdImage *image, MdTable table, const MdRow *row) {
    HOLD(image->builder);
    StoredRow stored = encode_row(image, table, row);
    uint64_t hash = hash_bytes(stored.cells, row_bytes(&stored).size);
    MdToken token = map_number_in(map_find(&held->unique_rows, hash, is_row, &stored));
    if (!token) {
        token = md_add_row(image, table, row);
        map_add(&held->unique_rows, hash, map_value_of(token));
    }
    return token;
}

void md_put_row(MdImage *image, MdTable table, const MdRow *row) {
    HOLD(image->builder);
    MdToken token = md_range_at(md_builder_group(image, table, row->cells[md_key_column(table)]), 0);
    if (!token) {
        md_add_row(image, table, row);
        return;
    }
    StoredRow stored = encode_row(image, table, row);
    memcpy(cells_of(image, token), stored.cells, row_bytes(&stored).size);
}

void md_set(MdImage *image, MdToken token, MdColumn column, uint32_t value) {
    HOLD(image->builder);
    if (md_token_table(token) == md_column_table(column) && md_is_valid(image, token))
        cells_of(image, token)[image->columns[column].offset / sizeof(uint32_t)] = md_encode_cell(column, value);
}

void md_add_flags(MdImage *image, MdToken token, MdColumn column, uint32_t flags) {
    HOLD(image->builder);
    md_set(image, token, column, md_get(image, token, column) | flags);
}

/* Assemblies. */

/* The Assembly and AssemblyRef tables both have the version, flags, key, name and culture in this order. */
static MdToken add_identity(MdImage *image, const MdAssemblyName *name, MdColumn major_version) {
    MdRow row = {0};
    uint32_t *cell = &row.cells[major_version];
    for (size_t i = 0; i < COUNT_OF(name->version); i++)
        *cell++ = name->version[i];
    *cell++ = name->flags;
    *cell++ = md_add_blob(image, name->public_key);
    *cell++ = md_add_string(image, name->name);
    *cell = md_add_string(image, name->culture);
    return md_add_row(image, md_column_table(major_version), &row);
}

MdToken md_add_assembly_ref(MdImage *image, const MdAssemblyName *name) {
    uint8_t token[MD_PUBLIC_KEY_TOKEN_SIZE];
    MdAssemblyName reference = *name;
    reference.public_key = (Bytes){token, md_public_key_token(name, token) ? sizeof token : 0};
    reference.flags &= ~(uint32_t)MD_ASSEMBLY_HAS_PUBLIC_KEY;
    return add_identity(image, &reference, MD_ASSEMBLY_REF_MAJOR_VERSION);
}

/* Index 0 of every heap is the empty entry. */
static Heap start_heap(Bytes *content) {
    *content = (Bytes){(const uint8_t *)"", 1};
    return (Heap){.content = content};
}

MdImage *md_create(const MdAssemblyName *name, uint32_t hash_algorithm, const char *module_name, MdGuid mvid) {
    MdImage *image = memory_allocate(sizeof *image);
    MdBuilder *builder = image->builder = memory_allocate(sizeof *builder);
    image->headers = (MdHeaders){.runtime_version = "v4.0.30319", .tables_major_version = 2};
    builder->strings = start_heap(&image->strings);
    builder->blobs = start_heap(&image->blobs);
    builder->user_strings = start_heap(&image->user_strings);
    image->guids = (Bytes){arena_copy(&builder->arena, &mvid, sizeof mvid), sizeof mvid};
    for (MdColumn column = 0; column < MD_COLUMN_COUNT; column++) {
        MdTableData *table = &image->tables[md_column_table(column)];
        image->columns[column] = (MdColumnPlace){.offset = (uint8_t)table->row_size, .width = sizeof(uint32_t)};
        table->row_size += sizeof(uint32_t);
        ASSERT(table->row_size <= MD_MAX_COLUMNS * sizeof(uint32_t));
    }

    md_add_row(image, MD_TABLE_MODULE,
               MD_ROW([MD_MODULE_NAME] = md_add_string(image, module_name), [MD_MODULE_MVID] = 1));
    md_add_row(image, MD_TABLE_TYPE_DEF, MD_ROW([MD_TYPE_DEF_NAME] = md_add_string(image, "<Module>")));
    md_set(image, add_identity(image, name, MD_ASSEMBLY_MAJOR_VERSION), MD_ASSEMBLY_HASH_ALGORITHM, hash_algorithm);
    return image;
}

void md_builder_free(MdBuilder *builder) {
    Map *maps[] = {&builder->strings.entries, &builder->blobs.entries, &builder->user_strings.entries,
                   &builder->groups,          &builder->owners,        &builder->unique_rows};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    ARRAY_FREE(&builder->data);
    arena_free(&builder->arena);
    free(builder);
}
