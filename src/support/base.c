#include "support/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fatal(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fputs("kiln: fatal error: ", stderr);
    fputs(message, stderr);
    fputs("\n", stderr);
    abort();
}

bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

static void *require_memory(void *memory, size_t size) {
    if (!memory)
        fatal("out of memory while asking for %zu bytes", size);
    return memory;
}

void *memory_allocate(size_t size) {
    return require_memory(calloc(1, MAX(size, 1)), size);
}

void *memory_resize(void *memory, size_t size) {
    return require_memory(realloc(memory, MAX(size, 1)), size);
}
