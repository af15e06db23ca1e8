#include "cli/commands.h"
#include "cli/console.h"
#include "platform/file.h"
#include "platform/process.h"
#include "platform/supervisor.h"

#include <stdio.h>
#include <string.h>

static void show_progress(void *console, const char *phase, uint32_t done, uint32_t total) {
    console_progress(console, phase, done, total);
}

static void show_warning(void *console, const char *assembly_path, const char *member, const Error *error) {
    console_report(console, SEVERITY_WARNING, assembly_path, member, error);
}

static bool is_input(Project *project, const Options *options, const char *output) {
    const char *real = path_resolve(&project->arena, output);
    const char *source = path_resolve(&project->arena, options->project.input);
    ARRAY_EACH (file, &project->assemblies) {
        if (real && !strcmp(real, file->path))
            return true;
    }
    for (uint32_t i = 0; real && i < options->aot.profile_count; i++) {
        const char *profile = path_resolve(&project->arena, options->aot.profiles[i]);
        if (profile && !strcmp(real, profile))
            return true;
    }
    for (uint32_t i = 0; real && i < options->aot.linked_archive_count; i++) {
        const char *archive = path_resolve(&project->arena, options->aot.linked_archives[i]);
        if (archive && !strcmp(real, archive))
            return true;
    }
    return real && source && !strcmp(real, source);
}

/* Decided before compiling, so that a bad path costs no time. NULL on failure. */
static const char *choose_output(Project *project, const Options *options, Error *error) {
    Arena *arena = &project->arena;
    const char *name = path_stem(arena, project->assemblies.items[0].path);
    if (options->aot.product != AOT_EXECUTABLE)
        name = arena_format(arena, "lib%s%s", name, options->aot.product == AOT_STATIC_LIBRARY ? ".a" : ".so");
    else
        name = arena_format(arena, "%s%s", name, project_target(project)->executable_suffix);
    const char *output = options->aot.output ? options->aot.output : name;
    if (file_is_directory(output) || !*path_name(output))
        output = path_join(arena, output, name);
    if (is_input(project, options, output)) {
        error_set(error, ERROR_IO, "the output '%s' would replace an input; choose another with -o", output);
        return NULL;
    }
    return file_make_directories(path_directory(arena, output), error) ? output : NULL;
}

/* Neither need exist, but their folders do. */
static bool is_same_place(Arena *arena, const char *a, const char *b) {
    const char *folder = path_resolve(arena, path_directory(arena, a));
    const char *other = path_resolve(arena, path_directory(arena, b));
    return folder && other && !strcmp(folder, other) && !strcmp(path_name(a), path_name(b));
}

/* For the report and the notices, likewise before compiling. */
static bool check_further_outputs(Project *project, const Options *options, const char *output, Error *error) {
    Arena *arena = &project->arena;
    const char *const paths[] = {options->aot.report, options->aot.notices};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *path = paths[i];
        if (!path)
            continue;
        if (file_is_directory(path) || !*path_name(path))
            return error_set(error, ERROR_IO, "'%s' is a folder; name a file to write", path);
        if (!file_make_directories(path_directory(arena, path), error))
            return false;
        if (is_input(project, options, path) || is_same_place(arena, path, output) ||
            (i && paths[0] && is_same_place(arena, path, paths[0])))
            return error_set(error, ERROR_IO, "'%s' would replace an input or another output; choose another name",
                             path);
    }
    return true;
}

/* Entries that match nothing are normal, so this is no warning. */
static void show_matches(const AotOptions *options, const AotSummary *summary) {
    if (!options->profile_count && options->mode != AOT_PROFILED)
        return;
    fprintf(stderr, "%s: %u of %u %sprofile entries matched", options->output, summary->matched_entries,
            summary->profile_entries, options->profile_count ? "" : "default ");
    if (summary->stale_entries)
        fprintf(stderr, "; the counts of %u were dropped, as their methods have changed", summary->stale_entries);
    fputc('\n', stderr);
}

static void show_summary(const Console *console, const char *output, const AotSummary *summary) {
    if (console->width)
        fprintf(stderr, "%s: %.1f MB in %.1f s; %u methods compiled, %u of them from the cache\n", output,
                (double)summary->output_size / 1e6, console_seconds(console), summary->compiled_methods,
                summary->cached_methods);
}

static bool build(Console *console, Project *project, const Options *options, Error *error) {
    AotOptions aot = options->aot;
    aot.reporter = (AotReporter){.context = console, .progress = show_progress, .warning = show_warning};
    const char *own_path = process_own_path(&project->arena);
    if (!own_path)
        return error_set(error, ERROR_TOOL, "kiln cannot find its own files; check that /proc is mounted");
    aot.library_directory = path_directory(&project->arena, own_path);
    aot.output = choose_output(project, options, error);
    AotSummary summary = {0};
    bool is_built = aot.output && check_further_outputs(project, options, aot.output, error) &&
                    aot_build(project, &aot, &summary, error);
    console_end_phase(console);
    if (is_built) {
        show_matches(&aot, &summary);
        show_summary(console, aot.output, &summary);
    }
    return is_built;
}

static int attempt_build(void *context) {
    const Options *options = context;
    Console console = console_open(true);
    Project project;
    Error error;
    bool is_done = console_open_project(&console, &project, options->project);
    if (is_done && !(is_done = build(&console, &project, options, &error)))
        console_report(&console, SEVERITY_ERROR, options->project.input, NULL, &error);
    project_close(&project);
    return is_done ? EXIT_DONE : EXIT_BAD_INPUT;
}

static void explain(Ending ending, Error *error) {
    if (ending.is_crash)
        error_set(error, ERROR_INTERNAL, "kiln crashed: %s; please report this, with the input", ending.reason);
    else
        error_set(error, ERROR_TOOL, "the build was stopped: %s; if memory ran out, try a lower -j", ending.reason);
}

int command_build(const Options *options) {
    Options supervised = *options;
    AotCrashes *crashes = supervised.aot.crashes = supervisor_share(sizeof *crashes);
    Ending ending;
    Error error;
    while (supervisor_run(attempt_build, &supervised, &ending, &error)) {
        if (!ending.reason)
            return ending.status;
        if (!ending.is_crash || !aot_note_crash(crashes)) {
            explain(ending, &error);
            break;
        }
    }
    Console console = console_open(false);
    console_report(&console, SEVERITY_ERROR, options->project.input, NULL, &error);
    return EXIT_BAD_INPUT;
}
