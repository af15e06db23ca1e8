#include "profile/formats/aotprofile.h"

#include "metadata/writer.h"
#include "profile/formats/cursor.h"
#include "profile/formats/mono_names.h"
#include "support/hash.h"

#include <string.h>

static const char magic[] = {'A', 'O', 'T', 'P', 'R', 'O', 'F', 'I', 'L', 'E'};

enum { VERSION = 0x10000 };
#define NONE UINT32_MAX

typedef enum RecordKind { RECORD_END, RECORD_MODULE, RECORD_TYPE, RECORD_INSTANTIATION, RECORD_METHOD } RecordKind;

bool profile_is_aotprofile(Bytes file) {
    return file.size && memcmp(file.data, magic, MIN(file.size, sizeof magic)) == 0;
}

/* Reading. */

/* A type is NULL when it is past the limits of a name, and the methods that use it are left out. */
typedef struct Record {
    RecordKind kind;
    const char *assembly;
    const ProfileType *type;
    ProfileTypeList arguments;
} Record;

typedef struct Reader {
    Profile *profile;
    ProfileCursor cursor;
    Arena arena;
    Map records; /* by id */
} Reader;

static uint32_t read_int(Reader *reader) {
    return (uint32_t)cursor_integer(&reader->cursor, sizeof(uint32_t));
}

static const char *read_string(Reader *reader) {
    return cursor_name(&reader->cursor, &reader->arena, read_int(reader));
}

/* Empty on failure, and when an instantiation is absent. */
static Record read_reference(Reader *reader, RecordKind kind) {
    static const char *const names[] = {
        [RECORD_MODULE] = "module", [RECORD_TYPE] = "type", [RECORD_INSTANTIATION] = "instantiation"};
    uint32_t id = read_int(reader);
    const Record *record = map_get(&reader->records, id);
    if (record && record->kind == kind)
        return *record;
    if (id != NONE || kind != RECORD_INSTANTIATION)
        cursor_fail(&reader->cursor, "no earlier %s has the id %d", names[kind], (int32_t)id);
    return (Record){0};
}

static const ProfileType *read_type(Reader *reader) {
    uint64_t element = cursor_integer(&reader->cursor, 1);
    if (element != MD_ELEMENT_CLASS)
        cursor_fail(&reader->cursor, "there is no kind of type 0x%02X", (unsigned)element);
    const char *assembly = read_reference(reader, RECORD_MODULE).assembly;
    ProfileTypeList arguments = read_reference(reader, RECORD_INSTANTIATION).arguments;
    const ProfileType *type = mono_read_class(reader->profile, assembly, read_string(reader));
    if (!arguments.count || arguments.count >= PROFILE_MAX_TYPE_SIZE)
        return arguments.count ? NULL : type;
    ProfileTypeArray parts = {0};
    for (uint32_t i = 0; i <= arguments.count; i++)
        ARRAY_PUSH(NULL, &parts, i ? arguments.items[i - 1] : type);
    type = profile_add_type(reader->profile,
                            (ProfileType){.kind = PROFILE_TYPE_INSTANCE, .parts = profile_type_list(parts)});
    ARRAY_FREE(&parts);
    return type;
}

static ProfileTypeList read_instantiation(Reader *reader) {
    ProfileTypeArray types = {0};
    for (uint32_t count = read_int(reader); count && cursor_is_good(&reader->cursor); count--)
        ARRAY_PUSH(&reader->arena, &types, read_reference(reader, RECORD_TYPE).type);
    return profile_type_list(types);
}

/* Mono does not escape the punctuation that other languages than C# put in names, so such a signature is no damage. */
static void read_signature(Reader *reader, uint32_t parameter_count, ProfileTypeArray *types) {
    const char *text = read_string(reader);
    if (!strchr(text, '(') || text[strlen(text) - 1] != ')' || parameter_count > strlen(text)) {
        cursor_fail(&reader->cursor, "this is not a signature with %d parameters", (int32_t)parameter_count);
    } else if (!mono_read_signature(reader->profile, text, types) || types->count != parameter_count + 1) {
        const ProfileType *unknown = profile_add_type(reader->profile, (ProfileType){.name = PROFILE_UNKNOWN_TYPE});
        for (types->count = 0; types->count <= MIN(parameter_count, PROFILE_MAX_TYPE_SIZE);)
            ARRAY_PUSH(NULL, types, unknown);
    }
}

static void read_method(Reader *reader) {
    ProfileMethod wanted = {.owner = read_reference(reader, RECORD_TYPE).type};
    wanted.arguments = read_reference(reader, RECORD_INSTANTIATION).arguments;
    uint32_t parameter_count = read_int(reader);
    wanted.name = read_string(reader);
    ProfileTypeArray signature = {0};
    read_signature(reader, parameter_count, &signature);
    wanted.signature = profile_type_list(signature);
    const ProfileMethod *method = profile_add_method(reader->profile, wanted);
    if (method)
        profile_add_entry(reader->profile, method);
    ARRAY_FREE(&signature);
}

/* False after the last one. */
static bool read_record(Reader *reader) {
    ProfileCursor *cursor = &reader->cursor;
    if (!cursor_remaining(cursor)) {
        cursor->item = cursor->reader.next;
        return cursor_fail(cursor, "the file is truncated; it has no end record");
    }
    Record record = {.kind = (RecordKind)cursor_integer(cursor, 1)};
    if (record.kind > RECORD_METHOD)
        return cursor_fail(cursor, "there is no kind of record %d", record.kind);
    uint32_t id = read_int(reader);
    if (record.kind == RECORD_END)
        return cursor_remaining(cursor) &&
               cursor_fail(cursor, "%zu bytes follow the end record", cursor_remaining(cursor));
    if (map_get(&reader->records, id))
        return cursor_fail(cursor, "a second record has the id %d", (int32_t)id);
    if (record.kind == RECORD_MODULE) {
        record.assembly = read_string(reader);
        read_string(reader); /* the MVID */
    } else if (record.kind == RECORD_TYPE) {
        record.type = read_type(reader);
    } else if (record.kind == RECORD_INSTANTIATION) {
        record.arguments = read_instantiation(reader);
    } else {
        read_method(reader);
    }
    map_put(&reader->records, id, arena_copy(&reader->arena, &record, sizeof record));
    return cursor_check_size(cursor, reader->profile);
}

bool profile_read_aotprofile(Profile *profile, Bytes file, Error *error) {
    Reader reader = {.profile = profile, .cursor = profile_cursor(file, file, error)};
    if (!profile_is_aotprofile(file))
        return cursor_fail(&reader.cursor, "this is not one of Mono's profiles");
    cursor_bytes(&reader.cursor, sizeof magic);
    uint32_t version = read_int(&reader);
    if (version != VERSION)
        return cursor_fail(&reader.cursor, "version %u.%u of Mono's format is %s; kiln reads 1.0", version >> 16,
                           version & UINT16_MAX, version > VERSION ? "too new" : "unknown");
    while (read_record(&reader)) {
    }
    map_free(&reader.records);
    arena_free(&reader.arena);
    return cursor_is_good(&reader.cursor);
}

/* Writing. */

typedef struct Writer {
    Text *out;
    Map ids; /* one more than each, by the hash of the record */
} Writer;

static void write_string(Text *out, const char *string) {
    md_write_u32(out, (uint32_t)strlen(string));
    text_append(out, string);
}

/* Returns its id, which is that of an equal record if there is one. Frees `fields`. */
static uint32_t write_record(Writer *writer, RecordKind kind, Text *fields) {
    uint64_t hash = hash_combine(hash_bytes(text_string(fields), fields->size), kind);
    uintptr_t number = (uintptr_t)map_get(&writer->ids, hash);
    if (!number) {
        number = writer->ids.count + 1;
        map_put(&writer->ids, hash, (void *)number);
        text_append_char(writer->out, (char)kind);
        md_write_u32(writer->out, (uint32_t)number - 1);
        md_write_bytes(writer->out, text_bytes(fields));
    }
    text_free(fields);
    return (uint32_t)number - 1;
}

static uint32_t write_module(Writer *writer, const char *assembly) {
    Text fields = {0};
    write_string(&fields, assembly);
    write_string(&fields, "00000000-0000-0000-0000-000000000000");
    return write_record(writer, RECORD_MODULE, &fields);
}

static uint32_t write_type(Writer *writer, const ProfileType *type);

static uint32_t write_instantiation(Writer *writer, ProfileTypeList arguments) {
    static const ProfileType object = {.assembly = PROFILE_CORELIB, .name_space = "System", .name = "Object"};
    if (!arguments.count)
        return NONE;
    Text fields = {0};
    md_write_u32(&fields, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
        md_write_u32(&fields,
                     write_type(writer, mono_argument_is_object(arguments.items[i]) ? &object : arguments.items[i]));
    return write_record(writer, RECORD_INSTANTIATION, &fields);
}

/* Mono's recorder names only a nested type's parent, but its compiler follows a whole chain. */
static uint32_t write_type(Writer *writer, const ProfileType *type) {
    const ProfileType *definition = profile_definition(type), *outermost = definition;
    while (outermost->parts.count)
        outermost = outermost->parts.items[0];
    Text fields = {0}, name = {0};
    text_append(&name, *outermost->name_space ? "" : ".");
    profile_write_type_name(&name, definition);
    text_append_char(&fields, MD_ELEMENT_CLASS);
    md_write_u32(&fields, write_module(writer, definition->assembly));
    md_write_u32(&fields, write_instantiation(writer, profile_type_arguments(type)));
    write_string(&fields, text_string(&name));
    text_free(&name);
    return write_record(writer, RECORD_TYPE, &fields);
}

static bool can_name_arguments(ProfileTypeList arguments);

static bool can_name(const ProfileType *type) {
    return profile_definition(type)->kind == PROFILE_TYPE_NAMED && can_name_arguments(profile_type_arguments(type));
}

static bool can_name_arguments(ProfileTypeList arguments) {
    for (uint32_t i = 0; i < arguments.count; i++)
        if (!mono_argument_is_object(arguments.items[i]) && !can_name(arguments.items[i]))
            return false;
    return true;
}

static bool write_method(Writer *writer, const ProfileMethod *method) {
    if (method->kind != METHOD_DECLARED || !method->signature.count || !can_name(method->owner) ||
        !can_name_arguments(method->arguments))
        return false;
    Text fields = {0}, signature = {0};
    mono_write_signature(&signature, method);
    md_write_u32(&fields, write_type(writer, method->owner));
    md_write_u32(&fields, write_instantiation(writer, method->arguments));
    md_write_u32(&fields, method->signature.count - 1);
    write_string(&fields, method->name);
    write_string(&fields, text_string(&signature));
    text_free(&signature);
    write_record(writer, RECORD_METHOD, &fields);
    return true;
}

uint32_t profile_write_aotprofile(const Profile *profile, Text *out) {
    Writer writer = {.out = out};
    text_append_bytes(out, magic, sizeof magic);
    md_write_u32(out, VERSION);
    uint32_t left_out = 0;
    ARRAY_EACH (entry, &profile->entries)
        left_out += !write_method(&writer, (*entry)->method);
    text_append_char(out, RECORD_END);
    md_write_u32(out, 0);
    map_free(&writer.ids);
    return left_out;
}
