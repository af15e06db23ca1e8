/* Assemblies that arrive while the program runs: what the rest of kiln needs of them. */
#pragma once

#include "runtime/object.h"

/* For LoaderHost.ask_for_reference. Runs the program's resolvers, and never throws. */
Module *loading_ask_for_reference(void *unused, Module *module, MdToken reference, Error *error);

/* Puts a module that Reflection.Emit is making into an AssemblyLoadContext, or into the default one for NULL. Comes
 * before anything of the module is loaded. */
void loading_place_dynamic(Module *module, Object *context_object);
/* Lists an open module among the loaded assemblies, and raises AssemblyLoad. May throw. */
void loading_add_dynamic(Module *module);
/* Keeps a group, which may be NULL, for as long as the module lasts. Throws when that would be for ever. */
void loading_depend_on_group(Module *module, struct GcGroup *group);
