/* What the files of this folder share. */
#pragma once

#include "ir/supplied.h"

/* A body under construction. */
typedef struct Stub {
    IrBuilder builder;
    const IrEnvironment *environment;
    Loader *loader;
    Method *method;
    const Signature *signature;
    IrValue *arguments; /* `this` first */
} Stub;

/* With the managed arguments received. `signature` is the method's. */
Stub stub_begin(const IrEnvironment *environment, Method *method, const Signature *signature);
/* These end the builder's block, and give the finished function. */
IrFunction *stub_return(Stub *stub, IrValue value);
IrFunction *stub_throw(Stub *stub, const Error *error);
IrFunction *stub_throw_fault(Stub *stub, IrFault fault);
/* Throws a PlatformNotSupportedException that names the method. */
IrFunction *stub_throw_unimplemented(Stub *stub);

/* A member that the contract with CoreLib promises; its absence is fatal. */
Method *stub_core_method(Loader *loader, const char *type, const char *name, const char *parameters);
int32_t stub_field_offset(Type *owner, const char *name); /* from the object, or from the start of a struct */

IrValue stub_cleared_slot(IrBuilder *builder, uint32_t size, uint32_t alignment);
/* The default value of a value type. */
IrValue stub_zero(IrBuilder *builder, Type *type);
/* What `newobj` does. `arguments` has no `this`. */
IrValue stub_construct(IrBuilder *builder, Method *constructor, const IrValue *arguments);
IrValue stub_type_of(IrBuilder *builder, IrValue object);
/* An IR_INT32 widened to an IR_INT64; any other value as it is. */
IrValue stub_widen(IrBuilder *builder, IrValue value, bool is_signed);
/* An IR_INT32 cut to a scalar of 8 or 16 bits; for any other scalar, the value as it is. */
IrValue stub_narrow(IrBuilder *builder, Scalar scalar, IrValue value);
IrValue stub_not_null(IrBuilder *builder, IrValue address); /* records the fact on a new register */

/* Get, Set or Address. */
IrValue array_access(IrBuilder *builder, Method *method, const IrValue *arguments);

bool delegate_is_supplied(const Method *method);
/* Invoke or the constructor; false for any other method. */
MUST_USE bool delegate_expand(IrBuilder *builder, Method *method, const IrValue *arguments, IrValue *result);
IrFunction *delegate_body(Stub *stub);

/* These four are made in ir/marshal/. */
IrFunction *marshal_struct_body(Stub *stub);
IrFunction *marshal_import_body(Stub *stub);
/* Calls `address` with the arguments of a delegate's Invoke. */
IrFunction *marshal_delegate_body(Stub *stub, IrValue address);
IrFunction *marshal_callback_body(Method *method, const Signature *signature);

/* The method's UnsafeAccessorAttribute, or 0. */
MdToken accessor_attribute(Method *method);
IrFunction *accessor_body(Stub *stub, MdToken attribute);
