/* The methods that the inliner has looked at, each simplified but with nothing inlined into it. Since a body depends
 * on nothing but its method, the inliner's result cannot depend on what was asked before, recursion or not. */
#pragma once

#include "opt/opt.h"
#include "support/map.h"

typedef struct Callee {
    uint32_t il_size; /* 0 when kiln supplies the body */
    bool is_examined; /* what follows is valid */
    IrFunction *body; /* NULL when it is too large to keep */
    uint32_t cost;    /* roughly, in machine instructions */
    bool can_be_inlined;
    bool never_returns;
    bool is_recursive;
    bool has_loop;
} Callee;

typedef struct Callees {
    IrEnvironment environment;
    Annotator annotator;
    Arena arena;
    Map by_method;
} Callees;

enum { LARGEST_CALLEE_COST = 1000 };

/* Examined, or NULL when the method has more than `il_limit` bytes of IL. */
const Callee *callees_find(Callees *callees, Method *method, uint32_t il_limit);
/* The method's simplified body, which the caller frees. */
IrFunction *callees_import(Callees *callees, Method *method, OptLevel level);
void callees_free(Callees *callees);

uint32_t instruction_cost(const IrInstruction *instruction);
