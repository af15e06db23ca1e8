/* The command line, parsed. */
#pragma once

#include "aot/aot.h"
#include "project/profile_file.h"
#include "runtime/recorder.h"

enum { EXIT_DONE = 0, EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

/* In the order of the help. */
typedef enum Command {
    COMMAND_BUILD,
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_PROFILE_RECORD,
    COMMAND_PROFILE_SHOW,
    COMMAND_PROFILE_MERGE,
    COMMAND_PROFILE_CONVERT,
    COMMAND_WHY,
    COMMAND_SIZE,
    COMMAND_CACHE,
    COMMAND_CACHE_CLEAR,
    COMMAND_COMPLETION,
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_COUNT
} Command;

/* Holds from one operand up to the next weight. */
typedef struct ProfileWeight {
    uint32_t first_operand;
    double factor;
} ProfileWeight;

/* For `profile show`, `merge` and `convert`. */
typedef struct ProfileOptions {
    bool shows_only_summary;
    bool shows_counts;
    bool drops_counts;
    bool has_format; /* otherwise the output's extension decides */
    ProfileFormat format;
    ARRAY(ProfileWeight) weights; /* on the C heap */
} ProfileOptions;

/* Strings point into the arguments. */
typedef struct Options {
    Command command;
    bool asks_for_optimising; /* by -O2 or -Os */
    bool asks_for_help;       /* about the command, which is then not run */
    const char **operands;    /* the words that are not options; the first is also the project's input */
    uint32_t operand_count;
    const char *output; /* -o, or NULL */
    ProjectOptions project;
    ProfileOptions profile;
    AotOptions aot;      /* `output` may be NULL; the folder and the reporter are not filled in */
    Recording recording; /* has an output only for `profile record` */
    int argument_count;  /* the program's own, for `run` */
    char *const *arguments;
    char *const *command_line; /* all of it, ending with NULL */
} Options;

/* `arguments` starts with the name of this program. Fails on bad usage, and then `command` says whose help to read. */
MUST_USE bool options_parse(Options *options, Arena *arena, int count, char *const *arguments, Error *error);
