#include "cli/options.h"

#include "platform/memory.h"
#include "support/text.h"
#include "types/target.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

const char options_help[] =
    "kiln compiles .NET 10 programs into native executables.\n"
    "\n"
    "usage: kiln build INPUT [OPTIONS]           write an executable that needs no .NET\n"
    "       kiln run INPUT [OPTIONS] [-- ARGS]   interpret the program at once\n"
    "       kiln check INPUT [OPTIONS]           list invalid IL and unresolved references\n"
    "       kiln why INPUT NAME [OPTIONS]        print the chain that keeps a method or a type\n"
    "       kiln size EXECUTABLE                 print where its bytes went\n"
    "       kiln profile record -o FILE INPUT [OPTIONS] [-- ARGS]\n"
    "                                            interpret the program, and write a profile of it\n"
    "       kiln help | version\n"
    "\n"
    "INPUT is a .dll, a .csproj or .fsproj, a project's folder, or a single .cs file.\n"
    "\n"
    "Options of build:\n"
    "  -o FILE            the executable, or a folder for it (default: the assembly's name)\n"
    "  -r RID             the target (default and only one: linux-x64)\n"
    "  --aot full         compile all that is reachable (default)\n"
    "  --aot profiled     compile the methods of the profiles, or of a default one; interpret the rest\n"
    "  --aot none         compile nothing; the executable interprets\n"
    "  --aot random:SEED  compile a random half, to test kiln\n"
    "  --profile FILE     optimise by this .kprof, .aotprofile or .mibc; repeatable\n"
    "  -O2 | -Os | -O0    optimise for speed (default), for size, or not at all\n"
    "  --trim safe|none   embed the framework assemblies that the program leads to (default), or all\n"
    "  --trim full        also drop the types and members that are not reachable\n"
    "  --keep ASSEMBLY    embed this one too, and whole; repeatable\n"
    "  --no-interpreter   drop the IL, and list what might then be missing\n"
    "  --layout file      copy only content and native libraries beside the executable (default)\n"
    "  --layout folder    copy the application's whole folder, for a program that opens its own assemblies\n"
    "  --instrument       the executable records a profile, in the file that KILN_PROFILE_OUTPUT names\n"
    "  -g                 keep the methods' symbols, for gdb and perf\n"
    "  --cpu NAME         the oldest processor to run on: x86-64, x86-64-v2, -v3 (default), -v4 or native\n"
    "  -j N               processes that generate code (default: one for each core)\n"
    "  --no-cache         neither read nor write the cache of compiled code\n"
    "\n"
    "Options of profile record; the program runs on after either:\n"
    "  --duration SECONDS stop recording after this long\n"
    "  --stop-at METHOD   stop recording when this method is entered, as in Server.Run\n"
    "\n"
    "Options for an INPUT that the .NET SDK builds first:\n"
    "  -c CONFIGURATION   (default: Release)\n"
    "  -p:NAME=VALUE      an MSBuild property; repeatable\n"
    "\n"
    "Environment:\n"
    "  DOTNET_ROOT        the .NET installation to use (default: that of `dotnet` on PATH)\n"
    "  KILN_CACHE_DIR     the cache (default: ~/.cache/kiln)\n"
    "\n"
    "Exit status: 0 done, 1 bad input or failed build, 2 bad usage; `run` gives the program's own.\n";

enum { MAX_JOBS = 1024 };

typedef struct Parser {
    Options *options;
    const char **properties;
    const char **kept_assemblies;
    const char **profiles;
    Error *error;
} Parser;

static bool parse_number(const char *text, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool set_output(Parser *parser, const char *value) {
    Options *options = parser->options;
    *(options->command == COMMAND_PROFILE_RECORD ? &options->recording.output : &options->aot.output) = value;
    return true;
}

static bool set_runtime(Parser *parser, const char *value) {
    if ((parser->options->project.target = target_find(value)))
        return true;
    Text known = {0};
    for (uint32_t i = 0; target_listed(i); i++)
        if (target_listed(i)->is_offered)
            text_format(&known, "%s%s", known.size ? ", " : "", target_listed(i)->runtime_identifier);
    error_set(parser->error, ERROR_ARGUMENT, "kiln cannot build for '%s'; its targets are %s", value,
              text_string(&known));
    text_free(&known);
    return false;
}

static bool set_mode(Parser *parser, const char *value) {
    static const char random[] = "random:";
    AotOptions *aot = &parser->options->aot;
    if (!strcmp(value, "full"))
        aot->mode = AOT_FULL;
    else if (!strcmp(value, "none"))
        aot->mode = AOT_NONE;
    else if (!strncmp(value, random, strlen(random)) && parse_number(value + strlen(random), &aot->seed))
        aot->mode = AOT_RANDOM_HALF;
    else if (!strcmp(value, "profiled"))
        aot->mode = AOT_PROFILED;
    else
        return error_set(parser->error, ERROR_ARGUMENT, "--aot takes full, profiled, none or random:SEED, not '%s'",
                         value);
    return true;
}

static bool set_trimming(Parser *parser, const char *value) {
    static const char *const levels[] = {[AOT_TRIM_SAFE] = "safe", [AOT_TRIM_FULL] = "full", [AOT_TRIM_NONE] = "none"};
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        if (!strcmp(value, levels[level])) {
            parser->options->aot.trimming = (AotTrimming)level;
            return true;
        }
    }
    return error_set(parser->error, ERROR_ARGUMENT, "--trim takes safe, full or none, not '%s'", value);
}

static bool drop_il(Parser *parser, UNUSED const char *value) {
    parser->options->aot.drops_il = true;
    return true;
}

static bool keep_assembly(Parser *parser, const char *value) {
    parser->kept_assemblies[parser->options->aot.kept_assembly_count++] = value;
    return true;
}

static bool set_layout(Parser *parser, const char *value) {
    bool is_folder = !strcmp(value, "folder");
    parser->options->project.layout = is_folder ? LAYOUT_FOLDER : LAYOUT_FILE;
    return is_folder || !strcmp(value, "file") ||
           error_set(parser->error, ERROR_ARGUMENT, "--layout takes file or folder, not '%s'", value);
}

static bool add_profile(Parser *parser, const char *value) {
    parser->profiles[parser->options->aot.profile_count++] = value;
    return true;
}

static bool set_optimisation(Parser *parser, const char *value) {
    static const char *const levels[] = {
        [AOT_OPTIMISE_SPEED] = "2", [AOT_OPTIMISE_SIZE] = "s", [AOT_OPTIMISE_NOTHING] = "0"};
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        if (!strcmp(value, levels[level])) {
            parser->options->aot.optimisation = (AotOptimisation)level;
            return true;
        }
    }
    return error_set(parser->error, ERROR_ARGUMENT, "there is no -O%s; use -O2, -Os or -O0", value);
}

static bool set_cpu(Parser *parser, const char *value) {
    parser->options->aot.cpu = value;
    return true;
}

static bool set_jobs(Parser *parser, const char *value) {
    uint64_t jobs;
    if (!parse_number(value, &jobs) || jobs < 1 || jobs > MAX_JOBS)
        return error_set(parser->error, ERROR_ARGUMENT, "-j takes a number from 1 to %d, not '%s'", MAX_JOBS, value);
    parser->options->aot.jobs = (uint32_t)jobs;
    return true;
}

static bool set_debug_information(Parser *parser, UNUSED const char *value) {
    parser->options->aot.debug_information = true;
    return true;
}

static bool set_no_cache(Parser *parser, UNUSED const char *value) {
    parser->options->aot.use_cache = false;
    return true;
}

static bool set_instrumentation(Parser *parser, UNUSED const char *value) {
    parser->options->aot.instruments = true;
    return true;
}

static bool set_duration(Parser *parser, const char *value) {
    return recorder_parse_duration(value, &parser->options->recording.duration) ||
           error_set(parser->error, ERROR_ARGUMENT, "--duration takes a number of seconds, not '%s'", value);
}

static bool set_last_method(Parser *parser, const char *value) {
    parser->options->recording.stop_at = value;
    return true;
}

static bool set_configuration(Parser *parser, const char *value) {
    parser->options->project.configuration = value;
    return true;
}

static bool add_property(Parser *parser, const char *value) {
    if (*value == '=' || !strchr(value, '='))
        return error_set(parser->error, ERROR_ARGUMENT, "-p: takes NAME=VALUE, not '%s'", value);
    parser->properties[parser->options->project.property_count++] = value;
    return true;
}

static bool ask_for_help(Parser *parser, UNUSED const char *value) {
    parser->options->command = COMMAND_HELP;
    return true;
}

typedef enum ValueForm {
    VALUE_NONE,
    VALUE_JOINED,   /* -O2 */
    VALUE_SEPARATE, /* -j 2, -j2, --cpu NAME or --cpu=NAME */
} ValueForm;

enum { FOR_BUILD = 1 << COMMAND_BUILD, FOR_RECORD = 1 << COMMAND_PROFILE_RECORD, FOR_ALL = INT32_MAX };

typedef struct Option {
    const char *name;
    bool (*apply)(Parser *parser, const char *value);
    ValueForm form;
    uint32_t commands; /* a bit for each Command that takes it */
} Option;

static const Option known_options[] = {
    {"-o", set_output, VALUE_SEPARATE, FOR_BUILD | FOR_RECORD},
    {"-r", set_runtime, VALUE_SEPARATE, FOR_BUILD},
    {"--aot", set_mode, VALUE_SEPARATE, FOR_BUILD},
    {"-O", set_optimisation, VALUE_JOINED, FOR_BUILD},
    {"--cpu", set_cpu, VALUE_SEPARATE, FOR_BUILD},
    {"-j", set_jobs, VALUE_SEPARATE, FOR_BUILD},
    {"--no-cache", set_no_cache, VALUE_NONE, FOR_BUILD},
    {"-c", set_configuration, VALUE_SEPARATE, FOR_ALL},
    {"-p:", add_property, VALUE_JOINED, FOR_ALL},
    {"-h", ask_for_help, VALUE_NONE, FOR_ALL},
    {"--help", ask_for_help, VALUE_NONE, FOR_ALL},
    {"--trim", set_trimming, VALUE_SEPARATE, FOR_BUILD},
    {"--keep", keep_assembly, VALUE_SEPARATE, FOR_BUILD},
    {"--profile", add_profile, VALUE_SEPARATE, FOR_BUILD},
    {"-g", set_debug_information, VALUE_NONE, FOR_BUILD},
    {"--no-interpreter", drop_il, VALUE_NONE, FOR_BUILD},
    {"--layout", set_layout, VALUE_SEPARATE, FOR_BUILD},
    {"--instrument", set_instrumentation, VALUE_NONE, FOR_BUILD},
    {"--duration", set_duration, VALUE_SEPARATE, FOR_RECORD},
    {"--stop-at", set_last_method, VALUE_SEPARATE, FOR_RECORD},
};

/* A name is one word or two. */
static const struct {
    const char *name;
    Command command;
} known_commands[] = {
    {"build", COMMAND_BUILD},
    {"run", COMMAND_RUN},
    {"check", COMMAND_CHECK},
    {"help", COMMAND_HELP},
    {"--help", COMMAND_HELP},
    {"-h", COMMAND_HELP},
    {"version", COMMAND_VERSION},
    {"--version", COMMAND_VERSION},
    {"why", COMMAND_WHY},
    {"size", COMMAND_SIZE},
    {"profile record", COMMAND_PROFILE_RECORD},
};

/* Spellings that are set aside for features that kiln does not have. */
static const char *const reserved_words[] = {
    "--lib",
    "--link",
    "--static",
    "--sysroot",
};

static bool reject(const char *kind, const char *word, Error *error) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < COUNT_OF(reserved_words); i++) {
        if (strlen(reserved_words[i]) == length && !strncmp(word, reserved_words[i], length))
            return error_set(error, ERROR_ARGUMENT, "the %s '%s' is not implemented", kind, reserved_words[i]);
    }
    return error_set(error, ERROR_ARGUMENT, "there is no %s '%s'", kind, word);
}

static bool reject_elsewhere(const Option *option, Error *error) {
    Text takers = {0};
    for (size_t i = 0; i < COUNT_OF(known_commands); i++) {
        if (option->commands >> known_commands[i].command & 1)
            text_format(&takers, "%s`kiln %s`", takers.size ? " and " : "", known_commands[i].name);
    }
    error_set(error, ERROR_ARGUMENT, "%s is an option of %s only", option->name, text_string(&takers));
    text_free(&takers);
    return false;
}

/* What follows the option's name in `word`; NULL when the word is not this option. */
static const char *match(const Option *option, const char *word) {
    size_t length = strlen(option->name);
    if (strncmp(word, option->name, length) != 0)
        return NULL;
    const char *rest = word + length;
    if (!*rest)
        return rest;
    if (option->form == VALUE_NONE)
        return NULL;
    if (option->name[1] != '-')
        return rest;
    return rest[0] == '=' && rest[1] ? rest + 1 : NULL;
}

/* Steps `next` past the option and its value. The list ends with NULL. */
static bool parse_option(Parser *parser, char *const **next) {
    const char *word = *(*next)++;
    for (const Option *option = known_options; option < known_options + COUNT_OF(known_options); option++) {
        const char *value = match(option, word);
        if (!value)
            continue;
        if (!(option->commands >> parser->options->command & 1))
            return reject_elsewhere(option, parser->error);
        if (option->form == VALUE_SEPARATE && !*value && **next)
            value = *(*next)++;
        if (option->form != VALUE_NONE && !*value)
            return error_set(parser->error, ERROR_ARGUMENT, "%s needs a value", option->name);
        return option->apply(parser, value);
    }
    return reject("option", word, parser->error);
}

/* Returns the command's name, or NULL. Steps `next` past it. */
static const char *parse_command(char *const **next, Command *out, Error *error) {
    const char *first = (*next)[0], *second = (*next)[1];
    Text choices = {0};
    for (size_t i = 0; i < COUNT_OF(known_commands); i++) {
        const char *name = known_commands[i].name;
        size_t length = strcspn(name, " ");
        if (strlen(first) != length || strncmp(first, name, length) != 0)
            continue;
        if (!name[length] || (second && !strcmp(second, name + length + 1))) {
            text_free(&choices);
            *next += name[length] ? 2 : 1;
            *out = known_commands[i].command;
            return name;
        }
        text_format(&choices, "%s%s", choices.size ? "," : "", name + length);
    }
    if (choices.size)
        error_set(error, ERROR_ARGUMENT, "`kiln %s` goes on with one of:%s", first, text_string(&choices));
    else
        reject("command", first, error);
    text_free(&choices);
    return NULL;
}

static bool runs_program(Command command) {
    return command == COMMAND_RUN || command == COMMAND_PROFILE_RECORD;
}

static bool takes_input(Command command) {
    return command != COMMAND_HELP && command != COMMAND_VERSION;
}

static bool set_input(Options *options, const char *word, Error *error) {
    if (options->project.input && options->command == COMMAND_WHY && !options->member) {
        options->member = word;
        return true;
    }
    if (options->project.input) {
        const char *hint = runs_program(options->command) ? "; the program's own arguments go after --" : "";
        return error_set(error, ERROR_ARGUMENT, "'%s' is a second input%s", word, hint);
    }
    options->project.input = word;
    return true;
}

bool options_parse(Options *options, Arena *arena, int count, char *const *arguments, Error *error) {
    Parser parser = {.options = options,
                     .properties = ARENA_ARRAY(arena, const char *, count),
                     .profiles = ARENA_ARRAY(arena, const char *, count),
                     .kept_assemblies = ARENA_ARRAY(arena, const char *, count),
                     .error = error};
    *options = (Options){.project.properties = parser.properties,
                         .aot = {.use_cache = true,
                                 .profiles = parser.profiles,
                                 .kept_assemblies = parser.kept_assemblies,
                                 .jobs = limits_processor_count()},
                         .arguments = arguments + count};
    if (count < 2)
        return error_set(error, ERROR_ARGUMENT, "a command is needed: build, run or check");
    char *const *next = arguments + 1;
    const char *command = parse_command(&next, &options->command, error);
    if (!command)
        return false;
    while (*next && takes_input(options->command)) {
        if (!strcmp(*next, "--") && runs_program(options->command)) {
            options->arguments = next + 1;
            options->argument_count = (int)(arguments + count - options->arguments);
            break;
        }
        if (!(**next == '-' ? parse_option(&parser, &next) : set_input(options, *next++, error)))
            return false;
    }
    if (options->command == COMMAND_WHY && !options->member)
        return error_set(error, ERROR_ARGUMENT, "`kiln why` needs an input and then a name, such as Console.WriteLine");
    if (options->command == COMMAND_SIZE && !options->project.input)
        return error_set(error, ERROR_ARGUMENT, "`kiln size` needs an executable");
    if (options->aot.drops_il && options->aot.mode == AOT_NONE)
        return error_set(error, ERROR_ARGUMENT, "--no-interpreter leaves nothing to run with --aot none");
    if (options->aot.drops_il && options->aot.mode == AOT_PROFILED)
        return error_set(error, ERROR_ARGUMENT, "--aot profiled needs the interpreter for what the profile lacks");
    if (options->aot.drops_il && options->aot.instruments)
        return error_set(error, ERROR_ARGUMENT, "--instrument needs the IL, which --no-interpreter drops");
    if (options->command == COMMAND_PROFILE_RECORD && !options->recording.output)
        return error_set(error, ERROR_ARGUMENT, "`kiln profile record` needs -o and a file for the profile");
    options->project.accepts_library = options->command == COMMAND_CHECK;
    return options->project.input || !takes_input(options->command) ||
           error_set(error, ERROR_ARGUMENT, "`kiln %s` needs an input: a .dll, a project or a .cs file", command);
}
