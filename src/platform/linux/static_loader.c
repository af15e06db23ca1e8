/* The link of a static executable sends the calls of dlopen and its kin here. The libraries that are linked in all
 * open as the executable itself, which exports the functions that its P/Invokes name. */
#include "platform/linux/static_loader.h"

#include "platform/linux/own_image.h"

#include <sys/auxv.h>

void *__wrap_dlopen(const char *path, UNUSED int mode) {
    return !path || static_loader_has(path) ? own_address(0) : NULL;
}

int __wrap_dlclose(UNUSED void *library) {
    return 0;
}

const char *__wrap_dlerror(void) {
    return "a static executable cannot load shared libraries";
}

/* The C library's start-up leaves the table's addresses as they were linked, or moves them, by version. */
static const void *dynamic_table(int64_t tag) {
    uint64_t address = own_dynamic_value(tag);
    return address < (uintptr_t)own_address(0) ? own_address(address) : (const void *)address;
}

void *__wrap_dlsym(UNUSED void *library, const char *name) {
    const Elf64_Sym *symbols = dynamic_table(DT_SYMTAB);
    const char *names = dynamic_table(DT_STRTAB);
    uint32_t count = ((const uint32_t *)dynamic_table(DT_HASH))[1];
    for (const Elf64_Sym *symbol = symbols; symbol != symbols + count; symbol++) {
        if (symbol->st_shndx == SHN_UNDEF || strcmp(names + symbol->st_name, name) != 0)
            continue;
        void *address = own_address(symbol->st_value);
        bool is_chooser = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
        return is_chooser ? ((void *(*)(uint64_t))address)(getauxval(AT_HWCAP)) : address;
    }
    return NULL;
}
