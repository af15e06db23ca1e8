/* Links with lld alone. The C library and its start files lie beside the runtime, so no C toolchain is needed. */
#include "aot/link/linker.h"

#include <string.h>

static const char *dynamic_loader(const Target *target) {
    static const char *const glibc[] = {
        [PROCESSOR_X64] = "/lib64/ld-linux-x86-64.so.2", [PROCESSOR_ARM64] = "/lib/ld-linux-aarch64.so.1"};
    static const char *const musl[] = {
        [PROCESSOR_X64] = "/lib/ld-musl-x86_64.so.1", [PROCESSOR_ARM64] = "/lib/ld-musl-aarch64.so.1"};
    return (target->uses_musl ? musl : glibc)[target->processor];
}

/* One of the LINK_FILES of targets/RID.mk. */
static const char *own_file(const Link *link, const char *name) {
    Arena *arena = &link->compilation->arena;
    return arena_format(arena, "%s/libc/%s", path_directory(arena, link->runtime), name);
}

/* One of those that belong to the C library, from the sysroot if there is one. What that lacks is looked for last in
 * its usr/lib. */
static const char *c_file(const Link *link, const char *name) {
    Arena *arena = &link->compilation->arena;
    const Target *target = link->compilation->target;
    const char *root = link->compilation->options->sysroot, *path = NULL;
    if (!root)
        return own_file(link, name);
    const char *debian = arena_format(arena, "lib/%.*s-linux-%s", (int)strcspn(target->triple, "-"), target->triple,
                                      target->uses_musl ? "musl" : "gnu");
    const char *const folders[] = {debian, "lib64", "lib"};
    for (size_t i = 0; i < 2 * COUNT_OF(folders) && !(path && file_exists(path)); i++)
        path = arena_format(arena, "%s/%s%s/%s", root, i % 2 ? "usr/" : "", folders[i / 2], name);
    return path;
}

static const char *start_file(const Link *link) {
    return c_file(link, link->compilation->options->links_statically ? "rcrt1.o" : "Scrt1.o");
}

static bool check(const Link *link, Error *error) {
    const AotOptions *options = link->compilation->options;
    if (file_exists(start_file(link)))
        return !options->links_statically || link_check_static(link, error);
    if (!options->sysroot)
        return link_lacks_toolchain(link, "a C library", error);
    return error_set(error, ERROR_TOOL,
                     "the sysroot '%s' has no %s for %s; install the C library's development files there",
                     options->sysroot, path_name(start_file(link)), link->compilation->target->runtime_identifier);
}

static void add_if_present(Link *link, const char *name) {
    if (file_exists(c_file(link, name)))
        LINK_ADD(link, c_file(link, name));
}

static void add_shared_glibc(Link *link) {
    /* Before 2.34, these were apart. */
    if (link->compilation->options->sysroot) {
        LINK_ADD(link, "--undefined=__wrap_stat", "--wrap=stat", "--wrap=lstat", "--wrap=fstat");
        add_if_present(link, "libpthread.so.0");
        add_if_present(link, "libdl.so.2");
    }
    LINK_ADD(link, c_file(link, "libm.so.6"), c_file(link, "libc.so.6"), c_file(link, "libc_nonshared.a"),
             c_file(link, path_name(dynamic_loader(link->compilation->target))));
}

static void add_static_glibc(Link *link) {
    add_if_present(link, "libpthread.a");
    LINK_ADD(link, c_file(link, "libm.a"), c_file(link, "libc.a"), own_file(link, "libgcc_eh.a"));
}

static void add_c_library(Link *link) {
    const AotOptions *options = link->compilation->options;
    if (options->sysroot) /* for the linker scripts that stand in for some libraries */
        LINK_ADD(link, arena_format(&link->compilation->arena, "--sysroot=%s", options->sysroot));
    if (link->compilation->target->uses_musl)
        LINK_ADD(link, "-L", path_directory(&link->compilation->arena, start_file(link)), "-lc");
    else if (options->links_statically)
        add_static_glibc(link);
    else
        add_shared_glibc(link);
    LINK_ADD(link, own_file(link, "libgcc.a"));
}

/* A static executable is relocated by its C library, and a dynamic one by platform/linux/relocate.c. */
static void add_start(Link *link) {
    const Compilation *compilation = link->compilation;
    if (compilation->options->product == AOT_SHARED_LIBRARY) {
        /* Its threads and signal handler outlast dlclose, so it is never unloaded. */
        LINK_ADD(link, "-shared", "-soname", path_name(compilation->options->output), "-zdefs", "-znodelete");
        return;
    }
    if (!compilation->options->links_statically)
        LINK_ADD(link, "--dynamic-linker", dynamic_loader(compilation->target), "--entry=relocate_and_start",
                 "--pack-dyn-relocs=relr", "--use-android-relr-tags");
    else if (compilation->target->uses_musl || compilation->options->sysroot)
        LINK_ADD(link, "-static", "--no-dynamic-linker");
    else
        LINK_ADD(link, "-static", "--no-dynamic-linker", "--pack-dyn-relocs=relr");
    LINK_ADD(link, "-pie", start_file(link));
}

static bool prepare(Link *link, Error *error) {
    Compilation *compilation = link->compilation;
    LINK_ADD(link, link_program(compilation, LLVM_PROGRAM("ld.lld")), "--hash-style=gnu", "--gc-sections",
             "--as-needed", "--eh-frame-hdr", "--build-id", "-zrelro", "-znow", "-znoexecstack");
    /* A full disk is then a message, and not a signal. */
    LINK_ADD(link, "--no-mmap-output-file");
    if (!compilation->options->debug_information)
        LINK_ADD(link, "-s");
    add_start(link);
    LINK_ADD(link, c_file(link, "crti.o"), own_file(link, "crtbeginS.o"));
    link_add_words(link, compilation->objects.items, compilation->objects.count);
    if (compilation->options->links_statically && !link_add_static_shims(link, error))
        return false;
    LINK_ADD(link, link->runtime);
    add_c_library(link);
    LINK_ADD(link, own_file(link, "crtendS.o"), c_file(link, "crtn.o"), "-o", link->output);
    return true;
}

static bool finish(const Link *link, Error *error) {
    return !link->compilation->options->symbols_directory || link_split_symbols(link, error);
}

const Linker linux_linker = {check, prepare, finish};
