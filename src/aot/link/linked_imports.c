#include "aot/compilation.h"

#include "metadata/tables.h"
#include "platform/file.h"
#include "support/hash.h"

#include <string.h>

typedef struct Archive {
    const char *path;
    Map symbols;   /* by the hash of the name */
    bool is_named; /* by some import */
} Archive;

typedef struct Import {
    Module *module;
    MdToken method;
    const char *library;
    const char *symbol;
} Import;

typedef ARRAY(Import) Imports;

/* An archive's first member is its index: a big-endian count, as many offsets, and as many names. */
static bool read_index(Archive *archive, Bytes file, Error *error) {
    enum { MAGIC_SIZE = 8, SIZE_FIELD = MAGIC_SIZE + 48, FIRST_MEMBER = MAGIC_SIZE + 60 };
    const char *text = (const char *)file.data;
    if (file.size < MAGIC_SIZE ||
        (memcmp(text, "!<arch>\n", MAGIC_SIZE) != 0 && memcmp(text, "!<thin>\n", MAGIC_SIZE) != 0))
        return error_set(error, ERROR_BAD_IMAGE, "--link takes a static library as `ar` writes it, and '%s' is none",
                         archive->path);
    char digits[11] = "";
    size_t width = 0, count = 0;
    if (file.size >= FIRST_MEMBER) {
        memcpy(digits, text + SIZE_FIELD, sizeof digits - 1);
        width = !memcmp(text + MAGIC_SIZE, "/ ", 2) ? 4 : !memcmp(text + MAGIC_SIZE, "/SYM64/", 7) ? 8 : 0;
    }
    size_t size = strtoull(digits, NULL, 10);
    bool is_whole = width && size >= width && size <= file.size - FIRST_MEMBER;
    for (size_t i = 0; is_whole && i < width; i++)
        count = count << 8 | file.data[FIRST_MEMBER + i];
    if (!is_whole || count >= size / width)
        return error_set(error, ERROR_BAD_IMAGE, "'%s' has no index of its symbols, or is damaged; run `ranlib` on it",
                         archive->path);
    const char *end = text + FIRST_MEMBER + size;
    for (const char *name = text + FIRST_MEMBER + (count + 1) * width; count-- && name < end;) {
        size_t length = strnlen(name, (size_t)(end - name));
        map_put(&archive->symbols, hash_bytes(name, length), archive);
        name += length + 1;
    }
    return true;
}

static bool open_archive(Compilation *compilation, Archive *archive, const char *path, Error *error) {
    Bytes file;
    if (!file_map(path, &file, error))
        return false;
    archive->path = path;
    bool is_read = read_index(archive, file, error);
    file_unmap(file);
    ARRAY_PUSH(&compilation->arena, &compilation->imports.archives, path_resolve(&compilation->arena, path));
    return is_read;
}

static Imports list_imports(Compilation *compilation) {
    Imports imports = {0};
    ARRAY_EACH (item, &compilation->assemblies) {
        Module *module = *item;
        Error ignored;
        if (module->is_framework || !module_open(module, &ignored))
            continue;
        const MdImage *image = module_metadata(module);
        MD_EACH (row, md_all_rows(image, MD_TABLE_IMPL_MAP)) {
            MdImport import = md_import(image, row);
            ARRAY_PUSH(&compilation->arena, &imports, (Import){module, import.method, import.library, import.symbol});
        }
    }
    return imports;
}

/* "z" for z, libz, libz.so.1, z.dll and libz.a. */
static const char *bare_name(Arena *arena, const char *path) {
    const char *name = path_name(path), *version = strstr(name, ".so.");
    if (version)
        name = arena_substring(arena, name, (size_t)(version - name));
    else if (path_has_extension(name, ".so") || path_has_extension(name, ".dll") || path_has_extension(name, ".a"))
        name = path_stem(arena, name);
    return strncmp(name, "lib", 3) ? name : name + 3;
}

static bool names_archive(Arena *arena, const Import *import, const Archive *archive) {
    return !strcmp(bare_name(arena, import->library), bare_name(arena, archive->path));
}

static void bind(Compilation *compilation, const Import *import, Map *bound_symbols) {
    Error ignored;
    Method *method = resolve_method(import->module, import->method, (GenericContext){0}, &ignored);
    if (!method)
        return;
    LinkedImports *imports = &compilation->imports;
    ARRAY_PUSH(&compilation->arena, &imports->methods, (LinkedImport){import->symbol, method});
    if (!map_get(bound_symbols, hash_string(import->symbol)))
        ARRAY_PUSH(&compilation->arena, &imports->symbols, import->symbol);
    map_put(bound_symbols, hash_string(import->symbol), method);
}

/* `archive` is one that the import names, or NULL when it names the program itself. */
static void warn_of_missing(Compilation *compilation, const Import *import, const Archive *archive) {
    Error warning;
    error_set(&warning, ERROR_ENTRY_POINT_NOT_FOUND,
              "'%s' is not defined in %s, so it will be looked for in a shared library", import->symbol,
              archive ? archive->path : "what --link names");
    compilation_warn(compilation, import->module->path, &warning);
}

/* An import takes its function from the archive that it names. An archive that none names serves any. */
static void match(Compilation *compilation, Archive *archives, uint32_t count) {
    Arena *arena = &compilation->arena;
    Imports imports = list_imports(compilation);
    ARRAY_EACH (import, &imports)
        for (uint32_t i = 0; i < count; i++)
            archives[i].is_named |= names_archive(arena, import, &archives[i]);
    Map bound_symbols = {0};
    ARRAY_EACH (import, &imports) {
        bool is_internal = !strcmp(import->library, "__Internal") || !strcmp(import->library, "*"), is_found = false;
        const Archive *named = NULL;
        for (const Archive *archive = archives; archive != archives + count; archive++) {
            named = names_archive(arena, import, archive) ? archive : named;
            is_found |= (is_internal || named == archive || !archive->is_named) &&
                        map_get(&archive->symbols, hash_string(import->symbol));
        }
        if (is_found)
            bind(compilation, import, &bound_symbols);
        else if (named || is_internal)
            warn_of_missing(compilation, import, named);
    }
    map_free(&bound_symbols);
}

bool linked_imports_find(Compilation *compilation, Error *error) {
    const AotOptions *options = compilation->options;
    uint32_t count = options->linked_archive_count;
    if (!count)
        return true;
    Archive *archives = ARENA_ARRAY(&compilation->arena, Archive, count);
    bool are_read = true;
    for (uint32_t i = 0; are_read && i < count; i++)
        are_read = open_archive(compilation, &archives[i], options->linked_archives[i], error);
    if (are_read)
        match(compilation, archives, count);
    for (uint32_t i = 0; i < count; i++)
        map_free(&archives[i].symbols);
    if (are_read && !compilation->imports.methods.count) {
        Error warning;
        error_set(&warning, ERROR_ENTRY_POINT_NOT_FOUND,
                  "--link has no effect, as no P/Invoke names one of its functions");
        compilation_warn(compilation, archives[0].path, &warning);
    }
    return are_read;
}
