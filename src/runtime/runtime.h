/* The state of the one program that this process runs. */
#pragma once

#include "ir/import.h"
#include "runtime/object.h"

typedef struct Setting {
    const char *name;
    const char *value;
} Setting;

/* A library that came with the program. */
typedef struct NativeLibrary {
    const char *name; /* its file name */
    const char *path; /* NULL when it is embedded or lies beside the executable */
    Bytes packed;     /* the file in the format of metadata/packed.h, when it is embedded */
} NativeLibrary;

/* All that `kiln run` or an executable gives the runtime. It lives as long as the process. */
typedef struct Program {
    Module *modules; /* the first has the entry point */
    uint32_t module_count;
    const NativeLibrary *native_libraries;
    uint32_t native_library_count;
    const Setting *settings;
    uint32_t setting_count;
    const struct Image *image; /* what the compiler built; NULL under `kiln run` */
    const char *trimmed_names; /* of the assemblies that were left out, one after another up to an empty one; or NULL */
    bool may_lack_members;     /* it was trimmed fully, and reflects in ways that the trimmer could not follow */
} Program;

/* The interpreter, which lies above the runtime. */
typedef struct Engine {
    /* Called like the method, with the Method in the scratch register that trampolines and entry stubs set. */
    void (*entry)(void);
    /* Rids its caches of the lifetimes that are over. */
    void (*forget_unloaded)(void);
} Engine;

typedef struct Runtime {
    const Program *program;
    const char *base_directory; /* ends in a slash */
    IrEnvironment environment;
    Engine engine;
    Module *(*ask_for_reference)(void *unused, Module *module, MdToken reference, Error *error); /* for LoaderHost */
    void (*ask_for_type)(void *unused, Module *module, MdToken type);                            /* likewise */
    bool is_guest;     /* a library in the process of another program, whose signals and first thread it leaves alone */
    int32_t exit_code; /* Environment.ExitCode */
} Runtime;

/* Globals, because prebuilt data and generated code refer to them by symbol. */
extern Runtime runtime;
extern Loader runtime_loader;

/* Makes the loader, the heap and the main thread ready, and runs no managed code. `runtime` is filled in first. */
void runtime_start(void);

/* Whether the module is one of the Program's own, and not one that was loaded or made later. */
bool runtime_program_has(const Module *module);
const char *runtime_setting(const char *name); /* NULL when it is not set */

static inline Type *runtime_known(KnownType known) {
    Type *type = LOAD_ACQUIRE(runtime_loader.known[known]);
    return LIKELY(type) ? type : loader_known(&runtime_loader, known);
}

/* These throw what the loader reports. */
Type *runtime_load(Type *type);
Type *runtime_make_type(TypeKind kind, Type *element, uint32_t rank); /* loaded; see type_make */
const Signature *runtime_signature(Method *method);

/* Runs the exit handlers and ends the process, as Environment.Exit does. */
_Noreturn void runtime_exit(int status);
