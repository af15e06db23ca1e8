#include "aot/output/contents.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "platform/file.h"

#include <stdio.h>

enum { MOST_LINES = 25 };

static void print_line(const ContentTotal *total, uint64_t whole, bool shows_code) {
    printf("%10.1f %5.1f%%", (double)total->size / 1e3, 100.0 * (double)total->size / (double)whole);
    if (shows_code)
        printf(" %10.1f", (double)total->code_size / 1e3);
    printf("  %s\n", total->name);
}

static void print_table(const Contents *contents, ContentKey key, const char *title, uint64_t whole, Arena *arena) {
    ContentTotals totals = contents_total(contents, key, arena);
    bool shows_code = key == CONTENT_BY_ASSEMBLY;
    if (!totals.count)
        return;
    printf("\n%10s %6s%s  %s\n", "kB", "share", shows_code ? "    code kB" : "", title);
    ContentTotal rest = {.name = arena_format(arena, "%u others", totals.count - MOST_LINES)};
    for (uint32_t i = 0; i < totals.count; i++) {
        if (i < MOST_LINES) {
            print_line(&totals.items[i], whole, shows_code);
        } else {
            rest.size += totals.items[i].size;
            rest.code_size += totals.items[i].code_size;
        }
    }
    if (totals.count > MOST_LINES)
        print_line(&rest, whole, shows_code);
}

int command_size(const Options *options) {
    const char *path = options->project.input;
    Arena arena = {0};
    Bytes file = {0};
    Contents contents;
    Error error;
    bool is_read = file_map(path, &file, &error) && contents_read(file, &arena, &contents, &error);
    if (is_read) {
        printf("%s: %zu bytes\n", path, file.size);
        print_table(&contents, CONTENT_BY_KIND, "Kind", file.size, &arena);
        print_table(&contents, CONTENT_BY_ASSEMBLY, "Assembly or library", file.size, &arena);
        print_table(&contents, CONTENT_BY_NAMESPACE, "Namespace of compiled methods", file.size, &arena);
    } else {
        Console console = console_open(false);
        console_report(&console, SEVERITY_ERROR, path, NULL, &error);
    }
    file_unmap(file);
    arena_free(&arena);
    return is_read ? EXIT_DONE : EXIT_BAD_INPUT;
}
