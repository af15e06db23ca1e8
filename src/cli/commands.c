#include "cli/commands.h"

#include "cli/console.h"
#include "cli/help.h"

int commands_main(int count, char **arguments, int (*build)(const Options *options)) {
    static Arena arena; /* lasts as long as the process */
    Options options;
    Error error;
    if (!options_parse(&options, &arena, count, arguments, &error))
        return console_report_usage(&error, options.command);
    if (options.asks_for_help) {
        help_print(options.command);
        return EXIT_DONE;
    }
    const CommandSyntax *command = &syntax_commands[options.command];
    return command->run ? command->run(&options) : build(&options);
}
