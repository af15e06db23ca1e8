/* lib/kiln/kiln-build, which `kiln build` becomes. It takes the same arguments. */
#include "cli/commands.h"
#include "cli/console.h"

int main(int count, char **arguments) {
    Arena arena = {0};
    Options options;
    Error error;
    if (!options_parse(&options, &arena, count, arguments, &error))
        return console_report_usage(&error);
    if (options.command != COMMAND_BUILD) {
        error_set(&error, ERROR_ARGUMENT, "this program is only a part of `kiln build`");
        return console_report_usage(&error);
    }
    return command_build(&options);
}
