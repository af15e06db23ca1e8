/* `-g`: reads the application's PDBs, and tells the code generator of lines, variables and types. */
#pragma once

#include "ir/source.h"
#include "metadata/pdb.h"
#include "support/map.h"

typedef struct Debugging {
    Map symbols; /* by Module */
} Debugging;

struct Compilation;

/* Whether the method is left unoptimised, with its variables in memory. */
bool debugging_keeps_variables(struct Compilation *compilation, const Method *method);
/* Gives each compiled function that a PDB covers its `source`. */
void debugging_describe_methods(struct Compilation *compilation);
/* Adds the object that defines the types which those functions only name. */
MUST_USE bool debugging_write_types(struct Compilation *compilation, Error *error);
void debugging_free(Debugging *debugging);
