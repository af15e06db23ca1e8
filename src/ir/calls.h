/* Calls, parameters and results, flattened as types/abi.h says.
 *
 * Here a value of a scalar type is an IrValue of that scalar's IrType, already narrowed, and a struct is the address
 * of stack memory that is padded to 8 bytes, such as a slot. Void is IR_NO_VALUE. `arguments` have `this` first, when
 * there is one, and are never changed. A Method given here has a signature that loads. */
#pragma once

#include "ir/builder.h"

/* A slot for a value of any type. */
IrValue ir_slot_for(IrFunction *function, const Type *type);
/* Reads a value from any memory; a struct is copied into a new slot. Neither checks the address. */
IrValue ir_load_value(IrBuilder *builder, Type *type, IrValue address, int32_t offset, IrAlias alias);
void ir_store_value(IrBuilder *builder, Type *type, IrValue address, int32_t offset, IrValue value, IrAlias alias);

/* Gives the function's own `arguments`. A scalar is its parameter register, which must not be assigned. A struct is a
 * new slot, or the pointer to the caller's copy; either may be changed. */
void ir_receive_arguments(IrBuilder *builder, const Signature *signature, IrValue *arguments);
/* Ends the block. `signature` is the function's own. */
void ir_return_value(IrBuilder *builder, const Signature *signature, IrValue value);

/* Each gives the result in a new register or slot. `flags` is 0 or IR_TAIL. A tail call, whose result must flatten as
 * the function's own does, also returns, which ends the block. */

/* Adds the context argument. Does not check `this`. */
IrValue ir_call_direct(IrBuilder *builder, Method *method, const IrValue *arguments, unsigned flags);
/* Checks `this` and dispatches on it: by slot, or by IR_FIND_DYNAMIC for an interface's or a generic method. */
IrValue ir_call_virtual(IrBuilder *builder, Method *method, const IrValue *arguments, unsigned flags);
/* Calls an entry point. `this` is passed as a byref unless its value is an IR_REFERENCE. */
IrValue ir_call_indirect(IrBuilder *builder, const Signature *signature, IrValue entry, const IrValue *arguments,
                         unsigned flags);

IrValue ir_string_literal(IrFunction *function, Loader *loader, const char *utf8);
/* Ends the block by throwing what `error` describes. */
void ir_throw_error(IrBuilder *builder, Loader *loader, const Error *error);
/* A function that has `error` as its failure, and only throws it. */
IrFunction *ir_failed_function(Method *method, const Error *error);
