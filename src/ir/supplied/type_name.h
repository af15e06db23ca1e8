/* Types named by text in attributes, resolved without running managed code. */
#pragma once

#include "types/member.h"

/* `name` is in the syntax of Type.GetType, with !n and !!n for the context's arguments. A name without an assembly is
 * sought in `module` and then in CoreLib. The result is loaded. */
Type *type_from_attribute_name(Module *module, GenericContext context, Bytes name, Error *error);
