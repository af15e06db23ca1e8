/* The ELF headers of the executable or library that holds the runtime. These need no relocation to have been done. */
#pragma once

#include "support/base.h"

#include <elf.h>

extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));
extern const Elf64_Dyn _DYNAMIC[] __attribute__((visibility("hidden")));

/* The first of its type; NULL when there is none. */
static inline const Elf64_Phdr *own_segment(uint32_t type) {
    const Elf64_Phdr *segments = (const Elf64_Phdr *)((const uint8_t *)&__ehdr_start + __ehdr_start.e_phoff);
    for (size_t i = 0; i < __ehdr_start.e_phnum; i++)
        if (segments[i].p_type == type)
            return &segments[i];
    return NULL;
}

/* The first segment that is loaded starts with the header. */
static inline uint8_t *own_address(uint64_t linked_address) {
    return (uint8_t *)&__ehdr_start + (linked_address - own_segment(PT_LOAD)->p_vaddr);
}

/* 0 when there is none. */
static inline uint64_t own_dynamic_value(int64_t tag) {
    const Elf64_Dyn *entry = _DYNAMIC;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_un.d_val;
}
