/* The part of platform/process.h that executables use. */
#include "platform/process.h"

#include "platform/file.h"
#include "platform/lock.h"
#include "platform/windows/win32.h"

#include <wchar.h>

uint32_t process_id(void) {
    return GetCurrentProcessId();
}

const char *process_own_path(Arena *arena) {
    for (DWORD size = MAX_PATH;; size *= 2) {
        WCHAR *path = ARENA_ARRAY(arena, WCHAR, size);
        DWORD length = GetModuleFileNameW(NULL, path, size);
        if (length < size)
            return length ? path_resolve(arena, win32_narrow(arena, path)) : NULL;
    }
}

/* As it was when first asked for. */
char *const *process_environment(void) {
    static Lock lock;
    static Arena arena;
    static ARRAY(char *) variables;
    lock_acquire(&lock);
    if (!variables.count) {
        PRESERVE_LAST_ERROR;
        WCHAR *block = GetEnvironmentStringsW();
        for (const WCHAR *variable = block; variable && *variable; variable += wcslen(variable) + 1)
            ARRAY_PUSH(&arena, &variables, win32_narrow(&arena, variable));
        ARRAY_PUSH(&arena, &variables, NULL);
        FreeEnvironmentStringsW(block);
    }
    lock_release(&lock);
    return variables.items;
}
