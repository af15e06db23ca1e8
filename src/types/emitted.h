/* Modules that Reflection.Emit defines, whose metadata grows while the loader reads it.
 *
 * The loader caches what it has learnt about a type, so a TypeDef is only *declared* until module_complete_type says
 * that it will not change again. Until then, whatever needs it asks LoaderHost.ask_for_type, and then fails. References
 * to other modules are bound when they are made, as the names of dynamic assemblies need not be unique. */
#pragma once

#include "metadata/tables.h"
#include "types/loader.h"

/* Opens a module that has no bytes, with an image from md_create, which it takes over. */
void module_open_emitted(Module *module, MdImage *image);
/* For adding any row but a TypeDef, a NestedClass or an AssemblyRef. */
MdImage *module_emitted_image(Module *module);

/* Adds a TypeDef that has only its name. Returns 0 when the name is taken. */
MdToken module_declare_type(Module *module, MdToken enclosing, MdTypeName name);
/* <Module> is usable from the start, and has its members once it is complete. */
void module_complete_type(Module *module, MdToken type);

/* The token by which `module` names a type of `home`. `enclosing` is 0, or such a token for the enclosing type. */
MdToken module_import_type(Module *module, Module *home, MdToken enclosing, MdTypeName name, Error *error);
/* A MemberRef of `module`, on its type `parent`, for a MethodDef or a Field of `home`. */
MdToken module_import_member(Module *module, MdToken parent, Module *home, MdToken member, Error *error);
