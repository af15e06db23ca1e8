/* Address space, and how much memory the process may use. Nothing here calls malloc, and all preserve errno. */
#pragma once

#include "support/base.h"

size_t pages_size(void);
/* Address space that cannot be touched until it is committed; NULL when there is not enough. */
void *pages_reserve(size_t size);
/* Makes the pages that overlap the range usable. They read as zero, and take no memory until they are written. */
MUST_USE bool pages_commit(void *start, size_t size);
/* Gives back the memory of the pages that lie wholly in the range. They stay usable, and read as zero. */
void pages_discard(void *start, size_t size);
void pages_prefer_huge(void *start, size_t size);
void pages_avoid_huge(void *start, size_t size);
/* Grows usable memory, which may move, or makes it when `start` is NULL. NULL on failure. */
void *pages_resize(void *start, size_t old_size, size_t new_size);
void pages_free(void *start, size_t size);

/* The exception: these are the C heap's, which on some systems keeps aligned blocks apart. Not zeroed; NULL on failure.
 * `size` is a multiple of `alignment`. */
void *aligned_allocate(size_t size, size_t alignment);
void aligned_free(void *memory);

typedef struct MemoryLimits {
    uint64_t total;     /* the machine's memory, or the control group's limit when that is lower */
    bool is_restricted; /* by a control group */
} MemoryLimits;

/* These read several files of /proc and /sys, under this folder, which only tests change. */
extern const char *limits_root;

MemoryLimits limits_memory(void);
/* What the machine uses, or the control group when it is restricted. */
uint64_t limits_memory_in_use(MemoryLimits limits);
/* The processors that affinity and the control group's quota leave to the process. */
uint32_t limits_processor_count(void);
