/* Strings to and from C, and the intern table. */
#include "runtime/image.h"
#include "runtime/object.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/unicode.h"
#include "types/lifetime.h"

#include <stdlib.h>
#include <string.h>

typedef struct Interned {
    GcHandle string;
    uint64_t hash;
    uint64_t user_count; /* of requests whose lifetimes have not been freed */
} Interned;

/* By the hash of their contents. */
static Map interned;
static Lock intern_lock;

String *runtime_string_from_utf16(const void *utf16, size_t length) {
    String *string = runtime_new_string((int64_t)length);
    if (length)
        memcpy(string->characters, utf16, length * sizeof(uint16_t));
    return string;
}

String *runtime_string_from_bytes(Bytes utf8) {
    if (!utf8.size)
        return runtime_intern_utf16("", 0);
    String *string = runtime_new_string((int64_t)utf8_to_utf16((const char *)utf8.data, utf8.size, NULL));
    utf8_to_utf16((const char *)utf8.data, utf8.size, string->characters);
    return string;
}

String *runtime_string_from_utf8(const char *utf8) {
    return utf8 ? runtime_string_from_bytes(string_bytes(utf8)) : NULL;
}

String *runtime_string_from_text(Text *text) {
    String *string = runtime_string_from_bytes(text_bytes(text));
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
    const String *string = (const String *)*((const Interned *)value)->string;
    const Bytes *contents = wanted;
    return (size_t)string->length * sizeof(uint16_t) == contents->size &&
           (!contents->size || memcmp(string->characters, contents->data, contents->size) == 0);
}

static void release_interned(void *argument) {
    Interned *entry = argument;
    lock_acquire(&intern_lock);
    if (!--entry->user_count) {
        map_remove_entry(&interned, (MapEntry){entry->hash, entry});
        gc_handle_free(entry->string);
        free(entry);
    }
    lock_release(&intern_lock);
}

/* Counts a use of the string that has these contents. When there is none it adds `candidate`, unless that is NULL. */
static String *use_or_add(Lifetime *user, Bytes contents, String *candidate) {
    String *string = image_find_literal(contents.data, contents.size / sizeof(uint16_t));
    if (string)
        return string;
    uint64_t hash = hash_bytes(contents.data, contents.size);
    lock_acquire(&intern_lock);
    Interned *entry = map_find(&interned, hash, has_contents, &contents);
    if (!entry && candidate) {
        entry = memory_allocate(sizeof *entry);
        *entry = (Interned){.string = gc_handle_new(GC_HANDLE_STRONG, (Object *)candidate), .hash = hash};
        map_add(&interned, hash, entry);
    }
    if (entry)
        entry->user_count++;
    lock_release(&intern_lock);
    if (!entry)
        return NULL;
    lifetime_adopt(user, entry, 0, release_interned);
    return (String *)*entry->string;
}

String *runtime_find_interned(const void *utf16, size_t length) {
    return use_or_add(NULL, (Bytes){utf16, length * sizeof(uint16_t)}, NULL);
}

String *runtime_intern(String *string) {
    return use_or_add(NULL, (Bytes){(const uint8_t *)string->characters, (size_t)string->length * sizeof(uint16_t)},
                      string);
}

String *runtime_intern_literal(Lifetime *user, const void *utf16, size_t length) {
    Bytes contents = {utf16, length * sizeof(uint16_t)};
    String *string = use_or_add(user, contents, NULL);
    return string ? string : use_or_add(user, contents, runtime_string_from_utf16(utf16, length));
}

String *runtime_intern_utf16(const void *utf16, size_t length) {
    return runtime_intern_literal(NULL, utf16, length);
}
