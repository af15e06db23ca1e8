/* Turns a project into a native executable. */
#pragma once

#include "project/project.h"

typedef enum AotMode {
    AOT_FULL,        /* all that is reachable */
    AOT_PROFILED,    /* the methods that the profiles list, or else those of the default profile */
    AOT_NONE,        /* nothing: the interpreter runs it all */
    AOT_RANDOM_HALF, /* half of what is reachable, to test calls between the engines */
} AotMode;

typedef enum AotOptimisation { AOT_OPTIMISE_SPEED, AOT_OPTIMISE_SIZE, AOT_OPTIMISE_NOTHING } AotOptimisation;

typedef enum AotTrimming {
    AOT_TRIM_SAFE, /* whole assemblies that the application cannot lead to */
    AOT_TRIM_FULL, /* also types, members and bodies; see trim/trim.h */
    AOT_TRIM_NONE,
} AotTrimming;

typedef enum AotProduct { AOT_EXECUTABLE, AOT_SHARED_LIBRARY, AOT_STATIC_LIBRARY } AotProduct;

typedef struct AotReporter {
    void *context;
    /* `total` is 0 while it is unknown. Called often; a new `phase` ends the previous one. */
    void (*progress)(void *context, const char *phase, uint32_t done, uint32_t total);
    /* `member` names the method or type, or is NULL. */
    void (*warning)(void *context, const char *assembly_path, const char *member, const Error *error);
} AotReporter;

/* What outlives a crash of the build, so that the next attempt can leave out the method that caused it. */
typedef struct AotCrashes {
    uint64_t current; /* the hash of the method that kiln is translating, or 0 */
    uint32_t count;
    uint64_t methods[16];
} AotCrashes;

/* After a crash. Returns whether another attempt could get further. */
bool aot_note_crash(AotCrashes *crashes);

typedef struct AotOptions {
    const char *output;
    const char *report; /* this and the next are further files to write, or NULL */
    const char *notices;
    const char *library_directory; /* holds RID/libkiln_runtime.a */
    const char *cpu;               /* an LLVM name, or NULL for the target's default */
    AotMode mode;
    uint64_t seed; /* chooses the random half */
    AotOptimisation optimisation;
    AotTrimming trimming;
    bool drops_il;                      /* so that nothing is interpreted */
    const char *const *kept_assemblies; /* by simple name, with what they refer to */
    uint32_t kept_assembly_count;
    bool instruments;            /* the executable records a profile of itself */
    const char *const *profiles; /* paths */
    uint32_t profile_count;
    AotProduct product;
    const char *const *linked_archives; /* paths of static libraries, to which P/Invokes are bound */
    uint32_t linked_archive_count;
    bool debug_information;
    bool keeps_variables; /* with that: the methods that have a PDB are not optimised, and a debugger sees everything */
    const char *symbols_directory; /* takes the debug information, by build ID; or NULL */
    bool links_statically;         /* so that the executable needs no shared library */
    const char *sysroot;           /* holds the C library to link against, or is NULL */
    bool use_cache;
    uint32_t jobs;
    AotCrashes *crashes; /* may be NULL */
    AotReporter reporter;
} AotOptions;

typedef struct AotSummary {
    uint32_t compiled_methods;
    uint32_t cached_methods; /* how many of those came from the cache */
    uint64_t output_size;
    uint32_t profile_entries;
    uint32_t matched_entries;
    uint32_t stale_entries; /* how many of those have lost their counts, as their method has changed */
} AotSummary;

/* The output appears by rename, so a failure leaves the previous one intact. Adds the settings that the options
 * imply to the project. */
MUST_USE bool aot_build(Project *project, const AotOptions *options, AotSummary *summary, Error *error);
