/* The runtime functions that IR_CALL_HELPER can name. Compiled code links to them by symbol, and the interpreter
 * takes their addresses from runtime/helpers.h. Each may throw and may collect.
 *
 * A signature has a letter for the result and one for each parameter: `v` none, `n` never returns, `i` IR_INT32,
 * `l` IR_INT64, `r` IR_REFERENCE, `b` IR_BYREF. */
#pragma once

#include "support/base.h"

// clang-format off
/*    id                  function                      signature */
#define IR_HELPERS(X) \
    X(THROW,              runtime_throw,                "nr")    /* null becomes a NullReferenceException */ \
    X(RETHROW,            runtime_rethrow,              "nr")    /* keeps the stack trace */ \
    X(RESUME,             runtime_resume,               "nrl")   /* ends a fault handler, with its IR_CATCH's results */ \
    X(THROW_FAULT,        runtime_throw_fault,          "ni")    /* an IrFault */ \
    X(THROW_ERROR,        runtime_throw_described,      "nirr")  /* an ErrorKind, its message and its subject */ \
    X(NEW_STRING,         runtime_new_string,           "rl")    /* of this length */ \
    X(NEW_ARRAY,          runtime_new_array,            "rlib")  /* the Type, and the int32 arguments of its constructor */ \
    X(UNBOX_NULLABLE,     runtime_unbox_nullable,       "vblr")  /* to stack memory, as this Nullable Type */ \
    X(FIELD_OBJECT,       runtime_field_object,         "rli")   /* what a RuntimeFieldHandle holds, from owner and token */ \
    X(METHOD_OBJECT,      runtime_method_object,        "rl")    /* what a RuntimeMethodHandle holds */ \
    X(CONSTRUCT_DELEGATE, runtime_construct_delegate,   "vrrl")  /* the delegate, its target and an entry point */ \
    X(BIND_NATIVE,        runtime_bind_native,          "ll")    /* fills and returns a P/Invoke Method's native_target */ \
    X(ENTER_CALLBACK,     runtime_enter_callback,       "vb")    /* a slot of IR_CALLBACK_FRAME_SIZE bytes */ \
    X(LEAVE_CALLBACK,     runtime_leave_callback,       "vb") \
    X(CALLED_DELEGATE,    runtime_called_delegate,      "r")     /* the one that native code has just called */ \
    X(CUSTOM_MARSHALER,   runtime_custom_marshaler,     "rllr")  /* its Type, its GetInstance or null, and a cookie */
// clang-format on

enum { IR_CALLBACK_FRAME_SIZE = 320 };

#define AS_ENUM(id, ...) HELPER_##id,
typedef enum IrHelper { IR_HELPERS(AS_ENUM) IR_HELPER_COUNT } IrHelper;
#undef AS_ENUM

typedef struct IrHelperInfo {
    const char *symbol;
    const char *signature;
} IrHelperInfo;

extern const IrHelperInfo ir_helpers[IR_HELPER_COUNT];
