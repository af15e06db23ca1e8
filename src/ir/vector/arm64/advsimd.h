/* What the expansions of AdvSimd share. They work on blocks, which are vectors of 16 bytes: a Vector64 is padded with
 * zeros, and a result is cut back. */
#pragma once

#include "ir/vector/expand.h"

/* computing.c: the methods that compute lanes. NULL when the name is none of theirs. */
const Intrinsic *advsimd_find_computing(const char *name);
/* moving.c: those that load, store or rearrange lanes; ends with a row that has no name. */
extern const Intrinsic advsimd_moving_methods[];

#define ADVSIMD_EMIT(expansion, operation, lane, ...) \
    VECTOR_EMIT(expansion, operation, ((VectorForm){lane, VECTOR_BLOCK_SIZE}), __VA_ARGS__)

static inline VectorForm advsimd_parameter_form(const Expansion *expansion, uint32_t index) {
    return vector_form(intrinsic_parameter(expansion, index));
}

static inline IrValue advsimd_block(Expansion *expansion, uint32_t index) {
    return vector_pad(expansion, intrinsic_argument(expansion, index), advsimd_parameter_form(expansion, index).size);
}

static inline IrValue advsimd_splat(Expansion *expansion, Lane lane, uint64_t bits) {
    return vector_splat(expansion, (VectorForm){lane, VECTOR_BLOCK_SIZE}, bits);
}

static inline bool advsimd_give(Expansion *expansion, IrValue block) {
    return intrinsic_give(expansion, vector_cut(expansion, block, expansion->signature->result->value_size));
}

/* An argument that must be one of the `count` numbers from `least`. */
IrValue advsimd_immediate(Expansion *expansion, uint32_t index, uint32_t least, uint32_t count);
/* The lane of the vector argument at `index` that the next argument names. */
IrValue advsimd_selected_lane(Expansion *expansion, uint32_t index);
