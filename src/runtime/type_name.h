/* Type names as the runtime's own exception messages spell them. */
#pragma once

#include "support/text.h"
#include "types/type.h"

/* The namespace and name of a TypeDef alone: without an enclosing type or arguments. */
void runtime_write_class_name(Text *text, const Type *type);
/* The same for any type, with its arguments. */
void runtime_write_type_name(Text *text, const Type *type);
