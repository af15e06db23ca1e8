/* Calls in the target's C convention, in both directions. Values are C's: a struct is the address of stack memory
 * that is padded to 8 bytes. Arrays of types and of values have the result's place first. */
#pragma once

#include "ir/builder.h"
#include "ir/marshal/native_layout.h"
#include "ir/marshal/plan.h"

enum { MOST_HIDDEN_ARGUMENTS = 2 };

NativeType c_type_of(Arena *arena, const Marshalling *marshalling);
/* Of the values of a call, with room for a locale and for the result behind an HRESULT. */
NativeType *c_types_of_call(Arena *arena, const ParameterPlan *plans, uint32_t parameter_count);
NativeLayout c_lay_out(Arena *arena, Loader *loader, const NativeType *types, uint32_t argument_count);

/* Fills the result's place. */
void c_call(IrBuilder *builder, IrValue address, const NativeType *types, IrValue *values, uint32_t argument_count,
            bool suppresses_transition);
/* In a function that has the layout's shape. Fills the arguments' places, which start as IR_NO_VALUE. */
void c_receive_arguments(IrBuilder *builder, const NativeLayout *layout, const NativeType *types, IrValue *values);
void c_return(IrBuilder *builder, const NativeLayout *layout, NativeType type, IrValue value);
