/* Trampolines fill one reserved range from its start, and their data another that lies TRAMPOLINE_DATA_DISTANCE above
 * it, so that an address is recognised by one comparison. */
#include "platform/trampoline.h"

#include "platform/call.h"
#include "platform/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern const uint8_t trampoline_block[TRAMPOLINE_BLOCK_SIZE];
extern const uint8_t trampoline_argument_handlers[CALL_INTEGER_REGISTERS][16];

_Static_assert(sizeof(TrampolineData) <= TRAMPOLINE_SIZE, "code and data advance together");

static Lock lock;
static uint8_t *range;
static size_t used;
static void *first_free; /* each links to the next through its value */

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

static void add_block(void) {
    static BlockSource source;
    if (!range) {
        void *reserved =
            mmap(NULL, 2UL * TRAMPOLINE_DATA_DISTANCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (reserved == MAP_FAILED)
            fatal("cannot reserve addresses for entry points: %s", strerror(errno));
        STORE_RELEASE(range, reserved);
        ASSERT(dl_iterate_phdr(find_block_source, &source));
    }
    if (used == TRAMPOLINE_DATA_DISTANCE)
        fatal("the program has too many entry points");
    uint8_t *code = range + used;
    bool is_mapped = map_code(code, open(source.path, O_RDONLY | O_CLOEXEC), source.offset) ||
                     map_code(code, copy_block_to_memory_file(), 0);
    if (!is_mapped || mprotect(code + TRAMPOLINE_DATA_DISTANCE, TRAMPOLINE_BLOCK_SIZE, PROT_READ | PROT_WRITE) != 0)
        fatal("cannot map entry points: %s", strerror(errno));
}

static TrampolineData *data_of(const void *trampoline) {
    return (TrampolineData *)((const uint8_t *)trampoline + TRAMPOLINE_DATA_DISTANCE);
}

void *trampoline_new(TrampolineHandler *handler, void *value) {
    int saved_errno = errno;
    lock_acquire(&lock);
    void *trampoline = first_free;
    if (trampoline) {
        first_free = data_of(trampoline)->value;
    } else {
        if (used % TRAMPOLINE_BLOCK_SIZE == 0)
            add_block();
        trampoline = range + used;
        STORE_RELEASE(used, used + TRAMPOLINE_SIZE);
    }
    *data_of(trampoline) = (TrampolineData){value, handler};
    lock_release(&lock);
    errno = saved_errno;
    return trampoline;
}

void trampoline_free(void *trampoline) {
    lock_acquire(&lock);
    *data_of(trampoline) = (TrampolineData){.value = first_free};
    first_free = trampoline;
    lock_release(&lock);
}

TrampolineData *trampoline_data(const void *address) {
    size_t size = LOAD_ACQUIRE(used);
    uintptr_t offset = (uintptr_t)address - (uintptr_t)LOAD_ACQUIRE(range);
    if (offset >= size || offset % TRAMPOLINE_SIZE != 0)
        return NULL;
    return data_of(address)->handler ? data_of(address) : NULL;
}

TrampolineHandler *trampoline_argument_handler(uint32_t index) {
    return index < CALL_INTEGER_REGISTERS ? (TrampolineHandler *)trampoline_argument_handlers[index] : NULL;
}
