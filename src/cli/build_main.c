/* lib/kiln/kiln-build, which `kiln build` becomes. It takes the same arguments. */
#include "cli/commands.h"

int main(int count, char **arguments) {
    return commands_main(count, arguments, command_build);
}
