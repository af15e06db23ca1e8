#include "profile/formats/kiln_format.h"

#include "metadata/writer.h"
#include "profile/formats/cursor.h"
#include "profile/metadata_names.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

/* A transfer in text mode changes or stops at the last three. */
static const uint8_t magic[] = {0x89, 'K', 'P', 'R', 'F', '\r', '\n', 0x1A};

enum { VERSION = 1, CHECKSUM_OFFSET = 12, SIZE_OFFSET = 16, HEADER_SIZE = 24 };
enum { SECTION_STRINGS = 1, SECTION_TYPES, SECTION_METHODS, SECTION_ENTRIES };
enum { TYPE_IS_VALUE = 1, METHOD_IS_STATIC = 1, ENTRY_HAS_HASH = 1, ENTRY_IS_SPARSE = 2 };

/* By their numbers in a file. */
static const MethodKind method_kinds[] = {
    METHOD_DECLARED,           METHOD_ARRAY_GET,         METHOD_ARRAY_SET,
    METHOD_ARRAY_ADDRESS,      METHOD_ARRAY_CONSTRUCTOR, METHOD_UNBOXING,
    METHOD_INSTANTIATING,      METHOD_DELEGATE_OPEN,     METHOD_DELEGATE_OPEN_VIRTUAL,
    METHOD_DELEGATE_MULTICAST, METHOD_DELEGATE_NATIVE,   METHOD_CALLBACK,
    METHOD_STRUCT_MARSHALLING,
};
_Static_assert(COUNT_OF(method_kinds) == METHOD_DYNAMIC, "every kind that has a name needs a number");

bool profile_is_kiln_format(Bytes file) {
    return file.size && memcmp(file.data, magic, MIN(file.size, sizeof magic)) == 0;
}

static uint32_t checksum(Bytes file) {
    return (uint32_t)crc32_z(0, file.data + SIZE_OFFSET, file.size - SIZE_OFFSET);
}

/* Writing. */

typedef struct Writer {
    Map string_numbers; /* one more than each */
    Text strings;
} Writer;

static void write_number(Text *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        text_append_char(out, (char)(value | 0x80));
    text_append_char(out, (char)value);
}

static void write_string(Writer *writer, Text *out, const char *string) {
    uintptr_t number = (uintptr_t)map_get(&writer->string_numbers, POINTER_KEY(string));
    if (!number) {
        number = writer->string_numbers.count + 1;
        map_put(&writer->string_numbers, POINTER_KEY(string), (void *)number);
        write_number(&writer->strings, strlen(string));
        text_append(&writer->strings, string);
    }
    write_number(out, number - 1);
}

static void write_types(Text *out, ProfileTypeList list) {
    write_number(out, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        write_number(out, list.items[i]->index);
}

static void write_type(Writer *writer, Text *out, const ProfileType *type) {
    write_number(out, type->kind);
    write_number(out, type->number);
    write_types(out, type->parts);
    if (type->kind != PROFILE_TYPE_NAMED)
        return;
    write_number(out, type->is_value_type ? TYPE_IS_VALUE : 0);
    write_string(writer, out, type->assembly);
    write_string(writer, out, type->name_space);
    write_string(writer, out, type->name);
}

static void write_method(Writer *writer, Text *out, const ProfileMethod *method) {
    uint32_t kind = 0;
    while (method_kinds[kind] != method->kind)
        kind++;
    write_number(out, kind);
    write_number(out, method->is_static ? METHOD_IS_STATIC : 0);
    write_number(out, method->owner->index);
    write_string(writer, out, method->name);
    write_types(out, method->signature);
    write_types(out, method->arguments);
}

static void write_lists(Text *out, const ProfileEntry *entry) {
    write_number(out, entry->blocks.count);
    ARRAY_EACH (block, &entry->blocks) {
        write_number(out, block->offset);
        write_number(out, block->count);
    }
    write_number(out, entry->edges.count);
    ARRAY_EACH (edge, &entry->edges) {
        write_number(out, edge->from);
        write_number(out, edge->to);
        write_number(out, edge->count);
    }
    write_number(out, entry->targets.count);
    ARRAY_EACH (target, &entry->targets) {
        write_number(out, target->offset);
        write_number(out, target->type ? target->type->index + 1 : 0);
        write_number(out, target->method ? target->method->index + 1 : 0);
        write_number(out, target->count);
    }
    write_number(out, entry->callees.count);
    ARRAY_EACH (callee, &entry->callees) {
        write_number(out, callee->method->index);
        write_number(out, callee->samples);
    }
}

static void write_entry(Text *out, const ProfileEntry *entry) {
    write_number(out, entry->method->index);
    write_number(out, (entry->il_hash ? ENTRY_HAS_HASH : 0) | (entry->edges_are_sparse ? ENTRY_IS_SPARSE : 0));
    if (entry->il_hash) {
        md_write_u32(out, (uint32_t)entry->il_hash);
        md_write_u32(out, (uint32_t)(entry->il_hash >> 32));
    }
    write_number(out, entry->calls);
    write_number(out, entry->samples);
    write_lists(out, entry);
}

/* Frees `content`. */
static void write_section(Text *out, uint32_t id, Text *content) {
    write_number(out, id);
    write_number(out, content->size);
    md_write_bytes(out, text_bytes(content));
    text_free(content);
}

static void put_integer(Text *out, size_t offset, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++)
        out->data[offset + i] = (char)(value >> 8 * i);
}

void profile_write_kiln_format(Profile *profile, Text *out) {
    profile_normalize(profile);
    Writer writer = {0};
    Text types = {0}, methods = {0}, entries = {0};
    ARRAY_EACH (type, &profile->types)
        write_type(&writer, &types, *type);
    ARRAY_EACH (method, &profile->methods)
        write_method(&writer, &methods, *method);
    ARRAY_EACH (entry, &profile->entries)
        write_entry(&entries, *entry);
    map_free(&writer.string_numbers);

    memcpy(text_extend(out, HEADER_SIZE), magic, sizeof magic);
    write_section(out, SECTION_STRINGS, &writer.strings);
    write_section(out, SECTION_TYPES, &types);
    write_section(out, SECTION_METHODS, &methods);
    write_section(out, SECTION_ENTRIES, &entries);
    put_integer(out, sizeof magic, sizeof(uint32_t), VERSION);
    put_integer(out, SIZE_OFFSET, sizeof(uint64_t), out->size);
    put_integer(out, CHECKSUM_OFFSET, sizeof(uint32_t), checksum(text_bytes(out)));
}

/* Reading. */

typedef struct Reader {
    Profile *profile;
    ProfileCursor cursor;
    Arena arena;
    /* By their numbers in the file, which may name one thing twice. */
    ARRAY(const char *) strings;
    ProfileTypeArray types;
    ARRAY(const ProfileMethod *) methods;
} Reader;

static uint64_t read_number(ProfileCursor *cursor) {
    const uint8_t *start = cursor->reader.next;
    uint64_t value = 0, byte = 0x80;
    for (uint32_t shift = 0; byte & 0x80; shift += 7) {
        byte = cursor_integer(cursor, 1);
        if (shift == 63 && byte > 1)
            return cursor_fail(cursor, "a number has more than 64 bits");
        value |= (byte & 0x7F) << shift;
    }
    cursor->item = start;
    return cursor_is_good(cursor) ? value : 0;
}

static uint32_t read_below(Reader *reader, uint64_t limit, const char *what) {
    uint64_t value = read_number(&reader->cursor);
    return value < limit ? (uint32_t)value
                         : cursor_fail(&reader->cursor, "%s %" PRIu64 " is out of range", what, value);
}

static uint32_t read_offset(Reader *reader) {
    return read_below(reader, UINT32_MAX + UINT64_C(1), "IL offset");
}

/* Every item takes a byte at least. */
static uint32_t read_length(Reader *reader) {
    return read_below(reader, MIN(cursor_remaining(&reader->cursor), UINT32_MAX), "a list's length");
}

static const char *read_string(Reader *reader) {
    uint32_t index = read_below(reader, reader->strings.count, "string");
    return cursor_is_good(&reader->cursor) ? reader->strings.items[index] : "";
}

/* An optional reference is 0 for none, and otherwise one more. */
static const ProfileType *read_type_reference(Reader *reader, bool is_optional) {
    uint32_t index = read_below(reader, reader->types.count + is_optional, "type");
    return cursor_is_good(&reader->cursor) && index >= is_optional ? reader->types.items[index - is_optional] : NULL;
}

static const ProfileMethod *read_method_reference(Reader *reader, bool is_optional) {
    uint32_t index = read_below(reader, reader->methods.count + is_optional, "method");
    return cursor_is_good(&reader->cursor) && index >= is_optional ? reader->methods.items[index - is_optional] : NULL;
}

static ProfileTypeList read_types(Reader *reader) {
    uint32_t count = read_length(reader);
    const ProfileType **items = ARENA_ARRAY(&reader->arena, const ProfileType *, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = read_type_reference(reader, false);
    return (ProfileTypeList){items, count};
}

static void read_string_record(Reader *reader) {
    const char *string = cursor_name(&reader->cursor, &reader->arena, read_number(&reader->cursor));
    ARRAY_PUSH(&reader->arena, &reader->strings, string);
}

static void read_type_record(Reader *reader) {
    ProfileType wanted = {.kind = read_below(reader, PROFILE_TYPE_KIND_COUNT, "kind of type")};
    wanted.number = read_below(reader, UINT32_MAX, "a type's number");
    wanted.parts = read_types(reader);
    if (wanted.kind == PROFILE_TYPE_NAMED) {
        wanted.is_value_type = read_number(&reader->cursor) & TYPE_IS_VALUE;
        wanted.assembly = read_string(reader);
        wanted.name_space = read_string(reader);
        wanted.name = read_string(reader);
    }
    const ProfileType *type = profile_add_type(reader->profile, wanted);
    if (!type)
        cursor_fail(&reader->cursor, "type %u is malformed or too large", reader->types.count);
    ARRAY_PUSH(&reader->arena, &reader->types, type);
}

static void read_method_record(Reader *reader) {
    ProfileMethod wanted = {.kind = method_kinds[read_below(reader, COUNT_OF(method_kinds), "kind of method")]};
    wanted.is_static = read_number(&reader->cursor) & METHOD_IS_STATIC;
    wanted.owner = read_type_reference(reader, false);
    wanted.name = read_string(reader);
    wanted.signature = read_types(reader);
    wanted.arguments = read_types(reader);
    const ProfileMethod *method = profile_add_method(reader->profile, wanted);
    if (!method)
        cursor_fail(&reader->cursor, "method %u is too large", reader->methods.count);
    ARRAY_PUSH(&reader->arena, &reader->methods, method);
}

static void read_lists(Reader *reader, ProfileEntry *entry) {
    Arena *arena = &reader->profile->arena;
    ProfileCursor *cursor = &reader->cursor;
    for (uint32_t count = read_length(reader); count && cursor_is_good(cursor); count--) {
        uint32_t offset = read_offset(reader);
        ARRAY_PUSH(arena, &entry->blocks, (ProfileBlock){offset, read_number(cursor)});
    }
    for (uint32_t count = read_length(reader); count && cursor_is_good(cursor); count--) {
        uint32_t from = read_offset(reader), to = read_offset(reader);
        ARRAY_PUSH(arena, &entry->edges, (ProfileEdge){from, to, read_number(cursor)});
    }
    for (uint32_t count = read_length(reader); count && cursor_is_good(cursor); count--) {
        uint32_t offset = read_offset(reader);
        const ProfileType *type = read_type_reference(reader, true);
        const ProfileMethod *method = read_method_reference(reader, true);
        ARRAY_PUSH(arena, &entry->targets, (ProfileTarget){offset, type, method, read_number(cursor)});
    }
    for (uint32_t count = read_length(reader); count && cursor_is_good(cursor); count--) {
        const ProfileMethod *method = read_method_reference(reader, false);
        ARRAY_PUSH(arena, &entry->callees, (ProfileCallee){method, read_number(cursor)});
    }
}

static void read_entry_record(Reader *reader) {
    ProfileCursor *cursor = &reader->cursor;
    const ProfileMethod *method = read_method_reference(reader, false);
    if (!method || method->entry) {
        cursor_fail(cursor, "a method has a second entry");
        return;
    }
    ProfileEntry *entry = profile_add_entry(reader->profile, method);
    uint64_t flags = read_number(cursor);
    entry->edges_are_sparse = flags & ENTRY_IS_SPARSE;
    entry->il_hash = flags & ENTRY_HAS_HASH ? cursor_integer(cursor, sizeof(uint64_t)) : 0;
    entry->calls = read_number(cursor);
    entry->samples = read_number(cursor);
    read_lists(reader, entry);
}

static bool read_header(ProfileCursor *cursor, Bytes file) {
    if (!profile_is_kiln_format(file))
        return cursor_fail(cursor, "this is not one of kiln's profiles");
    cursor_bytes(cursor, sizeof magic);
    uint64_t version = cursor_integer(cursor, sizeof(uint32_t));
    if (!version)
        return cursor_fail(cursor, "there is no version 0 of the format");
    if (version > VERSION)
        return cursor_fail(cursor, "version %" PRIu64 " of the format needs a newer kiln; this one reads up to %d",
                           version, VERSION);
    uint64_t expected = cursor_integer(cursor, sizeof(uint32_t)), size = cursor_integer(cursor, sizeof(uint64_t));
    if (!cursor_is_good(cursor))
        return false;
    if (size > file.size)
        return profile_fail(cursor->error, file.size, "the file is truncated; its header says %" PRIu64 " bytes", size);
    if (size < file.size)
        return cursor_fail(cursor, "the file has %zu bytes, but its header says %" PRIu64, file.size, size);
    return checksum(file) == expected ||
           profile_fail(cursor->error, CHECKSUM_OFFSET, "the file is damaged; its checksum does not match");
}

static bool read_sections(Reader *reader, ProfileCursor *cursor, Bytes file) {
    static void (*const record_readers[])(Reader *) = {[SECTION_STRINGS] = read_string_record,
                                                       [SECTION_TYPES] = read_type_record,
                                                       [SECTION_METHODS] = read_method_record,
                                                       [SECTION_ENTRIES] = read_entry_record};
    while (cursor_remaining(cursor)) {
        uint64_t id = read_number(cursor);
        Bytes content = cursor_bytes(cursor, read_number(cursor));
        if (id >= COUNT_OF(record_readers) || !record_readers[id])
            continue;
        reader->cursor = profile_cursor(file, content, cursor->error);
        while (cursor_remaining(&reader->cursor))
            record_readers[id](reader);
        if (!cursor_is_good(&reader->cursor))
            return false;
    }
    return cursor_is_good(cursor);
}

bool profile_read_kiln_format(Profile *profile, Bytes file, Error *error) {
    ProfileCursor cursor = profile_cursor(file, file, error);
    Reader reader = {.profile = profile};
    bool is_read = read_header(&cursor, file) && read_sections(&reader, &cursor, file);
    arena_free(&reader.arena);
    if (is_read)
        profile_normalize(profile);
    return is_read;
}
