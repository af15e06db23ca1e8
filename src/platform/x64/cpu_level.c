#include "platform/cpu_level.h"

uint32_t cpu_level_current(void) {
    return __builtin_cpu_supports("x86-64-v4")   ? 3
           : __builtin_cpu_supports("x86-64-v3") ? 2
           : __builtin_cpu_supports("x86-64-v2") ? 1
                                                 : 0;
}
