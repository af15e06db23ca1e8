/* Copying one function's code into another. */
#pragma once

#include "ir/builder.h"

/* Without the values and instructions that are no longer used. */
IrFunction *clone_function(const IrFunction *function);
/* Replaces the function by such a copy. */
void clone_in_place(IrFunction *function);

/* Replaces `call` by the body of `callee`, which has no filter. The callee's blocks are appended to the function's, and
 * then the block that holds what followed the call. */
void clone_into_call(IrFunction *function, IrBlock *block, IrInstruction *call, const IrFunction *callee);
