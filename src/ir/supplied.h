/* The code that kiln supplies in place of IL: stubs, calls into native code, and intrinsics.
 * Values are as in ir/calls.h. */
#pragma once

#include "ir/calls.h"
#include "ir/import.h"

/* The body that kiln gives a method, or NULL when its IL is to be used. The caller frees it. */
IrFunction *ir_supply_body(const IrEnvironment *environment, Method *method);

/* A value, and what IL has said of it that its register does not. */
typedef struct IrOperand {
    IrValue value;
    Type *known_type;   /* it is the RuntimeTypeHandle or the RuntimeType of this type */
    Field *known_field; /* it is the RuntimeFieldHandle of this field */
} IrOperand;

/* Expands a call in place, or returns false having emitted nothing. To be asked of every `call` and `callvirt`, once
 * `constrained.` is resolved, and of the constructor that `newobj` calls. Covers intrinsics, the methods of arrays,
 * and delegates' Invoke and constructor. An expansion checks `this` itself, and never ends the block. Its result may
 * be a constant or one of the arguments. Registers' facts are used, so a box or a new object should have them. */
MUST_USE bool ir_expand_call(const IrEnvironment *environment, IrBuilder *builder, Method *method,
                             const IrOperand *arguments, IrOperand *result);

/* Whether `method` is a getter that only reports a setting, and the program has that setting. The framework's expand.
 */
bool ir_find_feature_switch(const IrEnvironment *environment, Method *method, const Signature *signature, bool *is_on);

/* An array's Address method without its check of the element type, for a call with the prefix `readonly.`. */
IrValue ir_array_element_address(IrBuilder *builder, Type *array_type, const IrValue *arguments);

/* The static method that `newobj` calls instead of a constructor of String, with the same parameters; else NULL. */
Method *ir_string_factory(Method *constructor);

/* Calls the C function at IR_INT64 `address`, for `calli` with an unmanaged signature. Leaves the builder in an open
 * block, though not always the same one. What cannot be marshalled throws when it is reached. */
IrValue ir_call_native(IrBuilder *builder, const Signature *signature, IrValue address, const IrValue *arguments);
/* Whether the address of the method is that of its METHOD_CALLBACK variant. */
bool ir_is_unmanaged_callers_only(Method *method);
