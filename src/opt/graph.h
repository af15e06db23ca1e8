/* The shape of a function's control flow, for the passes. */
#pragma once

#include "ir/builder.h"

/* Drops the blocks and regions that cannot be reached, and puts the rest in reverse postorder.
 * A block whose instructions cannot throw still keeps its region, but does not make the handler reachable. */
void graph_order_blocks(IrFunction *function);
