/* What layout and calls need to know of the machine that will run the program. Every target is little-endian and has
 * 8-byte pointers. Nothing in shared code may ask the host instead. */
#pragma once

#include "support/base.h"

enum { TARGET_POINTER_SIZE = 8 };

typedef enum NativeConvention { NATIVE_CONVENTION_SYSTEM_V } NativeConvention;

typedef struct Target {
    const char *runtime_identifier;
    const char *const *compatible_runtimes; /* whose assets the `dotnet` host accepts, best first; ends with NULL */
    const char *triple;
    const char *default_cpu;
    NativeConvention native_convention;
    uint8_t integer_argument_registers;
    uint8_t float_argument_registers;
    uint8_t least_cpu_level;
    uint8_t vector_size; /* of Vector<T> */
    bool has_vectors;    /* see ir/vector/operations.h */
} Target;

/* NULL when the runtime identifier is unknown. */
const Target *target_find(const char *runtime_identifier);
/* The target that this code was itself compiled for. */
const Target *target_current(void);
/* Those two assume the least of the processor. This is the same target at a level of platform/cpu_level.h. */
const Target *target_at_level(const Target *target, uint32_t cpu_level);
