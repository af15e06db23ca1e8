/* What a static executable has in place of shared libraries, for the compiler and the runtime. */
#pragma once

#include "platform/file.h"

#include <string.h>

/* The compiler lists these, and ends the list with zeros. A dynamic symbol table would not do, as glibc hides every
 * function that it calls itself. */
typedef struct StaticImport {
    const char *name;
    void *address;
} StaticImport;

/* `name` is a file's, or as a P/Invoke spells it. */
static inline bool static_loader_has(const char *name) {
    static const char libraries[][sizeof "System.IO.Compression.Native"] = {
        "c", "m", "dl", "rt", "pthread", "System.Native", "System.IO.Compression.Native"};
    name = path_name(name);
    name += strncmp(name, "lib", strlen("lib")) ? 0 : strlen("lib");
    const char *suffix = strstr(name, ".so");
    size_t length = suffix ? (size_t)(suffix - name) : strlen(name);
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strlen(libraries[i]) == length && !strncmp(libraries[i], name, length))
            return true;
    return false;
}
