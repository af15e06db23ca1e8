#include "platform/memory.h"

#include <errno.h>
#include <sys/mman.h>

static void *map(size_t size, int protection) {
    int saved_errno = errno;
    void *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved_errno;
    return start == MAP_FAILED ? NULL : start;
}

/* gdb would write all of a reservation into a core file. */
void *pages_reserve(size_t size) {
    void *start = map(size, PROT_NONE);
    int saved_errno = errno;
    if (start)
        madvise(start, size, MADV_DONTDUMP);
    errno = saved_errno;
    return start;
}

bool pages_commit(void *start, size_t size) {
    int saved_errno = errno;
    size_t slack = (uintptr_t)start & (pages_size() - 1);
    bool is_done = mprotect((uint8_t *)start - slack, size + slack, PROT_READ | PROT_WRITE) == 0;
    if (is_done)
        madvise((uint8_t *)start - slack, size + slack, MADV_DODUMP);
    errno = saved_errno;
    return is_done;
}

static void advise(void *start, size_t size, int advice) {
    uintptr_t first = align_up((uintptr_t)start, pages_size());
    uintptr_t end = ((uintptr_t)start + size) & ~(pages_size() - 1);
    if (first >= end)
        return;
    int saved_errno = errno;
    /* Locked pages cannot be discarded, but callers count on their being cleared. */
    if (madvise((void *)first, end - first, advice) != 0 && advice == MADV_DONTNEED)
        __builtin_memset((void *)first, 0, end - first);
    errno = saved_errno;
}

void pages_discard(void *start, size_t size) {
    advise(start, size, MADV_DONTNEED);
}

void pages_prefer_huge(void *start, size_t size) {
    advise(start, size, MADV_HUGEPAGE);
}

void pages_avoid_huge(void *start, size_t size) {
    advise(start, size, MADV_NOHUGEPAGE);
}

void *pages_resize(void *start, size_t old_size, size_t new_size) {
    if (!start)
        return map(new_size, PROT_READ | PROT_WRITE);
    int saved_errno = errno;
    void *moved = mremap(start, old_size, new_size, MREMAP_MAYMOVE);
    errno = saved_errno;
    return moved == MAP_FAILED ? NULL : moved;
}
