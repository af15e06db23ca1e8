/* Links with lld alone. The C library and its start files lie beside the runtime, so no C toolchain is needed. */
#include "aot/linker.h"

static const char *dynamic_loader(const Target *target) {
    static const char *const glibc[] = {
        [PROCESSOR_X64] = "/lib64/ld-linux-x86-64.so.2", [PROCESSOR_ARM64] = "/lib/ld-linux-aarch64.so.1"};
    static const char *const musl[] = {
        [PROCESSOR_X64] = "/lib/ld-musl-x86_64.so.1", [PROCESSOR_ARM64] = "/lib/ld-musl-aarch64.so.1"};
    return (target->uses_musl ? musl : glibc)[target->processor];
}

/* One of the LINK_FILES of targets/RID.mk. */
static const char *c_file(const Link *link, const char *name) {
    Arena *arena = &link->compilation->arena;
    return arena_format(arena, "%s/libc/%s", path_directory(arena, link->runtime), name);
}

static bool check(const Link *link, Error *error) {
    return file_exists(c_file(link, "Scrt1.o")) || link_lacks_toolchain(link, "a C library", error);
}

static void add_c_library(Link *link) {
    const Target *target = link->compilation->target;
    if (target->uses_musl)
        LINK_ADD(link, "-L", c_file(link, ""), "-lc");
    else
        LINK_ADD(link, c_file(link, "libm.so.6"), c_file(link, "libc.so.6"), c_file(link, "libc_nonshared.a"),
                 c_file(link, path_name(dynamic_loader(target))));
    LINK_ADD(link, c_file(link, "libgcc.a"));
}

static bool prepare(Link *link, UNUSED Error *error) {
    Compilation *compilation = link->compilation;
    LINK_ADD(link, link_program(compilation, LLVM_PROGRAM("ld.lld")), "-pie", "--dynamic-linker",
             dynamic_loader(compilation->target), "--hash-style=gnu", "--gc-sections", "--as-needed", "--eh-frame-hdr",
             "--build-id", "-zrelro", "-znow", "-znoexecstack");
    /* A full disk is then a message, and not a signal. */
    LINK_ADD(link, "--no-mmap-output-file");
    if (!compilation->target->uses_musl)
        LINK_ADD(link, "-zpack-relative-relocs");
    if (!compilation->options->debug_information)
        LINK_ADD(link, "-s");
    LINK_ADD(link, c_file(link, "Scrt1.o"), c_file(link, "crti.o"), c_file(link, "crtbeginS.o"));
    link_add_words(link, compilation->objects.items, compilation->objects.count);
    LINK_ADD(link, link->runtime);
    add_c_library(link);
    LINK_ADD(link, c_file(link, "crtendS.o"), c_file(link, "crtn.o"), "-o", link->output);
    return true;
}

const Linker linux_linker = {check, prepare};
