#include "platform/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

size_t pages_size(void) {
    return (size_t)getpagesize();
}

void pages_free(void *start, size_t size) {
    int saved_errno = errno;
    munmap(start, size);
    errno = saved_errno;
}

void *aligned_allocate(size_t size, size_t alignment) {
    return aligned_alloc(alignment, size);
}

void aligned_free(void *memory) {
    free(memory);
}
