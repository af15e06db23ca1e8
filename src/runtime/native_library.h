/* Finds native libraries as `dotnet` does. Each function returns NULL on failure, or throws DllNotFoundException if
 * `must_succeed` is set. */
#pragma once

#include "runtime/object.h"

/* CoreLib's DllImportSearchPath, of which one flag matters here. */
enum { SEARCH_ASSEMBLY_DIRECTORY = 2 };

typedef struct LibraryRequest {
    String *name;
    Module *module; /* that asks */
    bool has_search_path;
    uint32_t search_path;
    bool must_succeed;
} LibraryRequest;

/* Tries the name's usual spellings among the program's own libraries, beside the module and in the system's folders,
 * and asks the module's AssemblyLoadContext. Without a search path, the assembly's default applies. */
void *runtime_find_library(LibraryRequest request);
void *runtime_open_library(String *path, bool must_succeed);
