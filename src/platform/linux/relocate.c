/* Applies the executable's own packed relocations, which are a thirtieth of the size of plain ones. Only glibc 2.36
 * and musl 1.2.4 began to do that, so the table goes under Android's tags, which every loader here ignores. */
#include "platform/cpu.h"
#include "platform/linux/own_image.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TAG_TABLE = 0x6FFFE000, TAG_TABLE_SIZE = 0x6FFFE001, BITMAP_PLACES = 63 };

/* The loader has already made the pages that lie wholly before this segment's end read-only. */
static void protect_constants(int protection) {
    const Elf64_Phdr *segment = own_segment(PT_GNU_RELRO);
    uint64_t mask = -(uint64_t)getpagesize();
    uint64_t start = segment->p_vaddr & mask, end = (segment->p_vaddr + segment->p_memsz) & mask;
    if (mprotect(own_address(start), end - start, protection) != 0)
        abort();
}

/* An even entry is the address of a word to relocate. An odd one has a bit for each of the words that follow. */
static __attribute__((used)) void relocate(void) {
    const uint64_t *entry = (const uint64_t *)own_address(own_dynamic_value(TAG_TABLE));
    const uint64_t *end = entry + own_dynamic_value(TAG_TABLE_SIZE) / sizeof *entry;
    uintptr_t base = (uintptr_t)own_address(0), *next = NULL;
    protect_constants(PROT_READ | PROT_WRITE);
    for (; entry != end; entry++) {
        if (*entry % 2 == 0) {
            next = (uintptr_t *)(base + *entry);
            *next++ += base;
            continue;
        }
        for (uint64_t bits = *entry >> 1; bits; bits &= bits - 1)
            next[__builtin_ctzll(bits)] += base;
        next += BITMAP_PLACES;
    }
    protect_constants(PROT_READ);
}

/* The entry point of a dynamic executable. */
__attribute__((naked)) void relocate_and_start(void) {
    __asm__(CPU_CALL_BEFORE_START(relocate));
}
