#include "platform/file.h"
#include "platform/unix/descriptor.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool failed(Error *error, const char *action, const char *path) {
    return error_set(error, ERROR_IO, "cannot %s '%s': %s", action, path, strerror(errno));
}

bool file_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

bool file_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_executable(const char *path) {
    return file_exists(path) && access(path, X_OK) == 0;
}

FileKind file_kind(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return FILE_KIND_NONE;
    if (S_ISREG(status.st_mode))
        return FILE_KIND_REGULAR;
    return S_ISDIR(status.st_mode) ? FILE_KIND_DIRECTORY : FILE_KIND_OTHER;
}

uint64_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static bool map_descriptor(int descriptor, const char *path, Bytes *out, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return failed(error, "read", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, ERROR_IO, "cannot read '%s': it is not a regular file", path);
    size_t size = (size_t)status.st_size;
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (data == MAP_FAILED)
        return failed(error, "read", path);
    *out = (Bytes){.data = data, .size = size};
    return true;
}

bool file_map(const char *path, Bytes *out, Error *error) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        bool is_missing = errno == ENOENT || errno == ENOTDIR;
        failed(error, "read", path);
        error->kind = is_missing ? ERROR_FILE_NOT_FOUND : ERROR_IO;
        return false;
    }
    bool is_mapped = map_descriptor(descriptor, path, out, error);
    close(descriptor);
    return is_mapped;
}

void file_unmap(Bytes bytes) {
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

static bool write_new_file(const char *path, Bytes content, mode_t permissions) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, permissions);
    if (descriptor < 0)
        return false;
    bool is_written = write_all(descriptor, content);
    return close(descriptor) == 0 && is_written;
}

bool file_write(const char *path, Bytes content, FileMode mode, Error *error) {
    Arena arena = {0};
    const char *temporary = file_temporary_name(&arena, path);
    static const mode_t modes[] = {[FILE_PLAIN] = 0666, [FILE_EXECUTABLE] = 0777, [FILE_PRIVATE] = 0600};
    bool is_written = write_new_file(temporary, content, modes[mode]) ? file_rename(temporary, path, error)
                                                                      : failed(error, "write", path);
    if (!is_written)
        unlink(temporary);
    arena_free(&arena);
    return is_written;
}

bool file_copy(const char *from, const char *to, Error *error) {
    struct stat status;
    if (stat(from, &status) != 0)
        return failed(error, "read", from);
    Bytes content;
    if (!file_map(from, &content, error))
        return false;
    bool is_written = write_new_file(to, content, status.st_mode & 0777) || failed(error, "write", to);
    file_unmap(content);
    return is_written;
}

bool file_rename(const char *from, const char *to, Error *error) {
    /* Renaming would put a plain file in the place of /dev/null. */
    struct stat status;
    if (stat(to, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return error_set(error, ERROR_IO, "cannot write '%s': it is not a regular file", to);
    return rename(from, to) == 0 || failed(error, "write", to);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind, UNUSED struct FTW *walk) {
    remove(path);
    return 0;
}

void file_remove(const char *path) {
    enum { OPEN_DIRECTORIES = 16 };
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

void file_remove_if_empty(const char *directory) {
    rmdir(directory);
}

bool file_make_directories(const char *path, Error *error) {
    if (file_is_directory(path))
        return true;
    Arena arena = {0};
    const char *parent = path_directory(&arena, path);
    bool has_parent = !strcmp(parent, path) || file_make_directories(parent, error);
    arena_free(&arena);
    if (!has_parent)
        return false;
    /* Another process may make it first. */
    return mkdir(path, 0777) == 0 || (errno == EEXIST && file_is_directory(path)) ||
           failed(error, "make the folder", path);
}

Names file_list(Arena *arena, const char *directory) {
    Names names = {0};
    DIR *stream = opendir(directory);
    if (!stream)
        return names;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            ARRAY_PUSH(arena, &names, arena_string(arena, entry->d_name));
    }
    closedir(stream);
    ARRAY_SORT(&names, compare_strings);
    return names;
}

const char *path_resolve(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_string(arena, resolved) : NULL;
}

size_t path_root_length(const char *path) {
    return *path == '/';
}
