/* Inlining. LLVM sees one function at a time, so all of it is done here. */
#pragma once

#include "opt/callees.h"

/* The function is simplified before and after. */
void inline_calls(Callees *callees, IrFunction *function, OptLevel level);
