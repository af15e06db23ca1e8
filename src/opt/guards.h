/* Guarded devirtualisation: tests for the likely types of a virtual call's receiver, and calls their methods directly,
 * so that those can be inlined. The virtual call stays behind the tests, so a wrong guess only costs time. */
#pragma once

#include "opt/callees.h"

/* False, with the function unchanged, when no call is worth it. Otherwise the function must be simplified next. */
bool guard_calls(Callees *callees, IrFunction *function, const ReceiverOracle *oracle);
