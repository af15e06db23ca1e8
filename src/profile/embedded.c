/* The section is a hash table in ReadyToRun's "native format". Each entry is a method's signature and then its records
 * (instrumentation.h), in which every number is a difference from the last of its kind.
 *
 * One pass lists the entries by MethodDef, and loads nothing: instantiations are told apart by a hash of their types'
 * simple names. Records are decoded only for the methods that are asked for. */
#include "profile/embedded.h"

#include "metadata/signature.h"
#include "metadata/tables.h"
#include "profile/instrumentation.h"
#include "profile/metadata_names.h"
#include "profile/tally.h"
#include "support/hash.h"
#include "types/sharing.h"

enum { INSTRUMENTATION_SECTION = 117 };
enum { ELEMENT_CANON = 0x3E, ELEMENT_OTHER_MODULE = 0x3F };
enum { SIGNATURE_HAS_ARGUMENTS = 0x4, SIGNATURE_HAS_OWNER = 0x40 };
enum { RECORDS_FOLLOW = 1, RECORDS_ARE_EARLIER = 3 }; /* with the version, 0, above these two bits */

typedef struct Instantiation {
    struct Instantiation *next;
    uint64_t hash; /* of the owner's arguments and then the method's */
    Bytes records; /* and whatever follows them */
    bool is_decoded;
    ProfileEntry entry;
    uint64_t total;
    const MethodCounts *counts; /* NULL until it is asked for */
} Instantiation;

typedef struct Table {
    Arena *arena;
    const MdImage *image;
    Bytes section;
    Map instantiations; /* by MethodDef: the first of a list */
} Table;

struct EmbeddedCounts {
    Loader *loader;
    Arena arena;
    Map tables; /* by Module */
};

/* Signatures. */

static uint64_t hash_of_signature(const MdImage *image, MdReader *reader, uint32_t depth);

static uint64_t hash_of_signatures(const MdImage *image, MdReader *reader, uint64_t hash, uint32_t depth) {
    for (uint32_t count = md_read_compressed(reader); count && !reader->failed; count--)
        hash = hash_combine(hash, hash_of_signature(image, reader, depth + 1));
    return hash;
}

/* Steps over a type. The tokens of another module have no names here, so a type with one equals no other. */
static uint64_t hash_of_signature(const MdImage *image, MdReader *reader, uint32_t depth) {
    if (depth > PROFILE_MAX_TYPE_DEPTH)
        return md_reader_fail(reader);
    uint8_t element = md_read_u8(reader);
    switch (element) {
    case ELEMENT_CANON:
        return hash_string("__Canon");
    case ELEMENT_OTHER_MODULE:
        md_read_compressed(reader);
        return ~hash_of_signature(image, reader, depth + 1);
    case MD_ELEMENT_CLASS:
    case MD_ELEMENT_VALUETYPE:
        return hash_string(md_type_name(image, md_read_type_token(reader)).name);
    case MD_ELEMENT_GENERICINST:
        return hash_of_signatures(image, reader, hash_of_signature(image, reader, depth + 1), depth);
    default:
        return profile_primitive(element) ? hash_string(profile_primitive(element)->name) : md_reader_fail(reader);
    }
}

static uint64_t hash_of_types(uint64_t hash, Type *const *types, uint32_t count, uint32_t *budget) {
    for (uint32_t i = 0; i < count && *budget; i++) {
        --*budget;
        const Type *type = types[i];
        uint64_t name = hash_string(md_type_name(module_metadata(type->module), type->token).name);
        hash = hash_combine(hash, hash_of_types(name, type->arguments, type->argument_count, budget));
    }
    return hash;
}

static uint64_t hash_of_method(const Method *canonical) {
    uint32_t budget = PROFILE_MAX_TYPE_SIZE;
    uint64_t hash = hash_of_types(0, canonical->owner->arguments, canonical->owner->argument_count, &budget);
    return hash_of_types(hash, canonical->arguments, canonical->argument_count, &budget);
}

/* Returns 0 for a method of another module, and for a stub. */
static MdToken read_method(const MdImage *image, MdReader *reader, uint64_t *hash) {
    uint32_t flags = md_read_compressed(reader);
    if (flags & ~(uint32_t)(SIGNATURE_HAS_ARGUMENTS | SIGNATURE_HAS_OWNER) ||
        (flags & SIGNATURE_HAS_OWNER && md_peek_u8(reader) == ELEMENT_OTHER_MODULE))
        return 0;
    *hash = 0;
    if (flags & SIGNATURE_HAS_OWNER) {
        bool is_generic = md_peek_u8(reader) == MD_ELEMENT_GENERICINST && md_read_u8(reader);
        hash_of_signature(image, reader, 0);
        *hash = is_generic ? hash_of_signatures(image, reader, 0, 0) : 0;
    }
    uint32_t row = md_read_compressed(reader);
    if (flags & SIGNATURE_HAS_ARGUMENTS)
        *hash = hash_of_signatures(image, reader, *hash, 0);
    return reader->failed || row > MD_MAX_ROW ? 0 : md_token(MD_TABLE_METHOD_DEF, row);
}

/* The table. */

/* The low bits of the first byte that are ones say how many more bytes there are. */
static int64_t read_native_number(MdReader *reader, bool is_signed) {
    uint64_t bits = md_read_u8(reader);
    uint32_t more = (uint32_t)__builtin_ctzll(~bits), width = 7 * (more + 1);
    if (more > 4)
        return md_reader_fail(reader);
    for (uint32_t i = 1; i <= more; i++)
        bits |= (uint64_t)md_read_u8(reader) << 8 * i;
    bits >>= more == 4 ? 8 : more + 1;
    width = MIN(width, 32);
    return is_signed && bits >> (width - 1) ? (int64_t)bits - ((int64_t)1 << width) : (int64_t)bits;
}

/* Reads a distance, and returns what lies that far from where it was read. */
static Bytes follow(const Table *table, MdReader *reader, bool is_backward) {
    int64_t place = reader->next - table->section.data, distance = read_native_number(reader, !is_backward);
    return reader->failed
               ? (Bytes){0}
               : md_slice_from(table->section, (uint64_t)(is_backward ? place - distance : place + distance));
}

static void add_entry(Table *table, Bytes entry) {
    MdReader reader = md_reader(entry);
    Instantiation found = {0};
    MdToken method = read_method(table->image, &reader, &found.hash);
    int64_t place = method ? read_native_number(&reader, false) : 0;
    if (place != RECORDS_ARE_EARLIER && place != RECORDS_FOLLOW)
        return;
    found.records = place == RECORDS_FOLLOW ? md_reader_rest(&reader) : follow(table, &reader, true);
    found.next = map_get(&table->instantiations, method);
    map_put(&table->instantiations, method, arena_copy(table->arena, &found, sizeof found));
}

static uint32_t read_bucket_start(Bytes buckets, uint32_t width, uint64_t index) {
    MdReader reader = md_reader(md_slice(buckets, index * width, width));
    return width == 1 ? md_read_u8(&reader) : width == 2 ? md_read_u16(&reader) : md_read_u32(&reader);
}

/* The buckets lie one after another, and hold a byte of each entry's hash and the distance to the entry. */
static void list_entries(Table *table) {
    MdReader reader = md_reader(table->section);
    uint8_t header = md_read_u8(&reader);
    Bytes buckets = md_reader_rest(&reader);
    uint32_t width = 1u << (header & 3), start = read_bucket_start(buckets, width, 0);
    uint32_t end = read_bucket_start(buckets, width, (uint64_t)1 << MIN(header >> 2, 32));
    for (reader = md_reader(md_slice(buckets, start, end - start)); md_reader_rest(&reader).size;) {
        md_read_u8(&reader);
        add_entry(table, follow(table, &reader, false));
    }
}

static const Table *table_of(EmbeddedCounts *embedded, Module *module) {
    Table *table = map_get(&embedded->tables, POINTER_KEY(module));
    if (!table) {
        table = ARENA_NEW(&embedded->arena, Table);
        *table = (Table){.arena = &embedded->arena, .image = module_metadata(module)};
        table->section = md_ready_to_run_section(table->image, INSTRUMENTATION_SECTION);
        list_entries(table);
        map_put(&embedded->tables, POINTER_KEY(module), table);
    }
    return table;
}

/* Records. */

/* A signed number as ECMA-335 compresses it, in one byte or two; or a marker, and then 4 or 8 big-endian bytes. */
static uint64_t read_difference(MdReader *reader) {
    enum { FOUR_BYTES = 0xC0, EIGHT_BYTES = 0xC1 };
    if (md_peek_u8(reader) < FOUR_BYTES)
        return (uint64_t)(int64_t)md_read_compressed_signed(reader);
    return md_read_u8(reader) == EIGHT_BYTES ? __builtin_bswap64(md_read_u64(reader))
                                             : (uint64_t)(int64_t)(int32_t)__builtin_bswap32(md_read_u32(reader));
}

static void decode(Arena *arena, Instantiation *instantiation) {
    MdReader reader = md_reader(instantiation->records);
    ProfileEntry entry = {0};
    uint32_t record[RECORD_FIELD_COUNT] = {0};
    uint64_t integer = 0;
    do {
        uint64_t mask = read_difference(&reader);
        for (RecordField field = 0; field < RECORD_FIELD_COUNT; field++)
            record[field] += mask >> field & 1 ? (uint32_t)read_difference(&reader) : 0;
        for (uint32_t i = 0; record_form(record) != FORM_NONE && i < record[RECORD_COUNT] && !reader.failed; i++) {
            uint64_t difference = read_difference(&reader);
            if (record_form(record) <= FORM_INT64)
                record_add_count(arena, &entry, record, (int64_t)(integer += difference));
        }
    } while (record[RECORD_KIND] != MEANING_END && !reader.failed);
    instantiation->is_decoded = true;
    if (reader.failed)
        return;
    instantiation->entry = entry;
    ARRAY_EACH (edge, &entry.edges)
        instantiation->total = profile_sum(instantiation->total, edge->count);
    ARRAY_EACH (block, &entry.blocks)
        instantiation->total = profile_sum(instantiation->total, block->count);
}

/* One that never ran has nothing to say. */
static Instantiation *choose(Arena *arena, Instantiation *first, uint64_t hash) {
    Instantiation *busiest = NULL;
    for (Instantiation *candidate = first; candidate; candidate = candidate->next) {
        if (!candidate->is_decoded)
            decode(arena, candidate);
        if (candidate->total && candidate->hash == hash)
            return candidate;
        if (candidate->total > (busiest ? busiest->total : 0))
            busiest = candidate;
    }
    return busiest;
}

EmbeddedCounts *embedded_counts_create(Loader *loader) {
    EmbeddedCounts *embedded = memory_allocate(sizeof *embedded);
    embedded->loader = loader;
    return embedded;
}

void embedded_counts_free(EmbeddedCounts *embedded) {
    MAP_EACH (item, &embedded->tables)
        map_free(&((Table *)item->value)->instantiations);
    map_free(&embedded->tables);
    arena_free(&embedded->arena);
    free(embedded);
}

const MethodCounts *embedded_counts(EmbeddedCounts *embedded, Method *method) {
    ASSERT(method_module(method)->loader == embedded->loader);
    if (method->kind != METHOD_DECLARED)
        return NULL;
    Arena *arena = &embedded->arena;
    Instantiation *first = map_get(&table_of(embedded, method_module(method))->instantiations, method->token);
    Instantiation *chosen = first ? choose(arena, first, hash_of_method(method_canonical(method))) : NULL;
    if (chosen && !chosen->counts) {
        const ProfileEntry *entry = &chosen->entry;
        uint32_t stale = 0;
        MethodCounts counts = tally_entries(arena, method, &entry, 1, (FoundNames){0}, &stale);
        chosen->counts = arena_copy(arena, &counts, sizeof counts);
    }
    return chosen && chosen->counts->block_count ? chosen->counts : NULL;
}
