#include "cli/commands.h"
#include "cli/console.h"
#include "trim/trim.h"

#include <stdio.h>

static void print_chain(const TrimChain *chain) {
    printf("%s [%s]\n", chain->items[0].name, chain->items[0].assembly);
    for (uint32_t i = 1; i < chain->count; i++)
        printf("  %s %s [%s]\n", chain->items[i - 1].relation, chain->items[i].name, chain->items[i].assembly);
    printf("  %s\n", ARRAY_LAST(chain).relation);
}

static bool explain(ProjectLoader *loader, const Options *options, Error *error) {
    Trimmer *trimmer = trim_search(loader, &(TrimOptions){0}, error);
    if (!trimmer)
        return false;
    TrimChains chains = trim_explain(trimmer, options->operands[1], &loader->arena);
    trim_free(trimmer);
    ARRAY_EACH (chain, &chains) {
        if (chain != chains.items)
            putchar('\n');
        print_chain(chain);
    }
    return chains.count ||
           error_set(error, ERROR_MISSING_METHOD,
                     "nothing keeps a method or a type named '%s'; write it like Console.WriteLine or List.Add",
                     options->operands[1]);
}

static bool explain_project(Project *project, const Options *options, Error *error) {
    ProjectLoader loader;
    trim_add_default_settings(project);
    if (!project_loader_start(&loader, project, project_target(project), error))
        return false;
    bool is_done = explain(&loader, options, error);
    project_loader_stop(&loader);
    return is_done;
}

int command_why(const Options *options) {
    Console console = console_open(false);
    Project project;
    Error error;
    bool is_done = console_open_project(&console, &project, options->project);
    if (is_done && !(is_done = explain_project(&project, options, &error)))
        console_report(&console, SEVERITY_ERROR, options->project.input, NULL, &error);
    project_close(&project);
    return is_done ? EXIT_DONE : EXIT_BAD_INPUT;
}
