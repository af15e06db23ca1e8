/* Shared libraries. A function that fails appends the system's explanation to `reason`. */
#pragma once

#include "platform/file.h"
#include "platform/system.h"
#include "support/text.h"

/* The file names that `dotnet` tries for an import's library, in order. */
Names library_spellings(Arena *arena, const char *name);
/* A name without a folder is looked for where the system keeps its libraries. `search_path` is a DllImportSearchPath,
 * or 0, and only Windows heeds it. */
void *library_open(const char *path, uint32_t search_path, Text *reason);
/* Opens a library that is not in any file. `name` is what debuggers and memory maps show. */
void *library_open_bytes(const char *name, Bytes bytes, Text *reason);
void *library_find_symbol(void *library, const char *name);

/* The letter that an import may need after its name, on Windows. */
typedef enum SymbolSuffix { SUFFIX_NONE, SUFFIX_ANSI, SUFFIX_WIDE } SymbolSuffix;

void *library_find_import(void *library, const char *name, SymbolSuffix suffix);
/* A function of one of the framework's libraries that is part of the executable itself, or NULL. */
void *library_find_built_in(const char *library, const char *name);
bool library_close(void *library);
/* The real path of the library or executable that holds this code, or NULL. */
const char *library_own_path(Arena *arena);
