/* The value of pure operations on constants, exactly as both engines compute it at run time. */
#pragma once

#include "ir/ir.h"

/* False when an operand is not a constant, the operation is not arithmetic, or it would throw or trap. */
MUST_USE bool ir_evaluate(const IrFunction *function, const IrInstruction *instruction, IrType result, uint64_t *bits);
/* Whether a `condition` b holds. Besides constants it knows slots, handles and registers that are not null. */
MUST_USE bool ir_evaluate_condition(const IrFunction *function, IrCondition condition, IrValue a, IrValue b,
                                    bool *holds);
bool ir_is_not_null(const IrFunction *function, IrValue value);
/* The same register or slot, or equal constants or handles. */
bool ir_same_value(const IrFunction *function, IrValue a, IrValue b);
/* The bits of the constant of float type `type` that is nearest to `value`. */
uint64_t ir_float_bits(IrType type, double value);
