/* A reader of profile files that remembers where it first failed, and why. As with MdReader, a read that fails yields
 * 0 and so does every later one, so a caller may read a whole record and check once. */
#pragma once

#include "metadata/reader.h"
#include "profile/profile.h"
#include "support/arena.h"
#include "support/error.h"

typedef struct ProfileCursor {
    MdReader reader;
    const uint8_t *file; /* where offsets count from */
    const uint8_t *item; /* the start of the last thing read, which a failure points at */
    Error *error;
} ProfileCursor;

/* Says "at offset N: cause". Returns false. */
bool profile_fail(Error *error, size_t offset, const char *format, ...) PRINTF_LIKE(3);

/* `part` lies in `file`. */
ProfileCursor profile_cursor(Bytes file, Bytes part, Error *error);
/* Does nothing after an earlier failure. Returns false. */
bool cursor_fail(ProfileCursor *cursor, const char *format, ...) PRINTF_LIKE(2);
/* `data` is NULL on failure. */
Bytes cursor_bytes(ProfileCursor *cursor, uint64_t size);
/* Little-endian, of 1 to 8 bytes. */
uint64_t cursor_integer(ProfileCursor *cursor, size_t size);
/* `size` bytes that can be a name, with a zero byte after them. "" on failure. */
const char *cursor_name(ProfileCursor *cursor, Arena *arena, uint64_t size);
/* Short records can repeat long names, so a file's size does not bound a profile's. False after any failure. */
bool cursor_check_size(ProfileCursor *cursor, const Profile *profile);

static inline bool cursor_is_good(const ProfileCursor *cursor) {
    return !cursor->reader.failed;
}

static inline size_t cursor_remaining(const ProfileCursor *cursor) {
    return md_reader_rest(&cursor->reader).size;
}
