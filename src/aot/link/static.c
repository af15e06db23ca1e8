/* `--static`: links the framework's shims from the archives of Microsoft's NativeAOT pack, and says what is lost.
 * platform/linux/static_loader.c is the other half. */
#include "aot/link/linker.h"

#include "metadata/tables.h"
#include "platform/linux/static_loader.h"
#include "project/installation.h"
#include "project/packs.h"
#include "project/runtime_config.h"

#include <strings.h>

#define C_NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define INVARIANT_SETTING "System.Globalization.Invariant"

/* NULL on failure. */
static const char *find_pack(Compilation *compilation, Error *error) {
    const Project *project = compilation->project;
    return packs_find(project, &compilation->arena, BASE_FRAMEWORK, "NativeAOT.", project->framework_version, error);
}

static void warn(const Compilation *compilation, const char *path, const char *lost, const char *consequence) {
    Error warning;
    error_set(&warning, ERROR_NOT_SUPPORTED, "a static executable has no dlopen, and cannot load %s; %s", lost,
              consequence);
    compilation_warn(compilation, path, &warning);
}

static const char *main_path(const Compilation *compilation) {
    return compilation->project->assemblies.items[0].path;
}

bool link_check_static(const Link *link, Error *error) {
    Compilation *compilation = link->compilation;
    if (!find_pack(compilation, error))
        return false;
    const char *invariant = project_setting(compilation->project, INVARIANT_SETTING);
    if (invariant && !strcasecmp(invariant, "true"))
        return true;
    warn(compilation, main_path(compilation), "ICU or OpenSSL",
         invariant ? "the program will fail when it uses a culture; set InvariantGlobalization to true"
                   : "the program has only the invariant culture; set InvariantGlobalization to true to accept that");
    runtime_config_add_default(compilation->project, INVARIANT_SETTING, "true");
    return true;
}

static void warn_of_library(Compilation *compilation, const Module *importer, const char *library) {
    if (!importer->is_framework)
        warn(compilation, importer->path, arena_format(&compilation->arena, "'%s'", library),
             "its P/Invokes will throw DllNotFoundException");
    else if (!strcmp(importer->name, "System.Security.Cryptography") && strstr(library, "OpenSsl"))
        warn(compilation, main_path(compilation), "OpenSSL",
             "hashes, ciphers, certificates, TLS and RandomNumberGenerator will throw");
    else if (!strcmp(importer->name, "System.Net.Security") && strstr(library, "Net.Security"))
        warn(compilation, main_path(compilation), "GSSAPI", "Kerberos authentication will throw");
}

static void add_imports(Compilation *compilation, Module *module, Names *symbols, bool warns) {
    Error ignored;
    if (!module_open(module, &ignored))
        return;
    const MdImage *image = module_metadata(module);
    Map lost = {0};
    MD_EACH (row, md_all_rows(image, MD_TABLE_IMPL_MAP)) {
        MdImport import = md_import(image, row);
        if (static_loader_has(import.library)) {
            if (*import.symbol && !import.symbol[strspn(import.symbol, C_NAME_LETTERS)])
                ARRAY_PUSH(&compilation->arena, symbols, import.symbol);
        } else if (warns && !map_get(&lost, hash_string(import.library))) {
            map_put(&lost, hash_string(import.library), module);
            warn_of_library(compilation, module, import.library);
        }
    }
    map_free(&lost);
}

/* What P/Invokes name in the libraries that are linked in. */
static Names list_imports(Compilation *compilation, bool warns) {
    Names symbols = {0};
    ARRAY_EACH (module, &compilation->assemblies)
        add_imports(compilation, *module, &symbols, warns);
    return symbols;
}

/* A name that nothing defines is null, and its P/Invoke then throws as it would under `dotnet`. */
void link_write_static_imports(Compilation *compilation, Assembly *assembly) {
    Names symbols = list_imports(compilation, false);
    assembly_define(assembly, SECTION_DATA, "static_loader_imports", _Alignof(StaticImport));
    ARRAY_EACH (symbol, &symbols) {
        assembly_pointer(assembly, assembly_string(assembly, *symbol), 0);
        assembly_weak_pointer(assembly, *symbol);
    }
    assembly_zeros(assembly, SECTION_DATA, sizeof(StaticImport));
}

bool link_add_static_shims(Link *link, Error *error) {
    /* The pack's zlib serves the runtime too, since it comes first. */
    static const char *const archives[] = {
        "System.Native", "System.IO.Compression.Native", "z", "brotlienc", "brotlidec", "brotlicommon", "aotminipal"};
    Compilation *compilation = link->compilation;
    const char *pack = find_pack(compilation, error);
    if (!pack)
        return false;
    /* libc's dlopen is weak, so a wrapper alone would fetch nothing from the runtime's archive. */
    LINK_ADD(link, "--undefined=__wrap_dlopen", "--wrap=dlopen", "--wrap=dlsym", "--wrap=dlerror", "--wrap=dlclose");
    /* As a pattern, a name fetches its definition if there is one, and is otherwise no error. */
    Names symbols = list_imports(compilation, true);
    ARRAY_EACH (symbol, &symbols)
        LINK_ADD(link, arena_format(&compilation->arena, "--undefined-glob=%s", *symbol));
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        LINK_ADD(link, arena_format(&compilation->arena, "%s/native/lib%s.a", pack, archives[i]));
    return true;
}
