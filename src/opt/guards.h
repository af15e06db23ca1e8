/* Guarded devirtualisation: tests for the likely type of a virtual call's receiver, or the likely method of a delegate,
 * and calls that directly so that it can be inlined. The indirect call stays behind the tests, so a wrong guess only
 * costs time. */
#pragma once

#include "opt/callees.h"

/* False, with the function unchanged, when no call is worth it. Otherwise the function must be simplified next. */
bool guard_calls(Callees *callees, IrFunction *function, const CallOracle *oracle);
