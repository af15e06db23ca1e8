/* bin/kiln. Loading LLVM takes longer than a short `kiln run`, so `kiln build` is a program of its own. */
#include "cli/commands.h"
#include "cli/console.h"
#include "platform/file.h"
#include "platform/process.h"
#include "types/target.h"

#include <stdio.h>

#define KILN_VERSION "0.1.0"

static int become_builder(Arena *arena, char **arguments) {
    const char *own_path = process_own_path(arena);
    arguments[0] =
        arena_format(arena, "%s/../lib/kiln/kiln-build", path_directory(arena, own_path ? own_path : arguments[0]));
    Error error;
    process_replace((const char *const *)arguments, &error);
    error_set_detail(&error, "keep kiln's bin and lib folders side by side, and link to bin/kiln rather than copy it");
    Console console = console_open(false);
    console_report(&console, SEVERITY_ERROR, "kiln", NULL, &error);
    return EXIT_BAD_INPUT;
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Options options;
    Error error;
    if (!options_parse(&options, &arena, count, arguments, &error))
        return console_report_usage(&error);
    switch (options.command) {
    case COMMAND_BUILD:
        return become_builder(&arena, arguments);
    case COMMAND_RUN:
    case COMMAND_PROFILE_RECORD:
        return command_run(&options);
    case COMMAND_CHECK:
        return command_check(&options);
    case COMMAND_WHY:
        return command_why(&options);
    case COMMAND_SIZE:
        return command_size(&options);
    case COMMAND_HELP:
        fputs(options_help, stdout);
        return EXIT_DONE;
    case COMMAND_VERSION:
        printf("kiln " KILN_VERSION " (%s, LLVM %d)\n", target_current()->runtime_identifier, KILN_LLVM_VERSION);
        return EXIT_DONE;
    }
    UNREACHABLE();
}
