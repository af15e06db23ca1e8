/* The helpers of x86's own operations. They are reached only where the processor has the instructions. */
#include "interp/vector/blocks.h"

#include <cpuid.h>
#include <immintrin.h>

#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,crc32"))), apply_to = function)

static inline __m128i load(uint64_t address) {
    return _mm_loadu_si128((const void *)(uintptr_t)address);
}

/* In the next three, the immediate's choices are made beforehand, so that the instruction's own is fixed. */
static __m128i sliding_differences(__m128i a, __m128i b, uint64_t immediate) {
    __m128i window = immediate & 4 ? _mm_srli_si128(a, 4) : a;
    return _mm_mpsadbw_epu8(window, _mm_cvtsi32_si128(((__v4si)b)[immediate & 3]), 0);
}

static __m128i dot_singles(__m128i a, __m128i b, uint64_t immediate) {
    __v4si bits = {1, 2, 4, 8};
    __m128i used = (__m128i)((bits & (int)(immediate >> 4)) != 0), kept = (__m128i)((bits & (int)immediate) != 0);
    return (__m128i)_mm_dp_ps((__m128)(a & used), (__m128)(b & used), 0xFF) & kept;
}

static __m128i dot_doubles(__m128i a, __m128i b, uint64_t immediate) {
    __m128i bits = {1, 2};
    __m128i used = (bits & (long long)(immediate >> 4)) != 0, kept = (bits & (long long)immediate) != 0;
    return (__m128i)_mm_dp_pd((__m128d)(a & used), (__m128d)(b & used), 0xFF) & kept;
}

static __m128i permute_across(uint64_t whole, __m128i indices) {
    __m256i lanes = _mm256_set_m128i(load(whole + VECTOR_BLOCK_SIZE), load(whole));
    return _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(lanes, _mm256_zextsi128_si256(indices)));
}

static uint64_t divide_wide(uint64_t low, uint64_t high, uint64_t divisor) {
    __asm__("divq %2" : "+a"(low), "+d"(high) : "r"(divisor) : "cc");
    return low;
}

static void identify(uint32_t *registers, uint32_t leaf, uint32_t subleaf) {
    __cpuid_count(leaf, subleaf, registers[0], registers[1], registers[2], registers[3]);
}

// clang-format off
#define A load((uintptr_t)AT(a))
#define B load((uintptr_t)AT(b))
#define C load((uintptr_t)AT(c))
#define EACH_BLOCK(statement) __extension__({ for (; block < size / VECTOR_BLOCK_SIZE; block++) (statement); 0; })

#define DEFINE_VECTOR_FORM(id, lane, narrow, wide, expression) HELPER(id##_##lane) { BY_BLOCKS(expression); }
#define DEFINE_SCALAR_FORM(id, lane, narrow, wide, expression) \
    HELPER(id##_##lane) { UNUSED uint32_t block = 0; return (int64_t)(expression); }
X86_VECTOR_FORMS(DEFINE_VECTOR_FORM)
X86_SCALAR_FORMS(DEFINE_SCALAR_FORM)

#pragma clang attribute pop

#define AS_CASE(id, lane, ...) case VECTOR_KEY(VECTOR_##id, LANE_##lane): return id##_##lane;
VectorHelper *interp_x86_helper(VectorOperation operation, Lane lane) {
    switch (VECTOR_KEY(operation, lane)) {
    X86_FORMS(AS_CASE)
    default:
        return NULL;
    }
}
// clang-format on
