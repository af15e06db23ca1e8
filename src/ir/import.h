/* Gives any method its IR: from checked IL, or made by kiln for intrinsics, stubs and calls into native code. */
#pragma once

#include "ir/il/source.h"
#include "ir/ir.h"

/* What the front end must know of the program, the same for both engines. */
typedef struct IrEnvironment {
    void *context;
    /* kiln's implementation of an FCall, a QCall or a library method that it overrides; otherwise NULL. */
    const NativeFunction *(*find_native)(Method *method);
    /* A runtimeconfig.json setting, or NULL. Feature switches that have one are folded. */
    const char *(*find_setting)(void *context, const char *name);
    /* Edits each function that ir_import has made; NULL unless a profile is recorded. */
    void (*instrument)(IrFunction *function);
    /* Whether the method gets IrFunction.variables. May be NULL. */
    bool (*keeps_variables)(void *context, const Method *method);
} IrEnvironment;

/* `method` is exact or has placeholders, and is not abstract. Never fails: see IrFunction.failure, whose `detail`
 * gives the IL offset. Branches on constants are folded, and IL that this leaves unreachable is not resolved.
 * The caller frees the result. May be called from any thread. */
IrFunction *ir_import(const IrEnvironment *environment, Method *method);
/* The same for IL that is not in metadata, such as a DynamicMethod's. `method` gives the signature. */
IrFunction *ir_import_source(const IrEnvironment *environment, Method *method, const IlSource *source);
