#include "platform/library.h"

#include "platform/windows/win32.h"

#include <stdlib.h>
#include <string.h>

Names library_spellings(Arena *arena, const char *name) {
    Names spellings = {0};
    ARRAY_PUSH(arena, &spellings, name);
    if (!path_root_length(name) && !path_has_extension(name, LIBRARY_SUFFIX) && !path_has_extension(name, ".exe") &&
        !path_has_extension(name, "."))
        ARRAY_PUSH(arena, &spellings, arena_format(arena, "%s" LIBRARY_SUFFIX, name));
    return spellings;
}

/* Above its low byte, a DllImportSearchPath has the flags of LoadLibraryEx. */
static DWORD search_flags(bool is_absolute, uint32_t search_path) {
    DWORD flags = search_path & ~0xFFU;
    if (!is_absolute)
        return flags & ~(DWORD)LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
    return flags ? flags | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : LOAD_WITH_ALTERED_SEARCH_PATH;
}

/* One reason is kept of a search's many, and any says more than that a file is missing. */
void *library_open(const char *path, uint32_t search_path, Text *reason) {
    Arena arena = {0};
    bool is_absolute = path_root_length(path);
    const WCHAR *wide = is_absolute ? win32_path(&arena, path) : win32_widen(&arena, path);
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &mode);
    HMODULE library = LoadLibraryExW(wide, NULL, search_flags(is_absolute, search_path));
    DWORD error = GetLastError();
    SetThreadErrorMode(mode, NULL);
    arena_free(&arena);
    if (!library && (!reason->size || error != ERROR_MOD_NOT_FOUND)) {
        text_free(reason);
        win32_describe_error(reason, error);
    }
    return library;
}

/* Windows loads only files, so the compiler embeds none. */
void *library_open_bytes(UNUSED const char *name, UNUSED Bytes bytes, UNUSED Text *reason) {
    UNREACHABLE();
}

void *library_find_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

/* "#12" is an ordinal. A wide function's plain name may be that of an older, narrow one, so its suffix comes first. */
void *library_find_import(void *library, const char *name, SymbolSuffix suffix) {
    if (*name == '#')
        return library_find_symbol(library, MAKEINTRESOURCEA(strtoul(name + 1, NULL, 10)));
    void *plain = library_find_symbol(library, name);
    if (suffix == SUFFIX_NONE || (plain && suffix == SUFFIX_ANSI))
        return plain;
    Arena arena = {0};
    void *suffixed =
        library_find_symbol(library, arena_format(&arena, "%s%c", name, suffix == SUFFIX_WIDE ? 'W' : 'A'));
    arena_free(&arena);
    return suffixed ? suffixed : plain;
}

bool library_close(void *library) {
    return FreeLibrary(library);
}
