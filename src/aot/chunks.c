/* Divides the methods into chunks, and gets an object file for each from the cache or from LLVM.
 *
 * A chunk is cached under a digest of all that its code depends on, so the aim is that programs which reach the same
 * methods also have the same chunks. Methods are therefore sorted, and a chunk ends at each method whose hash is a
 * multiple of the tier's chunk size: one method more or less changes one chunk. What every program reaches is chunked
 * apart from the rest, so that the rest does not disturb it.
 *
 * What a profile lists is chunked apart too, and comes first in the executable: the optimised code together, and then
 * the chunks that start-up needs, in the order that it needs them. The image's data follows the order of the code. */
#include "aot/compilation.h"

#include "aot/workers.h"
#include "platform/file.h"
#include "platform/process.h"
#include "support/hash.h"
#include "types/name.h"

#include <inttypes.h>

/* Smaller chunks are found in the cache more often, but LLVM spends a few milliseconds on any module. */
static const uint32_t average_chunk_sizes[TIER_COUNT] = {[TIER_OPTIMISED] = 3, [TIER_QUICK] = 16};

typedef struct Chunk {
    Reached **methods;
    uint32_t count;
    size_t weight;
    uint32_t first_use; /* the earliest of its methods' */
    const char *path;
} Chunk;

typedef ARRAY(Chunk) Chunks;

typedef struct TierWork {
    Compilation *compilation;
    Tier tier;
    Chunks chunks;    /* those that are not cached */
    Codegen *codegen; /* a worker's */
    uint32_t *done;
    uint32_t total;
} TierWork;

/* An assembly that is missing now may be supplied by the program's own resolver, so its users are interpreted. */
static bool is_chosen(const AotOptions *options, const Reached *reached) {
    const Method *method = reached->method;
    const Error *failure = reached->function->failure;
    if (failure && failure->kind == ERROR_FILE_NOT_FOUND)
        return false;
    return options->mode == AOT_FULL || options->mode == AOT_PROFILED ||
           (options->mode == AOT_RANDOM_HALF && hash_combine(options->seed, method->hash) % 2);
}

/* No chunk has methods of two groups. */
static uint32_t group_of(const Reached *reached) {
    return ((reached->first_use == GUIDE_NOT_LISTED) * TIER_COUNT + reached->tier) * 2 + reached->is_in_base;
}

static int compare_methods(const void *left, const void *right) {
    const Reached *pair[] = {*(Reached *const *)left, *(Reached *const *)right};
    uint64_t keys[2][5];
    for (int i = 0; i < 2; i++) {
        const Method *method = pair[i]->method;
        const uint64_t key[] = {group_of(pair[i]), method_module(method)->hash, method->owner->token,
                                method->owner->hash, method->hash};
        for (size_t k = 0; k < COUNT_OF(key); k++)
            keys[i][k] = key[k];
    }
    for (size_t k = 0; k < COUNT_OF(keys[0]); k++)
        if (keys[0][k] != keys[1][k])
            return keys[0][k] < keys[1][k] ? -1 : 1;
    return 0;
}

static void choose_methods(Compilation *compilation) {
    ARRAY_EACH (item, &compilation->reached) {
        Reached *reached = *item;
        if (is_chosen(compilation->options, reached)) {
            reached->first_use = guide_first_use(&compilation->guide, reached->method);
            ARRAY_PUSH(&compilation->arena, &compilation->compiled, reached);
        } else {
            ir_function_free(reached->function);
            reached->function = NULL;
        }
    }
    if (compilation->compiled.count)
        qsort(compilation->compiled.items, compilation->compiled.count, sizeof(Reached *), compare_methods);
}

static bool ends_chunk(const Reached *reached, const Reached *next) {
    return group_of(next) != group_of(reached) ||
           (reached->method->hash >> 32) % average_chunk_sizes[reached->tier] == 0;
}

static int compare_places(const void *left, const void *right) {
    const Chunk *a = left, *b = right;
    if (a->first_use == GUIDE_NOT_LISTED || b->first_use == GUIDE_NOT_LISTED ||
        a->methods[0]->tier != b->methods[0]->tier || a->first_use == b->first_use)
        return a->methods < b->methods ? -1 : a->methods > b->methods;
    return a->first_use < b->first_use ? -1 : 1;
}

/* In the order of their addresses, in which it also puts `compiled`. */
static Chunks cut_chunks(Compilation *compilation) {
    ReachedList methods = compilation->compiled;
    Chunks chunks = {0};
    for (uint32_t i = 0; i < methods.count; i++) {
        if (i == 0 || ends_chunk(methods.items[i - 1], methods.items[i]))
            ARRAY_PUSH(&compilation->arena, &chunks,
                       (Chunk){.methods = methods.items + i, .first_use = GUIDE_NOT_LISTED});
        Chunk *chunk = &ARRAY_LAST(&chunks);
        chunk->count++;
        chunk->first_use = MIN(chunk->first_use, methods.items[i]->first_use);
    }
    if (chunks.count)
        qsort(chunks.items, chunks.count, sizeof(Chunk), compare_places);
    compilation->compiled = (ReachedList){0};
    ARRAY_EACH (chunk, &chunks)
        for (uint32_t i = 0; i < chunk->count; i++)
            ARRAY_PUSH(&compilation->arena, &compilation->compiled, chunk->methods[i]);
    return chunks;
}

/* What all chunks depend on: this compiler, LLVM and the machine. */
static bool describe_compiler(Compilation *compilation, Text *description, Error *error) {
    const char *path = process_own_path(&compilation->arena);
    Bytes compiler;
    if (!path)
        return error_set(error, ERROR_TOOL, "cannot find kiln's own executable");
    if (!file_map(path, &compiler, error))
        return false;
    text_format(description, "%016" PRIx64 " %016" PRIx64 " %s %s", hash_bytes(compiler.data, compiler.size),
                codegen_version(), compilation->target->triple, compilation->cpu);
    file_unmap(compiler);
    return true;
}

static void name_chunk(Compilation *compilation, const char *directory, Text *description, Chunk *chunk) {
    size_t common_size = description->size;
    text_append_char(description, (char)chunk->methods[0]->tier);
    for (uint32_t i = 0; i < chunk->count; i++)
        codegen_describe(description, chunk->methods[i]->function, chunk->methods[i]->tier);
    Digest digest = hash_digest(description->data, description->size);
    chunk->weight = description->size;
    chunk->path =
        arena_format(&compilation->arena, "%s/%016" PRIx64 "%016" PRIx64 ".o", directory, digest.high, digest.low);
    text_truncate(description, common_size);
}

static bool make_chunks(Compilation *compilation, TierWork *tiers, AotSummary *summary, Error *error) {
    const char *directory = compilation->options->use_cache
                                ? file_cache_directory(&compilation->arena, "objects", error)
                                : compilation->scratch_directory;
    Text description = {0};
    if (!directory || !describe_compiler(compilation, &description, error))
        return false;
    Chunks chunks = cut_chunks(compilation);
    ARRAY_EACH (chunk, &chunks) {
        name_chunk(compilation, directory, &description, chunk);
        ARRAY_PUSH(&compilation->arena, &compilation->objects, chunk->path);
        if (file_size(chunk->path))
            summary->cached_methods += chunk->count;
        else
            ARRAY_PUSH(&compilation->arena, &tiers[chunk->methods[0]->tier].chunks, *chunk);
    }
    text_free(&description);
    return true;
}

static bool compile_chunk(void *context, uint32_t index, Error *error) {
    TierWork *work = context;
    Compilation *compilation = work->compilation;
    if (!work->codegen)
        work->codegen = codegen_start((CodegenOptions){compilation->target, compilation->cpu, work->tier}, error);
    if (!work->codegen)
        return false;
    const Chunk *chunk = &work->chunks.items[index];
    IrFunction **functions = ARENA_ARRAY(&compilation->arena, IrFunction *, chunk->count);
    for (uint32_t i = 0; i < chunk->count; i++)
        functions[i] = chunk->methods[i]->function;
    Text object = {0};
    bool is_done = codegen_compile(work->codegen, functions, chunk->count, &object, error) &&
                   file_write(chunk->path, (Bytes){(const uint8_t *)object.data, object.size}, FILE_PLAIN, error);
    text_free(&object);
    return is_done;
}

static void report_chunk(void *context) {
    const TierWork *work = context;
    compilation_progress(work->compilation, "Compiling", ++*work->done, work->total);
}

static int heavier_first(const void *left, const void *right) {
    size_t a = ((const Chunk *)left)->weight;
    size_t b = ((const Chunk *)right)->weight;
    return (a < b) - (a > b);
}

/* The heaviest go first, so that no worker is left alone with one at the end. */
static bool run_tier(TierWork *work, Error *error) {
    if (!work->chunks.count)
        return true;
    qsort(work->chunks.items, work->chunks.count, sizeof(Chunk), heavier_first);
    Jobs jobs = {.context = work, .count = work->chunks.count, .run = compile_chunk, .finished = report_chunk};
    uint32_t failed;
    if (workers_run(&jobs, work->compilation->options->jobs, &failed, error))
        return true;
    if (failed < jobs.count && error->kind == ERROR_TOOL) {
        const Chunk *chunk = &work->chunks.items[failed];
        Text name = {0};
        method_write_name(&name, chunk->methods[0]->method);
        error_set_detail(error, "while compiling %u methods, from %s", chunk->count, text_string(&name));
        text_free(&name);
    }
    return false;
}

bool compile_methods(Compilation *compilation, AotSummary *summary, Error *error) {
    choose_methods(compilation);
    summary->compiled_methods = compilation->compiled.count;
    if (!compilation->compiled.count)
        return true;
    TierWork tiers[TIER_COUNT] = {0};
    if (!make_chunks(compilation, tiers, summary, error))
        return false;
    uint32_t done = 0;
    uint32_t total = tiers[TIER_OPTIMISED].chunks.count + tiers[TIER_QUICK].chunks.count;
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        TierWork *work = &tiers[tier];
        *work =
            (TierWork){.compilation = compilation, .tier = tier, .chunks = work->chunks, .done = &done, .total = total};
        if (!run_tier(work, error))
            return false;
    }
    return true;
}
