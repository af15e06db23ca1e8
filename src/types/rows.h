/* The definitions that references name, whatever the instantiation. Nothing is loaded. Each returns the module that
 * has the row, or NULL when the reference cannot be resolved. */
#pragma once

#include "types/loader.h"

/* From a TypeDef or a TypeRef to a TypeDef. */
Module *resolve_type_row(Module *module, MdToken type, MdToken *row);
/* From a MemberRef to a MethodDef or a Field of `parent`, a TypeDef, or of one of its ancestors. */
Module *resolve_member_row(Module *module, MdToken reference, Module *parent_module, MdToken parent, MdToken *row);
