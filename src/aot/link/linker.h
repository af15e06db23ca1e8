/* How each system's executables are linked. Private to link.c and the files named here. */
#pragma once

#include "aot/compilation.h"
#include "aot/image/assembly.h"
#include "platform/file.h"

#define LINKER_STRING(token) #token
#define LINKER_VERSIONED(program, version) program "-" LINKER_STRING(version)
/* The name of one of LLVM's programs, in the version that kiln was built with. */
#define LLVM_PROGRAM(program) LINKER_VERSIONED(program, KILN_LLVM_VERSION)

typedef struct Link {
    Compilation *compilation;
    const char *runtime; /* the target's archive */
    const char *output;
    Names command; /* without the closing NULL */
} Link;

/* The copy of that program which a package of kiln carries; without one, the name, to be found on PATH. */
const char *link_program(Compilation *compilation, const char *name);
void link_add_words(Link *link, const char *const *words, size_t count);
#define LINK_ADD(link, ...) \
    link_add_words(link, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))
/* Another command of the same link. */
Link link_start_tool(const Link *link, const char *program);
/* Fails with the advice to install the target's toolchain. */
bool link_lacks_toolchain(const Link *link, const char *missing, Error *error);
/* Runs the command, and fails with the first line that it prints unless it succeeds. */
MUST_USE bool link_run(Link *link, Error *error);

/* merging.c: adds an object for what `--link` binds. For a library, then replaces the objects with one that holds the
 * runtime. */
MUST_USE bool link_merge_objects(const Link *link, Error *error);

/* library.c */
/* Whether writing the header would destroy nothing. */
MUST_USE bool link_check_header(const Link *link, Error *error);
MUST_USE bool link_write_header(const Link *link, Error *error);
MUST_USE bool link_archive(const Link *link, Error *error);
void link_warn_of_clashes(const Compilation *compilation);

/* symbols.c */
MUST_USE bool link_split_symbols(const Link *link, Error *error);

/* static.c: the two steps of a Linker, for `--static`. The first also gives the project its default settings. */
bool link_check_static(const Link *link, Error *error);
bool link_add_static_shims(Link *link, Error *error);
/* Adds the table that stands in for dlsym to the image. */
void link_write_static_imports(Compilation *compilation, Assembly *assembly);

typedef struct Linker {
    /* Whether all that linking needs is there. Comes before anything is compiled. */
    bool (*check)(const Link *link, Error *error);
    /* Fills in the command. */
    bool (*prepare)(Link *link, Error *error);
    /* Follows the command; may be NULL. */
    bool (*finish)(const Link *link, Error *error);
} Linker;

extern const Linker linux_linker;   /* linux.c */
extern const Linker windows_linker; /* windows.c */
extern const Linker macos_linker;   /* macos.c */
