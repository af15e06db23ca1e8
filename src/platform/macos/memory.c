#include "platform/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysctl.h>

/* In place of what is at `start`, unless that is NULL. */
static void *map(void *start, size_t size, int protection) {
    int saved_errno = errno;
    start = mmap(start, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | (start ? MAP_FIXED : 0), -1, 0);
    errno = saved_errno;
    return start == MAP_FAILED ? NULL : start;
}

void *pages_reserve(size_t size) {
    return map(NULL, size, PROT_NONE);
}

bool pages_commit(void *start, size_t size) {
    int saved_errno = errno;
    size_t slack = (uintptr_t)start & (pages_size() - 1);
    bool is_done = mprotect((uint8_t *)start - slack, size + slack, PROT_READ | PROT_WRITE) == 0;
    errno = saved_errno;
    return is_done;
}

/* madvise does not promise zeros here. */
void pages_discard(void *start, size_t size) {
    uintptr_t first = align_up((uintptr_t)start, pages_size());
    uintptr_t end = ((uintptr_t)start + size) & ~(pages_size() - 1);
    if (first < end && !map((void *)first, end - first, PROT_READ | PROT_WRITE))
        memset((void *)first, 0, end - first);
}

void pages_prefer_huge(UNUSED void *start, UNUSED size_t size) {
}

void pages_avoid_huge(UNUSED void *start, UNUSED size_t size) {
}

void *pages_resize(void *start, size_t old_size, size_t new_size) {
    void *moved = map(NULL, new_size, PROT_READ | PROT_WRITE);
    if (moved && start) {
        memcpy(moved, start, old_size);
        pages_free(start, old_size);
    }
    return moved;
}

static uint64_t kernel_number(const char *name) {
    int saved_errno = errno;
    uint64_t number = 0;
    sysctlbyname(name, &number, &(size_t){sizeof number}, NULL, 0);
    errno = saved_errno;
    return number;
}

MemoryLimits limits_memory(void) {
    return (MemoryLimits){.total = kernel_number("hw.memsize")};
}

uint64_t limits_memory_in_use(MemoryLimits limits) {
    uint64_t free_percentage = kernel_number("kern.memorystatus_level");
    return limits.total / 100 * (100 - MIN(free_percentage, 100));
}

uint32_t limits_processor_count(void) {
    uint64_t count = kernel_number("hw.logicalcpu");
    return (uint32_t)MAX(count, 1);
}
