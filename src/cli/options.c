/* Reads a command line by the rows of syntax.h. */
#include "cli/syntax.h"

#include "platform/memory.h"

#include <string.h>

typedef struct Parser {
    Options *options;
    Arena *arena;
    int argument_count;
    char *const *next; /* the list ends with NULL */
    Error *error;
} Parser;

/* ---- Suggestions ---- */

typedef struct Suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is near enough */
    size_t distance;
} Suggestion;

/* The edits that turn one into the other, where swapping two neighbours is one. */
static size_t edit_distance(Arena *arena, const char *a, const char *b) {
    size_t rows = strlen(a) + 1, columns = strlen(b) + 1;
    size_t *table = ARENA_ARRAY(arena, size_t, rows *columns);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            size_t *cell = &table[i * columns + j];
            *cell = MAX(i, j);
            if (i && j)
                *cell = MIN(*(cell - columns - 1) + (a[i - 1] != b[j - 1]), MIN(*(cell - columns), *(cell - 1)) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                *cell = MIN(*cell, *(cell - 2 * columns - 2) + 1);
        }
    }
    return table[rows * columns - 1];
}

static void consider(Arena *arena, Suggestion *suggestion, const char *name) {
    const char *typed = suggestion->typed + strspn(suggestion->typed, "-"), *bare = name + strspn(name, "-");
    size_t length = strlen(typed), allowed = (strlen(bare) + 1) / 3;
    if (length > strlen(bare) + allowed)
        return;
    bool is_start = length >= 3 && !strncmp(typed, bare, length);
    size_t distance = is_start ? 1 : edit_distance(arena, typed, bare);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance))
        *suggestion = (Suggestion){suggestion->typed, name, distance};
}

static bool reject(Parser *parser, const char *kind, const char *word, const Suggestion *suggestion) {
    if (suggestion->best)
        return error_set(parser->error, ERROR_ARGUMENT, "there is no %s '%s'; did you mean '%s'?", kind, word,
                         suggestion->best);
    return error_set(parser->error, ERROR_ARGUMENT, "there is no %s '%s'", kind, word);
}

static bool reject_option(Parser *parser, const char *word) {
    Suggestion suggestion = {.typed = arena_substring(parser->arena, word, strcspn(word, "="))};
    for (const OptionSyntax *option = syntax_options; option->name; option++) {
        if (!strcmp(option->name, suggestion.typed))
            return error_set(parser->error, ERROR_ARGUMENT, "%s takes no value", option->name);
        if (syntax_takes(parser->options->command, option))
            consider(parser->arena, &suggestion, option->name);
    }
    return reject(parser, "option", word, &suggestion);
}

static bool reject_elsewhere(Parser *parser, const OptionSyntax *option) {
    const char *takers = NULL;
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        if (syntax_takes(command, option))
            takers = arena_format(parser->arena, "%s%s`kiln %s`", takers ? takers : "", takers ? " and " : "",
                                  syntax_commands[command].name);
    }
    return error_set(parser->error, ERROR_ARGUMENT, "%s is an option of %s only", option->name, takers);
}

/* ---- Options ---- */

/* What follows the option's name in `word`; NULL when the word is not this option. */
static const char *match(const OptionSyntax *option, const char *word) {
    size_t length = strlen(option->name);
    if (strncmp(word, option->name, length) != 0)
        return NULL;
    const char *rest = word + length;
    if (!*rest)
        return rest;
    if (!option->value)
        return NULL;
    if (option->name[1] != '-')
        return rest;
    return rest[0] == '=' && rest[1] ? rest + 1 : NULL;
}

static void append(Parser *parser, const char ***list, uint32_t *count, const char *value) {
    if (!*list)
        *list = ARENA_ARRAY(parser->arena, const char *, parser->argument_count);
    (*list)[(*count)++] = value;
}

static bool apply(Parser *parser, const OptionSyntax *option, const char *value) {
    char *base = (char *)parser->options;
    if (option->action == OPTION_SETS || option->action == OPTION_CLEARS)
        *(bool *)(base + option->field) = option->action == OPTION_SETS;
    else if (option->action == OPTION_STORES)
        *(const char **)(base + option->field) = value;
    else if (option->action == OPTION_APPENDS)
        append(parser, (const char ***)(base + option->field), (uint32_t *)(base + option->count_field), value);
    return !option->apply || option->apply(parser->options, value, parser->error);
}

/* A long option with one dash would otherwise pass for a short one and its value, as -cpu for `-c pu`. */
static bool lacks_a_dash(const char *word) {
    for (const OptionSyntax *option = syntax_options; option->name; option++) {
        if (option->name[1] == '-' && !strcmp(option->name + 1, word))
            return true;
    }
    return false;
}

static bool parse_option(Parser *parser) {
    const char *word = *parser->next++;
    const OptionSyntax *foreign = NULL;
    for (const OptionSyntax *option = syntax_options; option->name && !lacks_a_dash(word); option++) {
        const char *value = match(option, word);
        if (!value)
            continue;
        if (!syntax_takes(parser->options->command, option)) {
            foreign = option;
            continue;
        }
        if (option->value && !option->is_joined && !*value && *parser->next)
            value = *parser->next++;
        if (option->value && !*value)
            return error_set(parser->error, ERROR_ARGUMENT, "%s needs a value", option->name);
        return apply(parser, option, value);
    }
    return foreign ? reject_elsewhere(parser, foreign) : reject_option(parser, word);
}

/* ---- Commands ---- */

static bool is_help(const char *word) {
    return word && (!strcmp(word, "--help") || !strcmp(word, "-h"));
}

static bool reject_command(Parser *parser, const char *word) {
    Suggestion suggestion = {.typed = word};
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        const char *name = syntax_commands[command].name;
        size_t length = strcspn(name, " ");
        if (name[length] && !strcmp(word, name + length + 1))
            return reject(parser, "command", word, &(Suggestion){.best = name});
        consider(parser->arena, &suggestion, arena_substring(parser->arena, name, length));
    }
    if (!suggestion.best && strpbrk(word, "./"))
        suggestion.best = arena_format(parser->arena, "kiln build %s", word);
    return reject(parser, "command", word, &suggestion);
}

/* A name of two words wins over one that is its first word. */
static bool parse_command(Parser *parser, Command *out) {
    const char *first = parser->next[0], *second = parser->next[1], *choices = NULL;
    first = is_help(first) ? "help" : !strcmp(first, "--version") ? "version" : first;
    int words = 0;
    for (Command command = 0; command < COMMAND_COUNT && words < 2; command++) {
        const char *name = syntax_commands[command].name;
        size_t length = strcspn(name, " ");
        if (strlen(first) != length || strncmp(first, name, length) != 0)
            continue;
        if (!name[length] || (second && !strcmp(second, name + length + 1))) {
            words = name[length] ? 2 : 1;
            *out = command;
        }
        choices = choices ? arena_format(parser->arena, "%s,%s", choices, name + length) : name + length;
    }
    parser->next += words;
    if (words)
        return true;
    if (choices && (is_help(second) || (!second && parser->options->asks_for_help))) {
        *out = COMMAND_HELP;
        parser->next += second ? 2 : 1;
        return true;
    }
    return choices ? error_set(parser->error, ERROR_ARGUMENT, "`kiln %s` goes on with one of:%s", first, choices)
                   : reject_command(parser, first);
}

static bool check_operands(Parser *parser, const CommandSyntax *command) {
    const Options *options = parser->options;
    uint32_t least = 0, most = 0;
    for (const char *word = command->operands; *word; word += strspn(word, " ")) {
        least += *word != '[';
        most++;
        word += strcspn(word, " ");
    }
    if (options->operand_count > most && !strstr(command->operands, "..."))
        return error_set(parser->error, ERROR_ARGUMENT, "'%s' is %s%s", options->operands[most],
                         most == 1 ? "a second input" : "one argument too many",
                         command->runs_program ? "; the program's own arguments go after --" : "");
    if (command->needs_output && !options->output)
        return error_set(parser->error, ERROR_ARGUMENT, "`kiln %s` needs -o and a file to write", command->name);
    return options->operand_count >= least ||
           error_set(parser->error, ERROR_ARGUMENT, "`kiln %s` needs %s", command->name, command->needs);
}

static bool parse_rest(Parser *parser, const CommandSyntax *command) {
    Options *options = parser->options;
    while (*parser->next && !options->asks_for_help) {
        if (!strcmp(*parser->next, "--") && command->runs_program) {
            options->argument_count = (int)(options->arguments - parser->next) - 1;
            options->arguments = parser->next + 1;
            break;
        }
        if (**parser->next != '-')
            append(parser, &options->operands, &options->operand_count, *parser->next++);
        else if (!parse_option(parser))
            return false;
    }
    return options->asks_for_help ||
           (check_operands(parser, command) && syntax_check_combination(options, parser->error));
}

bool options_parse(Options *options, Arena *arena, int count, char *const *arguments, Error *error) {
    *options = (Options){.command = COMMAND_HELP,
                         .aot = {.use_cache = true, .jobs = limits_processor_count()},
                         .command_line = arguments,
                         .arguments = arguments + count};
    Parser parser = {options, arena, count, arguments + 1, error};
    if (count < 2)
        return error_set(error, ERROR_ARGUMENT, "a command is needed, such as build or run");
    if (!parse_command(&parser, &options->command))
        return false;
    if (options->command == COMMAND_HELP) {
        options->asks_for_help = true;
        return !*parser.next || parse_command(&parser, &options->command);
    }
    if (!parse_rest(&parser, &syntax_commands[options->command]))
        return false;
    options->project.input = options->operand_count ? options->operands[0] : NULL;
    syntax_add_implied(options);
    options->project.accepts_library = options->command == COMMAND_CHECK;
    *(options->command == COMMAND_PROFILE_RECORD ? &options->recording.output : &options->aot.output) = options->output;
    return true;
}
