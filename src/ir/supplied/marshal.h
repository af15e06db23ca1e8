/* How each managed value crosses into native code. A new kind of marshalling is a Marshaller and a case in
 * marshal.c's choice. */
#pragma once

#include "ir/supplied/native_layout.h"
#include "ir/supplied/stub.h"

typedef struct Marshalling Marshalling;

typedef struct Marshaller {
    IrValue (*to_native)(IrBuilder *builder, const Marshalling *marshalling, IrValue managed);
    /* NULL when values only go the other way. */
    IrValue (*to_managed)(IrBuilder *builder, const Marshalling *marshalling, IrValue native);
    /* Runs after the call for each argument that went to native code. May be NULL. */
    void (*after_call)(IrBuilder *builder, const Marshalling *marshalling, IrValue managed, IrValue native);
} Marshaller;

struct Marshalling {
    const Marshaller *marshaller;
    Type *managed;
    NativeType native;
};

/* What the declaration of a native signature asks for. */
typedef struct MarshalRules {
    Module *module;
    MdToken method; /* whose parameters may have MarshalAs, or 0 */
    bool is_unicode;
    bool is_callback;
} MarshalRules;

/* Fills in the result's marshalling and then each parameter's. */
MUST_USE bool marshal_signature(const MarshalRules *rules, const Signature *signature, Marshalling *marshallings,
                                Error *error);
