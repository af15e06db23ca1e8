/* `--trim full`: finds what a program's IL can reach, and writes its assemblies again without the rest.
 *
 * This runs before the compiler, which then sees only the result. So compiled code, the interpreter and reflection
 * agree on every layout and slot. Unlike aot/search/reachability.h the search must be complete, as nothing stands in
 * for what it misses: it follows tokens, whatever the instantiation, and learns of reflection from the annotations that
 * ILLink defines. */
#pragma once

#include "project/modules.h"

typedef struct TrimOptions {
    const char *const *kept_assemblies; /* whole, by simple name; the main assembly always is */
    uint32_t kept_assembly_count;
    void *context;
    /* Where the application uses reflection in a way that cannot be followed. May be NULL. */
    void (*warning)(void *context, const char *assembly_path, const char *member, const Error *error);
} TrimOptions;

typedef struct Trimmer Trimmer;

/* Switches off the features that the SDK's trimmer does by default, unless the project sets them. */
void trim_add_default_settings(Project *project);

/* Borrows `loader`, which has the whole assemblies, until trim_free. NULL on failure. */
MUST_USE Trimmer *trim_search(ProjectLoader *loader, const TrimOptions *options, Error *error);
void trim_free(Trimmer *trimmer);
/* Whether there was cause to warn, even if the warning was suppressed. */
bool trim_is_uncertain(const Trimmer *trimmer);

/* A file for each of the project's assemblies, in `arena`; empty for one that is not needed at all. */
Bytes *trim_write(Trimmer *trimmer, Arena *arena);

/* One link of the chain that keeps something. */
typedef struct TrimLink {
    const char *name;
    const char *assembly;
    const char *relation; /* to the next link, such as "is used by"; for the last one, why it is a root */
} TrimLink;

typedef ARRAY(TrimLink) TrimChain;
typedef ARRAY(TrimChain) TrimChains;

/* A chain for each kept method and type whose name ends in `name`, as in "Console.WriteLine". It may have
 * parameters as chains show them, "::" for a dot, and no arity. */
TrimChains trim_explain(Trimmer *trimmer, const char *name, Arena *arena);
