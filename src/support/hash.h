/* 64-bit hashes that are the same on every host and in every run, so that images and caches may store them. */
#pragma once

#include "support/arena.h"

uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_string(const char *text);
/* Folds `value` into `hash`. The order matters. */
uint64_t hash_combine(uint64_t hash, uint64_t value);

/* A hash of `bits` bits, by Fibonacci hashing: cheap, and even for addresses. */
static inline uint64_t hash_spread(uint64_t value, uint32_t bits) {
    return value * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}

/* Wide enough to name cached content. */
typedef struct Digest {
    uint64_t low;
    uint64_t high;
} Digest;

Digest hash_digest(const void *data, size_t size);

enum { DIGEST_DIGITS = 32 };
/* In lower-case hexadecimal. */
const char *digest_name(Arena *arena, Digest digest);
