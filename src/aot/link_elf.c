/* What comes before and after the linker, for libraries, `--link` and `--split-symbols`.
 *
 * The runtime's symbols have plain C names, which a user's archive, an export or another kiln library may have too.
 * So each party is first merged into one object, and all its symbols are made local but those that it offers. */
#include "aot/linker.h"

#include "platform/library.h"
#include "runtime/image_format.h"

#include <string.h>

/* The linker would mark the ends of these only in the last link, where they could hold several libraries' parts. */
static const char *const delimited_sections[] = {"kiln_bindings", IMAGE_POSITIONS_SECTION};

static const char *scratch_path(const Link *link, const char *name) {
    return path_join(&link->compilation->arena, link->compilation->scratch_directory, name);
}

static Link start_tool(const Link *link, const char *program) {
    Link step = {.compilation = link->compilation};
    LINK_ADD(&step, link_program(link->compilation, program));
    return step;
}

/* Groups are dissolved, as one whose name is local could still be dropped for another of that name. */
static Link start_merging(const Link *link, const char *output) {
    Link step = start_tool(link, LLVM_PROGRAM("ld.lld"));
    LINK_ADD(&step, "-r", "--force-group-allocation", "-o", output);
    if (!link->compilation->options->debug_information)
        LINK_ADD(&step, "--strip-debug");
    return step;
}

static void offer_symbol(Link *step, const char *symbol, const char *public_name) {
    Arena *arena = &step->compilation->arena;
    LINK_ADD(step, arena_format(arena, "--keep-global-symbol=%s", symbol),
             arena_format(arena, "--redefine-sym=%s=%s", symbol, public_name));
}

static bool merge_imports(const Link *link, Error *error) {
    Compilation *compilation = link->compilation;
    const LinkedImports *imports = &compilation->imports;
    const char *object = scratch_path(link, "imports.o");
    Link merge = start_merging(link, object), hide = start_tool(link, LLVM_PROGRAM("llvm-objcopy"));
    ARRAY_EACH (symbol, &imports->symbols) {
        LINK_ADD(&merge, "-u", *symbol);
        offer_symbol(&hide, *symbol, arena_format(&compilation->arena, IMPORT_PREFIX "%s", *symbol));
    }
    link_add_words(&merge, imports->archives.items, imports->archives.count);
    LINK_ADD(&hide, object);
    ARRAY_PUSH(&compilation->arena, &compilation->objects, object);
    return link_run(&merge, error) && link_run(&hide, error);
}

static bool write_text(const char *path, Text *text, Error *error) {
    bool is_written = file_write(path, (Bytes){(const uint8_t *)text->data, text->size}, FILE_PLAIN, error);
    text_free(text);
    return is_written;
}

static bool write_script(const char *path, Error *error) {
    Text script = {0};
    text_append(&script, "SECTIONS {\n");
    for (size_t i = 0; i < COUNT_OF(delimited_sections); i++)
        text_format(&script, "%1$s 0 : { __start_%1$s = .; KEEP(*(%1$s)) __stop_%1$s = .; }\n", delimited_sections[i]);
    text_append(&script, "}\n");
    return write_text(path, &script, error);
}

static const char *library_runtime(const Link *link) {
    Arena *arena = &link->compilation->arena;
    return path_join(arena, path_directory(arena, link->runtime), "libkiln_library.a");
}

/* The first archive that has a symbol supplies it. */
static bool merge_library(const Link *link, Error *error) {
    Compilation *compilation = link->compilation;
    const char *object = scratch_path(link, "library.o"), *script = scratch_path(link, "library.ld");
    Link merge = start_merging(link, object), hide = start_tool(link, LLVM_PROGRAM("llvm-objcopy"));
    LINK_ADD(&merge, "-T", script, "-u", "host_prepare_library");
    link_add_words(&merge, compilation->objects.items, compilation->objects.count);
    LINK_ADD(&merge, library_runtime(link), link->runtime);
    ARRAY_EACH (export, &compilation->exports)
        offer_symbol(&hide, arena_format(&compilation->arena, EXPORT_PREFIX "%s", export->name), export->name);
    if (compilation->options->product == AOT_STATIC_LIBRARY && !compilation->options->debug_information)
        LINK_ADD(&hide, "--strip-unneeded");
    LINK_ADD(&hide, object);
    compilation->objects.count = 0;
    ARRAY_PUSH(&compilation->arena, &compilation->objects, object);
    return write_script(script, error) && link_run(&merge, error) && link_run(&hide, error);
}

bool link_merge_objects(const Link *link, Error *error) {
    const Compilation *compilation = link->compilation;
    return (!compilation->imports.symbols.count || merge_imports(link, error)) &&
           (compilation->options->product == AOT_EXECUTABLE || merge_library(link, error));
}

bool link_archive(const Link *link, Error *error) {
    Link step = start_tool(link, LLVM_PROGRAM("llvm-ar"));
    LINK_ADD(&step, "rcsD", "--", link->output, link->compilation->objects.items[0]);
    return link_run(&step, error);
}

static const char *header_path(const Link *link) {
    Arena *arena = &link->compilation->arena;
    const char *output = link->compilation->options->output, *name = path_name(output), *version = strstr(name, ".so.");
    const char *stem = version ? arena_format(arena, "%.*s", (int)(version - name), name) : path_stem(arena, name);
    return path_join(arena, path_directory(arena, output), arena_format(arena, "%s.h", stem));
}

bool link_write_header(const Link *link, Error *error) {
    Text header = {0};
    c_header_write(&header, &link->compilation->exports, &link->compilation->loader.modules[0]);
    return write_text(header_path(link), &header, error);
}

static bool check_header(const Link *link, Error *error) {
    const char *path = header_path(link);
    Bytes file = {0};
    if (file_exists(path) && !file_map(path, &file, error))
        return false;
    bool is_own =
        !file.size || (file.size >= strlen(C_HEADER_MARK) && !memcmp(file.data, C_HEADER_MARK, strlen(C_HEADER_MARK)));
    file_unmap(file);
    return (is_own && strcmp(path_name(path), path_name(link->compilation->options->output)) != 0) ||
           error_set(error, ERROR_IO, "the library's header would replace '%s'; choose another name with -o", path);
}

bool link_check_options(const Link *link, Error *error) {
    const AotOptions *options = link->compilation->options;
    const Target *target = link->compilation->target;
    bool is_library = options->product != AOT_EXECUTABLE;
    const char *option = is_library                      ? "--lib"
                         : options->linked_archive_count ? "--link"
                         : options->symbols_directory    ? "--split-symbols"
                                                         : NULL;
    if (option && target->object_format != OBJECT_ELF)
        return error_set(error, ERROR_NOT_SUPPORTED, "%s works only for Linux, and not for %s", option,
                         target->runtime_identifier);
    return (!is_library || check_header(link, error)) &&
           (!options->symbols_directory || file_make_directories(options->symbols_directory, error));
}

/* The runtime's own calls would reach the export too. This machine's C library stands in for the target's. */
void link_warn_of_clashes(const Compilation *compilation) {
    Text ignored = {0};
    void *c_library = compilation->exports.count ? library_open("libc", 0, &ignored) : NULL;
    text_free(&ignored);
    ARRAY_EACH (export, &compilation->exports) {
        if (!c_library || !library_find_symbol(c_library, export->name))
            continue;
        Error warning;
        error_set(&warning, ERROR_AMBIGUOUS_MATCH,
                  "the C library has '%s' too, and calls of either may reach the other; change that EntryPoint",
                  export->name);
        compilation_warn(compilation, method_module(export->method)->path, &warning);
    }
}

/* Where gdb, perf and debuginfod look: .build-id/ab/cdef.debug. NULL on failure. */
static const char *symbols_path(const Link *link, const char *note_path, Error *error) {
    enum { NOTE_HEADER_SIZE = 16 };
    Arena *arena = &link->compilation->arena;
    Bytes note;
    if (!file_map(note_path, &note, error))
        return NULL;
    const char *path = path_join(arena, link->compilation->options->symbols_directory, ".build-id/");
    for (size_t i = NOTE_HEADER_SIZE; i < note.size; i++)
        path = arena_format(arena, "%s%02x%s", path, note.data[i], i == NOTE_HEADER_SIZE ? "/" : "");
    file_unmap(note);
    return file_make_directories(path_directory(arena, path), error) ? arena_format(arena, "%s.debug", path) : NULL;
}

bool link_split_symbols(const Link *link, Error *error) {
    Arena *arena = &link->compilation->arena;
    const char *note = scratch_path(link, "build-id"), *symbols = scratch_path(link, "symbols");
    Link copy = start_tool(link, LLVM_PROGRAM("llvm-objcopy")), strip = start_tool(link, LLVM_PROGRAM("llvm-objcopy"));
    LINK_ADD(&copy, "--only-keep-debug", "--dump-section", arena_format(arena, ".note.gnu.build-id=%s", note), "--",
             link->output, symbols);
    LINK_ADD(&strip, "--strip-all", "--", link->output);
    const char *path = link_run(&copy, error) && link_run(&strip, error) ? symbols_path(link, note, error) : NULL;
    Bytes file;
    if (!path || !file_map(symbols, &file, error))
        return false;
    bool is_written = file_write(path, file, FILE_PLAIN, error);
    file_unmap(file);
    return is_written;
}
