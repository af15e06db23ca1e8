/* The rows of syntax.h. A new option is one row here, and one in docs/command-line.md. */
#include "cli/syntax.h"
#include "cli/commands.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#define NEEDS_INPUT "an input: a .dll, a project or a .cs file"
#define NEEDS_PROFILE "a profile: a .kprof, an .aotprofile or a .mibc"

// clang-format off
const CommandSyntax syntax_commands[COMMAND_COUNT] = {
    /* Each program brings its own way to run this one; see commands_main. */
    [COMMAND_BUILD] = {"build", "INPUT", NEEDS_INPUT, "write an executable that needs no .NET",
        .examples = {{"build hello.cs", "compile one file into ./hello"},
                     {"build src/Shop -o out/", "compile a project, and put its content beside the executable"},
                     {"build app.dll -Os --trim full", "make it small"},
                     {"build app.dll --profile app.kprof", "optimise for a recorded run"}}},
    [COMMAND_RUN] = {"run", "INPUT", NEEDS_INPUT, "interpret the program at once", command_run, .runs_program = true,
        .examples = {{"run app.dll -- --verbose data.txt", "run it with two arguments"}}},
    [COMMAND_CHECK] = {"check", "INPUT", NEEDS_INPUT, "list invalid IL and unresolved references", command_check,
        .examples = {{"check app.dll", "check a program and its packages, or a library"}}},
    [COMMAND_PROFILE_RECORD] = {"profile record", "INPUT", NEEDS_INPUT,
        "interpret the program, and write a profile of it", command_run, .needs_output = true, .runs_program = true,
        .examples = {{"profile record -o app.kprof app.dll -- data.txt", "record a whole run"},
                     {"profile record -o start.kprof src/Shop --duration 20", "record a server's first 20 seconds"}}},
    /* These three need libzip, which takes too long to load, so they run as `build` does. */
    [COMMAND_PROFILE_SHOW] = {"profile show", "FILE", NEEDS_PROFILE, "print a profile's totals and methods",
        .examples = {{"profile show app.kprof", "list its methods, in the order of their first use"},
                     {"profile show --summary startup.aotprofile", "count them"}}},
    [COMMAND_PROFILE_MERGE] = {"profile merge", "FILE...", NEEDS_PROFILE, "add up profiles of any formats",
        .needs_output = true,
        .examples = {{"profile merge -o all.kprof day.kprof night.kprof", "make one profile of two workloads"},
                     {"profile merge -o all.kprof rare.kprof --weight 10 usual.kprof", "count the second ten times"}}},
    [COMMAND_PROFILE_CONVERT] = {"profile convert", "FILE", NEEDS_PROFILE, "write a profile in another format",
        .needs_output = true,
        .examples = {{"profile convert -o app.mibc app.kprof", "write it for Microsoft's tools"}}},
    [COMMAND_WHY] = {"why", "INPUT NAME", "an input and then a name, such as Console.WriteLine",
        "print the chain that keeps a method or a type", command_why,
        .examples = {{"why app.dll XmlReader", "see what stops --trim full from dropping this type"}}},
    [COMMAND_SIZE] = {"size", "EXECUTABLE", "an executable", "print where an executable's bytes went", command_size,
        .examples = {{"size ./app", "list its size by kind, assembly and namespace"}}},
    [COMMAND_CACHE] = {"cache", "", NULL, "print the cache's folder, size and limit", command_cache,
        .examples = {{"cache", "find the folder that a CI job should keep"}}},
    [COMMAND_CACHE_CLEAR] = {"cache clear", "", NULL, "empty the cache", command_cache,
        .examples = {{"cache clear", "free its space; builds that are running are not harmed"}}},
    [COMMAND_COMPLETION] = {"completion", "bash", "the name of a shell, which is bash",
        "print a script that completes kiln's words", command_completion,
        .examples = {{"completion bash > ~/.local/share/bash-completion/completions/kiln", "install it for yourself"}}},
    [COMMAND_HELP] = {"help", "[COMMAND]", NULL, "print a command's options and examples",
        .examples = {{"help build", "the same as `kiln build --help`"}}},
    [COMMAND_VERSION] = {"version", "", NULL, "print kiln's version", command_version,
        .examples = {{"--version", "the same"}}},
};

const VariableSyntax syntax_variables[] = {
    {"DOTNET_ROOT", "the .NET installation to use (default: that of `dotnet` on PATH)"},
    {"KILN_CACHE_DIR", "the cache of compiled code (default: ~/.cache/kiln)"},
    {"KILN_CACHE_SIZE", "its limit, such as 500M (default: 5G)"},
    {"NO_COLOR", "if not empty, diagnostics have no colour, even on a terminal"},
    {0},
};
// clang-format on

enum { MAX_JOBS = 1024 };

static bool parse_number(const char *text, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool set_runtime(Options *options, const char *value, Error *error) {
    if ((options->project.target = target_find(value)))
        return true;
    Text known = {0};
    for (uint32_t i = 0; target_listed(i); i++)
        text_format(&known, "%s%s", known.size ? ", " : "", target_listed(i)->runtime_identifier);
    error_set(error, ERROR_ARGUMENT, "kiln cannot build for '%s'; its targets are %s", value, text_string(&known));
    text_free(&known);
    return false;
}

static bool set_mode(Options *options, const char *value, Error *error) {
    static const char random[] = "random:";
    AotOptions *aot = &options->aot;
    if (!strcmp(value, "full"))
        aot->mode = AOT_FULL;
    else if (!strcmp(value, "none"))
        aot->mode = AOT_NONE;
    else if (!strcmp(value, "profiled"))
        aot->mode = AOT_PROFILED;
    else if (starts_with(value, random) && parse_number(value + strlen(random), &aot->seed))
        aot->mode = AOT_RANDOM_HALF;
    else
        return error_set(error, ERROR_ARGUMENT, "--aot takes full, profiled, none or random:SEED, not '%s'", value);
    return true;
}

static bool set_trimming(Options *options, const char *value, Error *error) {
    static const char *const levels[] = {[AOT_TRIM_SAFE] = "safe", [AOT_TRIM_FULL] = "full", [AOT_TRIM_NONE] = "none"};
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        if (!strcmp(value, levels[level])) {
            options->aot.trimming = (AotTrimming)level;
            return true;
        }
    }
    return error_set(error, ERROR_ARGUMENT, "--trim takes safe, full or none, not '%s'", value);
}

static bool set_layout(Options *options, const char *value, Error *error) {
    bool is_folder = !strcmp(value, "folder");
    options->project.layout = is_folder ? LAYOUT_FOLDER : LAYOUT_FILE;
    return is_folder || !strcmp(value, "file") ||
           error_set(error, ERROR_ARGUMENT, "--layout takes file or folder, not '%s'", value);
}

static bool set_library(Options *options, const char *value, Error *error) {
    bool is_static = !strcmp(value, "static");
    options->aot.product = is_static ? AOT_STATIC_LIBRARY : AOT_SHARED_LIBRARY;
    options->project.wants_library = true;
    return is_static || !strcmp(value, "shared") ||
           error_set(error, ERROR_ARGUMENT, "--lib takes shared or static, not '%s'", value);
}

static bool set_optimisation(Options *options, const char *value, Error *error) {
    static const char *const levels[] = {
        [AOT_OPTIMISE_SPEED] = "2", [AOT_OPTIMISE_SIZE] = "s", [AOT_OPTIMISE_NOTHING] = "0"};
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        if (!strcmp(value, levels[level])) {
            options->aot.optimisation = (AotOptimisation)level;
            options->asks_for_optimising = level != AOT_OPTIMISE_NOTHING;
            return true;
        }
    }
    return error_set(error, ERROR_ARGUMENT, "there is no -O%s; use -O2, -Os or -O0", value);
}

static bool set_jobs(Options *options, const char *value, Error *error) {
    uint64_t jobs;
    if (!parse_number(value, &jobs) || jobs < 1 || jobs > MAX_JOBS)
        return error_set(error, ERROR_ARGUMENT, "-j takes a number from 1 to %d, not '%s'", MAX_JOBS, value);
    options->aot.jobs = (uint32_t)jobs;
    return true;
}

static bool set_duration(Options *options, const char *value, Error *error) {
    return recorder_parse_duration(value, &options->recording.duration) ||
           error_set(error, ERROR_ARGUMENT, "--duration takes a number of seconds, not '%s'", value);
}

static bool add_weight(Options *options, const char *value, Error *error) {
    char *end;
    double factor = strtod(value, &end);
    if (*end || !(factor > 0) || isinf(factor))
        return error_set(error, ERROR_ARGUMENT, "--weight takes a number above 0, not '%s'", value);
    ARRAY_PUSH(NULL, &options->profile.weights, (ProfileWeight){options->operand_count, factor});
    return true;
}

static bool set_profile_format(Options *options, const char *value, Error *error) {
    options->profile.has_format = true;
    for (options->profile.format = 0; options->profile.format <= PROFILE_FORMAT_MIBC; options->profile.format++)
        if (!strcmp(value, profile_format_name(options->profile.format)))
            return true;
    return error_set(error, ERROR_ARGUMENT, "--format takes kiln, aotprofile or mibc, not '%s'", value);
}

static bool check_property(UNUSED Options *options, const char *value, Error *error) {
    return (*value != '=' && strchr(value, '=')) ||
           error_set(error, ERROR_ARGUMENT, "-p: takes NAME=VALUE, not '%s'", value);
}

enum {
    FOR_BUILD = 1 << COMMAND_BUILD,
    FOR_RECORD = 1 << COMMAND_PROFILE_RECORD,
    FOR_SHOW = 1 << COMMAND_PROFILE_SHOW,
    FOR_MERGE = 1 << COMMAND_PROFILE_MERGE,
    FOR_REWRITING = FOR_MERGE | 1 << COMMAND_PROFILE_CONVERT,
    FOR_PROJECTS = FOR_BUILD | FOR_RECORD | 1 << COMMAND_RUN | 1 << COMMAND_CHECK | 1 << COMMAND_WHY,
    FOR_ALL = INT32_MAX,
};

#define SETS(member) .action = OPTION_SETS, .field = offsetof(Options, member)
#define CLEARS(member) .action = OPTION_CLEARS, .field = offsetof(Options, member)
#define STORES(member) .action = OPTION_STORES, .field = offsetof(Options, member)
#define APPENDS(list, count) \
    .action = OPTION_APPENDS, .field = offsetof(Options, list), .count_field = offsetof(Options, count)
#define CALLS(function) .action = OPTION_CALLS, .apply = (function)

/* In the order of the help. Rows for different commands may share a name. */
// clang-format off
const OptionSyntax syntax_options[] = {
    {"-o", "FILE", FOR_BUILD, "the executable, or a folder for it (default: the assembly's name)", STORES(output)},
    {"-o", "FILE", FOR_RECORD | FOR_REWRITING, "the profile to write", STORES(output)},
    {"-r", "RID", FOR_BUILD, "the target (default: this machine)", CALLS(set_runtime)},
    {"--aot", "full|profiled|none", FOR_BUILD,
        "compile all that is reachable (default), the methods of the profiles or of a default one, or nothing; the "
        "executable interprets the rest", CALLS(set_mode)},
    {"--profile", "FILE", FOR_BUILD, "optimise by this .kprof, .aotprofile or .mibc",
        APPENDS(aot.profiles, aot.profile_count)},
    {"--instrument", NULL, FOR_BUILD, "the executable records a profile, in the file that KILN_PROFILE_OUTPUT names",
        SETS(aot.instruments)},
    {"-O", "2|s|0", FOR_BUILD, "optimise for speed (default), for size, or not at all", CALLS(set_optimisation),
        .is_joined = true, .property = "KilnOptimization"},
    {"--static", NULL, FOR_BUILD, "a Linux executable that needs no shared library, and can load none", SETS(aot.links_statically)},
    {"--sysroot", "DIR", FOR_BUILD, "link against the C library under this folder, to run on an older Linux", STORES(aot.sysroot)},
    {"--cpu", "NAME", FOR_BUILD,
        "the oldest processor to run on: x86-64, x86-64-v2, x86-64-v3 (default), x86-64-v4 or native; for arm64, "
        "armv8-a (default) or armv8.1-a", STORES(aot.cpu)},
    {"--trim", "safe|full|none", FOR_BUILD,
        "embed the framework assemblies that the program leads to (default), only their reachable types and members, "
        "or the whole framework", CALLS(set_trimming)},
    {"--keep", "ASSEMBLY", FOR_BUILD, "embed this one too, and whole",
        APPENDS(aot.kept_assemblies, aot.kept_assembly_count)},
    {"--keep-descriptor", "FILE", FOR_BUILD, "with --trim full, keep what this ILLink descriptor lists",
        APPENDS(project.descriptors, project.descriptor_count)},
    {"--no-interpreter", NULL, FOR_BUILD, "drop the IL, and list what might then be missing", SETS(aot.drops_il)},
    {"--layout", "file|folder", FOR_BUILD,
        "beside the executable, put only content and native libraries (default), or the application's whole folder, "
        "for a program that opens its own assemblies", CALLS(set_layout)},
    {"--lib", "shared|static", FOR_BUILD,
        "write a library and its C header, of the methods with [UnmanagedCallersOnly(EntryPoint = ...)]",
        CALLS(set_library)},
    {"--link", "FILE", FOR_BUILD, "bind P/Invokes to this static library",
        APPENDS(aot.linked_archives, aot.linked_archive_count)},
    {"-g", NULL, FOR_BUILD,
        "add debug information, for gdb and perf; without -O2, -Os or a profile, the application's own code is not "
        "optimised", SETS(aot.debug_information), .property = "KilnDebug"},
    {"--split-symbols", "DIR", FOR_BUILD, "put debug information in this folder, by build ID, and none in the output",
        STORES(aot.symbols_directory)},
    {"--report", "FILE", FOR_BUILD, "also write an HTML page of sizes, of what is compiled, and of profile coverage",
        STORES(aot.report)},
    {"--notices", "FILE", FOR_BUILD, "also write the licences of the third-party software in the output",
        STORES(aot.notices)},
    {"-j", "N", FOR_BUILD, "processes that generate code (default: one for each core)", CALLS(set_jobs),
        .property = "KilnJobs"},
    {"--no-cache", NULL, FOR_BUILD, "neither read nor write the cache of compiled code", CLEARS(aot.use_cache)},
    {"--duration", "SECONDS", FOR_RECORD, "stop recording after this long; the program runs on", CALLS(set_duration)},
    {"--stop-at", "METHOD", FOR_RECORD, "stop recording when this method is entered, as in Server.Run",
        STORES(recording.stop_at)},
    {"--summary", NULL, FOR_SHOW, "print only the totals", SETS(profile.shows_only_summary)},
    {"--counts", NULL, FOR_SHOW, "also print each method's blocks, edges and targets", SETS(profile.shows_counts)},
    {"--weight", "N", FOR_MERGE, "multiply the counts of the files after it, up to the next weight", CALLS(add_weight)},
    {"--no-counts", NULL, FOR_REWRITING, "keep only the methods and their order", SETS(profile.drops_counts)},
    {"--format", "kiln|aotprofile|mibc", FOR_REWRITING,
        "of the output (default: the one that its extension names, or else kiln's)", CALLS(set_profile_format)},
    {"-c", "CONFIGURATION", FOR_PROJECTS, "for an input that the .NET SDK builds first (default: Release)",
        STORES(project.configuration)},
    {"-p:", "NAME=VALUE", FOR_PROJECTS, "an MSBuild property for that build",
        APPENDS(project.properties, project.property_count), .apply = check_property, .is_joined = true},
    {"--help", NULL, FOR_ALL, "print the command's options and examples", SETS(asks_for_help)},
    {"-h", NULL, FOR_ALL, "the same", SETS(asks_for_help)},
    {0},
};
// clang-format on

bool syntax_check_combination(const Options *options, Error *error) {
    const ProfileOptions *profile = &options->profile;
    if (profile->weights.count && ARRAY_LAST(&profile->weights).first_operand == options->operand_count)
        return error_set(error, ERROR_ARGUMENT, "--weight goes before the files that it is for");
    if (profile->shows_only_summary && profile->shows_counts)
        return error_set(error, ERROR_ARGUMENT, "--summary leaves out what --counts would print");
    const AotOptions *aot = &options->aot;
    if (aot->symbols_directory && aot->product == AOT_STATIC_LIBRARY)
        return error_set(error, ERROR_ARGUMENT, "a static library has no build ID for --split-symbols; use -g");
    if (aot->drops_il && aot->mode == AOT_NONE)
        return error_set(error, ERROR_ARGUMENT, "--no-interpreter leaves nothing to run with --aot none");
    if (aot->drops_il && aot->mode == AOT_PROFILED)
        return error_set(error, ERROR_ARGUMENT, "--aot profiled needs the interpreter for what the profile lacks");
    if (aot->drops_il && aot->instruments)
        return error_set(error, ERROR_ARGUMENT, "--instrument needs the IL, which --no-interpreter drops");
    return true;
}

void syntax_add_implied(Options *options) {
    AotOptions *aot = &options->aot;
    aot->keeps_variables = aot->debug_information && !options->asks_for_optimising && !aot->profile_count;
    aot->debug_information |= aot->symbols_directory != NULL;
    /* In Release, the language's own compiler removes variables. */
    if (aot->keeps_variables && !options->project.configuration)
        options->project.configuration = "Debug";
}
