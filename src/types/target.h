/* What kiln needs to know of the machine that will run the program. Every target is little-endian and has 8-byte
 * pointers. Nothing in shared code may ask the host instead. targets/RID.mk says how to build a target's runtime. */
#pragma once

#include "support/base.h"

enum { TARGET_POINTER_SIZE = 8 };

/* That of .NET 10 itself. */
#define MACOS_OLDEST_VERSION "14.0"

typedef enum TargetSystem { SYSTEM_LINUX, SYSTEM_WINDOWS, SYSTEM_MACOS } TargetSystem;
typedef enum TargetProcessor { PROCESSOR_X64, PROCESSOR_ARM64 } TargetProcessor;
typedef enum ObjectFormat { OBJECT_ELF, OBJECT_COFF, OBJECT_MACH_O } ObjectFormat;
typedef enum NativeConvention {
    NATIVE_CONVENTION_SYSTEM_V,
    NATIVE_CONVENTION_AAPCS64,
    NATIVE_CONVENTION_WINDOWS_X64
} NativeConvention;

typedef struct Target {
    const char *runtime_identifier;
    const char *const *compatible_runtimes; /* whose assets the `dotnet` host accepts, best first; ends with NULL */
    const char *triple;
    const char *const *cpu_names; /* for each level of platform/cpu_level.h; ends with NULL */
    const char *toolchain;        /* the Debian package that linking needs */
    const char *executable_suffix;
    TargetSystem system;
    TargetProcessor processor;
    ObjectFormat object_format;
    NativeConvention native_convention;
    uint8_t integer_argument_registers;
    uint8_t float_argument_registers;
    uint8_t default_cpu_level;
    uint8_t least_cpu_level;
    uint8_t largest_alignment;
    uint8_t vector_size;      /* of Vector<T> */
    bool has_vectors;         /* see ir/vector/operations.h */
    bool has_half_vectors;    /* Vector64 */
    bool keeps_memory_order;  /* every load acquires, and every store releases */
    bool has_fencing_atomics; /* no access, even a plain one, passes an atomic update */
    bool packs_stack;         /* Apple's variant of AAPCS64: see CALL_PACKS_STACK */
    bool uses_musl;
} Target;

/* The targets in turn, each at its lowest level; NULL past the last. */
const Target *target_listed(uint32_t index);
/* NULL when the runtime identifier is unknown. */
const Target *target_find(const char *runtime_identifier);
/* The target that this code was itself compiled for. */
const Target *target_current(void);
/* Those assume the least of the processor. This is the same target at a level of platform/cpu_level.h. */
const Target *target_at_level(const Target *target, uint32_t cpu_level);
/* Whether it is the current target, at any level. */
bool target_is_current(const Target *target);
