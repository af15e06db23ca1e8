/* The statements that marshalling code is written in: calls of CoreLib, conditions, loops and clean-ups. */
#pragma once

#include "ir/supplied/stub.h"

/* Calls a method of CoreLib. `parameters` is as for type_find_method. */
IrValue emit_core_call(IrBuilder *builder, const char *type, const char *name, const char *parameters,
                       const IrValue *arguments);
#define CORE_CALL(builder, type, name, parameters, ...) \
    emit_core_call(builder, type, name, parameters, (const IrValue[]){__VA_ARGS__})
void emit_clear_bytes(IrBuilder *builder, IrValue address, IrValue size);
void emit_copy_bytes(IrBuilder *builder, IrValue destination, IrValue source, IrValue size);
void emit_keep_alive(IrBuilder *builder, IrValue value);
/* The IR_INT64 address `offset` bytes into an object, or null for null. */
IrValue emit_interior_pointer(IrBuilder *builder, IrValue object, IrValue offset);

/* What follows runs if the condition holds, up to emit_end_if or emit_else, which take what the one before gave. */
IrBlock *emit_if(IrBuilder *builder, IrCondition condition, IrValue a, IrValue b);
IrBlock *emit_if_not_zero(IrBuilder *builder, IrValue value);
IrBlock *emit_else(IrBuilder *builder, IrBlock *otherwise);
void emit_end_if(IrBuilder *builder, IrBlock *end);

/* What follows runs for each IR_INT64 `index` below a count. */
typedef struct CountedLoop {
    IrValue index;
    IrBlock *test, *end;
} CountedLoop;

CountedLoop emit_loop(IrBuilder *builder, IrValue count);
void emit_end_loop(IrBuilder *builder, CountedLoop loop);

/* What follows, up to emit_end_protection, has `clean_up` run if it throws. NULL in a filter, which has no regions. */
IrRegion *emit_protection(IrBuilder *builder);
void emit_end_protection(IrBuilder *builder, IrRegion *region, void (*clean_up)(const void *context),
                         const void *context);
