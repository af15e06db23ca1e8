#include "platform/cpu_level.h"

const char *cpu_level_name(uint32_t level) {
    static const char *const names[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
    return level < COUNT_OF(names) ? names[level] : NULL;
}

uint32_t cpu_level_current(void) {
    return __builtin_cpu_supports("x86-64-v4")   ? 3
           : __builtin_cpu_supports("x86-64-v3") ? 2
           : __builtin_cpu_supports("x86-64-v2") ? 1
                                                 : 0;
}
