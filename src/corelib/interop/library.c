/* NativeLibrary. */
#include "platform/library.h"
#include "corelib/corelib.h"
#include "runtime/exceptions/exception.h"
#include "runtime/native_library.h"

static String *string_from(const uint16_t *characters) {
    Text text = {0};
    runtime_append_utf16z(&text, characters);
    return runtime_string_from_text(&text);
}

void *corelib_load_library_from_path(const uint16_t *path, int32_t must_succeed) {
    return runtime_open_library(string_from(path), must_succeed);
}

void *corelib_load_library_by_name(const uint16_t *name, QCALL_MODULE(module), int32_t has_search_path,
                                   uint32_t search_path, int32_t must_succeed) {
    return runtime_find_library(
        (LibraryRequest){string_from(name), module, has_search_path, search_path, must_succeed});
}

void corelib_free_library(void *library) {
    if (library && !library_close(library))
        runtime_throw_new("System.InvalidOperationException", NULL);
}

void *corelib_find_symbol(void *library, const uint16_t *name, int32_t must_succeed) {
    Text text = {0};
    runtime_append_utf16z(&text, name);
    void *symbol = library_find_symbol(library, text_string(&text));
    Error error;
    if (!symbol)
        error_set(&error, ERROR_ENTRY_POINT_NOT_FOUND, "Unable to find an entry point named '%s' in " LIBRARY_NOUN ".",
                  text_string(&text));
    text_free(&text);
    if (!symbol && must_succeed)
        runtime_throw_error(&error);
    return symbol;
}

// clang-format off
ENTRY_POINT_AREA(native_library,
    QCALL("NativeLibrary_LoadFromPath", corelib_load_library_from_path),
    QCALL("NativeLibrary_LoadByName", corelib_load_library_by_name),
    QCALL("NativeLibrary_FreeLib", corelib_free_library),
    QCALL("NativeLibrary_GetSymbol", corelib_find_symbol));
// clang-format on
