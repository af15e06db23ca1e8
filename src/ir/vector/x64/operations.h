/* The x86 instructions that are not a few operations on lanes. ir/vector/operations.h explains the notation. */
#pragma once

// clang-format off
#define X86_PATTERNS(X) \
    X(UNPACK_LOW,        block + j / 2 + j % 2 * count) \
    X(UNPACK_HIGH,       block + (n + j) / 2 + j % 2 * count) \
    X(BLEND,             k >> i % 8 & 1 ? count + i : i) \
    X(SHUFFLE_BLOCKS,    block + (n == 2 ? k >> i & 1 : k >> 2 * j & 3) + (j >= n / 2) * count) \
    X(SHUFFLE_LOW,       j < 4 ? block + (k >> 2 * j & 3) : i) \
    X(SHUFFLE_HIGH,      j < 4 ? i : block + 4 + (k >> 2 * (j - 4) & 3)) \
    X(PERMUTE_QUARTERS,  k >> 2 * i & 3) \
    X(PERMUTE_HALVES,    k >> i / n * 4 & 8 ? -1 : (k >> i / n * 4 & 3) * n + j) \
    X(ALIGN_RIGHT,       j + k < n ? count + i + k : j + k < 2 * n ? i + k - n : -1) \
    X(SHIFT_LANES_LEFT,  j >= k ? i - k : -1) \
    X(SHIFT_LANES_RIGHT, j + k < n ? i + k : -1) \
    X(INSERT_LANE,       k >> i & 1 ? -1 : i == (k >> 4 & 3) ? count + (k >> 6) : i)

#define X86_OPERATIONS(X) \
    X(AVERAGE,                      "vvv") \
    X(MULTIPLY_HIGH,                "vvv") \
    X(MULTIPLY_HIGH_ROUNDED,        "vvv") \
    X(MULTIPLY_ADD_PAIRS,           "vvv") \
    X(ADD_PAIRS,                    "vvv") \
    X(ADD_PAIRS_SATURATE,           "vvv") \
    X(SUBTRACT_PAIRS,               "vvv") \
    X(SUBTRACT_PAIRS_SATURATE,      "vvv") \
    X(SUM_DIFFERENCES,              "vvv") \
    X(SLIDING_DIFFERENCES,          "vvvk") \
    X(DOT_PRODUCT,                  "vvvk") \
    X(APPLY_SIGN,                   "vvv") \
    X(FIND_MINIMUM,                 "vv") \
    X(RECIPROCAL,                   "vv") \
    X(RECIPROCAL_ROOT,              "vv") \
    X(PACK_SIGNED,                  "vvv") \
    X(PACK_UNSIGNED,                "vvv") \
    X(PERMUTE_IN_BLOCKS,            "vvv") \
    X(PERMUTE_ACROSS,               "vvv") \
    X(SHIFT_ALL_LEFT,               "vvv") /* the counts of these two are 16 bytes at any size */ \
    X(SHIFT_ALL_RIGHT,              "vvv") \
    X(SHIFT_EACH_LEFT,              "vvv") \
    X(SHIFT_EACH_RIGHT,             "vvv") \
    X(ROUND_TO_INT32,               "vv") \
    X(TRUNCATE_TO_INT32,            "vv") \
    X(ROUND_FIRST_TO_INT32,         "iv") \
    X(ROUND_FIRST_TO_INT64,         "lv") \
    X(TRUNCATE_FIRST_TO_INT32,      "iv") \
    X(TRUNCATE_FIRST_TO_INT64,      "lv") \
    X(LOAD_MASKED,                  "vpv") \
    X(STORE_MASKED,                 "-pvv") \
    X(STORE_MASKED_BYTES,           "-vvp") \
    X(CRC32,                        "sss") \
    X(DEPOSIT_BITS,                 "sss") \
    X(EXTRACT_BITS,                 "sss") \
    X(EXTRACT_FIELD,                "sss") \
    X(CLEAR_HIGH_BITS,              "sss") \
    X(DIVIDE_WIDE,                  "llll") /* low half, high half and divisor; the quotient must fit */ \
    X(IDENTIFY,                     "-pii") \
    X(PAUSE,                        "-") \
    X(LOAD_FENCE,                   "-") \
    X(STORE_FENCE,                  "-") \
    X(MEMORY_FENCE,                 "-")

/* Each operation's instruction for a lane: LLVM's intrinsics for 16 and 32 bytes, after "llvm.x86.", and C for one
 * block of 16 bytes. A and B are that block of the sources, and a, b and c the operands themselves. */
#define X86_VECTOR_FORMS(X) \
    X(AVERAGE,                 UINT8,   "sse2.pavg.b",            "avx2.pavg.b",           _mm_avg_epu8(A, B)) \
    X(AVERAGE,                 UINT16,  "sse2.pavg.w",            "avx2.pavg.w",           _mm_avg_epu16(A, B)) \
    X(MULTIPLY_HIGH,           INT16,   "sse2.pmulh.w",           "avx2.pmulh.w",          _mm_mulhi_epi16(A, B)) \
    X(MULTIPLY_HIGH,           UINT16,  "sse2.pmulhu.w",          "avx2.pmulhu.w",         _mm_mulhi_epu16(A, B)) \
    X(MULTIPLY_HIGH_ROUNDED,   INT16,   "ssse3.pmul.hr.sw.128",   "avx2.pmul.hr.sw",       _mm_mulhrs_epi16(A, B)) \
    X(MULTIPLY_ADD_PAIRS,      UINT8,   "ssse3.pmadd.ub.sw.128",  "avx2.pmadd.ub.sw",      _mm_maddubs_epi16(A, B)) \
    X(MULTIPLY_ADD_PAIRS,      INT16,   "sse2.pmadd.wd",          "avx2.pmadd.wd",         _mm_madd_epi16(A, B)) \
    X(ADD_PAIRS,               INT16,   "ssse3.phadd.w.128",      "avx2.phadd.w",          _mm_hadd_epi16(A, B)) \
    X(ADD_PAIRS,               INT32,   "ssse3.phadd.d.128",      "avx2.phadd.d",          _mm_hadd_epi32(A, B)) \
    X(ADD_PAIRS,               FLOAT32, "sse3.hadd.ps",           "avx.hadd.ps.256",       _mm_hadd_ps(A, B)) \
    X(ADD_PAIRS,               FLOAT64, "sse3.hadd.pd",           "avx.hadd.pd.256",       _mm_hadd_pd(A, B)) \
    X(ADD_PAIRS_SATURATE,      INT16,   "ssse3.phadd.sw.128",     "avx2.phadd.sw",         _mm_hadds_epi16(A, B)) \
    X(SUBTRACT_PAIRS,          INT16,   "ssse3.phsub.w.128",      "avx2.phsub.w",          _mm_hsub_epi16(A, B)) \
    X(SUBTRACT_PAIRS,          INT32,   "ssse3.phsub.d.128",      "avx2.phsub.d",          _mm_hsub_epi32(A, B)) \
    X(SUBTRACT_PAIRS,          FLOAT32, "sse3.hsub.ps",           "avx.hsub.ps.256",       _mm_hsub_ps(A, B)) \
    X(SUBTRACT_PAIRS,          FLOAT64, "sse3.hsub.pd",           "avx.hsub.pd.256",       _mm_hsub_pd(A, B)) \
    X(SUBTRACT_PAIRS_SATURATE, INT16,   "ssse3.phsub.sw.128",     "avx2.phsub.sw",         _mm_hsubs_epi16(A, B)) \
    X(SUM_DIFFERENCES,         UINT8,   "sse2.psad.bw",           "avx2.psad.bw",          _mm_sad_epu8(A, B)) \
    X(SLIDING_DIFFERENCES,     UINT8,   "sse41.mpsadbw",          "avx2.mpsadbw",          sliding_differences(A, B, c >> 3 * block)) \
    X(DOT_PRODUCT,             FLOAT32, "sse41.dpps",             "avx.dp.ps.256",         dot_singles(A, B, c)) \
    X(DOT_PRODUCT,             FLOAT64, "sse41.dppd",             0,                       dot_doubles(A, B, c)) \
    X(APPLY_SIGN,              INT8,    "ssse3.psign.b.128",      "avx2.psign.b",          _mm_sign_epi8(A, B)) \
    X(APPLY_SIGN,              INT16,   "ssse3.psign.w.128",      "avx2.psign.w",          _mm_sign_epi16(A, B)) \
    X(APPLY_SIGN,              INT32,   "ssse3.psign.d.128",      "avx2.psign.d",          _mm_sign_epi32(A, B)) \
    X(FIND_MINIMUM,            UINT16,  "sse41.phminposuw",       0,                       _mm_minpos_epu16(A)) \
    X(RECIPROCAL,              FLOAT32, "sse.rcp.ps",             "avx.rcp.ps.256",        _mm_rcp_ps(A)) \
    X(RECIPROCAL_ROOT,         FLOAT32, "sse.rsqrt.ps",           "avx.rsqrt.ps.256",      _mm_rsqrt_ps(A)) \
    X(PACK_SIGNED,             INT16,   "sse2.packsswb.128",      "avx2.packsswb",         _mm_packs_epi16(A, B)) \
    X(PACK_SIGNED,             INT32,   "sse2.packssdw.128",      "avx2.packssdw",         _mm_packs_epi32(A, B)) \
    X(PACK_UNSIGNED,           INT16,   "sse2.packuswb.128",      "avx2.packuswb",         _mm_packus_epi16(A, B)) \
    X(PACK_UNSIGNED,           INT32,   "sse41.packusdw",         "avx2.packusdw",         _mm_packus_epi32(A, B)) \
    X(PERMUTE_IN_BLOCKS,       UINT8,   "ssse3.pshuf.b.128",      "avx2.pshuf.b",          _mm_shuffle_epi8(A, B)) \
    X(PERMUTE_IN_BLOCKS,       FLOAT32, "avx.vpermilvar.ps",      "avx.vpermilvar.ps.256", _mm_permutevar_ps(A, B)) \
    X(PERMUTE_IN_BLOCKS,       FLOAT64, "avx.vpermilvar.pd",      "avx.vpermilvar.pd.256", _mm_permutevar_pd(A, B)) \
    X(PERMUTE_ACROSS,          UINT32,  0,                        "avx2.permd",            permute_across(a, B)) \
    X(PERMUTE_ACROSS,          FLOAT32, 0,                        "avx2.permps",           permute_across(a, B)) \
    X(SHIFT_ALL_LEFT,          UINT16,  "sse2.psll.w",            "avx2.psll.w",           _mm_sll_epi16(A, load(b))) \
    X(SHIFT_ALL_LEFT,          UINT32,  "sse2.psll.d",            "avx2.psll.d",           _mm_sll_epi32(A, load(b))) \
    X(SHIFT_ALL_LEFT,          UINT64,  "sse2.psll.q",            "avx2.psll.q",           _mm_sll_epi64(A, load(b))) \
    X(SHIFT_ALL_RIGHT,         INT16,   "sse2.psra.w",            "avx2.psra.w",           _mm_sra_epi16(A, load(b))) \
    X(SHIFT_ALL_RIGHT,         INT32,   "sse2.psra.d",            "avx2.psra.d",           _mm_sra_epi32(A, load(b))) \
    X(SHIFT_ALL_RIGHT,         UINT16,  "sse2.psrl.w",            "avx2.psrl.w",           _mm_srl_epi16(A, load(b))) \
    X(SHIFT_ALL_RIGHT,         UINT32,  "sse2.psrl.d",            "avx2.psrl.d",           _mm_srl_epi32(A, load(b))) \
    X(SHIFT_ALL_RIGHT,         UINT64,  "sse2.psrl.q",            "avx2.psrl.q",           _mm_srl_epi64(A, load(b))) \
    X(SHIFT_EACH_LEFT,         UINT32,  "avx2.psllv.d",           "avx2.psllv.d.256",      _mm_sllv_epi32(A, B)) \
    X(SHIFT_EACH_LEFT,         UINT64,  "avx2.psllv.q",           "avx2.psllv.q.256",      _mm_sllv_epi64(A, B)) \
    X(SHIFT_EACH_RIGHT,        INT32,   "avx2.psrav.d",           "avx2.psrav.d.256",      _mm_srav_epi32(A, B)) \
    X(SHIFT_EACH_RIGHT,        UINT32,  "avx2.psrlv.d",           "avx2.psrlv.d.256",      _mm_srlv_epi32(A, B)) \
    X(SHIFT_EACH_RIGHT,        UINT64,  "avx2.psrlv.q",           "avx2.psrlv.q.256",      _mm_srlv_epi64(A, B)) \
    X(ROUND_TO_INT32,          FLOAT32, "sse2.cvtps2dq",          "avx.cvt.ps2dq.256",     _mm_cvtps_epi32(A)) \
    X(ROUND_TO_INT32,          FLOAT64, "sse2.cvtpd2dq",          0,                       _mm_cvtpd_epi32(A)) \
    X(TRUNCATE_TO_INT32,       FLOAT32, "sse2.cvttps2dq",         "avx.cvtt.ps2dq.256",    _mm_cvttps_epi32(A)) \
    X(TRUNCATE_TO_INT32,       FLOAT64, "sse2.cvttpd2dq",         0,                       _mm_cvttpd_epi32(A)) \
    X(LOAD_MASKED,             UINT32,  "avx2.maskload.d",        "avx2.maskload.d.256",   _mm_maskload_epi32(AT(a), B)) \
    X(LOAD_MASKED,             UINT64,  "avx2.maskload.q",        "avx2.maskload.q.256",   _mm_maskload_epi64(AT(a), B))

/* The same for those whose result is no vector. The C covers the whole size. Without an intrinsic, compiled code calls it. */
#define X86_SCALAR_FORMS(X) \
    X(ROUND_FIRST_TO_INT32,    FLOAT32, "sse.cvtss2si",      0,                      _mm_cvtss_si32(A)) \
    X(ROUND_FIRST_TO_INT32,    FLOAT64, "sse2.cvtsd2si",     0,                      _mm_cvtsd_si32(A)) \
    X(ROUND_FIRST_TO_INT64,    FLOAT32, "sse.cvtss2si64",    0,                      _mm_cvtss_si64(A)) \
    X(ROUND_FIRST_TO_INT64,    FLOAT64, "sse2.cvtsd2si64",   0,                      _mm_cvtsd_si64(A)) \
    X(TRUNCATE_FIRST_TO_INT32, FLOAT32, "sse.cvttss2si",     0,                      _mm_cvttss_si32(A)) \
    X(TRUNCATE_FIRST_TO_INT32, FLOAT64, "sse2.cvttsd2si",    0,                      _mm_cvttsd_si32(A)) \
    X(TRUNCATE_FIRST_TO_INT64, FLOAT32, "sse.cvttss2si64",   0,                      _mm_cvttss_si64(A)) \
    X(TRUNCATE_FIRST_TO_INT64, FLOAT64, "sse2.cvttsd2si64",  0,                      _mm_cvttsd_si64(A)) \
    X(STORE_MASKED,            UINT32,  "avx2.maskstore.d",  "avx2.maskstore.d.256", EACH_BLOCK(_mm_maskstore_epi32(AT(a), B, C))) \
    X(STORE_MASKED,            UINT64,  "avx2.maskstore.q",  "avx2.maskstore.q.256", EACH_BLOCK(_mm_maskstore_epi64(AT(a), B, C))) \
    X(STORE_MASKED_BYTES,      UINT8,   "sse2.maskmov.dqu",  0,                      (_mm_maskmoveu_si128(A, B, AT(c)), 0)) \
    X(CRC32,                   UINT8,   "sse42.crc32.32.8",  0,                      (int32_t)_mm_crc32_u8(a, b)) \
    X(CRC32,                   UINT16,  "sse42.crc32.32.16", 0,                      (int32_t)_mm_crc32_u16(a, b)) \
    X(CRC32,                   UINT32,  "sse42.crc32.32.32", 0,                      (int32_t)_mm_crc32_u32(a, b)) \
    X(CRC32,                   UINT64,  "sse42.crc32.64.64", 0,                      _mm_crc32_u64(a, b)) \
    X(DEPOSIT_BITS,            UINT32,  "bmi.pdep.32",       0,                      (int32_t)_pdep_u32(a, b)) \
    X(DEPOSIT_BITS,            UINT64,  "bmi.pdep.64",       0,                      _pdep_u64(a, b)) \
    X(EXTRACT_BITS,            UINT32,  "bmi.pext.32",       0,                      (int32_t)_pext_u32(a, b)) \
    X(EXTRACT_BITS,            UINT64,  "bmi.pext.64",       0,                      _pext_u64(a, b)) \
    X(EXTRACT_FIELD,           UINT32,  "bmi.bextr.32",      0,                      (int32_t)__bextr_u32(a, b)) \
    X(EXTRACT_FIELD,           UINT64,  "bmi.bextr.64",      0,                      __bextr_u64(a, b)) \
    X(CLEAR_HIGH_BITS,         UINT32,  "bmi.bzhi.32",       0,                      (int32_t)_bzhi_u32(a, b)) \
    X(CLEAR_HIGH_BITS,         UINT64,  "bmi.bzhi.64",       0,                      _bzhi_u64(a, b)) \
    X(DIVIDE_WIDE,             UINT64,  0,                   0,                      divide_wide(a, b, c)) \
    X(IDENTIFY,                UINT32,  0,                   0,                      (identify(AT(a), b, c), 0)) \
    X(PAUSE,                   UINT8,   "sse2.pause",        0,                      (_mm_pause(), 0)) \
    X(LOAD_FENCE,              UINT8,   "sse2.lfence",       0,                      (_mm_lfence(), 0)) \
    X(STORE_FENCE,             UINT8,   "sse.sfence",        0,                      (_mm_sfence(), 0)) \
    X(MEMORY_FENCE,            UINT8,   "sse2.mfence",       0,                      (_mm_mfence(), 0))

#define X86_FORMS(X) X86_VECTOR_FORMS(X) X86_SCALAR_FORMS(X)
// clang-format on
