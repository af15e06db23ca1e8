#include "aot/search/guide.h"

#include "platform/file.h"
#include "project/profile_file.h"
#include "types/sharing.h"

#define DEFAULT_PROFILE "default.kprof"

/* Bytes of IL that a recording is scaled down to: about a tenth of a second of compiled code. */
#define USUAL_WORK 0x1p30
/* Runs of a method's busiest block. */
enum { OFTEN = 64 };
/* In Microsoft's training runs. */
enum { CALLS_OF_POPULAR_METHOD = 10000 };

static bool load_profiles(Guide *guide, const AotOptions *options, Error *error) {
    if (options->mode == AOT_PROFILED && !options->profile_count)
        return profile_load(&guide->profile, path_join(&guide->arena, options->library_directory, DEFAULT_PROFILE), 1,
                            NULL, error);
    for (uint32_t i = 0; i < options->profile_count; i++)
        if (!profile_load(&guide->profile, options->profiles[i], 1, NULL, error))
            return false;
    return true;
}

/* A power of two, so that it stays the same when the counts change a little. */
static float scale_for(double work) {
    float scale = 1;
    while (work * scale > USUAL_WORK)
        scale /= 2;
    return scale;
}

static void survey(Guide *guide, const Module *main_module) {
    double work = 0;
    ARRAY_EACH (matched, &guide->match.methods) {
        Method *canonical = method_canonical(matched->method);
        if (map_get(&guide->first_uses, POINTER_KEY(canonical)))
            continue;
        map_put(&guide->first_uses, POINTER_KEY(canonical), matched);
        const MethodCounts *counts = profile_counts(&guide->match, canonical);
        work += (double)counts->work;
        guide->is_own |= counts->block_count && method_module(canonical) == main_module;
    }
    guide->scale = scale_for(work);
}

typedef struct Restriction {
    LoaderHost host;
    const AssemblyList *assemblies;
} Restriction;

static Module *find_carried_module(void *context, const char *name, const char *culture) {
    const Restriction *restriction = context;
    Module *module = restriction->host.find_module(restriction->host.context, name, culture);
    return assemblies_index(restriction->assemblies, module) < restriction->assemblies->count ? module : NULL;
}

/* Otherwise another program's profile would bring in assemblies that this one cannot use. Those that it
 * carries are open already. */
static void match_carried(Guide *guide, Loader *loader, const AssemblyList *assemblies) {
    Restriction restriction = {loader->host, assemblies};
    loader->host = (LoaderHost){.context = &restriction, .find_module = find_carried_module};
    profile_match(loader, &guide->profile, &guide->match);
    loader->host = restriction.host;
}

bool guide_open(Guide *guide, Loader *loader, const AssemblyList *assemblies, const AotOptions *options, Error *error) {
    guide->embedded = embedded_counts_create(loader);
    if (!load_profiles(guide, options, error))
        return false;
    match_carried(guide, loader, assemblies);
    survey(guide, assemblies->items[0]);
    return true;
}

void guide_close(Guide *guide) {
    if (guide->embedded)
        embedded_counts_free(guide->embedded);
    map_free(&guide->first_uses);
    profile_match_free(&guide->match);
    profile_free(&guide->profile);
    arena_free(&guide->arena);
}

Usage guide_usage(const Guide *guide, Method *method) {
    const MethodCounts *counts = profile_counts(&guide->match, method);
    if (!counts)
        return guide->is_own ? USAGE_NEVER : USAGE_UNKNOWN;
    uint64_t busiest = counts->calls;
    for (uint32_t i = 0; i < counts->block_count; i++)
        busiest = MAX(busiest, counts->blocks[i].count);
    if ((float)busiest * guide->scale >= OFTEN || counts->samples)
        return USAGE_OFTEN;
    return guide->is_own && busiest ? USAGE_SELDOM : USAGE_UNKNOWN;
}

static bool has_value_types(Type *const *arguments, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (type_has(arguments[i], TRAIT_VALUE_TYPE))
            return true;
    return false;
}

/* The counts of one instantiation stand in for all, and most of those over value types are cold. */
bool guide_is_popular(const Guide *guide, Method *method) {
    if (has_value_types(method->arguments, method->argument_count) ||
        has_value_types(method->owner->arguments, method->owner->argument_count))
        return false;
    const MethodCounts *counts = embedded_counts(guide->embedded, method);
    return counts && counts->calls >= CALLS_OF_POPULAR_METHOD;
}

uint32_t guide_first_use(const Guide *guide, Method *method) {
    if (!guide->first_uses.count)
        return GUIDE_NOT_LISTED;
    const MatchedMethod *first = map_get(&guide->first_uses, POINTER_KEY(method_canonical(method)));
    return first ? (uint32_t)(first - guide->match.methods.items) : GUIDE_NOT_LISTED;
}
