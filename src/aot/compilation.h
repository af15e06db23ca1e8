/* What the phases of one build share. Private to this folder. */
#pragma once

#include "aot/assemblies.h"
#include "aot/cache.h"
#include "aot/compile/debugging.h"
#include "aot/link/exports.h"
#include "aot/link/linked_imports.h"
#include "aot/search/guide.h"
#include "codegen/codegen.h"
#include "opt/opt.h"
#include "project/modules.h"
#include "support/hash.h"
#include "support/map.h"

/* A canonical method that the program can reach. */
typedef struct Reached {
    Method *method;
    IrFunction *function; /* NULL when it is left to the interpreter */
    Tier tier;
    OptLevel level;
    uint32_t first_use; /* see aot/search/guide.h */
    uint8_t heat;       /* see aot/search/heat.h */
    uint8_t leeway;     /* see aot/search/profiled.h */
    bool is_queued;
    bool has_crashed; /* see aot/faults.h */
    bool is_in_base;  /* reachable from the runtime alone, and so from every program */
} Reached;

typedef ARRAY(Reached *) ReachedList;

typedef struct Compilation {
    Project *project;
    const AotOptions *options;
    const Target *target;
    uint32_t cpu_level;
    const char *cpu; /* the level's name */
    ProjectLoader loader;
    Arena arena;
    const char *scratch_directory;
    Cache *cache;
    AssemblyList assemblies;
    bool may_lack_members; /* as in Program */
    Exports exports;       /* none in an executable */
    LinkedImports imports;
    Debugging debugging;
    Guide guide;

    ReachedList reached;
    Map reached_by_method;
    Map constructed; /* the canonical Types whose objects may exist */
    Map inlined;     /* canonical Methods; filled only for a profile or a report */

    ReachedList compiled; /* in the order of their addresses */
    ARRAY(const char *) objects;
    ProjectFiles loose_shims; /* that go beside the executable, where the system loads no library from memory */
} Compilation;

/* What all instantiations of a method have in common. */
static inline uint64_t definition_hash(const Module *module, MdToken method) {
    return hash_combine(module->hash, method);
}

/* compilation.c */
void compilation_progress(const Compilation *compilation, const char *phase, uint32_t done, uint32_t total);
void compilation_warn(const Compilation *compilation, const char *path, const Error *warning);
void compilation_warn_of_member(const Compilation *compilation, const Module *module, const char *member,
                                const Error *warning);
void compilation_warn_of_method(const Compilation *compilation, const Method *method, const Error *warning);
/* The path of a temporary file. */
const char *compilation_scratch(Compilation *compilation, const char *name);

/* search/: fills `reached` and `constructed`, and reports methods that are invalid. */
MUST_USE bool find_reachable(Compilation *compilation, Error *error);
/* compile/: fills `compiled`, and adds the objects that hold those methods. */
MUST_USE bool compile_methods(Compilation *compilation, AotSummary *summary, Error *error);
/* image/: adds the object that holds everything else. */
MUST_USE bool write_image(Compilation *compilation, Error *error);
/* link/: the first says early whether the second has all that it needs. */
MUST_USE bool link_check(Compilation *compilation, Error *error);
MUST_USE bool link_executable(Compilation *compilation, Error *error);
/* output/deploy.c: renames `linked`, which lies beside the output, to the output, and puts the content beside it. */
MUST_USE bool deploy_output(Compilation *compilation, const char *linked, Error *error);
/* output/report.c and output/notices.c: once the output is in place, each writes its file if the options ask for it. */
MUST_USE bool write_report(Compilation *compilation, const AotSummary *summary, Error *error);
MUST_USE bool write_notices(const Compilation *compilation, Error *error);
