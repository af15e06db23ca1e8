/* The rules by which pass_propagate simplifies one instruction, whose operands are never variables. */
#pragma once

#include "opt/knowledge.h"

typedef struct Folder {
    Knowledge *knowledge;
    IrFunction *function;
    IrBuilder builder; /* inserts before the instruction */
} Folder;

/* Returned for an instruction that has no result and need not run. */
enum { FOLD_REMOVE = INT32_MAX };

/* Each gives the value that replaces the instruction, FOLD_REMOVE, or IR_NO_VALUE when the instruction stays, though
 * it may have been changed. */
IrValue fold_instruction(Folder *folder, IrInstruction *instruction);
/* Its parts. */
IrValue fold_arithmetic(Folder *folder, IrInstruction *instruction);
IrValue fold_dispatch(Folder *folder, const IrInstruction *find);
IrValue fold_delegate_construction(Folder *folder, const IrInstruction *call);
void fold_indirect_call(Folder *folder, IrInstruction *call);

/* What a reference casts to, and what its type is, if it is not null. NULL when that is not known. */
Type *fold_static_type(const Folder *folder, IrValue value);
Type *fold_exact_type(const Folder *folder, IrValue value);

/* Simplifies the condition and operands of an IR_COMPARE, an IR_CHECK or an IR_BRANCH, and says whether its outcome is
 * known. */
MUST_USE bool fold_condition(Folder *folder, IrInstruction *instruction, bool *holds);
