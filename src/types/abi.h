/* The managed calling convention: the target's C convention, applied to a flat list of scalars.
 *
 * The list is `this`, the parameters, the result buffer if there is one, and the generic context if there is one.
 * - A struct that consists of one or two scalar fields, at any depth of nesting and with nothing else in it that
 *   could hold data, travels as those fields.
 * - Any other struct of up to 16 bytes travels as one or two 8-byte words. A word that is a reference or a byref
 *   keeps that kind, and the last may reach past the struct's end.
 * - A larger one travels as a pointer to a copy on the caller's stack, which the callee may change, and comes back
 *   in a buffer on the caller's stack. So do a machine vector of any size, and three or four Singles.
 * Whoever produces an integer of 8 or 16 bits extends it to 32. */
#pragma once

#include "platform/call.h"
#include "types/member.h"

typedef struct AbiPart {
    uint8_t scalar; /* Scalar */
    uint8_t offset;
} AbiPart;

typedef struct AbiValue {
    bool by_pointer;
    uint8_t part_count; /* 0 for void and when by_pointer */
    AbiPart parts[2];
} AbiValue;

typedef struct ShapeParameter {
    uint32_t scalar;    /* Scalar */
    uint32_t copy_size; /* when it points at the copy of a struct, that struct's size; otherwise 0 */
} ShapeParameter;

/* Two ways in which C may return a struct. With either, the first parameter is an address that takes no argument
 * register, and there are no results. */
typedef enum ResultBuffer {
    BUFFER_NONE,
    BUFFER_IN_OWN_REGISTER,    /* the address travels in a register that is set aside for it */
    BUFFER_OF_FLOAT_REGISTERS, /* each side has its own CALL_FLOAT_RESULTS words, which travel in those registers */
} ResultBuffer;

/* A flattened signature. Shapes are unique, so they compare by address, and live as long as the loader. */
typedef struct Shape {
    const ShapeParameter *parameters;
    uint32_t parameter_count;
    uint8_t result_count;
    uint8_t results[2]; /* Scalar */
    uint8_t buffer;     /* ResultBuffer */
} Shape;

AbiValue abi_classify(Type *type);
const Shape *abi_intern_shape(Loader *loader, Shape shape);
/* For a call through a code pointer. `this` is a byref when `this_is_byref`, and otherwise a reference. */
const Shape *abi_signature_shape(Loader *loader, const Signature *signature, bool this_is_byref);
/* Of the method's own body, with its context argument. It is the same for all forms of types/sharing.h. */
const Shape *abi_method_shape(Method *method, Error *error);
/* The same without the context argument: how its entry point is called. */
const Shape *abi_entry_shape(Method *method, Error *error);
