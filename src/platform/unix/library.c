#include "platform/library.h"

#include <dlfcn.h>
#include <string.h>

static bool has_library_suffix(const char *name) {
    const char *suffix = strstr(name, LIBRARY_SUFFIX);
    return suffix && (suffix[strlen(LIBRARY_SUFFIX)] == '\0' || suffix[strlen(LIBRARY_SUFFIX)] == '.');
}

/* A name that has the suffix is tried as it is first, and one that lacks it last. */
Names library_spellings(Arena *arena, const char *name) {
    Names spellings = {0};
    if (name[0] == '/')
        ARRAY_PUSH(arena, &spellings, name);
    for (uint32_t spelling = 0; name[0] != '/' && spelling < 4; spelling++) {
        bool adds_prefix = spelling % 2 == 1;
        bool adds_suffix = (spelling >= 2) == has_library_suffix(name);
        if (!adds_prefix || !strchr(name, '/'))
            ARRAY_PUSH(
                arena, &spellings,
                arena_format(arena, "%s%s%s", adds_prefix ? "lib" : "", name, adds_suffix ? LIBRARY_SUFFIX : ""));
    }
    return spellings;
}

void *library_open(const char *path, UNUSED uint32_t search_path, Text *reason) {
    /* Programs say "libc", and that is no library's name. */
    void *library = dlopen(strcmp(path, "libc") == 0 ? C_LIBRARY_NAME : path, RTLD_LAZY);
    if (!library)
        text_format(reason, "%s\n", dlerror());
    return library;
}

void *library_find_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

void *library_find_import(void *library, const char *name, UNUSED SymbolSuffix suffix) {
    return dlsym(library, name);
}

void *library_find_built_in(UNUSED const char *library, UNUSED const char *name) {
    return NULL;
}

bool library_close(void *library) {
    return dlclose(library) == 0;
}
