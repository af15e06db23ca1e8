/* What comes before the linker, for libraries and `--link`.
 *
 * The runtime's symbols have plain C names, which a user's archive, an export or another kiln library may have too.
 * So each party is first merged into one object, and all its symbols are made local but those that it offers. */
#include "aot/link/linker.h"

#include "runtime/image_format.h"

/* The linker would mark the ends of these only in the last link, where they could hold several libraries' parts. */
static const char *const delimited_sections[] = {"kiln_bindings", IMAGE_POSITIONS_SECTION};

/* Groups are dissolved, as one whose name is local could still be dropped for another of that name. */
static Link start_merging(const Link *link, const char *output) {
    Link step = link_start_tool(link, LLVM_PROGRAM("ld.lld"));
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
    const char *object = compilation_scratch(link->compilation, "imports.o");
    Link merge = start_merging(link, object), hide = link_start_tool(link, LLVM_PROGRAM("llvm-objcopy"));
    ARRAY_EACH (symbol, &imports->symbols) {
        LINK_ADD(&merge, "-u", *symbol);
        offer_symbol(&hide, *symbol, arena_format(&compilation->arena, IMPORT_PREFIX "%s", *symbol));
    }
    link_add_words(&merge, imports->archives.items, imports->archives.count);
    LINK_ADD(&hide, object);
    ARRAY_PUSH(&compilation->arena, &compilation->objects, object);
    return link_run(&merge, error) && link_run(&hide, error);
}

static bool write_script(const char *path, Error *error) {
    Text script = {0};
    text_append(&script, "SECTIONS {\n");
    for (size_t i = 0; i < COUNT_OF(delimited_sections); i++)
        text_format(&script, "%1$s 0 : { __start_%1$s = .; KEEP(*(%1$s)) __stop_%1$s = .; }\n", delimited_sections[i]);
    text_append(&script, "}\n");
    bool is_written = file_write(path, text_bytes(&script), FILE_PLAIN, error);
    text_free(&script);
    return is_written;
}

static const char *library_runtime(const Link *link) {
    Arena *arena = &link->compilation->arena;
    return path_join(arena, path_directory(arena, link->runtime), "libkiln_library.a");
}

/* The first archive that has a symbol supplies it. */
static bool merge_library(const Link *link, Error *error) {
    Compilation *compilation = link->compilation;
    const char *object = compilation_scratch(link->compilation, "library.o"),
               *script = compilation_scratch(link->compilation, "library.ld");
    Link merge = start_merging(link, object), hide = link_start_tool(link, LLVM_PROGRAM("llvm-objcopy"));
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
