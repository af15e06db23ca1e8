/* Links with lld, through clang, which knows where a system keeps the C library's start-up files. */
#include "aot/linker.h"

#include "platform/process.h"

#include <string.h>

/* Debian keeps musl where clang does not look. */
#define MUSL_FOLDER "/usr/lib/x86_64-linux-musl"

static void start_command(Link *link) {
    const Target *target = link->compilation->target;
    LINK_ADD(link, LLVM_PROGRAM("clang"), arena_format(&link->compilation->arena, "--target=%s", target->triple));
    if (target->uses_musl)
        LINK_ADD(link, "-B" MUSL_FOLDER, "-L" MUSL_FOLDER);
}

/* Asked for a file that it cannot find, clang prints the name alone. */
static bool check(const Link *link, Error *error) {
    const Target *target = link->compilation->target;
    if (target_is_current(target))
        return true;
    if (target->uses_musl)
        return file_exists(MUSL_FOLDER "/libc.so") || link_lacks_toolchain(link, MUSL_FOLDER, error);
    Link query = *link;
    start_command(&query);
    LINK_ADD(&query, "-print-file-name=crtbeginS.o", NULL);
    Text path = {0};
    int status;
    bool is_there = process_run(query.command.items, &path, &status, error) &&
                    (*text_string(&path) == '/' || link_lacks_toolchain(link, "a C library", error));
    text_free(&path);
    return is_there;
}

static bool prepare(Link *link, UNUSED Error *error) {
    Compilation *compilation = link->compilation;
    start_command(link);
    LINK_ADD(link, "-fuse-ld=lld", "-pie", "-Wl,--gc-sections,--as-needed,--eh-frame-hdr,--build-id",
             "-Wl,-z,relro,-z,now,-z,noexecstack");
    if (!compilation->target->uses_musl)
        LINK_ADD(link, "-Wl,-z,pack-relative-relocs");
    if (!compilation->options->debug_information)
        LINK_ADD(link, "-s");
    link_add_words(link, compilation->objects.items, compilation->objects.count);
    LINK_ADD(link, link->runtime, "-lm", "-o", link->output);
    return true;
}

const Linker linux_linker = {check, prepare};
