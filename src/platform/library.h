/* Shared libraries. A function that fails appends the system's explanation to `reason`, as a line. */
#pragma once

#include "support/text.h"

#define LIBRARY_PREFIX "lib"
#define LIBRARY_SUFFIX ".so"

/* A name without a slash is looked for where the system keeps its libraries. */
void *library_open(const char *path, Text *reason);
/* Opens a library that is not in any file. `name` is what debuggers and memory maps show. */
void *library_open_bytes(const char *name, Bytes bytes, Text *reason);
void *library_find_symbol(void *library, const char *name);
bool library_close(void *library);
