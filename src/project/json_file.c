#include "project/json_file.h"

#include "platform/file.h"
#include "support/text.h"

#include <string.h>

enum { MAX_SIZE = 64 << 20 };

static char *skip_string(char *at) {
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1])
            at++;
    }
    return *at ? at + 1 : at;
}

/* `at` itself when no whole comment starts there. */
static char *skip_comment(char *at) {
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    return end ? end + 2 : at;
}

/* Jansson has no option for comments. Line breaks stay, so that its errors give the right line. */
static void blank_comments(char *at) {
    while (*at) {
        char *end = skip_comment(at);
        if (end == at) {
            at = *at == '"' ? skip_string(at) : at + 1;
            continue;
        }
        for (; at < end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

json_t *json_file_load(const char *path, Error *error) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    Bytes file;
    if (!file_map(path, &file, error))
        return NULL;
    if (file.size > MAX_SIZE) {
        file_unmap(file);
        error_set(error, ERROR_BAD_PROJECT, "'%s' is larger than the limit of %d MB", path, MAX_SIZE >> 20);
        return NULL;
    }
    Arena arena = {0};
    char *text = memcpy(arena_allocate(&arena, file.size + 1), file.data, file.size);
    file_unmap(file);
    if (starts_with(text, byte_order_mark))
        text += strlen(byte_order_mark);
    blank_comments(text);

    json_error_t problem;
    json_t *root = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &problem);
    arena_free(&arena);
    if (json_is_object(root))
        return root;
    error_set(error, ERROR_BAD_PROJECT, "'%s' is not valid at line %d: %s; correct it, or build the program again",
              path, root ? 1 : problem.line, root ? "an object was expected" : problem.text);
    json_decref(root);
    return NULL;
}

const char *json_file_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}
