#include "aot/compilation.h"

#include "corelib/mirrors.h"
#include "ir/vector/expand.h"
#include "platform/cpu_level.h"
#include "platform/file.h"
#include "project/runtime_config.h"
#include "trim/trim.h"

#include <string.h>

static bool choose_cpu(Compilation *compilation, Error *error) {
    const Target *target = compilation->target;
    const char *const *names = target->cpu_names;
    const char *wanted = compilation->options->cpu ? compilation->options->cpu : names[target->default_cpu_level];
    bool is_like_host = target->processor == target_current()->processor;
    if (is_like_host && !strcmp(wanted, "native"))
        wanted = names[cpu_level_current()];
    vector_choose_processor(target->processor);
    const char *known = is_like_host ? "native" : NULL;
    for (uint32_t level = 0; names[level]; level++) {
        if (!strcmp(wanted, names[level])) {
            compilation->cpu_level = level;
            compilation->cpu = names[level];
            compilation->target = target_at_level(target, level);
            return true;
        }
        known = known ? arena_format(&compilation->arena, "%s, %s", known, names[level]) : names[level];
    }
    return error_set(error, ERROR_ARGUMENT, "there is no CPU named '%s' for %s; use one of %s", wanted,
                     target->runtime_identifier, known);
}

/* Returns the files that stand in for the project's, or NULL on failure. */
static const Bytes *trim_assemblies(Compilation *compilation, Error *error) {
    const AotOptions *options = compilation->options;
    compilation_progress(compilation, "Trimming", 0, 0);
    ProjectLoader whole;
    if (!project_loader_start(&whole, compilation->project, compilation->target, error))
        return NULL;
    TrimOptions trim = {options->kept_assemblies, options->kept_assembly_count, options->reporter.context,
                        options->reporter.warning};
    Trimmer *trimmer = trim_search(&whole, &trim, error);
    const Bytes *files = trimmer ? trim_write(trimmer, &compilation->arena) : NULL;
    if (trimmer) {
        compilation->may_lack_members = trim_is_uncertain(trimmer);
        trim_free(trimmer);
    }
    project_loader_stop(&whole);
    return files;
}

static bool start_loader(Compilation *compilation, Error *error) {
    const Bytes *files = NULL;
    return (compilation->options->trimming != AOT_TRIM_FULL || (files = trim_assemblies(compilation, error))) &&
           project_loader_start_with(&compilation->loader, compilation->project, compilation->target, files, error);
}

static void add_default_settings(Project *project, const AotOptions *options) {
    if (options->trimming == AOT_TRIM_FULL)
        trim_add_default_settings(project);
    /* Libraries then take the paths that emit no code. */
    if (options->drops_il)
        runtime_config_add_default(project, "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported",
                                   "false");
}

static bool read_profiles(Compilation *compilation, AotSummary *summary, Error *error) {
    const ProfileMatch *match = &compilation->guide.match;
    if (!guide_open(&compilation->guide, &compilation->loader.loader, &compilation->assemblies, compilation->options,
                    error))
        return false;
    summary->profile_entries = match->matched + match->unmatched;
    summary->matched_entries = match->matched;
    summary->stale_entries = match->stale;
    return true;
}

/* A build does without a cache that it cannot use. */
static void close_cache(const Compilation *compilation) {
    Cache *cache = compilation->cache;
    Error *problem = &cache->problem;
    if (problem->kind) {
        Error warning;
        error_set(&warning, problem->kind, "the cache was not %s: %s", cache->folder ? "added to" : "used",
                  problem->message);
        error_set_detail(&warning, "%s", problem->detail);
        compilation_warn(compilation, compilation->options->output, &warning);
    }
    cache_close(cache);
}

static bool find_linkage(Compilation *compilation, Error *error) {
    return (compilation->options->product == AOT_EXECUTABLE ||
            exports_find(&compilation->exports, &compilation->arena, &compilation->loader.modules[0], error)) &&
           linked_imports_find(compilation, error);
}

static bool run_phases(Compilation *compilation, AotSummary *summary, Error *error) {
    compilation->scratch_directory = file_make_temporary_directory(&compilation->arena, error);
    if (!compilation->scratch_directory)
        return false;
    compilation->cache = ARENA_NEW(&compilation->arena, Cache);
    Error unusable;
    if (compilation->options->use_cache && !cache_open(compilation->cache, &unusable))
        compilation->cache->problem = unusable;
    bool is_built = read_profiles(compilation, summary, error) && find_linkage(compilation, error) &&
                    find_reachable(compilation, error) && compile_methods(compilation, summary, error) &&
                    debugging_write_types(compilation, error) && write_image(compilation, error) &&
                    link_executable(compilation, error) && write_report(compilation, summary, error) &&
                    write_notices(compilation, error);
    close_cache(compilation);
    file_remove(compilation->scratch_directory);
    summary->output_size = is_built ? file_size(compilation->options->output) : 0;
    return is_built;
}

bool aot_build(Project *project, const AotOptions *options, AotSummary *summary, Error *error) {
    Compilation compilation = {.project = project, .options = options, .target = project_target(project)};
    *summary = (AotSummary){0};
    add_default_settings(project, options);
    bool is_built =
        choose_cpu(&compilation, error) && link_check(&compilation, error) && start_loader(&compilation, error);
    if (is_built) {
        is_built = corelib_check_mirrors(&compilation.loader.loader, error) &&
                   assemblies_choose(&compilation.assemblies, &compilation.loader, options, error) &&
                   run_phases(&compilation, summary, error);
        ARRAY_EACH (reached, &compilation.reached)
            if ((*reached)->function)
                ir_function_free((*reached)->function);
        guide_close(&compilation.guide);
        debugging_free(&compilation.debugging);
        project_loader_stop(&compilation.loader);
    }
    map_free(&compilation.reached_by_method);
    map_free(&compilation.constructed);
    map_free(&compilation.inlined);
    arena_free(&compilation.arena);
    return is_built;
}
