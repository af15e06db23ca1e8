#include "cli/help.h"

#include "cli/commands.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { PAGE_WIDTH = 80, COMMAND_WIDTH = 18, OPTION_WIDTH = 28 };

static bool has_own_options(Command command) {
    for (const OptionSyntax *option = syntax_options; option->name; option++) {
        if (syntax_takes(command, option) && !syntax_takes(COMMAND_HELP, option))
            return true;
    }
    return false;
}

const char *help_synopsis(Arena *arena, Command command) {
    const CommandSyntax *row = &syntax_commands[command];
    return arena_format(arena, "kiln %s%s%s%s%s%s", row->name, row->needs_output ? " -o FILE" : "",
                        *row->operands ? " " : "", row->operands, has_own_options(command) ? " [OPTIONS]" : "",
                        row->runs_program ? " [-- ARGS]" : "");
}

const char *help_spelling(Arena *arena, const OptionSyntax *option) {
    if (!option->value)
        return option->name;
    if (!option->is_joined)
        return arena_format(arena, "%s %s", option->name, option->value);
    const char *spelling = NULL;
    char *rest = arena_string(arena, option->value);
    for (const char *choice; (choice = strsep(&rest, "|"));)
        spelling =
            arena_format(arena, "%s%s%s%s", spelling ? spelling : "", spelling ? ", " : "", option->name, choice);
    return spelling;
}

const char *help_description(Arena *arena, const OptionSyntax *option) {
    return option->action == OPTION_APPENDS ? arena_format(arena, "%s; repeatable", option->help) : option->help;
}

const char *help_property(Arena *arena, const OptionSyntax *option) {
    if (option->name[1] != '-' || !syntax_takes(COMMAND_BUILD, option) || syntax_takes(COMMAND_HELP, option))
        return option->property;
    char *name = arena_format(arena, "Kiln%s", option->name), *end = name + strlen("Kiln");
    for (const char *letter = option->name; *letter; letter++) {
        if (*letter != '-')
            *end++ = (char)(letter[-1] == '-' ? toupper((unsigned char)*letter) : *letter);
    }
    *end = '\0';
    return name;
}

/* A term, and its meaning wrapped in a column that starts at `indent`. */
static void print_entry(const char *term, const char *meaning, int indent) {
    int column = printf("  %s", term);
    bool starts_line = column + 2 > indent;
    for (const char *word = meaning; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (starts_line || column + 1 + length > PAGE_WIDTH) {
            putchar('\n');
            column = 0;
            starts_line = false;
        }
        column += printf("%*s%.*s", MAX(indent - column, 1), "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_example(Arena *arena, const Example *example) {
    print_entry(arena_format(arena, "kiln %s", example->words), example->purpose, 6);
}

static void print_overview(Arena *arena) {
    printf("kiln " KILN_SUMMARY ".\n\nusage: %s\n       kiln COMMAND ...\n\n" SYNTAX_INPUT "\n\nCommands:\n",
           help_synopsis(arena, COMMAND_BUILD));
    for (Command command = 0; command < COMMAND_COUNT; command++)
        print_entry(syntax_commands[command].name, syntax_commands[command].summary, COMMAND_WIDTH + 2);
    puts("\nExamples:");
    print_example(arena, syntax_commands[COMMAND_BUILD].examples);
    print_example(arena, syntax_commands[COMMAND_RUN].examples);
    print_example(arena, syntax_commands[COMMAND_HELP].examples);
    puts("\nEnvironment:");
    for (const VariableSyntax *variable = syntax_variables; variable->name; variable++)
        print_entry(variable->name, variable->help, COMMAND_WIDTH + 2);
    puts("\nExit status:\n  " SYNTAX_EXIT_STATUS);
}

static void print_command(Arena *arena, Command command) {
    const CommandSyntax *row = &syntax_commands[command];
    printf("usage: %s\n\n%c%s.\n", help_synopsis(arena, command), toupper((unsigned char)*row->summary),
           row->summary + 1);
    if (strstr(row->operands, "INPUT"))
        puts(SYNTAX_INPUT);
    puts("\nOptions:");
    for (const OptionSyntax *option = syntax_options; option->name; option++) {
        if (syntax_takes(command, option))
            print_entry(help_spelling(arena, option), help_description(arena, option), OPTION_WIDTH);
    }
    puts("\nExamples:");
    for (uint32_t i = 0; i < MOST_EXAMPLES && row->examples[i].words; i++)
        print_example(arena, &row->examples[i]);
}

void help_print(Command command) {
    Arena arena = {0};
    if (command == COMMAND_HELP)
        print_overview(&arena);
    else
        print_command(&arena, command);
    arena_free(&arena);
}

int command_version(UNUSED const Options *options) {
    printf("kiln " KILN_VERSION " (%s, LLVM %d)\n", target_current()->runtime_identifier, KILN_LLVM_VERSION);
    return EXIT_DONE;
}
