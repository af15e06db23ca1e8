/* What `--lib` adds to a link: the archive, the header beside it, and a look at the names of its exports. */
#include "aot/link/linker.h"

#include "platform/library.h"

#include <string.h>

bool link_archive(const Link *link, Error *error) {
    Link step = link_start_tool(link, LLVM_PROGRAM("llvm-ar"));
    LINK_ADD(&step, "rcsD", "--", link->output, link->compilation->objects.items[0]);
    return link_run(&step, error);
}

static const char *header_path(const Link *link) {
    Arena *arena = &link->compilation->arena;
    const char *output = link->compilation->options->output, *name = path_name(output), *version = strstr(name, ".so.");
    const char *stem = version ? arena_substring(arena, name, (size_t)(version - name)) : path_stem(arena, name);
    return path_join(arena, path_directory(arena, output), arena_format(arena, "%s.h", stem));
}

bool link_write_header(const Link *link, Error *error) {
    Text header = {0};
    c_header_write(&header, &link->compilation->exports, &link->compilation->loader.modules[0]);
    bool is_written = file_write(header_path(link), text_bytes(&header), FILE_PLAIN, error);
    text_free(&header);
    return is_written;
}

bool link_check_header(const Link *link, Error *error) {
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
