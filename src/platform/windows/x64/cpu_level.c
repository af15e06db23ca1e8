/* The levels of the x86-64 psABI. __builtin_cpu_supports would need a compiler's own library. */
#include "platform/cpu_level.h"

#include "platform/processor.h"
#include "platform/windows/win32.h"

#include <cpuid.h>

typedef struct Features {
    uint32_t basic;      /* leaf 1, ecx */
    uint32_t structured; /* leaf 7, ebx */
    uint32_t extended;   /* leaf 0x80000001, ecx */
    uint32_t state;      /* the registers that the system saves */
} Features;

static const Features additions[] = {
    {bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B, 0, bit_LAHF_LM, 0},
    {bit_AVX | bit_FMA | bit_F16C | bit_MOVBE, bit_AVX2 | bit_BMI | bit_BMI2, bit_LZCNT, 0x04},
    {0, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL, 0, 0xE0},
};

uint32_t cpu_level_current(void) {
    uint32_t leaves[4], basic[4], structured[4] = {0}, extended[4];
    processor_identify(leaves, 0, 0);
    processor_identify(basic, 1, 0);
    if (leaves[0] >= 7)
        processor_identify(structured, 7, 0);
    processor_identify(extended, 0x80000001, 0);
    uint32_t state = (uint32_t)GetEnabledXStateFeatures(), level = 0;
    for (const Features *added = additions; level < COUNT_OF(additions); added++, level++)
        if (added->basic & ~basic[2] || added->structured & ~structured[1] || added->extended & ~extended[2] ||
            added->state & ~state)
            break;
    return level;
}
