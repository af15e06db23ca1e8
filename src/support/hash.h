/* 64-bit hashes that are the same on every host and in every run, so that images and caches may store them. */
#pragma once

#include "support/base.h"

uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_string(const char *text);
/* Folds `value` into `hash`. The order matters. */
uint64_t hash_combine(uint64_t hash, uint64_t value);

/* Wide enough to name cached content. */
typedef struct Digest {
    uint64_t low;
    uint64_t high;
} Digest;

Digest hash_digest(const void *data, size_t size);
