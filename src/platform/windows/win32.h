/* The Windows API, for this folder alone. Its macros take some of kiln's own names, so it comes after kiln's headers.
 */
#pragma once

#include "support/arena.h"
#include "support/error.h"
#include "support/text.h"

enum { KILN_FILE_NOT_FOUND = ERROR_FILE_NOT_FOUND };

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* The linker defines it. */
extern const IMAGE_DOS_HEADER __ImageBase __attribute__((visibility("hidden")));

static inline const uint8_t *win32_own_address(uint32_t relative_address) {
    return (const uint8_t *)((uintptr_t)&__ImageBase + relative_address);
}

static inline const IMAGE_NT_HEADERS *win32_own_headers(void) {
    return (const IMAGE_NT_HEADERS *)win32_own_address((uint32_t)__ImageBase.e_lfanew);
}

static inline bool win32_is_own(uintptr_t address) {
    return address - (uintptr_t)&__ImageBase < win32_own_headers()->OptionalHeader.SizeOfImage;
}

static inline void win32_restore_error(const DWORD *saved) {
    SetLastError(*saved);
}

/* Until the end of the block. */
#define PRESERVE_LAST_ERROR \
    __attribute__((cleanup(win32_restore_error))) UNUSED const DWORD saved_error = GetLastError()

WCHAR *win32_widen(Arena *arena, const char *text);
char *win32_narrow(Arena *arena, const WCHAR *text);
/* Absolute, and in a form that may be of any length. */
const WCHAR *win32_path(Arena *arena, const char *path);
/* Appends the system's sentence for an error. */
void win32_describe_error(Text *text, DWORD error);
/* A function that not every Windows has, or whose library is slow to load. NULL when it is missing. */
void *win32_find(const WCHAR *library, const char *name);

/* For start.c: the calling thread is ending. */
void thread_end(void);
