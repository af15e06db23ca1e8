/* Links with lld alone. The runtime's archive has the start-up code and the imports, so no Windows SDK is needed. */
#include "aot/link/linker.h"

#include "metadata/windows_resources.h"
#include "project/files.h"
#include "project/installation.h"
#include "project/packs.h"

/* Only addresses are set aside, so it can be as large as interpreted frames need: see thread_enlarge_stacks. */
enum { FIRST_STACK_SIZE = 32 << 20 };

/* See platform/windows/globalization.c. NULL on failure. */
static const char *find_globalization_shim(Compilation *compilation, Error *error) {
    const Project *project = compilation->project;
    const char *pack =
        packs_find(project, &compilation->arena, BASE_FRAMEWORK, "NativeAOT.", project->framework_version, error);
    return pack ? path_join(&compilation->arena, pack, "native/System.Globalization.Native.Aot.lib") : NULL;
}

static bool check(const Link *link, Error *error) {
    return find_globalization_shim(link->compilation, error) != NULL;
}

/* As the SDK does for its launcher. Trimming drops these, so they come from the assembly's own file. */
static bool add_assembly_traits(Link *link, Error *error) {
    Compilation *compilation = link->compilation;
    MappedAssembly assembly;
    if (!files_map_assembly(compilation->project->assemblies.items[0].path, &assembly, error))
        return false;
    LINK_ADD(link, md_is_windowed(assembly.image) ? "-subsystem:windows" : "-subsystem:console");
    const char *path = compilation_scratch(compilation, "resources.res");
    Text resources = {0};
    bool is_added = md_write_windows_resources(assembly.image, &resources, error);
    if (is_added && resources.size) {
        is_added = file_write(path, text_bytes(&resources), FILE_PLAIN, error);
        LINK_ADD(link, path);
    }
    text_free(&resources);
    files_unmap_assembly(&assembly);
    return is_added;
}

/* Each method must keep an address of its own, so nothing is folded. */
static bool prepare(Link *link, Error *error) {
    Compilation *compilation = link->compilation;
    Arena *arena = &compilation->arena;
    const char *shim = find_globalization_shim(compilation, error);
    if (!shim)
        return false;
    LINK_ADD(link, link_program(compilation, LLVM_PROGRAM("ld.lld")), "-flavor", "link", "-lldmingw", "-lldignoreenv",
             "-nodefaultlib", "-auto-import:no", "-runtime-pseudo-reloc:no", "-opt:ref,noicf", "-manifest:no",
             "-Brepro", "-entry:windows_start", "-include:_tls_used",
             arena_format(arena, "-stack:%d", FIRST_STACK_SIZE),
             compilation->target->processor == PROCESSOR_X64 ? "-machine:x64" : "-machine:arm64");
    if (compilation->options->debug_information)
        LINK_ADD(link, "-debug:dwarf,symtab");
    link_add_words(link, compilation->objects.items, compilation->objects.count);
    LINK_ADD(link, link->runtime, shim, arena_format(arena, "-out:%s", link->output));
    return add_assembly_traits(link, error);
}

const Linker windows_linker = {check, prepare, NULL};
