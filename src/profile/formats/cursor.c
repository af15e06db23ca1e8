#include "profile/formats/cursor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static __attribute__((format(printf, 3, 0))) void describe(Error *error, size_t offset, const char *format,
                                                           va_list arguments) {
    char cause[256];
    vsnprintf(cause, sizeof cause, format, arguments);
    error_set(error, ERROR_BAD_IMAGE, "at offset %zu: %s", offset, cause);
}

bool profile_fail(Error *error, size_t offset, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(error, offset, format, arguments);
    va_end(arguments);
    return false;
}

ProfileCursor profile_cursor(Bytes file, Bytes part, Error *error) {
    return (ProfileCursor){.reader = md_reader(part), .file = file.data, .item = part.data, .error = error};
}

bool cursor_fail(ProfileCursor *cursor, const char *format, ...) {
    if (!cursor_is_good(cursor))
        return false;
    va_list arguments;
    va_start(arguments, format);
    describe(cursor->error, (size_t)(cursor->item - cursor->file), format, arguments);
    va_end(arguments);
    return md_reader_fail(&cursor->reader);
}

Bytes cursor_bytes(ProfileCursor *cursor, uint64_t size) {
    cursor->item = cursor->reader.next;
    if (size > cursor_remaining(cursor))
        cursor_fail(cursor, "the data is truncated: %zu of the next %" PRIu64 " bytes are there",
                    cursor_remaining(cursor), size);
    return cursor_is_good(cursor) ? md_read_bytes(&cursor->reader, size) : (Bytes){0};
}

uint64_t cursor_integer(ProfileCursor *cursor, size_t size) {
    Bytes bytes = cursor_bytes(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value |= (uint64_t)bytes.data[i] << 8 * i;
    return value;
}

const char *cursor_name(ProfileCursor *cursor, Arena *arena, uint64_t size) {
    Bytes bytes = cursor_bytes(cursor, size);
    if (bytes.size && memchr(bytes.data, 0, bytes.size))
        cursor_fail(cursor, "a name has a zero byte in it");
    return bytes.size && cursor_is_good(cursor) ? memcpy(arena_allocate(arena, bytes.size + 1), bytes.data, bytes.size)
                                                : "";
}

bool cursor_check_size(ProfileCursor *cursor, const Profile *profile) {
    enum { MAX_MEGABYTES = 1024 };
    if (profile->arena.reserved >> 20 > MAX_MEGABYTES)
        cursor_fail(cursor, "the profile takes more than the limit of %d MB of memory", MAX_MEGABYTES);
    return cursor_is_good(cursor);
}
