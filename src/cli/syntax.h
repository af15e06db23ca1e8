/* The commands and options that kiln has. The parser, the help, the manual page, bash's completion and the MSBuild
 * properties are all made from these rows. */
#pragma once

#include "cli/options.h"

#define KILN_VERSION "0.1.0"
#define KILN_SUMMARY "compiles .NET 10 programs into native executables"

enum { MOST_EXAMPLES = 6 };

typedef struct Example {
    const char *words; /* after "kiln " */
    const char *purpose;
} Example;

typedef struct CommandSyntax {
    const char *name; /* one word or two */
    /* As the help shows them. A word in brackets may be left out, and one that ends in "..." repeated. */
    const char *operands;
    const char *needs; /* completes "`kiln NAME` needs ..." when there are too few of those */
    const char *summary;
    int (*run)(const Options *options);
    bool needs_output; /* -o */
    bool runs_program; /* whose arguments follow "--" */
    Example examples[MOST_EXAMPLES];
} CommandSyntax;

typedef enum OptionAction {
    OPTION_SETS,    /* a bool */
    OPTION_CLEARS,  /* a bool */
    OPTION_STORES,  /* a string */
    OPTION_APPENDS, /* to a list of strings with a uint32_t count, so it is repeatable */
    OPTION_CALLS,
} OptionAction;

typedef struct OptionSyntax {
    const char *name;
    /* As the help shows it; NULL if it takes none. Choices are written "a|b". Completion knows FILE, DIR and RID. */
    const char *value;
    uint32_t commands; /* a bit for each Command that takes it */
    const char *help;
    OptionAction action;
    size_t field; /* offsets into Options */
    size_t count_field;
    bool (*apply)(Options *options, const char *value, Error *error);
    bool is_joined;       /* -O2; the others take -j 2, -j2, --cpu NAME and --cpu=NAME */
    const char *property; /* MSBuild's, for a short option of `build`; a long one's is made from its name */
} OptionSyntax;

typedef struct VariableSyntax {
    const char *name;
    const char *help;
} VariableSyntax;

extern const CommandSyntax syntax_commands[COMMAND_COUNT];
/* These end with a row that has no name. */
extern const OptionSyntax syntax_options[];
extern const VariableSyntax syntax_variables[];

#define SYNTAX_INPUT "INPUT is a .dll, a .csproj or .fsproj, a project's folder, or a single .cs file."
#define SYNTAX_EXIT_STATUS "0 done, 1 bad input or failed build, 2 bad usage; `run` gives the program's own."

static inline bool syntax_takes(Command command, const OptionSyntax *option) {
    return option->commands >> command & 1;
}

/* The rules that concern several options at once. */
MUST_USE bool syntax_check_combination(const Options *options, Error *error);
/* Sets what follows from the options that were given. */
void syntax_add_implied(Options *options);
