/* Describes the rows of syntax.h to people. */
#pragma once

#include "cli/syntax.h"

/* On standard output. COMMAND_HELP gives the list of commands. */
void help_print(Command command);

/* These live in `arena`: "kiln why INPUT NAME [OPTIONS]", "--trim safe|full|none", and all of an option's help. */
const char *help_synopsis(Arena *arena, Command command);
const char *help_spelling(Arena *arena, const OptionSyntax *option);
const char *help_description(Arena *arena, const OptionSyntax *option);
/* The MSBuild property or item that stands for an option, as KilnNoCache for --no-cache; NULL if there is none. */
const char *help_property(Arena *arena, const OptionSyntax *option);
