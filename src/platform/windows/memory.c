#include "platform/memory.h"

#include "platform/windows/win32.h"

#include <malloc.h>
#include <string.h>

/* On every processor that Windows runs on. */
enum { PAGE_BYTES = 4096 };

size_t pages_size(void) {
    return PAGE_BYTES;
}

void *pages_reserve(size_t size) {
    PRESERVE_LAST_ERROR;
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

bool pages_commit(void *start, size_t size) {
    PRESERVE_LAST_ERROR;
    return !size || VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE);
}

void pages_discard(void *start, size_t size) {
    uintptr_t first = align_up((uintptr_t)start, PAGE_BYTES);
    uintptr_t end = ((uintptr_t)start + size) & ~(uintptr_t)(PAGE_BYTES - 1);
    if (first >= end)
        return;
    PRESERVE_LAST_ERROR;
    if (!VirtualFree((void *)first, end - first, MEM_DECOMMIT))
        memset((void *)first, 0, end - first);
    else if (!pages_commit((void *)first, end - first))
        fatal("out of memory");
}

/* Large pages need a privilege, and cannot be given back. */
void pages_prefer_huge(UNUSED void *start, UNUSED size_t size) {
}

void pages_avoid_huge(UNUSED void *start, UNUSED size_t size) {
}

void *pages_resize(void *start, size_t old_size, size_t new_size) {
    PRESERVE_LAST_ERROR;
    void *moved = VirtualAlloc(NULL, new_size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (moved && start) {
        memcpy(moved, start, MIN(old_size, new_size));
        pages_free(start, old_size);
    }
    return moved;
}

/* Only a whole reservation can be released. The end of one keeps its addresses. */
void pages_free(void *start, size_t size) {
    PRESERVE_LAST_ERROR;
    if (!VirtualFree(start, 0, MEM_RELEASE))
        VirtualFree(start, size, MEM_DECOMMIT);
}

void *aligned_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size, alignment);
}

void aligned_free(void *memory) {
    _aligned_free(memory);
}
