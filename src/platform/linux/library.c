#include "platform/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <gnu/lib-names.h>
#else
#define LIBC_SO "libc.so" /* which musl takes for itself */
#endif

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
    /* Programs say "libc", and libc.so is only a linker script. */
    void *library = dlopen(strcmp(path, "libc") == 0 ? LIBC_SO : path, RTLD_LAZY);
    if (!library)
        text_format(reason, "%s\n", dlerror());
    return library;
}

static bool write_all(int file, Bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(file, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

/* The file stays open: the dynamic linker knows a library by its path, so no other may get the same number. */
void *library_open_bytes(const char *name, Bytes bytes, Text *reason) {
    int file = memfd_create(name, MFD_CLOEXEC);
    void *library = NULL;
    if (file >= 0 && write_all(file, bytes)) {
        /* A debugger opens the same path, and "self" would give it a file of its own, on which it may wait for ever. */
        char process[16] = "", path[48];
        bool is_known = readlink("/proc/self", process, sizeof process - 1) > 0;
        snprintf(path, sizeof path, "/proc/%s/fd/%d", is_known ? process : "self", file);
        library = library_open(path, 0, reason);
    } else {
        text_format(reason, "%s: %s\n", name, strerror(errno));
    }
    if (!library && file >= 0)
        close(file);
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

/* The dynamic linker has only the name that it was given, which may be relative to a folder that has been left. */
const char *library_own_path(Arena *arena) {
    FILE *maps = fopen("/proc/self/maps", "re");
    const char *path = NULL;
    char *line = NULL;
    for (size_t capacity = 0; maps && !path && getline(&line, &capacity, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoumax(line, &rest, 16), end = strtoumax(rest + 1, &rest, 16);
        rest = strchr(rest, '/');
        if (rest && (uintptr_t)library_own_path - start < end - start)
            path = arena_format(arena, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    free(line);
    if (maps)
        fclose(maps);
    Dl_info own;
    return path || !dladdr((void *)library_own_path, &own) ? path : path_resolve(arena, own.dli_fname);
}
