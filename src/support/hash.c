#include "support/hash.h"

#include <inttypes.h>
#include <string.h>

/* Compiled in, so that executables need no shared library for it. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

uint64_t hash_string(const char *text) {
    return hash_bytes(text, strlen(text));
}

uint64_t hash_combine(uint64_t hash, uint64_t value) {
    const uint64_t pair[] = {hash, value};
    return XXH3_64bits(pair, sizeof pair);
}

Digest hash_digest(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (Digest){.low = hash.low64, .high = hash.high64};
}

const char *digest_name(Arena *arena, Digest digest) {
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}
