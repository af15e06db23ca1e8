/* The passes. Each takes a function whose blocks are in order (opt/graph.h) and leaves them so.
 *
 * Registers are not in SSA form, but come close. A *temporary* has one assignment, which dominates all its uses; any
 * other register is a *variable*. In *normal form* only IR_MOVE reads or writes a variable, so every other instruction
 * can be reasoned about as in SSA, and a variable stands where SSA would have phis. Handlers and filters need nothing
 * more: they see the variables as they were at the throw. */
#pragma once

#include "ir/builder.h"
#include "opt/opt.h"

typedef struct Pass {
    IrFunction *function;
    OptLevel level;
    Arena scratch; /* freed after each pass */
} Pass;

/* Those that return a bool say whether they have left work for pass_propagate. */

/* Propagates constants, copies and facts, folds, devirtualises, and removes repeated checks. Gives normal form. */
bool pass_propagate(Pass *pass);
bool pass_remove_dead_code(Pass *pass);
/* Turns slots and objects whose address goes nowhere into registers. Needs normal form. */
bool pass_split_memory(Pass *pass);
/* Copies a struct straight to where it is wanted, instead of through a slot. Needs normal form. */
bool pass_forward_copies(Pass *pass);
/* Threads jumps, merges blocks and drops empty fault handlers. */
bool pass_tidy_blocks(Pass *pass);
/* Runs a loop's first turn apart, where that spares the other turns some work. Takes any form. */
bool pass_peel_loops(Pass *pass);
/* Leaves normal form, to save the moves that it costs. */
bool pass_coalesce(Pass *pass);

/* Runs the passes until little is left to gain. The result is in normal form. */
void passes_simplify(IrFunction *function, OptLevel level);
/* Runs the passes that come last. The result is no longer in normal form. */
void passes_finish(IrFunction *function, OptLevel level);
/* When KILN_VERIFY_IR is set, checks the function; a failure is fatal and blames `stage`. */
void passes_verify(const IrFunction *function, const char *stage);
