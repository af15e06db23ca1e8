/* What a native library offers to C: the main assembly's methods with [UnmanagedCallersOnly(EntryPoint = ...)]. */
#pragma once

#include "support/array.h"
#include "support/text.h"
#include "types/member.h"

typedef struct Export {
    const char *name;
    Method *method;
} Export;

typedef ARRAY(Export) Exports;

/* An export's symbol has this before its name until the runtime's own symbols are private, as one may have that name.
 */
#define EXPORT_PREFIX "kiln.export."

/* Fails when there is none, or one that C could not call. */
MUST_USE bool exports_find(Exports *exports, Arena *arena, Module *module, Error *error);

/* c_header.c */
/* How every header starts, which tells it from a file of the user's. */
#define C_HEADER_MARK "/* Written by kiln"
void c_header_write(Text *text, const Exports *exports, const Module *module);
/* Whether a header in C or C++ can declare it. */
bool c_is_identifier(const char *name);
