/* lib/kiln/kiln-build, which `kiln build` and the commands on profiles become. It takes the same arguments. */
#include "cli/commands.h"

static int run(const Options *options) {
    return options->command == COMMAND_BUILD ? command_build(options) : command_profile(options);
}

int main(int count, char **arguments) {
    return commands_main(count, arguments, run);
}
