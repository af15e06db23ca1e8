#include "types/target.h"

#include <string.h>

// clang-format off
#define NAMES(...) (const char *const[]){__VA_ARGS__, NULL}

#define X64 \
    .processor = PROCESSOR_X64, \
    .cpu_names = NAMES("x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"), \
    .default_cpu_level = 2, \
    .largest_alignment = 64, \
    .keeps_memory_order = true, \
    .has_fencing_atomics = true

#define X64_AT_EACH_LEVEL(...) \
    {__VA_ARGS__, .vector_size = 16}, \
    {__VA_ARGS__, .least_cpu_level = 2, .vector_size = 32, .has_vectors = true}

#define ARM64 \
    .processor = PROCESSOR_ARM64, \
    .cpu_names = NAMES("armv8-a", "armv8.1-a"), \
    .native_convention = NATIVE_CONVENTION_AAPCS64, \
    .integer_argument_registers = 8, \
    .float_argument_registers = 8, \
    .largest_alignment = 16, \
    .vector_size = 16, \
    .has_vectors = true, \
    .has_half_vectors = true

#define ARM64_AT_EACH_LEVEL(...) \
    {__VA_ARGS__}, \
    {__VA_ARGS__, .least_cpu_level = 1, .has_fencing_atomics = true}

#define LINUX .system = SYSTEM_LINUX, .object_format = OBJECT_ELF, .executable_suffix = ""
#define WINDOWS .system = SYSTEM_WINDOWS, .object_format = OBJECT_COFF, .executable_suffix = ".exe"

#define SYSTEM_V \
    .native_convention = NATIVE_CONVENTION_SYSTEM_V, \
    .integer_argument_registers = 6, \
    .float_argument_registers = 8

#define LINUX_X64 LINUX, X64, SYSTEM_V, \
    .runtime_identifier = "linux-x64", \
    .compatible_runtimes = NAMES("linux-x64", "linux", "unix-x64", "unix", "any"), \
    .triple = "x86_64-unknown-linux-gnu", \
    .toolchain = "libc6-dev"

#define LINUX_MUSL_X64 LINUX, X64, SYSTEM_V, \
    .runtime_identifier = "linux-musl-x64", \
    .compatible_runtimes = NAMES("linux-musl-x64", "linux-musl", "linux-x64", "linux", "unix-x64", "unix", "any"), \
    .triple = "x86_64-unknown-linux-gnu", /* the code is the same, so they share a cache */ \
    .toolchain = "musl-dev", \
    .uses_musl = true

#define LINUX_ARM64 LINUX, ARM64, \
    .runtime_identifier = "linux-arm64", \
    .compatible_runtimes = NAMES("linux-arm64", "linux", "unix-arm64", "unix", "any"), \
    .triple = "aarch64-unknown-linux-gnu", \
    .toolchain = "crossbuild-essential-arm64"

#define WINDOWS_X64 WINDOWS, X64, \
    .native_convention = NATIVE_CONVENTION_WINDOWS_X64, \
    .integer_argument_registers = 4, \
    .float_argument_registers = 4, \
    .runtime_identifier = "win-x64", \
    .compatible_runtimes = NAMES("win-x64", "win", "any"), \
    .triple = "x86_64-w64-windows-gnu"

#define WINDOWS_ARM64 WINDOWS, ARM64, \
    .runtime_identifier = "win-arm64", \
    .compatible_runtimes = NAMES("win-arm64", "win", "any"), \
    .triple = "aarch64-w64-windows-gnu"

#define MACOS_ARM64 ARM64, \
    .system = SYSTEM_MACOS, \
    .object_format = OBJECT_MACH_O, \
    .executable_suffix = "", \
    .packs_stack = true, \
    .default_cpu_level = 1, \
    .runtime_identifier = "osx-arm64", \
    .compatible_runtimes = NAMES("osx-arm64", "osx", "unix-arm64", "unix", "any"), \
    .triple = "arm64-apple-macosx" MACOS_OLDEST_VERSION

/* For each runtime identifier, by rising level. */
static const Target targets[] = {
    X64_AT_EACH_LEVEL(LINUX_X64),
    X64_AT_EACH_LEVEL(LINUX_MUSL_X64),
    ARM64_AT_EACH_LEVEL(LINUX_ARM64),
    X64_AT_EACH_LEVEL(WINDOWS_X64),
    ARM64_AT_EACH_LEVEL(WINDOWS_ARM64),
    ARM64_AT_EACH_LEVEL(MACOS_ARM64),
};
// clang-format on

const Target *target_listed(uint32_t index) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (!targets[i].least_cpu_level && !index--)
            return &targets[i];
    return NULL;
}

const Target *target_find(const char *runtime_identifier) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].runtime_identifier, runtime_identifier) == 0)
            return &targets[i];
    return NULL;
}

const Target *target_current(void) {
    return target_find(KILN_RID);
}

const Target *target_at_level(const Target *target, uint32_t cpu_level) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].runtime_identifier, target->runtime_identifier) == 0 &&
            targets[i].least_cpu_level <= cpu_level)
            target = &targets[i];
    return target;
}

bool target_is_current(const Target *target) {
    return strcmp(target->runtime_identifier, KILN_RID) == 0;
}
