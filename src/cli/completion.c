/* Writes bash's completion from the rows of syntax.h. It needs nothing from the bash-completion package. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/syntax.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* bash splits "--trim=full" into three words. Where nothing is offered, `-o default` offers files. */
static const char opening[] =
    "# bash completion for kiln\n"
    "_kiln() {\n"
    "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=''\n"
    "    local typed=\"${COMP_WORDS[*]:1:COMP_CWORD-1} \"\n"
    "    COMPREPLY=()\n"
    "    [[ $typed == *' -- '* ]] && return\n"
    "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
    "    [[ $current == = ]] && current=''\n"
    "    case $typed in\n";
static const char closing[] = "    esac\n"
                              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
                              "}\n"
                              "complete -o default -F _kiln kiln\n";

static void print_choices(const char *prefix, const char *value) {
    for (const char *choice = value; *choice; choice += strspn(choice, "|")) {
        int length = (int)strcspn(choice, "|");
        printf("%s%.*s ", prefix, length, choice);
        choice += length;
    }
}

static void print_values(const OptionSyntax *option) {
    printf("        %s) ", option->name);
    if (!strcmp(option->value, "DIR")) {
        printf("compopt +o default -o dirnames 2>/dev/null");
    } else if (!strstr(option->value, "FILE") && !strchr(option->value, '.')) {
        printf("compopt +o default 2>/dev/null; words='");
        if (strchr(option->value, '|'))
            print_choices("", option->value);
        for (uint32_t i = 0; !strcmp(option->value, "RID") && target_listed(i); i++)
            printf("%s ", target_listed(i)->runtime_identifier);
        putchar('\'');
    }
    puts(" ;;");
}

static void print_command(Command command) {
    const CommandSyntax *row = &syntax_commands[command];
    printf("    '%s '*)\n        case $previous in\n", row->name);
    for (const OptionSyntax *option = syntax_options; option->name; option++) {
        if (syntax_takes(command, option) && option->value && !option->is_joined)
            print_values(option);
    }
    printf("        *) if [[ $current == -* ]]; then words='");
    for (const OptionSyntax *option = syntax_options; option->name; option++) {
        if (syntax_takes(command, option) && option->is_joined && strchr(option->value, '|'))
            print_choices(option->name, option->value);
        else if (syntax_takes(command, option))
            printf("%s ", option->name);
    }
    printf("'; else words='");
    if (islower((unsigned char)*row->operands))
        print_choices("", row->operands);
    puts("'; fi ;;\n        esac ;;");
}

/* The second words of the commands that start with the `length` letters of `name`. */
static void print_group(const char *name, int length) {
    printf("    '%.*s' | 'help %.*s') words='", length, name, length, name);
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        if (!strncmp(syntax_commands[command].name, name, (size_t)length))
            printf("%s ", syntax_commands[command].name + length);
    }
    puts("' ;;");
}

int command_completion(const Options *options) {
    if (strcmp(options->operands[0], "bash") != 0) {
        Error error;
        error_set(&error, ERROR_ARGUMENT, "there is completion only for bash, not '%s'", options->operands[0]);
        return console_report_usage(&error, options->command);
    }
    printf("%s    ' ' | 'help ') words='--help --version ", opening);
    for (Command command = 0; command < COMMAND_COUNT; command++)
        printf("%.*s ", (int)strcspn(syntax_commands[command].name, " "), syntax_commands[command].name);
    puts("' ;;");
    const char *last_group = "";
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        const char *name = syntax_commands[command].name;
        size_t length = strcspn(name, " ");
        if (name[length] && strncmp(name, last_group, length + 1) != 0)
            print_group(last_group = name, (int)length + 1);
    }
    for (Command command = 0; command < COMMAND_COUNT; command++)
        print_command(command);
    fputs(closing, stdout);
    return EXIT_DONE;
}
