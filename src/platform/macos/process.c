/* The parts of platform/process.h and platform/library.h that executables use and Unix does not share. */
#include "platform/process.h"

#include "platform/library.h"

#include <crt_externs.h>
#include <mach-o/dyld.h>
#include <unistd.h>

uint32_t process_id(void) {
    return (uint32_t)getpid();
}

const char *process_own_path(Arena *arena) {
    uint32_t size = 0;
    _NSGetExecutablePath(NULL, &size);
    char *path = ARENA_ARRAY(arena, char, size);
    return _NSGetExecutablePath(path, &size) == 0 ? path_resolve(arena, path) : NULL;
}

char *const *process_environment(void) {
    return *_NSGetEnviron();
}

/* The shims lie beside the executable instead. */
void *library_open_bytes(const char *name, UNUSED Bytes bytes, Text *reason) {
    text_format(reason, "%s: macOS loads a library only from a signed file\n", name);
    return NULL;
}
