#include "runtime/native_library.h"

#include "metadata/attribute.h"
#include "metadata/packed.h"
#include "platform/file.h"
#include "platform/library.h"
#include "platform/system.h"
#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/exception.h"
#include "runtime/icu.h"
#include "runtime/image.h"
#include "runtime/method.h"
#include "runtime/reflection_objects.h"
#include "runtime/statics.h"
#include "support/map.h"

#include <string.h>

#define LOAD_CONTEXT "System.Runtime.Loader.AssemblyLoadContext"
#define NATIVE_LIBRARY "System.Runtime.InteropServices.NativeLibrary"

BIND_FIELD(resolver_table, NATIVE_LIBRARY, "s_nativeDllResolveMap");
BIND_METHOD(call_resolver, NATIVE_LIBRARY, "LoadLibraryCallbackStub", NULL);
BIND_METHOD(get_load_context, LOAD_CONTEXT, "GetLoadContext", "Assembly");
BIND_METHOD(load_in_context, LOAD_CONTEXT, "LoadUnmanagedDll", "String");
BIND_METHOD(raise_resolving_event, LOAD_CONTEXT, "GetResolvedUnmanagedDll", "Assembly,String");
BIND_METHOD(not_found_constructor, "System.DllNotFoundException", ".ctor", "String");

/* Embedded libraries that are open, by their NativeLibrary, since each must be loaded once. */
static Map embedded_libraries;
static Lock embedded_lock;

typedef struct Search {
    Arena arena;
    Text reasons;
    const char *module_directory; /* NULL when it is not to be searched */
    bool skips_system;
    uint32_t path; /* a DllImportSearchPath */
} Search;

static void *open_packed(const NativeLibrary *library, Text *reasons) {
    Packed *file = packed_open(library->packed.data);
    Bytes bytes = {packed_read(file, 0, file->view.size), file->view.size};
    void *handle = library_open_bytes(library->name, bytes, reasons);
    packed_close(file);
    return handle;
}

static void *open_embedded(const NativeLibrary *library, Text *reasons) {
    lock_acquire(&embedded_lock);
    void *handle = map_get(&embedded_libraries, POINTER_KEY(library));
    if (!handle && (handle = open_packed(library, reasons)))
        map_put(&embedded_libraries, POINTER_KEY(library), handle);
    lock_release(&embedded_lock);
    return handle;
}

static void *open_program_library(Search *search, const char *name) {
    const Program *program = runtime.program;
    for (uint32_t i = 0; i < program->native_library_count; i++) {
        const NativeLibrary *library = &program->native_libraries[i];
        if (strcmp(path_name(library->name), name) != 0)
            continue;
        if (library->packed.size)
            return open_embedded(library, &search->reasons);
        const char *path =
            library->path ? library->path : arena_format(&search->arena, "%s%s", runtime.base_directory, library->name);
        return library_open(path, search->path, &search->reasons);
    }
    return NULL;
}

static void *try_spelling(Search *search, const char *name) {
    if (path_root_length(name))
        return library_open(name, search->path, &search->reasons);
    void *library = open_program_library(search, name);
    if (!library && search->module_directory)
        library =
            library_open(path_join(&search->arena, search->module_directory, name), search->path, &search->reasons);
    return library || search->skips_system ? library : library_open(name, search->path, &search->reasons);
}

static void *try_spellings(Search *search, const char *name) {
    Names spellings = library_spellings(&search->arena, name);
    ARRAY_EACH (spelling, &spellings) {
        void *library = try_spelling(search, *spelling);
        if (library)
            return library;
    }
    return NULL;
}

/* `reasons` is set on failure. */
static void *probe(const LibraryRequest *request, String **reasons) {
    Search search = {.skips_system = request->has_search_path && request->search_path == SEARCH_ASSEMBLY_DIRECTORY};
    search.path = request->has_search_path ? request->search_path : 0;
    if (!request->has_search_path || request->search_path & SEARCH_ASSEMBLY_DIRECTORY) {
        const char *path = request->module->path;
        search.module_directory = path ? path_directory(&search.arena, path) : runtime.base_directory;
    }
    Text name = {0};
    runtime_append_string(&name, request->name);
    void *library = name.size ? try_spellings(&search, text_string(&name)) : NULL;
    text_free(&name);
    arena_free(&search.arena);
    if (!library)
        *reasons = runtime_string_from_text(&search.reasons);
    text_free(&search.reasons);
    return library;
}

static _Noreturn void throw_not_found(String *name, String *reasons) {
    Text text = {0};
    text_append(&text, "Unable to load " LIBRARY_NOUN " '");
    runtime_append_string(&text, name);
    text_append(&text, "' or one of its dependencies" LIBRARY_ADVICE);
    runtime_append_string(&text, reasons);
    String *message = runtime_string_from_text(&text);
    Object *exception = runtime_new(bound_type(&not_found_constructor));
    ((void (*)(Object *, String *))bound_entry(&not_found_constructor))(exception, message);
    runtime_throw(exception);
}

static Object *load_context(Object *assembly) {
    return ((Object * (*)(Object *)) bound_entry(&get_load_context))(assembly);
}

/* The default context never has an answer. */
static void *ask_load_context(const LibraryRequest *request) {
    if (!request->module->context)
        return NULL;
    Object *context = load_context(runtime_assembly_object(request->module));
    void *(*load)(Object *, String *) = runtime_find_dynamic(context, bound_method(&load_in_context));
    return load(context, request->name);
}

static void *ask_event_handlers(const LibraryRequest *request) {
    if (request->module == runtime_loader.corelib)
        return NULL;
    Object *assembly = runtime_assembly_object(request->module);
    void *(*raise)(Object *, Object *, String *) = bound_entry(&raise_resolving_event);
    return raise(load_context(assembly), assembly, request->name);
}

static bool may_have_resolver(const Module *module) {
    return module != runtime_loader.corelib && *(Object **)bound_static(&resolver_table);
}

static void *ask_import_resolver(const LibraryRequest *request) {
    if (!may_have_resolver(request->module))
        return NULL;
    void *(*resolve)(String *, Object *, uint32_t, uint32_t) = bound_entry(&call_resolver);
    return resolve(request->name, runtime_assembly_object(request->module), request->has_search_path,
                   request->search_path);
}

/* From the DefaultDllImportSearchPathsAttribute of a method or an assembly, unless the request has a path already. */
static void read_search_path(LibraryRequest *request, MdToken parent) {
    if (request->has_search_path)
        return;
    const MdImage *image = module_metadata(request->module);
    MdToken attribute =
        md_find_attribute(image, parent, "System.Runtime.InteropServices", "DefaultDllImportSearchPathsAttribute");
    if (!attribute)
        return;
    MdReader arguments = md_attribute_arguments(image, attribute);
    request->search_path = md_read_u32(&arguments);
    request->has_search_path = true;
}

void *runtime_find_library(LibraryRequest request) {
    read_search_path(&request, MD_THIS_ASSEMBLY);
    String *reasons = NULL;
    void *library = ask_load_context(&request);
    if (!library)
        library = probe(&request, &reasons);
    if (!library)
        library = ask_event_handlers(&request);
    if (!library && request.must_succeed)
        throw_not_found(request.name, reasons);
    return library;
}

void *runtime_open_library(String *path, bool must_succeed) {
    Text text = {0};
    Text reasons = {0};
    runtime_append_string(&text, path);
    void *library = text.size ? library_open(text_string(&text), 0, &reasons) : NULL;
    text_free(&text);
    if (!library && must_succeed)
        throw_not_found(path, runtime_string_from_text(&reasons));
    text_free(&reasons);
    return library;
}

/* Libraries that imports have found, by the address of their name in the importing module's metadata. */
static Map imported_libraries;
static Lock import_lock;

/* The framework's shims come first on every search path, so its attributes need not be read. */
static void *find_shim(const Module *importer, const char *name) {
    if (!importer->is_framework || importer->context || may_have_resolver(importer))
        return NULL;
    Search search = {0};
    void *library = open_program_library(&search, arena_format(&search.arena, "%s" LIBRARY_SUFFIX, name));
    text_free(&search.reasons);
    arena_free(&search.arena);
    return library;
}

static void *find_imported_library(Method *method, const char *name) {
    void *shim = find_shim(method_module(method), name);
    if (shim)
        return shim;
    LibraryRequest request = {runtime_string_from_utf8(name), method_module(method), .must_succeed = true};
    lock_acquire(&import_lock);
    void *known = map_get(&imported_libraries, POINTER_KEY(name));
    lock_release(&import_lock);
    if (known && request.module == runtime_loader.corelib)
        return known;
    read_search_path(&request, method->token);
    read_search_path(&request, MD_THIS_ASSEMBLY);
    void *library = ask_import_resolver(&request);
    if (library || known)
        return library ? library : known;
    library = runtime_find_library(request);
    lock_acquire(&import_lock);
    map_put(&imported_libraries, POINTER_KEY(name), library);
    lock_release(&import_lock);
    runtime_adopt_entry(request.module->lifetime, &import_lock, &imported_libraries,
                        (MapEntry){POINTER_KEY(name), library});
    return library;
}

static SymbolSuffix suffix_of(uint32_t flags) {
    if (flags & MD_PINVOKE_NO_MANGLE)
        return SUFFIX_NONE;
    return (flags & MD_PINVOKE_CHAR_SET_MASK) >= MD_PINVOKE_CHAR_SET_UNICODE ? SUFFIX_WIDE : SUFFIX_ANSI;
}

void *runtime_bind_native(Method *method) {
    void *function = LOAD_ACQUIRE(method->native_target);
    if (function)
        return function;
    int saved_error = last_error_get();
    const MdImage *image = module_metadata(method_module(method));
    MdToken row = md_impl_map(image, method->token);
    MdImport import = md_import(image, row);
    function = image_ask(QUESTION_LINKED_IMPORT, method->hash);
    if (!function)
        function = icu_find_stand_in(import.library, import.symbol);
    if (!function)
        function = library_find_built_in(import.library, import.symbol);
    if (!function) {
        void *handle = find_imported_library(method, import.library);
        icu_prepare_import(import.library, handle);
        function = library_find_import(handle, import.symbol, suffix_of(md_get(image, row, MD_IMPL_MAP_FLAGS)));
    }
    if (!function)
        runtime_throw_new("System.EntryPointNotFoundException",
                          "Unable to find an entry point named '%s' in " LIBRARY_NOUN " '%s'.", import.symbol,
                          import.library);
    STORE_RELEASE(method->native_target, function);
    last_error_set(saved_error);
    return function;
}
