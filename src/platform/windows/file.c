/* The part of platform/file.h that executables use. */
#include "platform/file.h"

#include "platform/system.h"
#include "platform/windows/win32.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define SCRATCH_ARENA __attribute__((cleanup(arena_free))) Arena

static bool failed(Error *error, const char *action, const char *path) {
    DWORD cause = GetLastError();
    bool is_missing = cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND || cause == ERROR_INVALID_NAME;
    Text reason = {0};
    win32_describe_error(&reason, cause);
    error_set(error, is_missing ? KILN_FILE_NOT_FOUND : ERROR_IO, "cannot %s '%s': %s", action, path,
              text_string(&reason));
    text_free(&reason);
    return false;
}

static bool is_of_kind(const char *path, DWORD directory_attribute) {
    SCRATCH_ARENA arena = {0};
    DWORD attributes = GetFileAttributesW(win32_path(&arena, path));
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == directory_attribute;
}

bool file_exists(const char *path) {
    return is_of_kind(path, 0);
}

bool file_is_directory(const char *path) {
    return is_of_kind(path, FILE_ATTRIBUTE_DIRECTORY);
}

static const void *map_view(HANDLE file) {
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return NULL;
    const void *view = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    PRESERVE_LAST_ERROR;
    CloseHandle(mapping);
    return view;
}

bool file_map(const char *path, Bytes *out, Error *error) {
    SCRATCH_ARENA arena = {0};
    HANDLE file = CreateFileW(win32_path(&arena, path), GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return failed(error, "read", path);
    LARGE_INTEGER size;
    const void *data = !GetFileSizeEx(file, &size) ? NULL : size.QuadPart ? map_view(file) : "";
    if (data)
        *out = (Bytes){.data = data, .size = (size_t)size.QuadPart};
    else
        failed(error, "read", path);
    CloseHandle(file);
    return data != NULL;
}

void file_unmap(Bytes bytes) {
    if (bytes.size)
        UnmapViewOfFile(bytes.data);
}

static bool write_new_file(const WCHAR *path, Bytes content) {
    HANDLE file = CreateFileW(path, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    size_t done = 0;
    DWORD written;
    while (done < content.size &&
           WriteFile(file, content.data + done, (DWORD)MIN(content.size - done, INT32_MAX), &written, NULL))
        done += written;
    PRESERVE_LAST_ERROR;
    CloseHandle(file);
    return done == content.size;
}

bool file_write(const char *path, Bytes content, UNUSED FileMode mode, Error *error) {
    SCRATCH_ARENA arena = {0};
    const WCHAR *temporary = win32_path(&arena, file_temporary_name(&arena, path)), *final = win32_path(&arena, path);
    if (write_new_file(temporary, content) && MoveFileExW(temporary, final, MOVEFILE_REPLACE_EXISTING))
        return true;
    failed(error, "write", path);
    DeleteFileW(temporary);
    return false;
}

const char *file_temporary_name(Arena *arena, const char *path) {
    static unsigned counter;
    return arena_format(arena, "%s.%lu-%u.tmp", path, GetCurrentProcessId(),
                        __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED));
}

void file_remove(const char *path) {
    SCRATCH_ARENA arena = {0};
    const WCHAR *wide = win32_path(&arena, path);
    if (DeleteFileW(wide) || RemoveDirectoryW(wide) || GetLastError() != ERROR_DIR_NOT_EMPTY)
        return;
    Names names = file_list(&arena, path);
    ARRAY_EACH (name, &names)
        file_remove(path_join(&arena, path, *name));
    RemoveDirectoryW(wide);
}

bool file_make_directories(const char *path, Error *error) {
    if (file_is_directory(path))
        return true;
    SCRATCH_ARENA arena = {0};
    const char *parent = path_directory(&arena, path);
    if (strcmp(parent, path) != 0 && !file_make_directories(parent, error))
        return false;
    /* Another process may make it first. */
    return CreateDirectoryW(win32_path(&arena, path), NULL) ||
           (GetLastError() == ERROR_ALREADY_EXISTS && file_is_directory(path)) ||
           failed(error, "make the folder", path);
}

Names file_list(Arena *arena, const char *directory) {
    Names names = {0};
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(win32_path(arena, path_join(arena, directory, "*")), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return names;
    do {
        const char *name = win32_narrow(arena, entry.cFileName);
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            ARRAY_PUSH(arena, &names, name);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
    ARRAY_SORT(&names, compare_strings);
    return names;
}

/* The system answers in the form for long paths, which programs do not expect to see. */
static const char *plain_form(char *path) {
    static const char shared[] = "\\\\?\\UNC\\", local[] = "\\\\?\\";
    if (starts_with(path, shared))
        return memset(path + strlen(shared) - 2, '\\', 1);
    return starts_with(path, local) && path[strlen(local) + 1] == ':' ? path + strlen(local) : path;
}

const char *path_resolve(Arena *arena, const char *path) {
    const WCHAR *full = win32_path(arena, path);
    HANDLE file = CreateFileW(full, 0, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    DWORD size = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    WCHAR *final = ARENA_ARRAY(arena, WCHAR, size);
    DWORD length = GetFinalPathNameByHandleW(file, final, size, 0);
    CloseHandle(file);
    /* Some drivers of file systems cannot say. */
    return plain_form(win32_narrow(arena, length && length < size ? final : full));
}

size_t path_root_length(const char *path) {
    size_t drive = path[0] && path[1] == ':' ? 2 : 0, separators = strspn(path + drive, PATH_SEPARATORS);
    return separators ? drive + separators : 0;
}
