/* What the files of this folder share. Any function here may collect and throw, unless it says otherwise. */
#pragma once

#include "corelib/loading/loading.h"
#include "corelib/reflection/internal.h"
#include "runtime/collectible.h"
#include "support/array.h"
#include "support/map.h"

#define LOAD_CONTEXT "System.Runtime.Loader.AssemblyLoadContext"

/* The native side of an AssemblyLoadContext, which CoreLib calls its binder. */
typedef struct LoadContext {
    GcHandle object;         /* NULL while the default context has no object, and so no handlers */
    Lifetime *lifetime;      /* NULL unless it is collectible */
    ARRAY(Module *) modules; /* loaded into it from files and bytes */
    Object **failure;        /* a root, once a reference has failed: the latest such exception */
    Map answers;             /* what names have been bound to */
} LoadContext;

/* Holds the Program's modules too, which are not in its list, and whose Module.context is NULL. */
extern LoadContext loading_default_context;
/* Guards the lists and maps of all contexts. It is taken before the loader's lock. */
extern Lock loading_lock;

/* contexts.c */

LoadContext *loading_context_of(const Module *module);
LoadContext *loading_context_from_object(Object *context_object);
/* By simple name and culture, whatever the version. Does not throw. */
Module *loading_find(LoadContext *context, const MdAssemblyName *name);
/* With a hash of its own, and not yet open. It borrows `name`. Does not throw. */
Module *loading_new_module(const char *name, LoadContext *context, Lifetime *lifetime);
/* The caller holds loading_lock. Does not throw. */
void loading_list(Module *module);
/* Raises AssemblyLoad. */
void loading_announce(Module *module);
/* Opens one of the Program's modules, and announces it if this is its first use. */
void loading_use(Module *module);

/* failure.c */

enum {
    HRESULT_FILE_NOT_FOUND = (int32_t)0x80070002,
    HRESULT_ACCESS_DENIED = (int32_t)0x80070005,
    HRESULT_REFERENCE_ASSEMBLY = (int32_t)0x80131058,
    HRESULT_FILE_LOAD = (int32_t)0x80131621,
};

/* The exception that says that the assembly or the file of this name could not be loaded. `cause` may be NULL. */
Object *loading_failure(String *name, int32_t hresult, Object *cause);
/* The same with a message of its own; `name` may be NULL. */
Object *loading_failure_saying(String *message, String *name, int32_t hresult, Object *cause);
/* What an exception from one of the program's resolvers becomes. */
Object *loading_wrap_failure(String *name, Object *cause);
bool loading_is_not_found(Object *exception);
/* Does not throw. */
void loading_describe_failure(Object *exception, Error *error);
