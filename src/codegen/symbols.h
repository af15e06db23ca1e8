/* The names by which compiled code and the image refer to each other. Each comes from a structural hash, so it is
 * the same in every program. A name holds only printable ASCII, and no quote or backslash. */
#pragma once

#include "ir/ir.h"

typedef struct Symbol {
    char name[208];
} Symbol;

Symbol symbol_of_code(const Method *canonical);
Symbol symbol_of_type(const Type *type);
Symbol symbol_of_method(const Method *method);
Symbol symbol_of_statics(const Type *type);
/* For a handle with no placeholder. */
Symbol symbol_of_handle(const IrHandle *handle);

/* How shared code gets the value of a handle that has placeholders. */
typedef struct Lookup {
    bool is_context; /* the value is the generic context itself, and the rest is unset */
    Type *type;      /* the canonical type whose dictionary has it, or NULL */
    Method *method;  /* otherwise the canonical method */
    const IrHandle *handle;
} Lookup;

Lookup lookup_in(const IrFunction *function, const IrHandle *handle);
uint64_t lookup_hash(Lookup lookup);
/* Names its ImageLookup. */
Symbol symbol_of_lookup(Lookup lookup);
