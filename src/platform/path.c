/* The functions of platform/file.h that only read and write the text of paths. */
#include "platform/file.h"
#include "platform/system.h"

#include <string.h>
#include <strings.h>

static bool is_separator(char character) {
    return character && strchr(PATH_SEPARATORS, character);
}

const char *path_join(Arena *arena, const char *directory, const char *name) {
    return arena_format(arena, "%s%s%s", directory, *path_name(directory) ? PATH_SEPARATOR : "", name);
}

const char *path_directory(Arena *arena, const char *path) {
    size_t length = (size_t)(path_name(path) - path);
    return length ? arena_substring(arena, path, MAX(length - 1, path_root_length(path))) : ".";
}

const char *path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name != path && !is_separator(name[-1]))
        name--;
    return name;
}

const char *path_stem(Arena *arena, const char *path) {
    char *stem = arena_string(arena, path_name(path));
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    return stem;
}

const char *path_symbols(Arena *arena, const char *path) {
    return arena_format(arena, "%.*s%s.pdb", (int)(path_name(path) - path), path, path_stem(arena, path));
}

bool path_stays_inside(const char *path) {
    for (const char *dots = path; (dots = strstr(dots, "..")); dots++) {
        if ((dots == path || is_separator(dots[-1])) && (!dots[2] || is_separator(dots[2])))
            return false;
    }
    return !path_root_length(path);
}

bool path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), extension_length = strlen(extension);
    return length > extension_length && !strcasecmp(path + length - extension_length, extension);
}
