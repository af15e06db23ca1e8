/* Assemblies that arrive while the program runs: what the rest of kiln needs of them. */
#pragma once

#include "runtime/object.h"

/* For LoaderHost.ask_for_reference. Runs the program's resolvers, and never throws. */
Module *loading_ask_for_reference(void *unused, Module *module, MdToken reference, Error *error);

/* A module for Reflection.Emit, not yet open, in an AssemblyLoadContext or in the default one for NULL. It borrows
 * `name`. It has the lifetime of a collectible context, or else with `is_collectible` one of its own, which the caller
 * releases. */
Module *loading_new_dynamic(const char *name, Object *context_object, bool is_collectible);
/* Whether its lifetime is not its context's. */
bool loading_has_own_lifetime(const Module *module);
/* Lists an open module among the loaded assemblies, and raises AssemblyLoad. May throw. */
void loading_add_dynamic(Module *module);
/* Keeps a lifetime, which may be NULL, for as long as the module lasts. Throws when that would be for ever. */
void loading_depend_on_lifetime(Module *module, Lifetime *lifetime);

/* What CoreCLR says of an HRESULT of loading; NULL for any other. */
const char *loading_result_text(int32_t hresult);
