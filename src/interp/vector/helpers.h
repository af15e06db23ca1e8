/* The C functions that carry out IR_VECTOR, made from the table in ir/vector/operations.h. They cannot throw. */
#pragma once

#include "ir/vector/operations.h"

/* `a`, `b` and `c` are the sources' addresses or bits. `to` is for a vector result; a scalar one is returned, with an
 * IR_INT32 sign-extended. */
typedef int64_t VectorHelper(uint8_t *to, uint64_t a, uint64_t b, uint64_t c, uint32_t size);

VectorHelper *interp_vector_helper(VectorOperation operation, Lane lane);
/* Called by compiled code, for what it has no instruction for. `key` is a VECTOR_KEY. */
int64_t compiled_vector_operation(uint8_t *to, uint64_t a, uint64_t b, uint64_t c, uint32_t size, uint32_t key);
