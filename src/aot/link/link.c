/* Links the objects with the target's runtime, and puts the result in place. */
#include "aot/link/linker.h"

#include "platform/process.h"

#include <string.h>

static const Linker *const linkers[] = {
    [SYSTEM_LINUX] = &linux_linker, [SYSTEM_WINDOWS] = &windows_linker, [SYSTEM_MACOS] = &macos_linker};

const char *link_program(Compilation *compilation, const char *name) {
    const char *carried =
        arena_format(&compilation->arena, "%s/toolchain/bin/%s", compilation->options->library_directory, name);
    return file_exists(carried) ? carried : name;
}

void link_add_words(Link *link, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&link->compilation->arena, &link->command, words[i]);
}

Link link_start_tool(const Link *link, const char *program) {
    Link step = {.compilation = link->compilation};
    LINK_ADD(&step, link_program(link->compilation, program));
    return step;
}

bool link_lacks_toolchain(const Link *link, const char *missing, Error *error) {
    const Target *target = link->compilation->target;
    return error_set(error, ERROR_TOOL, "linking for %s needs %s; install %s, or run kiln's `scripts/setup targets`",
                     target->runtime_identifier, missing, target->toolchain);
}

static Link start_link(Compilation *compilation) {
    const char *runtime =
        arena_format(&compilation->arena, "%s/%s/libkiln_runtime.a", compilation->options->library_directory,
                     compilation->target->runtime_identifier);
    return (Link){.compilation = compilation, .runtime = runtime};
}

static bool check_elf_options(const Link *link, Error *error) {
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
    return (!is_library || link_check_header(link, error)) &&
           (!options->symbols_directory || file_make_directories(options->symbols_directory, error));
}

bool link_check(Compilation *compilation, Error *error) {
    Link link = start_link(compilation);
    const char *name = compilation->target->runtime_identifier;
    const AotOptions *options = compilation->options;
    if ((options->links_statically || options->sysroot) && compilation->target->system != SYSTEM_LINUX)
        return error_set(error, ERROR_NOT_SUPPORTED, "%s works only for Linux, and not for %s",
                         options->sysroot ? "--sysroot" : "--static", name);
    if (options->links_statically && options->product != AOT_EXECUTABLE)
        return error_set(error, ERROR_NOT_SUPPORTED, "--static makes an executable; for an archive, use --lib static");
    if (!file_exists(link.runtime))
        return error_set(
            error, ERROR_TOOL,
            "the runtime for %s is not built; in kiln's sources, run `scripts/setup targets` and `make %s`", name,
            name);
    return check_elf_options(&link, error) && linkers[compilation->target->system]->check(&link, error);
}

bool link_run(Link *link, Error *error) {
    LINK_ADD(link, NULL);
    Text messages = {0};
    int status;
    bool is_linked = process_run(link->command.items, &messages, &status, error);
    if (is_linked && status != 0) {
        const char *text = text_string(&messages);
        is_linked = error_set(error, ERROR_TOOL, "linking failed: %.*s", (int)strcspn(text, "\n"), text);
    }
    text_free(&messages);
    return is_linked;
}

static bool write_output(Link *link, Error *error) {
    const Compilation *compilation = link->compilation;
    if (!link_merge_objects(link, error))
        return false;
    if (compilation->options->product == AOT_STATIC_LIBRARY)
        return link_archive(link, error);
    const Linker *linker = linkers[compilation->target->system];
    return linker->prepare(link, error) && link_run(link, error) && (!linker->finish || linker->finish(link, error));
}

bool link_executable(Compilation *compilation, Error *error) {
    compilation_progress(compilation, "Linking", 0, 0);
    Link link = start_link(compilation);
    link.output = file_temporary_name(&compilation->arena, compilation->options->output);
    link_warn_of_clashes(compilation);
    if (write_output(&link, error) && deploy_output(compilation, link.output, error))
        return !compilation->exports.count || link_write_header(&link, error);
    file_remove(link.output);
    return false;
}
