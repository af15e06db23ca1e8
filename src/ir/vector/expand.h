/* Expands the library's vector methods into IR_VECTOR. As everywhere in the IR, a vector is the address of a slot. */
#pragma once

#include "ir/supplied/intrinsic.h"
#include "ir/vector/operations.h"

/* The expansion of a static method of CoreLib, on a target that has vectors; NULL when there is none. */
const Intrinsic *vector_find(Method *method, const Signature *signature);
/* Comes before any import for a processor that is not the current one. */
void vector_choose_processor(TargetProcessor processor);

/* The rest is what the files of this folder share. */

const Intrinsic *vector_find_portable(Method *method, const Signature *signature);
/* For a method of an instruction set, or one of the portable classes that the processor does its own way.
 * `get_IsSupported` is found only for the sets that are complete. */
const Intrinsic *vector_find_x86(Method *method, const Signature *signature);
const Intrinsic *vector_find_arm(Method *method, const Signature *signature);
/* The name of the class in this namespace that has the method, itself or in its `nested` class; otherwise NULL. */
const char *vector_set_of(Method *method, const char *name_space, const char *nested);

typedef struct VectorForm {
    Lane lane;
    uint32_t size; /* 0 when the type is no machine or half vector, or one of elements that the library refuses */
} VectorForm;

/* LANE_COUNT for any type that cannot be a vector's element. */
Lane lane_of_type(const Type *type);
VectorForm vector_form(const Type *type);
/* Of the first parameter that is a vector, or else of the result. */
VectorForm vector_subject(const Signature *signature);
const Intrinsic *vector_find_named(const Intrinsic *methods, const char *name);

static inline uint32_t vector_count(VectorForm form) {
    return form.size / lane_size(form.lane);
}

static inline VectorForm vector_as(VectorForm form, Lane lane) {
    return (VectorForm){lane, form.size};
}

static inline VectorForm vector_as_bits(VectorForm form) {
    return vector_as(form, lane_bits(form.lane));
}

static inline bool vector_is_parameter(const Expansion *expansion, uint32_t index) {
    return vector_form(intrinsic_parameter(expansion, index)).size != 0;
}

/* Gives a new slot or register, or IR_NO_VALUE. Takes as many sources as the operation has. */
IrValue vector_emit_sources(Expansion *expansion, VectorOperation operation, VectorForm form, const IrValue *sources);
#define VECTOR_EMIT(expansion, operation, form, ...) \
    vector_emit_sources(expansion, operation, form, (const IrValue[MOST_VECTOR_OPERANDS]){__VA_ARGS__})

IrValue vector_zero(Expansion *expansion, uint32_t size);
IrValue vector_splat(Expansion *expansion, VectorForm form, uint64_t bits);
IrValue vector_constant(Expansion *expansion, VectorForm form, const uint64_t *lanes);
/* Between blocks and vectors of up to that size, whose padding is zero. */
IrValue vector_pad(Expansion *expansion, IrValue vector, uint32_t size);
IrValue vector_cut(Expansion *expansion, IrValue block, uint32_t size);
/* A block of the first 8 bytes of each. */
IrValue vector_join(Expansion *expansion, IrValue lower, IrValue upper);
/* Floats take any RELATION_ bits, and integers equality and the four orders. */
IrValue vector_compare(Expansion *expansion, VectorForm form, unsigned relation, IrValue a, IrValue b);
IrValue vector_sign_bits(Expansion *expansion, VectorForm form, IrValue vector);
/* Whether each lane of the mask is set, as an IR_INT32. */
IrValue vector_all_set(Expansion *expansion, VectorForm form, IrValue mask);
/* `index` is an IR_INT32 that is in range, and counts parts of the type's size. */
IrValue vector_get_part(Expansion *expansion, Type *part, IrValue vector, IrValue index);
void vector_set_part(Expansion *expansion, Type *part, IrValue vector, IrValue index, IrValue value);
/* A copy of the first argument, with one part replaced. */
IrValue vector_with_part(Expansion *expansion, Type *part, IrValue index, IrValue value);
/* A vector of the result's type that has the value first, and then zeros. */
IrValue vector_from_part(Expansion *expansion, Type *part, IrValue value);

/* Expanders that several tables use. In the first three, the variant is the VectorOperation, and a scalar argument in
 * place of a vector fills all lanes. */
bool vector_expand_lanes(Expansion *expansion);
bool vector_expand_bits(Expansion *expansion);      /* takes floats as integers */
bool vector_expand_to_result(Expansion *expansion); /* on the result's lanes */
bool vector_expand_compare(Expansion *expansion);   /* the variant is the relation */
bool vector_expand_load(Expansion *expansion);
bool vector_expand_first(Expansion *expansion);
bool vector_expand_from_scalar(Expansion *expansion);

/* x64/scalars.c; ends with a row that has no name. */
extern const Intrinsic x86_scalar_methods[];
