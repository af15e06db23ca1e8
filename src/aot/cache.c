#include "aot/cache.h"

#include "platform/file.h"
#include "platform/private_file.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#define DEFAULT_LIMIT "5G"

static const struct {
    const char *folder;
    const char *suffix;
} sections[CACHE_SECTION_COUNT] = {[CACHE_OBJECTS] = {"objects", ".o"}, [CACHE_PACKED_FILES] = {"packed", ""}};

static const char *find_folder(Arena *arena) {
    static const struct {
        const char *variable;
        const char *suffix;
    } places[] = {{"KILN_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/kiln"}, {"HOME", "/.cache/kiln"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *value = getenv(places[i].variable);
        if (value && *value)
            return arena_format(arena, "%s%s", value, places[i].suffix);
    }
    return NULL;
}

static bool read_limit(uint64_t *limit, Error *error) {
    static const char units[] = "KMGT";
    const char *text = getenv("KILN_CACHE_SIZE");
    text = text && *text ? text : DEFAULT_LIMIT;
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (!isdigit((unsigned char)*text) || !unit || (end[1] && (toupper((unsigned char)end[1]) != 'B' || end[2])))
        return error_set(error, ERROR_ARGUMENT, "KILN_CACHE_SIZE takes a size such as 500M or 5G, not '%s'", text);
    for (; unit >= units; unit--)
        size *= 1000;
    *limit = (uint64_t)MIN(size, 1e18);
    return true;
}

bool cache_open(Cache *cache, Error *error) {
    *cache = (Cache){0};
    const char *folder = find_folder(&cache->arena);
    if (!folder)
        return error_set(error, ERROR_IO, "there is no home folder to keep a cache in; set KILN_CACHE_DIR");
    if (!read_limit(&cache->limit, error))
        return false;
    for (CacheSection section = 0; section < CACHE_SECTION_COUNT; section++) {
        if (!private_folder_claim(path_join(&cache->arena, folder, sections[section].folder), error)) {
            error_set_detail(error, "set KILN_CACHE_DIR to a folder of your own");
            return false;
        }
    }
    cache->folder = folder;
    return true;
}

static const char *entry_path(const Cache *cache, Arena *arena, CacheSection section, Digest key) {
    return arena_format(arena, "%s/%s/%s%s", cache->folder, sections[section].folder, digest_name(arena, key),
                        sections[section].suffix);
}

/* It follows the content. */
static Digest seal_of(Digest key, const void *content, size_t size) {
    const Digest pair[] = {key, hash_digest(content, size)};
    return hash_digest(pair, sizeof pair);
}

bool cache_read(const Cache *cache, CacheSection section, Digest key, Text *out) {
    if (!cache->folder)
        return false;
    Arena arena = {0};
    bool is_read = private_file_read(entry_path(cache, &arena, section, key), out) && out->size >= sizeof(Digest);
    arena_free(&arena);
    if (!is_read)
        return false;
    size_t size = out->size - sizeof(Digest);
    Digest seal = seal_of(key, out->data, size);
    bool is_whole = !memcmp(&seal, out->data + size, sizeof seal);
    text_truncate(out, size);
    return is_whole;
}

void cache_write(Cache *cache, CacheSection section, Digest key, Bytes content) {
    if (!cache->folder || cache->problem.kind)
        return;
    Arena arena = {0};
    Text entry = {0};
    Digest seal = seal_of(key, content.data, content.size);
    text_append_bytes(&entry, content.data, content.size);
    text_append_bytes(&entry, &seal, sizeof seal);
    if (file_write(entry_path(cache, &arena, section, key), text_bytes(&entry), FILE_PRIVATE, &cache->problem))
        cache->added += entry.size;
    text_free(&entry);
    arena_free(&arena);
}

typedef struct Entry {
    const char *path;
    FileUsage usage;
} Entry;

typedef ARRAY(Entry) Entries;

/* The folder may be one that holds the user's own files too. */
static void list_entries(const Cache *cache, Arena *arena, CacheSection section, Entries *entries) {
    const char *folder = path_join(arena, cache->folder, sections[section].folder);
    Names names = file_list(arena, folder);
    ARRAY_EACH (name, &names) {
        if (strspn(*name, "0123456789abcdef") != DIGEST_DIGITS ||
            strcmp(*name + DIGEST_DIGITS, sections[section].suffix) != 0)
            continue;
        const char *path = path_join(arena, folder, *name);
        ARRAY_PUSH(arena, entries, (Entry){path, file_usage(path)});
    }
}

static int older_first(const void *left, const void *right) {
    int64_t a = ((const Entry *)left)->usage.changed, b = ((const Entry *)right)->usage.changed;
    return ORDER(a, b);
}

/* Measuring a large cache takes longer than a small build, so builds keep an estimate. It misses what builds add at
 * the same moment, and what is copied in, so it expires. */
typedef struct Estimate {
    uint64_t size;
    int64_t measured; /* as `time` counts */
} Estimate;

enum { ESTIMATE_SECONDS = 24 * 60 * 60 };

static const char *estimate_path(const Cache *cache, Arena *arena) {
    return arena_format(arena, "%s/%s/size", cache->folder, sections[CACHE_OBJECTS].folder);
}

static void write_estimate(const Cache *cache, Arena *arena, Estimate estimate) {
    Error ignored;
    (void)file_write(estimate_path(cache, arena), (Bytes){(const uint8_t *)&estimate, sizeof estimate}, FILE_PRIVATE,
                     &ignored);
}

static Estimate read_estimate(const Cache *cache, Arena *arena) {
    Estimate estimate = {0};
    Text text = {0};
    if (private_file_read(estimate_path(cache, arena), &text) && text.size == sizeof estimate)
        memcpy(&estimate, text.data, sizeof estimate);
    text_free(&text);
    return estimate;
}

/* Down to `goal`, if it is above `limit`. */
static CacheUsage shrink(const Cache *cache, uint64_t limit, uint64_t goal) {
    Arena arena = {0};
    Entries entries = {0};
    for (CacheSection section = 0; section < CACHE_SECTION_COUNT; section++)
        list_entries(cache, &arena, section, &entries);
    CacheUsage usage = {.entries = entries.count};
    ARRAY_EACH (entry, &entries)
        usage.size += entry->usage.size;
    if (usage.size >= limit) {
        ARRAY_SORT(&entries, older_first);
        for (uint32_t i = 0; i < entries.count && usage.size >= goal; i++) {
            file_remove(entries.items[i].path);
            if (file_kind(entries.items[i].path) == FILE_KIND_NONE)
                usage = (CacheUsage){usage.entries - 1, usage.size - entries.items[i].usage.size};
        }
    }
    write_estimate(cache, &arena, (Estimate){usage.size, time(NULL)});
    arena_free(&arena);
    return usage;
}

CacheUsage cache_measure(const Cache *cache) {
    return shrink(cache, UINT64_MAX, UINT64_MAX);
}

CacheUsage cache_clear(const Cache *cache) {
    return shrink(cache, 0, 0);
}

/* Leaves some room, so that the next build need not do the same. */
static void keep_within_limit(Cache *cache) {
    Estimate estimate = read_estimate(cache, &cache->arena);
    int64_t now = time(NULL);
    bool is_fresh = estimate.measured <= now && estimate.measured > now - ESTIMATE_SECONDS;
    if (is_fresh && estimate.size < cache->limit && cache->added < cache->limit - estimate.size)
        write_estimate(cache, &cache->arena, (Estimate){estimate.size + cache->added, estimate.measured});
    else
        shrink(cache, cache->limit, cache->limit / 10 * 8);
}

void cache_close(Cache *cache) {
    if (cache->added)
        keep_within_limit(cache);
    arena_free(&cache->arena);
    cache->folder = NULL;
}
