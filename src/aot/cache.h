/* Results that are slow to make, kept between builds under a digest of all that they depend on.
 *
 * Nothing that happens to the cache can fail a build or change its output. An entry appears by rename, is checked
 * against a digest of its key and content, and is copied out, so other builds may add and remove entries at any time.
 */
#pragma once

#include "support/arena.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

typedef enum CacheSection { CACHE_OBJECTS, CACHE_PACKED_FILES, CACHE_SECTION_COUNT } CacheSection;

/* A zeroed one holds nothing and keeps nothing. */
typedef struct Cache {
    Arena arena;
    const char *folder; /* NULL unless it is open */
    uint64_t limit;     /* in bytes */
    uint64_t added;     /* since it was opened */
    Error problem;      /* the first write that failed; no more are tried */
} Cache;

/* It is $KILN_CACHE_DIR, $XDG_CACHE_HOME/kiln or ~/.cache/kiln. Close it whatever the result. */
MUST_USE bool cache_open(Cache *cache, Error *error);
/* If it has outgrown its limit, removes what has gone unused for longest. */
void cache_close(Cache *cache);

/* Replaces `out`. False when the entry is missing or damaged. */
bool cache_read(const Cache *cache, CacheSection section, Digest key, Text *out);
void cache_write(Cache *cache, CacheSection section, Digest key, Bytes content);

typedef struct CacheUsage {
    uint64_t entries;
    uint64_t size;
} CacheUsage;

CacheUsage cache_measure(const Cache *cache);
/* Returns what could not be removed. */
CacheUsage cache_clear(const Cache *cache);
