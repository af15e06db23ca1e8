/* `--split-symbols`. */
#include "aot/link/linker.h"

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
    const char *note = compilation_scratch(link->compilation, "build-id"),
               *symbols = compilation_scratch(link->compilation, "symbols");
    Link copy = link_start_tool(link, LLVM_PROGRAM("llvm-objcopy")),
         strip = link_start_tool(link, LLVM_PROGRAM("llvm-objcopy"));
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
