#include "types/target.h"

#include <string.h>

// clang-format off
#define LINUX_X64 \
    .runtime_identifier = "linux-x64", \
    .compatible_runtimes = (const char *const[]){"linux-x64", "linux", "unix-x64", "unix", "any", NULL}, \
    .triple = "x86_64-unknown-linux-gnu", \
    .default_cpu = "x86-64-v3", \
    .native_convention = NATIVE_CONVENTION_SYSTEM_V, \
    .integer_argument_registers = 6, \
    .float_argument_registers = 8
// clang-format on

/* For each runtime identifier, by rising level. */
static const Target targets[] = {
    {LINUX_X64, .vector_size = 16},
    {LINUX_X64, .least_cpu_level = 2, .vector_size = 32, .has_vectors = true},
};

const Target *target_find(const char *runtime_identifier) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].runtime_identifier, runtime_identifier) == 0)
            return &targets[i];
    return NULL;
}

const Target *target_current(void) {
    return &targets[0];
}

const Target *target_at_level(const Target *target, uint32_t cpu_level) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].runtime_identifier, target->runtime_identifier) == 0 &&
            targets[i].least_cpu_level <= cpu_level)
            target = &targets[i];
    return target;
}
