#include "platform/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <gnu/lib-names.h>
#else
#define LIBC_SO "libc.so" /* which musl takes for itself */
#endif

void *library_open(const char *path, Text *reason) {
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
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        library = library_open(path, reason);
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

bool library_close(void *library) {
    return dlclose(library) == 0;
}
