/* A guess at which methods are worth optimising, for when no profile tells.
 *
 * The application's own code is hot, and so is any loop. Heat spreads to what hot code calls, falling by one at each
 * step; it does not spread from a path that throws, nor from what Main does only once. */
#pragma once

#include "ir/ir.h"

enum { HEAT_COLD = 0, HEAT_OF_LOOP = 1, HEAT_OF_APPLICATION = 3, HEAT_MAXIMUM = 4 };

/* Whether the type or any of its arguments comes from outside the framework. */
bool type_involves_application(const Type *type);
/* What a method has whoever calls it. */
uint8_t heat_of_method(const Method *method);
bool heat_has_loop(const IrFunction *function);
/* What each block, by index, passes on to the methods that it calls. The caller frees it. */
uint8_t *heat_of_blocks(const IrFunction *function, uint8_t heat, bool runs_once);
