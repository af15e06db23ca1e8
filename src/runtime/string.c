/* Strings to and from C, and the intern table. */
#include "runtime/image.h"
#include "runtime/object.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/unicode.h"

#include <string.h>

/* Interned strings by the hash of their contents. Each is kept alive by a handle. */
static Map interned;
static Lock intern_lock;

String *runtime_string_from_utf16(const void *utf16, size_t length) {
    String *string = runtime_new_string((int64_t)length);
    if (length)
        memcpy(string->characters, utf16, length * sizeof(uint16_t));
    return string;
}

String *runtime_string_from_utf8(const char *utf8) {
    if (!utf8)
        return NULL;
    size_t size = strlen(utf8);
    if (!size)
        return runtime_intern_utf16(utf8, 0);
    String *string = runtime_new_string((int64_t)utf8_to_utf16(utf8, size, NULL));
    utf8_to_utf16(utf8, size, string->characters);
    return string;
}

String *runtime_string_from_text(Text *text) {
    String *string = runtime_string_from_utf8(text_string(text));
    text_free(text);
    return string;
}

void runtime_append_string(Text *text, const String *string) {
    if (string)
        text_append_utf16(text, string->characters, (size_t)string->length);
}

void runtime_append_utf16z(Text *text, const uint16_t *utf16) {
    size_t length = 0;
    while (utf16 && utf16[length])
        length++;
    if (length)
        text_append_utf16(text, utf16, length);
}

static bool has_contents(const void *value, const void *wanted) {
    const String *string = value;
    const Bytes *contents = wanted;
    return (size_t)string->length * sizeof(uint16_t) == contents->size &&
           (!contents->size || memcmp(string->characters, contents->data, contents->size) == 0);
}

/* Adds `candidate`, unless that is NULL, when no string has these contents. */
static String *find_or_add(const void *utf16, size_t length, String *candidate) {
    String *string = image_find_literal(utf16, length);
    if (string)
        return string;
    Bytes contents = {utf16, length * sizeof(uint16_t)};
    uint64_t hash = hash_bytes(contents.data, contents.size);
    lock_acquire(&intern_lock);
    string = map_find(&interned, hash, has_contents, &contents);
    if (!string && candidate) {
        string = candidate;
        gc_handle_new(GC_HANDLE_STRONG, (Object *)string);
        map_add(&interned, hash, string);
    }
    lock_release(&intern_lock);
    return string;
}

String *runtime_find_interned(const void *utf16, size_t length) {
    return find_or_add(utf16, length, NULL);
}

String *runtime_intern(String *string) {
    return find_or_add(string->characters, (size_t)string->length, string);
}

String *runtime_intern_utf16(const void *utf16, size_t length) {
    String *string = runtime_find_interned(utf16, length);
    return string ? string : runtime_intern(runtime_string_from_utf16(utf16, length));
}
