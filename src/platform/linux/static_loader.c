/* The link of a static executable sends the calls of dlopen and its kin here. The libraries that are linked in all
 * open as one, which has the functions that the program's P/Invokes name. */
#include "platform/linux/static_loader.h"

extern const StaticImport static_loader_imports[];

void *__wrap_dlopen(const char *path, UNUSED int mode) {
    return !path || static_loader_has(path) ? (void *)static_loader_imports : NULL;
}

int __wrap_dlclose(UNUSED void *library) {
    return 0;
}

const char *__wrap_dlerror(void) {
    return "a static executable cannot load shared libraries";
}

void *__wrap_dlsym(UNUSED void *library, const char *name) {
    const StaticImport *import = static_loader_imports;
    while (import->name && strcmp(import->name, name) != 0)
        import++;
    return import->address;
}
