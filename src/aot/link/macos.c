/* Links with lld alone, against kiln's own stub of libSystem, so no Xcode is needed. */
#include "aot/link/linker.h"

static const char *system_stub(const Link *link) {
    Arena *arena = &link->compilation->arena;
    return path_join(arena, path_directory(arena, link->runtime), "libc/libSystem.tbd");
}

static bool check(const Link *link, Error *error) {
    return file_exists(system_stub(link)) ||
           error_set(error, ERROR_TOOL, "'%s' is missing; install kiln again", system_stub(link));
}

/* macOS runs only signed code. The signature holds the name of the linker's output, which so cannot be temporary. */
static const char *signed_path(const Link *link) {
    Compilation *compilation = link->compilation;
    return arena_format(&compilation->arena, "%s/signed/%s", compilation->scratch_directory,
                        path_name(compilation->options->output));
}

/* Nothing is stripped as dead, since that works symbol by symbol, and would take the image's tables apart. */
static bool prepare(Link *link, Error *error) {
    Compilation *compilation = link->compilation;
    LINK_ADD(link, link_program(compilation, LLVM_PROGRAM("ld.lld")), "-flavor", "darwin", "-arch", "arm64",
             "-platform_version", "macos", MACOS_OLDEST_VERSION, MACOS_OLDEST_VERSION, "-fixup_chains",
             "-no_exported_symbols", "-adhoc_codesign", "-S");
    if (!compilation->options->debug_information)
        LINK_ADD(link, "-x");
    link_add_words(link, compilation->objects.items, compilation->objects.count);
    LINK_ADD(link, link->runtime, system_stub(link), "-o", signed_path(link));
    return file_make_directories(path_directory(&compilation->arena, signed_path(link)), error);
}

static bool finish(const Link *link, Error *error) {
    return file_copy(signed_path(link), link->output, error);
}

const Linker macos_linker = {check, prepare, finish};
