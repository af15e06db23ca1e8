/* Links with lld, through clang, which knows where this system keeps the C library's start-up files. */
#include "aot/compilation.h"

#include "platform/file.h"
#include "platform/process.h"

#include <string.h>

#define AS_STRING(token) #token
#define CLANG_OF_VERSION(version) "clang-" AS_STRING(version)

static const char *const flags[] = {
    "-fuse-ld=lld",
    "-pie",
    "-Wl,--gc-sections,--as-needed,--eh-frame-hdr,--build-id",
    "-Wl,-z,relro,-z,now,-z,noexecstack",
    "-Wl,-z,pack-relative-relocs",
};

static bool run_linker(Compilation *compilation, const char *output, Error *error) {
    Arena *arena = &compilation->arena;
    Names command = {0};
    ARRAY_PUSH(arena, &command, CLANG_OF_VERSION(KILN_LLVM_VERSION));
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        ARRAY_PUSH(arena, &command, flags[i]);
    if (!compilation->options->debug_information)
        ARRAY_PUSH(arena, &command, "-s");
    ARRAY_EACH (object, &compilation->objects)
        ARRAY_PUSH(arena, &command, *object);
    const char *const last[] = {path_join(arena, compilation->options->library_directory, "libkiln_runtime.a"), "-lm",
                                "-o", output, NULL};
    for (size_t i = 0; i < COUNT_OF(last); i++)
        ARRAY_PUSH(arena, &command, last[i]);

    Text messages = {0};
    int status;
    bool is_linked = process_run(command.items, &messages, &status, error);
    if (is_linked && status != 0) {
        const char *text = text_string(&messages);
        is_linked = error_set(error, ERROR_TOOL, "linking failed: %.*s", (int)strcspn(text, "\n"), text);
    }
    text_free(&messages);
    return is_linked;
}

bool link_executable(Compilation *compilation, Error *error) {
    compilation_progress(compilation, "Linking", 0, 0);
    const char *output = compilation->options->output;
    const char *temporary = file_temporary_name(&compilation->arena, output);
    if (run_linker(compilation, temporary, error) && deploy_output(compilation, temporary, error))
        return true;
    file_remove(temporary);
    return false;
}
