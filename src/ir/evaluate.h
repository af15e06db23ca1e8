/* The value of pure operations on constants, exactly as both engines compute it at run time. */
#pragma once

#include "ir/ir.h"

/* False when an operand is not a constant, the operation is not arithmetic, or it would throw or trap. */
MUST_USE bool ir_evaluate(const IrFunction *function, const IrInstruction *instruction, IrType result, uint64_t *bits);
/* Whether a `condition` b holds. Besides constants it knows slots, handles and registers that are not null. */
MUST_USE bool ir_evaluate_condition(const IrFunction *function, IrCondition condition, IrValue a, IrValue b,
                                    bool *holds);
