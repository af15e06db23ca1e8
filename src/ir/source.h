/* What a debugger is told of one method, from its PDB. */
#pragma once

#include "ir/ir.h"

typedef struct SourcePoint {
    uint32_t il_offset; /* it holds from here to the next point */
    uint32_t line;      /* 0 for code that has none of its own */
    uint32_t column;
    const char *file;
} SourcePoint;

/* Scopes nest, and each comes after those around it. The first is the whole method. */
typedef struct SourceScope {
    uint32_t start;
    uint32_t end;
    uint32_t parent;
} SourceScope;

typedef struct SourceVariable {
    const char *name;
    Type *type; /* canonical */
    IrValue slot;
    /* A variable that the language has moved into a closure or a state machine lies `offset` bytes into that. The slot
     * holds the address of it, or the struct itself. */
    bool is_indirect;
    uint32_t offset;
    uint32_t scope;
    uint32_t argument; /* from 1; 0 for a local */
} SourceVariable;

typedef struct IrSource {
    const char *name;
    SourcePoint first;         /* that has a line */
    ARRAY(SourcePoint) points; /* in order */
    ARRAY(SourceScope) scopes;
    ARRAY(SourceVariable) variables;
} IrSource;
