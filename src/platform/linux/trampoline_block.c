#include "platform/trampoline_block.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct BlockSource {
    const char *path;
    off_t offset;
} BlockSource;

static int find_block_source(struct dl_phdr_info *object, UNUSED size_t size, void *context) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)trampoline_block - (object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz) {
            const char *path = object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe";
            *(BlockSource *)context = (BlockSource){path, (off_t)(segment->p_offset + offset)};
            return 1;
        }
    }
    return 0;
}

/* Closes the file. The comparison guards against one that has been replaced since it was loaded. */
static bool map_code(uint8_t *address, int file, off_t offset) {
    if (file < 0)
        return false;
    bool is_mapped = lseek(file, 0, SEEK_END) >= offset + TRAMPOLINE_BLOCK_SIZE &&
                     mmap(address, TRAMPOLINE_BLOCK_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file,
                          offset) != MAP_FAILED;
    close(file);
    return is_mapped && memcmp(address, trampoline_block, TRAMPOLINE_BLOCK_SIZE) == 0;
}

/* For a process that cannot read its own file, as when /proc is not mounted. */
static int copy_block_to_memory_file(void) {
    int file = memfd_create("trampolines", MFD_CLOEXEC);
    if (file >= 0 && write(file, trampoline_block, TRAMPOLINE_BLOCK_SIZE) != TRAMPOLINE_BLOCK_SIZE) {
        close(file);
        return -1;
    }
    return file;
}

bool trampoline_map_block(uint8_t *address) {
    static BlockSource source;
    ASSERT(source.path || dl_iterate_phdr(find_block_source, &source));
    return map_code(address, open(source.path, O_RDONLY | O_CLOEXEC), source.offset) ||
           map_code(address, copy_block_to_memory_file(), 0);
}
