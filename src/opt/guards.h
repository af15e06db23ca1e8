/* Guarded devirtualisation: an indirect call first tests for its likely targets, which then are direct calls that can
 * be inlined. The indirect call stays for any other target, so the guesses need not be right. Each function says
 * whether it changed anything, and leaves the rest of the work to passes_simplify. */
#pragma once

#include "opt/callees.h"

/* By what the whole program could call. */
bool guard_possible_targets(Callees *callees, IrFunction *function, const CallOracle *oracle);
/* By the hints of the hot calls, which it uses up. Needs normal form. */
bool guard_recorded_targets(IrFunction *function);
