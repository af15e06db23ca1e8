/* The loader turns metadata into Types, Methods and Fields. One loader serves the compiler and the runtime.
 *
 * Everything it returns is unique, so pointers compare by identity, and lives as long as the loader, unless
 * it can be unloaded (lifetime.h).
 * All of types/ may be called from any thread, and never throws. Only LoaderHost's ask_ functions run managed code. A
 * function that takes an Error returns NULL or false after filling it. */
#pragma once

#include "metadata/image.h"
#include "metadata/token.h"
#include "platform/lock.h"
#include "support/error.h"
#include "types/known.h"
#include "types/target.h"

typedef struct Loader Loader;
typedef struct Lifetime Lifetime;
typedef struct Type Type;
typedef struct Method Method;
typedef struct Field Field;

/* An assembly and its one module. Whoever hosts the loader owns it and fills the first group of members. */
typedef struct Module {
    Loader *loader;
    const char *name;    /* the assembly's simple name */
    const char *culture; /* NULL unless it is a satellite */
    const char *path;    /* NULL inside an executable */
    Bytes bytes;         /* the PE file; when empty, LoaderHost.read_module supplies it on first use */
    Bytes symbols;       /* its portable PDB, when that is neither inside the PE file nor beside `path` */
    uint64_t hash;       /* of the name */
    bool is_framework;
    bool is_packed; /* `bytes` and `symbols` are in the format of metadata/packed.h */

    /* All zero, unless it was loaded or made while the program ran. Its hash then differs from any other's. */
    bool is_dynamic; /* Reflection.Emit made it */
    uint32_t load_order;
    struct LoadContext *context; /* NULL for the default one; otherwise only the host resolves its references */
    Lifetime *lifetime;          /* NULL unless it can be unloaded */

    struct ModuleDetails *details; /* the loader's own; made on first use */
    struct ModuleState *state;     /* the runtime's own */
} Module;

typedef struct LoaderHost {
    void *context;
    /* By simple name, ignoring case. NULL when there is none. */
    Module *(*find_module)(void *context, const char *name, const char *culture);
    /* The members below may be NULL. */
    bool (*read_module)(void *context, Module *module, Error *error);
    /* For an AssemblyRef that find_module cannot answer. Runs without the loader's lock, and may use the loader. */
    Module *(*ask_for_reference)(void *context, Module *module, MdToken reference, Error *error);
    /* Likewise for a TypeDef that is not complete (emitted.h), which the host may complete. */
    void (*ask_for_type)(void *context, Module *module, MdToken type);
    /* What the compiler built ahead with this hash, or NULL. Asked before anything is created. */
    Type *(*find_prebuilt_type)(void *context, uint64_t hash);
    Method *(*find_prebuilt_method)(void *context, uint64_t hash);
    /* Runs under the loader's lock when a type is complete, after its parent and its canonical form and before any
     * other thread can see it as loaded. */
    void (*type_loaded)(void *context, Type *type);
} LoaderHost;

struct Loader {
    const Target *target;
    LoaderHost host;
    Module *corelib;
    Lock lock;
    Type *known[KNOWN_TYPE_COUNT]; /* filled on first use */
    struct LoaderDetails *details;
};

/* Finds and opens System.Private.CoreLib, and loads no type. */
MUST_USE bool loader_start(Loader *loader, const Target *target, LoaderHost host, Error *error);
void loader_free(Loader *loader);
/* Zeroed memory that lives as long as the loader. */
void *loader_allocate(Loader *loader, size_t size);
/* A copy that lives as long as the loader. Equal bytes share one. */
Bytes loader_intern_bytes(Loader *loader, Bytes bytes);
/* Opened and ready for module_metadata. */
Module *loader_find_module(Loader *loader, const char *name, const char *culture, Error *error);
/* Loaded. A CoreLib that lacks the type is fatal. */
Type *loader_known(Loader *loader, KnownType known);
/* A loaded CoreLib type by full name, with `+` before a nested name. */
Type *loader_core_type(Loader *loader, const char *full_name, Error *error);

MUST_USE bool module_open(Module *module, Error *error);
/* Opens the module if need be. For one that has opened before, here or in the compiler. */
const MdImage *module_metadata(Module *module);
Module *module_resolve_reference(Module *module, MdToken assembly_reference, Error *error);
/* A top-level type, following forwarders. Not yet loaded. */
Type *module_find_type(Module *module, const char *name_space, const char *name, Error *error);
/* <Module>, if it has a class constructor: the module initializer. Otherwise NULL. */
Type *module_initializer_type(Module *module);
/* Whether RuntimeCompatibilityAttribute asks that thrown objects which are not exceptions stay wrapped. */
bool module_wraps_exceptions(Module *module);
