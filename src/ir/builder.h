/* Making and editing IR. Nothing here can fail. */
#pragma once

#include "ir/ir.h"

/* Inserts before `before`, or at the end of `block` when that is NULL. */
typedef struct IrBuilder {
    IrFunction *function;
    IrBlock *block;
    IrInstruction *before;
    uint32_t il_offset;
} IrBuilder;

/* Adding a value moves the others: do not keep an IrValueInfo pointer across these. */
IrValue ir_register(IrFunction *function, IrType type);
IrValue ir_constant(IrFunction *function, IrType type, uint64_t bits);
IrValue ir_int32(IrFunction *function, int32_t value);
IrValue ir_int64(IrFunction *function, int64_t value);
IrValue ir_float(IrFunction *function, IrType type, double value);
IrValue ir_slot(IrFunction *function, uint32_t size, uint32_t alignment); /* rounds the size up */
IrValue ir_handle(IrFunction *function, IrHandle handle);
IrType ir_type(const IrFunction *function, IrValue value);

IrBlock *ir_block_new(IrFunction *function, IrRegion *region, IrRegion *filter_of);
/* With the region, filter and runs of the builder's block. */
IrBlock *ir_block_beside(const IrBuilder *builder);
IrRegion *ir_region_new(IrFunction *function, IrRegionKind kind, IrRegion *parent);

/* Copies `prototype` and `operands` into the function. */
IrInstruction *ir_insert(IrBuilder *builder, IrInstruction prototype, const IrValue *operands, uint32_t count);
void ir_remove(IrBlock *block, IrInstruction *instruction);

/* Inserts the instruction with a new register of type `result`, which it returns, or with none for IR_VOID:
 *     ir_emit(builder, IR_INT32, (IrInstruction){.operation = IR_ADD}, IR_OPERANDS(a, b))
 * A pure operation on constants is folded to a constant instead, and a check that cannot fail is dropped. */
IrValue ir_emit(IrBuilder *builder, IrType result, IrInstruction prototype, const IrValue *operands, uint32_t count);
#define IR_OPERANDS(...) (const IrValue[]){__VA_ARGS__}, sizeof((const IrValue[]){__VA_ARGS__}) / sizeof(IrValue)

IrValue ir_unary(IrBuilder *builder, IrOperation operation, IrType result, IrValue a);
IrValue ir_binary(IrBuilder *builder, IrOperation operation, IrValue a, IrValue b); /* the result has a's type */
IrValue ir_compare(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b);
IrValue ir_reinterpret(IrBuilder *builder, IrType result, IrValue a); /* a itself when it has that type */
IrValue ir_offset(IrBuilder *builder, IrValue address, int64_t offset);
void ir_move(IrBuilder *builder, IrValue destination, IrValue source);
IrValue ir_load(IrBuilder *builder, Scalar scalar, IrValue address, int32_t offset, IrAlias alias);
/* IR_NO_BARRIER or 0, for a store or a copy. */
uint8_t ir_barrier_flag(const IrFunction *function, IrValue destination, IrAlias alias);
/* Returns the instruction so that flags can be added. It has its ir_barrier_flag. */
IrInstruction *ir_store(IrBuilder *builder, Scalar scalar, IrValue address, int32_t offset, IrValue value,
                        IrAlias alias);
IrInstruction *ir_copy(IrBuilder *builder, Type *type, IrValue destination, IrValue source);
void ir_check(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b, IrFault fault);
/* An unmanaged pointer, which is an IR_INT64, counts as null anywhere in the first page. */
enum { IR_NULL_PAGE_SIZE = 4096 };
void ir_check_null(IrBuilder *builder, IrValue address);
/* The handle itself, or its IR_LOOKUP when it contains a placeholder. */
IrValue ir_materialize(IrBuilder *builder, IrHandle handle);
IrValue ir_type_value(IrBuilder *builder, Type *type);
/* An operation whose only operand is the Type, and one that also has an object before it. */
IrValue ir_on_type(IrBuilder *builder, IrOperation operation, IrType result, Type *type);
IrValue ir_on_object(IrBuilder *builder, IrOperation operation, IrType result, IrValue object, Type *type);
/* IR_NEW, in a register that has the facts. */
IrValue ir_new_object(IrBuilder *builder, Type *type);
/* The context argument that `method`'s body takes, or IR_NO_VALUE. */
IrValue ir_context_argument(IrBuilder *builder, Method *method);
/* One that never returns also ends the block. */
IrValue ir_call_helper(IrBuilder *builder, IrHelper helper, const IrValue *operands, uint32_t count);

void ir_jump(IrBuilder *builder, IrBlock *target);
void ir_branch(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b, IrBlock *taken, IrBlock *otherwise);
