#include "aot/cache.h"
#include "cli/commands.h"
#include "cli/console.h"

#include <inttypes.h>
#include <stdio.h>

static bool show_or_clear(Cache *cache, bool clears, Error *error) {
    if (!cache_open(cache, error))
        return false;
    CacheUsage usage = clears ? cache_clear(cache) : cache_measure(cache);
    if (clears)
        return !usage.entries ||
               error_set(error, ERROR_IO, "cannot remove %" PRIu64 " entries from '%s'", usage.entries, cache->folder);
    printf("folder: %s\nentries: %" PRIu64 "\nsize: %.1f MB\nlimit: %.1f MB\n", cache->folder, usage.entries,
           (double)usage.size / 1e6, (double)cache->limit / 1e6);
    return true;
}

int command_cache(const Options *options) {
    Cache cache;
    Error error;
    Console console = console_open(false);
    bool is_done = show_or_clear(&cache, options->command == COMMAND_CACHE_CLEAR, &error);
    if (!is_done)
        console_report(&console, SEVERITY_ERROR, "kiln", NULL, &error);
    cache_close(&cache);
    return is_done ? EXIT_DONE : EXIT_BAD_INPUT;
}
