/* The command line, parsed. */
#pragma once

#include "aot/aot.h"
#include "runtime/recorder.h"

enum { EXIT_DONE = 0, EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

typedef enum Command {
    COMMAND_BUILD,
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_WHY,
    COMMAND_SIZE,
    COMMAND_PROFILE_RECORD,
    COMMAND_HELP,
    COMMAND_VERSION
} Command;

/* Strings point into the arguments. */
typedef struct Options {
    Command command;
    ProjectOptions project;
    AotOptions aot;      /* `output` may be NULL; the folder and the reporter are not filled in */
    const char *member;  /* what `why` asks about */
    Recording recording; /* has an output only for `profile record` */
    int argument_count;  /* the program's own, for `run` */
    char *const *arguments;
} Options;

/* `arguments` starts with the name of this program. Fails on bad usage. */
MUST_USE bool options_parse(Options *options, Arena *arena, int count, char *const *arguments, Error *error);
extern const char options_help[];
