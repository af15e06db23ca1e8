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

/* For each block of a result and each block of the two sources, the bytes to take from that, as pshufb wants them. */
typedef struct Permutation {
    int8_t controls[2][4][VECTOR_BLOCK_SIZE];
} Permutation;

static COLD Permutation *make_permutation(VectorOperation pattern, Lane lane, uint32_t size, uint8_t immediate) {
    int8_t sources[LARGEST_VECTOR_SIZE];
    vector_pattern_sources(pattern, lane, size, immediate, sources);
    Permutation *permutation = memset(memory_allocate(sizeof *permutation), -1, sizeof *permutation);
    uint32_t width = lane_size(lane);
    for (uint32_t to = 0; to < size; to++) {
        if (sources[to / width] < 0)
            continue;
        uint32_t from = sources[to / width] * width + to % width;
        uint32_t block = from / size * 2 + from % size / VECTOR_BLOCK_SIZE;
        permutation->controls[to / VECTOR_BLOCK_SIZE][block][to % VECTOR_BLOCK_SIZE] =
            (int8_t)(from % VECTOR_BLOCK_SIZE);
    }
    return permutation;
}

static inline __m128i permute_block(const Permutation *permutation, uint32_t block, uint64_t a, uint64_t b,
                                    uint32_t size) {
    uint64_t upper = size - VECTOR_BLOCK_SIZE;
    const uint64_t sources[] = {a, a + upper, b, b + upper};
    __m128i result = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        result |= _mm_shuffle_epi8(load(sources[i]), load((uintptr_t)permutation->controls[block][i]));
    return result;
}

/* By size and immediate. Each is made on first use; two threads that race only waste one. */
typedef Permutation *Permutations[2][UINT8_MAX + 1];

static __attribute__((noinline)) int64_t permute(uint8_t *to, uint64_t a, uint64_t b, uint32_t size,
                                                 const Permutation *permutation) {
    BY_BLOCKS(permute_block(permutation, block, a, b, size));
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

#define DEFINE_PATTERN_FOR_LANE(lane, id) \
    HELPER(id##_##lane) { \
        static Permutations known; \
        Permutation **place = &known[size > VECTOR_BLOCK_SIZE][(uint8_t)c]; \
        if (UNLIKELY(!LOAD_ACQUIRE(*place))) \
            STORE_RELEASE(*place, make_permutation(VECTOR_##id, LANE_##lane, size, (uint8_t)c)); \
        return permute(to, a, b, size, *place); \
    }
#define DEFINE_PATTERN(id, ...) LANES_BITS(DEFINE_PATTERN_FOR_LANE, id)
X86_PATTERNS(DEFINE_PATTERN)

#pragma clang attribute pop

VectorHelper *interp_processor_helper(VectorOperation operation, Lane lane) {
    switch (VECTOR_KEY(operation, lane)) {
    X86_FORMS(AS_HELPER_CASE)
    X86_PATTERNS(AS_PATTERN_CASES)
    default:
        return NULL;
    }
}
// clang-format on
