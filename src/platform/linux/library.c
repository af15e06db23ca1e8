#include "platform/library.h"
#include "platform/unix/descriptor.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
            path = arena_substring(arena, rest, strcspn(rest, "\n"));
    }
    free(line);
    if (maps)
        fclose(maps);
    Dl_info own;
    return path || !dladdr((void *)library_own_path, &own) ? path : path_resolve(arena, own.dli_fname);
}
