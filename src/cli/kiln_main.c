/* bin/kiln. Loading LLVM takes longer than a short `kiln run`, so `kiln build` is a program of its own. */
#include "cli/commands.h"
#include "cli/console.h"
#include "platform/file.h"
#include "platform/process.h"

static int become_builder(const Options *options) {
    Arena arena = {0};
    const char *own_path = process_own_path(&arena);
    const char *folder = path_directory(&arena, own_path ? own_path : options->command_line[0]);
    Names arguments = {0};
    ARRAY_PUSH(&arena, &arguments, path_join(&arena, folder, "../lib/kiln/kiln-build"));
    for (char *const *word = options->command_line + 1; ARRAY_LAST(&arguments); word++)
        ARRAY_PUSH(&arena, &arguments, *word);
    Error error;
    process_replace(arguments.items, &error);
    error_set_detail(&error, "keep kiln's bin and lib folders side by side, and link to bin/kiln rather than copy it");
    Console console = console_open(false);
    console_report(&console, SEVERITY_ERROR, "kiln", NULL, &error);
    arena_free(&arena);
    return EXIT_BAD_INPUT;
}

int main(int count, char **arguments) {
    return commands_main(count, arguments, become_builder);
}
