/* A step of the Makefile, which prints the rows of syntax.h as the manual page (`man`), as the MSBuild target that
 * gathers a project's options (`msbuild`), or just the version (`version`). */
#include "cli/help.h"

#include <stdio.h>
#include <string.h>

/* A line of text in which troff finds nothing of its own, and makes no hyphen of a dash. */
static void print_text(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *escape = *text == '-' ? "\\-" : *text == '\\' ? "\\e" : *text == '`' ? "\\(ga" : NULL;
        escape = *text == '~' ? "\\(ti" : *text == '\'' ? "\\(aq" : escape;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void print_entry(const char *term, const char *meaning) {
    fputs(".TP\n.B\n", stdout);
    print_text(term);
    print_text(meaning);
}

static void print_command(Arena *arena, Command command) {
    printf(".SS \"kiln %s\"\n", syntax_commands[command].name);
    print_text(syntax_commands[command].summary);
    for (const OptionSyntax *option = syntax_options; option->name; option++) {
        const char *meaning = help_description(arena, option), *property = help_property(arena, option);
        if (property && command == COMMAND_BUILD)
            meaning = arena_format(arena, "%s. In a project: %s", meaning, property);
        if (syntax_takes(command, option) && !syntax_takes(COMMAND_HELP, option))
            print_entry(help_spelling(arena, option), meaning);
    }
}

static void print_manual(Arena *arena) {
    puts(".TH KILN 1 \"\" \"kiln " KILN_VERSION "\"\n.nh\n.ad l\n.SH NAME\nkiln \\- " KILN_SUMMARY
         "\n.SH SYNOPSIS\n.nf");
    for (Command command = 0; command < COMMAND_COUNT; command++)
        print_text(help_synopsis(arena, command));
    puts(".fi\n.SH DESCRIPTION");
    print_text("An executable needs no .NET, and behaves as the program does under dotnet. Whatever cannot be compiled "
               "ahead of time is interpreted inside it.");
    puts(".PP");
    print_text(SYNTAX_INPUT " Each command takes --help.");
    puts(".SH COMMANDS");
    for (Command command = 0; command < COMMAND_COUNT; command++)
        print_command(arena, command);
    puts(".SH ENVIRONMENT");
    for (const VariableSyntax *variable = syntax_variables; variable->name; variable++)
        print_entry(variable->name, variable->help);
    puts(".SH \"EXIT STATUS\"");
    print_text(SYNTAX_EXIT_STATUS);
    puts(".SH EXAMPLES");
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        const Example *examples = syntax_commands[command].examples;
        for (uint32_t i = 0; i < MOST_EXAMPLES && examples[i].words; i++)
            print_entry(arena_format(arena, "kiln %s", examples[i].words), examples[i].purpose);
    }
    puts(".SH \"SEE ALSO\"\n.BR dotnet (1),\nand the pages in share/doc/kiln, beside the folder of this program.");
}

/* packaging/task/KilnCompile.cs reads these items. A value travels as metadata, which MSBuild does not split. */
static void print_targets(Arena *arena) {
    puts("<Project>\n  <Target Name=\"_KilnGatherOptions\">\n    <ItemGroup>");
    for (const OptionSyntax *option = syntax_options; option->name; option++) {
        const char *property = help_property(arena, option);
        if (!property)
            continue;
        const char *value = arena_format(arena, "$(%s)", property);
        if (option->action == OPTION_APPENDS) {
            printf("      <%s Include=\"%s\" />\n", property, value);
            value = arena_format(arena, "%%(%s.Identity)", property);
        }
        printf("      <_KilnOption Include=\"%s\" Property=\"%s\" Value=\"%s\" IsFlag=\"%s\" />\n", option->name,
               property, value, option->value ? "false" : "true");
    }
    puts("    </ItemGroup>\n  </Target>\n</Project>");
}

int main(int count, char **arguments) {
    Arena arena = {0};
    const char *form = count == 2 ? arguments[1] : "";
    if (!strcmp(form, "man"))
        print_manual(&arena);
    else if (!strcmp(form, "msbuild"))
        print_targets(&arena);
    else if (!strcmp(form, "version"))
        puts(KILN_VERSION);
    else
        fatal("say man, msbuild or version");
    arena_free(&arena);
    return EXIT_DONE;
}
