#include "platform/windows/win32.h"

#include "platform/system.h"
#include "support/unicode.h"

#include <string.h>
#include <wchar.h>

int last_error_get(void) {
    return (int)GetLastError();
}

void last_error_set(int error) {
    SetLastError((DWORD)error);
}

WCHAR *win32_widen(Arena *arena, const char *text) {
    size_t size = strlen(text);
    WCHAR *wide = ARENA_ARRAY(arena, WCHAR, size + 1);
    utf8_to_utf16(text, size, wide);
    return wide;
}

char *win32_narrow(Arena *arena, const WCHAR *text) {
    Text utf8 = {0};
    text_append_utf16(&utf8, text, wcslen(text));
    return text_move_to(arena, &utf8);
}

const WCHAR *win32_path(Arena *arena, const char *path) {
    enum { LONGEST_PLAIN_PATH = MAX_PATH - 12 }; /* a folder must leave room for a short name */
    const WCHAR *given = win32_widen(arena, path);
    DWORD size = GetFullPathNameW(given, 0, NULL, NULL);
    WCHAR *full = ARENA_ARRAY(arena, WCHAR, size + 1);
    if (!size || GetFullPathNameW(given, size, full, NULL) >= size)
        return given;
    bool is_shared = full[0] == '\\' && full[1] == '\\';
    if (size < LONGEST_PLAIN_PATH || (is_shared && (full[2] == '?' || full[2] == '.')))
        return full;
    return win32_widen(
        arena, arena_format(arena, "\\\\?\\%s%s", is_shared ? "UNC" : "", win32_narrow(arena, full + is_shared)));
}

void win32_describe_error(Text *text, DWORD error) {
    WCHAR message[512];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, error, 0, message,
                                  COUNT_OF(message), NULL);
    while (length && message[length - 1] <= ' ')
        length--;
    text_append_utf16(text, message, length);
    text_format(text, "%s(0x%08lX)", length ? " " : "", (DWORD)HRESULT_FROM_WIN32(error));
}

void *win32_find(const WCHAR *library, const char *name) {
    HMODULE module = LoadLibraryExW(library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return module ? (void *)GetProcAddress(module, name) : NULL;
}
