#include "profile/formats/mibc.h"

#include "ir/il/decode.h"
#include "metadata/body.h"
#include "metadata/tables.h"
#include "profile/formats/cursor.h"
#include "profile/instrumentation.h"
#include "profile/metadata_names.h"

#include <string.h>

typedef struct Reader {
    Profile *profile;
    const MdImage *image;
    Bytes file;
    Error *error;
    size_t il_size; /* of the bodies so far */
    Map names;      /* by token; the reader itself stands for NULL */
} Reader;

/* A body, with its next instruction decoded. That is IL_RETURN at the end, and after a failure. */
typedef struct Body {
    Reader *reader;
    ProfileCursor cursor;
    IlInstruction next;
} Body;

bool profile_is_mibc(Bytes file) {
    return file.size && memcmp(file.data, "MZ", MIN(file.size, 2)) == 0;
}

static size_t metadata_offset(const Reader *reader) {
    return (size_t)(md_metadata_bytes(reader->image).data - reader->file.data);
}

static void fail(Body *body, const char *cause) {
    cursor_fail(&body->cursor, "%s", cause);
    body->next.action = IL_RETURN;
}

/* Returns the operand of the instruction that it steps past. */
static int64_t advance(Body *body) {
    int64_t operand = body->next.operand;
    Bytes rest = md_reader_rest(&body->cursor.reader);
    Error invalid;
    body->cursor.item = rest.data;
    body->next = (IlInstruction){.action = IL_RETURN};
    if (rest.size && il_decode(rest, 0, &body->next, &invalid))
        cursor_bytes(&body->cursor, body->next.next);
    else if (rest.size)
        fail(body, "an instruction is damaged");
    return operand;
}

static int64_t expect(Body *body, IlAction action, const char *what) {
    if (body->next.action == action)
        return advance(body);
    cursor_fail(&body->cursor, "%s should be here", what);
    body->next.action = IL_RETURN;
    return 0;
}

static int64_t read_integer(Body *body) {
    return body->next.action == IL_INT64 ? advance(body) : expect(body, IL_INT32, "an integer");
}

static MdToken read_token(Body *body) {
    if (body->next.action == IL_TOKEN && !md_is_valid(body->reader->image, (MdToken)body->next.operand))
        fail(body, "a token names nothing");
    return (MdToken)expect(body, IL_TOKEN, "a token");
}

/* Long ones are cut short, since all that matter are short. */
static const char *read_string(Body *body, char text[static 32]) {
    Bytes utf16 = md_user_string(body->reader->image, (MdToken)body->next.operand);
    if (body->next.action == IL_STRING && !utf16.data)
        fail(body, "a token names no string");
    expect(body, IL_STRING, "a string");
    size_t length = MIN(utf16.size / 2, 31);
    for (size_t i = 0; i < length; i++)
        text[i] = utf16.data[2 * i + 1] || utf16.data[2 * i] > '~' ? '?' : (char)utf16.data[2 * i];
    text[length] = '\0';
    return text;
}

static bool open_body(Reader *reader, MdToken method, Body *body) {
    MdBody found;
    *body = (Body){.reader = reader};
    if (!md_method_body(reader->image, method, &found, reader->error))
        return profile_fail(reader->error, metadata_offset(reader), "the body of method %u is missing or damaged",
                            md_token_row(method));
    body->cursor = profile_cursor(reader->file, found.il, reader->error);
    if ((reader->il_size += found.il.size) > reader->file.size)
        return cursor_fail(&body->cursor, "the bodies of methods overlap");
    advance(body);
    return true;
}

/* A ProfileType or a ProfileMethod, as `form` asks. NULL for what has no name, which is skipped. */
static const void *read_name(Body *body, RecordForm form) {
    Reader *reader = body->reader;
    MdToken token = read_token(body);
    uint64_t key = (uint64_t)form << 32 | token;
    const void *name = map_get(&reader->names, key);
    if (!name) {
        name = form == FORM_TYPE ? (const void *)profile_name_type_token(reader->profile, reader->image, token, false)
                                 : profile_name_method_token(reader->profile, reader->image, token);
        map_put(&reader->names, key, name ? (void *)name : reader);
        if (!cursor_check_size(&body->cursor, reader->profile))
            body->next.action = IL_RETURN;
    }
    return name == reader ? NULL : name;
}

/* Instrumentation. */

typedef struct Records {
    Body *body;
    ProfileEntry *entry;
    uint32_t record[RECORD_FIELD_COUNT];
    uint64_t calls; /* that the last record gave */
} Records;

/* The values are the slots of a sample, and each that is in use gets its share of the calls. */
static void share_calls(ProfileTarget *targets, uint32_t count, uint64_t calls) {
    calls = MAX(calls, count);
    for (uint64_t i = 0; i < count; i++)
        targets[i].count = calls / count + (calls % count * (i + 1) / count - calls % count * i / count);
}

static void read_targets(Records *records) {
    Body *body = records->body;
    Arena *arena = &body->reader->profile->arena;
    ProfileEntry *entry = records->entry;
    const uint32_t *record = records->record;
    uint32_t first = entry->targets.count;
    /* A virtual call may have its methods after its types, and would then count twice. */
    bool is_repeated =
        first && ARRAY_LAST(&entry->targets).offset == record[RECORD_OFFSET] && record_form(record) == FORM_METHOD;
    for (uint32_t i = 0; i < record[RECORD_COUNT] && cursor_is_good(&body->cursor); i++) {
        ProfileTarget target = {.offset = record[RECORD_OFFSET]};
        if (body->next.action != IL_TOKEN) {
            if (!read_integer(body))
                continue;
        } else if (record_form(record) == FORM_TYPE) {
            target.type = read_name(body, FORM_TYPE);
        } else {
            target.method = read_name(body, FORM_METHOD);
        }
        ARRAY_PUSH(arena, &entry->targets, target);
    }
    uint32_t count = entry->targets.count - first, percentage = MIN(record[RECORD_OTHER] & UINT8_MAX, 100);
    if (!count || is_repeated) {
        entry->targets.count = first;
    } else if (record_meaning(record) == MEANING_TARGETS) {
        share_calls(entry->targets.items + first, count, records->calls);
    } else {
        entry->targets.items[first].count = percentage;
        ARRAY_PUSH(arena, &entry->targets, (ProfileTarget){.offset = record[RECORD_OFFSET], .count = 100 - percentage});
    }
}

static void read_values(Records *records) {
    Body *body = records->body;
    const uint32_t *record = records->record;
    RecordForm form = record_form(record);
    if ((form == FORM_TYPE || form == FORM_METHOD) &&
        (record_meaning(record) == MEANING_TARGETS || record_meaning(record) == MEANING_LIKELIEST)) {
        read_targets(records);
        records->calls = 0;
        return;
    }
    for (uint32_t i = 0; form != FORM_NONE && i < record[RECORD_COUNT] && cursor_is_good(&body->cursor); i++) {
        if (form > FORM_INT64 && body->next.action == IL_TOKEN)
            read_token(body);
        else if (record_meaning(record) == MEANING_CALLS)
            records->calls = record_counter(record, read_integer(body));
        else
            record_add_count(&body->reader->profile->arena, records->entry, record, read_integer(body));
    }
}

static void read_records(Body *body, ProfileEntry *entry) {
    Records records = {.body = body, .entry = entry};
    while (body->next.action != IL_STRING && cursor_is_good(&body->cursor)) {
        if (body->next.operand & ~(int64_t)RECORD_WHOLE_MASK)
            fail(body, "a record's mask selects fields that do not exist");
        int64_t mask = read_integer(body);
        for (RecordField field = 0; field < RECORD_FIELD_COUNT; field++)
            if (mask >> field & 1)
                records.record[field] = (uint32_t)read_integer(body);
        read_values(&records);
    }
    char end[32];
    if (strcmp(read_string(body, end), MIBC_RECORDS_END) != 0)
        fail(body, "a method's counts have no end");
}

/* Groups. */

static uint64_t read_weight(Body *body) {
    double weight;
    if (body->next.action == IL_FLOAT32) {
        float narrow;
        memcpy(&narrow, &(uint32_t){(uint32_t)advance(body)}, sizeof narrow);
        weight = narrow;
    } else if (body->next.action == IL_FLOAT64) {
        memcpy(&weight, &(int64_t){advance(body)}, sizeof weight);
    } else {
        weight = (double)read_integer(body);
    }
    return weight >= 0x1p64 ? UINT64_MAX : weight >= 1 ? (uint64_t)(weight + 0.5) : weight > 0;
}

static void read_callees(Body *body, ProfileEntry *entry) {
    for (int64_t count = read_integer(body); count > 0 && cursor_is_good(&body->cursor); count--) {
        ProfileCallee callee = {.method = read_name(body, FORM_METHOD)};
        callee.samples = read_weight(body);
        if (callee.method)
            ARRAY_PUSH(&body->reader->profile->arena, &entry->callees, callee);
    }
}

static void read_data(Body *body, ProfileEntry *entry) {
    char name[32];
    read_string(body, name);
    if (!strcmp(name, MIBC_SAMPLES))
        entry->samples = profile_sum(entry->samples, read_weight(body));
    else if (!strcmp(name, MIBC_CALLEES))
        read_callees(body, entry);
    else if (!strcmp(name, MIBC_RECORDS))
        read_records(body, entry);
    else
        while (body->next.action != IL_STRING && body->next.action != IL_POP && body->next.action != IL_RETURN)
            advance(body);
}

static bool read_group(Reader *reader, MdToken group) {
    Body body;
    if (!open_body(reader, group, &body))
        return false;
    while (body.next.action != IL_RETURN) {
        const ProfileMethod *method = read_name(&body, FORM_METHOD);
        ProfileEntry skipped = {0}, *entry = method ? profile_add_entry(reader->profile, method) : &skipped;
        while (body.next.action == IL_STRING)
            read_data(&body, entry);
        expect(&body, IL_POP, "the end of a method's data");
    }
    return cursor_is_good(&body.cursor);
}

static bool read_dictionary(Reader *reader, MdToken dictionary) {
    Body body;
    if (!open_body(reader, dictionary, &body))
        return false;
    while (body.next.action != IL_RETURN) {
        expect(&body, IL_STRING, "the assemblies of a group");
        MdToken group = read_token(&body);
        expect(&body, IL_POP, "the end of a group's name");
        if (cursor_is_good(&body.cursor) && !read_group(reader, group))
            return false;
    }
    return cursor_is_good(&body.cursor);
}

static bool check_version(Reader *reader, MdToken configuration) {
    Body body;
    if (!open_body(reader, configuration, &body))
        return false;
    while (body.next.action != IL_RETURN) {
        char key[32], value[32];
        read_string(&body, key);
        size_t offset = (size_t)(body.cursor.item - reader->file.data);
        read_string(&body, value);
        if (cursor_is_good(&body.cursor) && !strcmp(key, MIBC_VERSION) && strtoul(value, NULL, 10) > 1)
            return profile_fail(reader->error, offset, "version %s of Microsoft's format is too new; kiln reads 1",
                                value);
        while (body.next.action == IL_POP)
            advance(&body);
    }
    return cursor_is_good(&body.cursor);
}

static MdToken find_global_method(const MdImage *image, const char *name) {
    MD_EACH (method, md_methods(image, MD_GLOBAL_TYPE))
        if (!strcmp(md_get_string(image, method, MD_METHOD_DEF_NAME), name))
            return method;
    return 0;
}

static bool read_assembly(Reader *reader) {
    MdToken configuration = find_global_method(reader->image, MIBC_CONFIGURATION);
    MdToken dictionary = find_global_method(reader->image, MIBC_DICTIONARY);
    if (configuration && !check_version(reader, configuration))
        return false;
    return dictionary ? read_dictionary(reader, dictionary)
                      : profile_fail(reader->error, metadata_offset(reader),
                                     "this assembly is not a profile; it has no method " MIBC_DICTIONARY);
}

bool profile_read_mibc(Profile *profile, Bytes file, Error *error) {
    if (file.size < strlen("MZ"))
        return profile_fail(error, file.size, "the file is truncated");
    MdImage *image = md_open(file, error);
    if (!image) /* The reader of assemblies gives causes, but no offsets. */
        return profile_fail(error, strstr(error->message, "truncated") ? file.size : 0, "%s", error->message);
    Reader reader = {.profile = profile, .image = image, .file = file, .error = error};
    bool is_read = read_assembly(&reader);
    map_free(&reader.names);
    md_close(image);
    profile_normalize(profile);
    return is_read;
}
