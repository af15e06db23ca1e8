/* Divides the methods into chunks, and gets an object file for each from the cache or from LLVM.
 *
 * A chunk is cached under a digest of all that its code depends on, so the aim is that programs which reach the same
 * methods also have the same chunks. Methods are therefore sorted, and a chunk ends at each method whose hash is a
 * multiple of the tier's chunk size: one method more or less changes one chunk. What every program reaches is chunked
 * apart from the rest, so that the rest does not disturb it.
 *
 * What a profile lists is chunked apart too, and comes first in the executable: the optimised code together, and then
 * the chunks that start-up needs, in the order that it needs them. The image's data follows the order of the code.
 *
 * When a chunk fails, each of its methods is tried alone. Those that fail again are left to the interpreter, and the
 * chunks are cut anew. So a worker that is killed by chance does not change the output. */
#include "aot/compilation.h"

#include "aot/compile/workers.h"
#include "aot/faults.h"
#include "platform/file.h"
#include "platform/process.h"
#include "support/hash.h"

#include <inttypes.h>

/* Smaller chunks are found in the cache more often, but LLVM spends a few milliseconds on any module. */
static const uint32_t average_chunk_sizes[TIER_COUNT] = {[TIER_OPTIMISED] = 3, [TIER_QUICK] = 16};

/* Of a function's blocks and values together. LLVM would take gigabytes for more. */
enum { LARGEST_COMPILED = 1 << 18 };

typedef struct Chunk {
    Reached **methods;
    uint32_t count;
    size_t weight;
    uint32_t first_use; /* the earliest of its methods' */
    Digest key;
    const char *path; /* of its object, in the scratch folder */
    const char *failure;
} Chunk;

typedef ARRAY(Chunk) Chunks;

/* Chunks of one tier that need compiling. */
typedef struct Batch {
    Compilation *compilation;
    Tier tier;
    Chunks chunks;
    Codegen *codegen; /* a worker's */
    uint32_t *done;
    uint32_t total;
} Batch;

/* An assembly that is missing now may be supplied by the program's own resolver, so its users are interpreted. */
static bool is_chosen(const AotOptions *options, const Reached *reached) {
    const Method *method = reached->method;
    const Error *failure = reached->function->failure;
    if (failure && failure->kind == ERROR_FILE_NOT_FOUND)
        return false;
    if (!options->drops_il && reached->function->blocks.count + reached->function->values.count > LARGEST_COMPILED)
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

static bool choose_methods(Compilation *compilation, Error *error) {
    compilation->compiled = (ReachedList){0};
    ARRAY_EACH (item, &compilation->reached) {
        Reached *reached = *item;
        if (reached->has_crashed && !faults_give_up(compilation, reached, "kiln crashed while translating it", error))
            return false;
        reached->has_crashed = false;
        if (!reached->function)
            continue;
        if (is_chosen(compilation->options, reached)) {
            reached->first_use = guide_first_use(&compilation->guide, reached->method);
            ARRAY_PUSH(&compilation->arena, &compilation->compiled, reached);
        } else {
            ir_function_free(reached->function);
            reached->function = NULL;
        }
    }
    ARRAY_SORT(&compilation->compiled, compare_methods);
    return true;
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
    ARRAY_SORT(&chunks, compare_places);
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

static void name_chunk(Compilation *compilation, Text *description, Chunk *chunk) {
    size_t common_size = description->size;
    text_append_char(description, (char)chunk->methods[0]->tier);
    for (uint32_t i = 0; i < chunk->count; i++) {
        const Reached *reached = chunk->methods[i];
        codegen_describe(description, reached->function, reached->tier);
        if (compilation->exports.count && codegen_uses_thread_locals(reached->function, reached->tier))
            text_append(description, "library");
    }
    chunk->key = hash_digest(description->data, description->size);
    chunk->weight = description->size;
    chunk->path = arena_format(&compilation->arena, "%s/%s.o", compilation->scratch_directory,
                               digest_name(&compilation->arena, chunk->key));
    text_truncate(description, common_size);
}

static bool write_object(const Chunk *chunk, const Text *object, Error *error) {
    return file_write(chunk->path, text_bytes(object), FILE_PLAIN, error);
}

/* Names the objects, and lists the chunks whose objects are neither in the cache nor left from an earlier round. */
static bool find_missing(Compilation *compilation, Chunks *missing, AotSummary *summary, Error *error) {
    Text description = {0}, object = {0};
    bool is_going = describe_compiler(compilation, &description, error);
    Chunks chunks = cut_chunks(compilation);
    for (Chunk *chunk = chunks.items; is_going && chunk < chunks.items + chunks.count; chunk++) {
        name_chunk(compilation, &description, chunk);
        ARRAY_PUSH(&compilation->arena, &compilation->objects, chunk->path);
        if (file_exists(chunk->path))
            continue;
        if (cache_read(compilation->cache, CACHE_OBJECTS, chunk->key, &object)) {
            is_going = write_object(chunk, &object, error);
            summary->cached_methods += chunk->count;
        } else {
            ARRAY_PUSH(&compilation->arena, missing, *chunk);
        }
    }
    text_free(&description);
    text_free(&object);
    return is_going;
}

static bool compile_chunk(void *context, uint32_t index, Error *error) {
    Batch *batch = context;
    Compilation *compilation = batch->compilation;
    if (!batch->codegen)
        batch->codegen = codegen_start(
            (CodegenOptions){compilation->target, compilation->cpu, batch->tier, compilation->exports.count != 0},
            error);
    if (!batch->codegen)
        return false;
    const Chunk *chunk = &batch->chunks.items[index];
    IrFunction **functions = ARENA_ARRAY(&compilation->arena, IrFunction *, chunk->count);
    for (uint32_t i = 0; i < chunk->count; i++) {
        faults_inject("KILN_FAIL_LLVM", chunk->methods[i]->method);
        functions[i] = chunk->methods[i]->function;
    }
    Text object = {0};
    bool is_compiled = codegen_compile(batch->codegen, functions, chunk->count, &object, error);
    if (!is_compiled)
        error->kind = ERROR_INTERNAL;
    bool is_done = is_compiled && (!chunk->path || write_object(chunk, &object, error));
    text_free(&object);
    return is_done;
}

static void note_success(void *context, uint32_t index) {
    const Batch *batch = context;
    const Chunk *chunk = &batch->chunks.items[index];
    Bytes object;
    Error unreadable; /* which the linker will report */
    if (chunk->path && file_map(chunk->path, &object, &unreadable)) {
        cache_write(batch->compilation->cache, CACHE_OBJECTS, chunk->key, object);
        file_unmap(object);
    }
    compilation_progress(batch->compilation, "Compiling", ++*batch->done, batch->total);
}

static void note_failure(void *context, uint32_t index, const char *reason) {
    const Batch *batch = context;
    batch->chunks.items[index].failure = arena_string(&batch->compilation->arena, reason);
}

static int heavier_first(const void *left, const void *right) {
    size_t a = ((const Chunk *)left)->weight;
    size_t b = ((const Chunk *)right)->weight;
    return ORDER(b, a);
}

/* Leaves in `chunks` those that failed. The heaviest go first, so that no worker is left alone with one at the end. */
static bool compile_chunks(Compilation *compilation, Chunks *chunks, Error *error) {
    ARRAY_SORT(chunks, heavier_first);
    Chunks failed = {0};
    uint32_t done = 0;
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        Batch batch = {.compilation = compilation, .tier = tier, .done = &done, .total = chunks->count};
        ARRAY_EACH (chunk, chunks)
            if (chunk->methods[0]->tier == tier)
                ARRAY_PUSH(&compilation->arena, &batch.chunks, *chunk);
        Jobs jobs = {&batch, batch.chunks.count, compile_chunk, note_success, note_failure};
        if (!workers_run(&jobs, compilation->options->jobs, error))
            return false;
        ARRAY_EACH (chunk, &batch.chunks)
            if (chunk->failure)
                ARRAY_PUSH(&compilation->arena, &failed, *chunk);
    }
    *chunks = failed;
    return true;
}

static bool drop_culprits(Compilation *compilation, const Chunks *failed, Error *error) {
    Chunks suspects = {0};
    ARRAY_EACH (chunk, failed)
        for (uint32_t i = 0; i < chunk->count; i++)
            ARRAY_PUSH(&compilation->arena, &suspects, (Chunk){.methods = chunk->methods + i, .count = 1});
    if (!compile_chunks(compilation, &suspects, error))
        return false;
    ARRAY_EACH (culprit, &suspects)
        if (!faults_give_up(compilation, culprit->methods[0], culprit->failure, error))
            return false;
    return true;
}

bool compile_methods(Compilation *compilation, AotSummary *summary, Error *error) {
    enum { MOST_ROUNDS = 4, MOST_FAILED_CHUNKS = 256 };
    uint32_t other_objects = compilation->objects.count;
    for (uint32_t round = 1;; round++) {
        Chunks chunks = {0};
        compilation->objects.count = other_objects;
        if (!choose_methods(compilation, error))
            return false;
        debugging_describe_methods(compilation);
        summary->compiled_methods = compilation->compiled.count;
        if (!compilation->compiled.count)
            return true;
        if (!find_missing(compilation, &chunks, summary, error) || !compile_chunks(compilation, &chunks, error))
            return false;
        if (!chunks.count)
            return true;
        if (round == MOST_ROUNDS || chunks.count > MOST_FAILED_CHUNKS)
            return error_set(error, ERROR_INTERNAL, "generating code fails again and again: %s",
                             chunks.items[0].failure);
        if (!drop_culprits(compilation, &chunks, error))
            return false;
    }
}
