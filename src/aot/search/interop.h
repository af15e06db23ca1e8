/* Marshal's functions find their stubs from a type at run time, so no IR names those. Once a program reaches such a
 * function, each type that it could be given gets the stub. */
#pragma once

#include "ir/ir.h"
#include "support/map.h"

typedef struct InteropStubs {
    void *context;
    void (*reach)(void *context, Method *stub);
    unsigned uses;
    Map types;
} InteropStubs;

/* A function of the runtime that the program calls. */
void interop_note_function(InteropStubs *stubs, const NativeFunction *function);
/* A type that the program makes objects of, or names in `typeof` or as a generic argument. */
void interop_note_type(InteropStubs *stubs, Type *type);
void interop_free(InteropStubs *stubs);
