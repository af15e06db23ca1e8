#include "types/target.h"

#include <string.h>

static const Target targets[] = {
    {
        .runtime_identifier = "linux-x64",
        .compatible_runtimes = (const char *const[]){"linux-x64", "linux", "unix-x64", "unix", "any", NULL},
        .triple = "x86_64-unknown-linux-gnu",
        .default_cpu = "x86-64-v3",
        .native_convention = NATIVE_CONVENTION_SYSTEM_V,
        .integer_argument_registers = 6,
        .float_argument_registers = 8,
        .vector_size = 16,
    },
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
