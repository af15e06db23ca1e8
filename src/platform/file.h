/* Files and paths. Failures are ERROR_IO, or ERROR_FILE_NOT_FOUND, with a message that names the path.
 * Strings that are returned live in the given arena. */
#pragma once

#include "support/array.h"
#include "support/error.h"

typedef ARRAY(const char *) Names;

bool file_exists(const char *path);
bool file_is_directory(const char *path);
bool file_is_executable(const char *path);

typedef enum FileKind { FILE_KIND_NONE, FILE_KIND_REGULAR, FILE_KIND_DIRECTORY, FILE_KIND_OTHER } FileKind;

/* Unlike the others, it does not follow a symbolic link, which is FILE_KIND_OTHER. */
FileKind file_kind(const char *path);
/* 0 when there is no such file. */
uint64_t file_size(const char *path);

/* Maps a whole file for reading, until file_unmap. */
MUST_USE bool file_map(const char *path, Bytes *out, Error *error);
void file_unmap(Bytes bytes);

typedef enum FileMode { FILE_PLAIN, FILE_EXECUTABLE, FILE_PRIVATE } FileMode;

/* The file appears by rename, so that readers see the old content or the new, and never a part. */
MUST_USE bool file_write(const char *path, Bytes content, FileMode mode, Error *error);
/* The copy is a new file with the original's permissions. A failure may leave a part of it. */
MUST_USE bool file_copy(const char *from, const char *to, Error *error);
/* A name beside `path` that no other process or call uses, for a file that is then renamed to `path`. */
const char *file_temporary_name(Arena *arena, const char *path);
MUST_USE bool file_rename(const char *from, const char *to, Error *error);
/* Removes a file, or a directory with all that it holds. What cannot be removed stays. */
void file_remove(const char *path);
void file_remove_if_empty(const char *directory);

/* Makes the directory and any parents that are missing. */
MUST_USE bool file_make_directories(const char *path, Error *error);
/* A new, private directory for the caller to remove. NULL on failure. */
const char *file_make_temporary_directory(Arena *arena, Error *error);
/* The names in a directory, sorted; none when it cannot be read. */
Names file_list(Arena *arena, const char *directory);

const char *path_join(Arena *arena, const char *directory, const char *name);
/* Absolute, with no symbolic link in it. NULL when there is no such file. */
const char *path_resolve(Arena *arena, const char *path);
/* Of the start that makes a path absolute; 0 for a relative one. */
size_t path_root_length(const char *path);
/* "." when the path has no directory. */
const char *path_directory(Arena *arena, const char *path);
/* The last component; it points into `path`. */
const char *path_name(const char *path);
/* The last component without its last extension. */
const char *path_stem(Arena *arena, const char *path);
/* Where the PDB of the assembly at `path` would be. */
const char *path_symbols(Arena *arena, const char *path);
/* Whether it is relative, and has no ".." in it. */
bool path_stays_inside(const char *path);
/* `extension` includes its dot, and may have several. Case is ignored. */
bool path_has_extension(const char *path, const char *extension);
