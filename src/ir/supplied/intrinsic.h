/* Library methods that are expanded in place. The same expansion, applied to the method's own parameters, is its body.
 *
 * Each file lists the methods that it expands by class, and intrinsics.c lists the files. */
#pragma once

#include "ir/supplied/stub.h"

typedef struct Expansion {
    IrBuilder *builder;
    IrFunction *function;
    Loader *loader;
    Method *method;
    const Signature *signature;
    const IrOperand *arguments;
    int variant;      /* from the table, for expanders that serve several methods */
    bool is_own_body; /* the function is the method itself: the expansion may then add blocks and regions */
    bool is_recorded; /* the function gets a profile's probes */
    IrOperand result;
} Expansion;

typedef struct Intrinsic {
    const char *name; /* of all the overloads */
    /* Declines, having emitted nothing, by returning false. The method's IL is then used.
     * NULL for a method that can only throw PlatformNotSupportedException. */
    bool (*expand)(Expansion *expansion);
    int variant;
} Intrinsic;

typedef struct IntrinsicClass {
    const char *name_space;
    const char *name;
    const Intrinsic *methods; /* up to one with no name */
} IntrinsicClass;

#define INTRINSIC_CLASS(name_space, name, ...)  \
    {                                           \
        name_space, name, (const Intrinsic[]) { \
            __VA_ARGS__, {0}                    \
        }                                       \
    }

/* Each ends with a class that has no name. */
extern const IntrinsicClass intrinsics_of_memory[], intrinsics_of_numbers[], intrinsics_of_types[],
    intrinsics_of_construction[];

static inline IrValue intrinsic_argument(const Expansion *expansion, uint32_t index) {
    return expansion->arguments[index].value;
}

static inline Type *intrinsic_parameter(const Expansion *expansion, uint32_t index) {
    return expansion->signature->parameters.items[index];
}

/* Returns true, for the expander to pass on. */
static inline bool intrinsic_give(Expansion *expansion, IrValue value) {
    expansion->result.value = value;
    return true;
}

static inline bool intrinsic_give_int32(Expansion *expansion, int32_t value) {
    return intrinsic_give(expansion, ir_int32(expansion->function, value));
}

static inline bool scalar_is_integer(Scalar scalar) {
    return scalar >= SCALAR_INT8 && scalar <= SCALAR_INT64;
}

/* Of an integer type or an enum. */
bool intrinsic_is_signed(const Type *type);
/* Gives the variant as an IR_INT32, or nothing for a method with no result. */
bool intrinsic_constant(Expansion *expansion);

MUST_USE bool intrinsic_expand(const IrEnvironment *environment, IrBuilder *builder, Method *method,
                               const Signature *signature, const IrOperand *arguments, IrOperand *result);
/* NULL when the method is no intrinsic, or its expansion declines. */
IrFunction *intrinsic_body(const IrEnvironment *environment, Method *method, const Signature *signature);
