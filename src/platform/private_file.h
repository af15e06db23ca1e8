/* Files that no other user can have written, for content that ends up in executables. Root is trusted. */
#pragma once

#include "support/error.h"
#include "support/text.h"

/* Makes the folder, and any parents that are missing, for this user alone. One that is there already is closed to
 * others. Fails when it is another user's. */
MUST_USE bool private_folder_claim(const char *path, Error *error);
/* Replaces `out` with the file, and marks the file as changed now. False when it cannot be read or trusted. */
bool private_file_read(const char *path, Text *out);

typedef struct FileUsage {
    uint64_t size;
    int64_t changed; /* as `time` counts */
} FileUsage;

/* Zeros when there is no such file. */
FileUsage file_usage(const char *path);
