/* `--link`: which of the application's P/Invokes are bound to a static library when the program is linked. */
#pragma once

#include "support/array.h"
#include "types/member.h"

typedef struct LinkedImport {
    const char *symbol;
    Method *method;
} LinkedImport;

typedef struct LinkedImports {
    ARRAY(LinkedImport) methods;
    ARRAY(const char *) symbols;  /* each once */
    ARRAY(const char *) archives; /* absolute */
} LinkedImports;

/* What the program calls is renamed, and all else in the archives is made private, as the runtime may use the names. */
#define IMPORT_PREFIX "kiln.import."

struct Compilation;
/* Fills the compilation's `imports`, and warns of what looks like a mistake. */
MUST_USE bool linked_imports_find(struct Compilation *compilation, Error *error);
