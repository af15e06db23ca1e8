#include "cli/console.h"

#include "cli/syntax.h"
#include "platform/process.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define CLEAR_LINE "\r\x1b[K"
#define BOLD_RED "\x1b[1;31m"
#define BOLD_YELLOW "\x1b[1;33m"
#define PLAIN "\x1b[0m"

static const double redraw_seconds = 0.1;

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

Console console_open(bool keeps_phases) {
    uint32_t width = process_terminal_width();
    const char *no_colour = getenv("NO_COLOR");
    return (Console){.width = width,
                     .keeps_phases = keeps_phases,
                     .has_colour = width && !(no_colour && *no_colour),
                     .start = now()};
}

double console_seconds(const Console *console) {
    return now() - console->start;
}

static void draw(Console *console, bool has_ended) {
    char count[32] = "", line[160];
    if (console->total && !has_ended)
        snprintf(count, sizeof count, "%u/%u", console->done, console->total);
    else if (console->done || console->total)
        snprintf(count, sizeof count, "%u", MAX(console->done, console->total));
    console->last_drawn = now();
    /* A phase that counts nothing is not drawn again until it ends, so its clock would stand still. */
    if (has_ended || *count)
        snprintf(line, sizeof line, "  %-28s %15s %6.1f s", console->phase, count,
                 console->last_drawn - console->phase_start);
    else
        snprintf(line, sizeof line, "  %s...", console->phase);
    /* A line that wrapped could not be drawn over. */
    fprintf(stderr, CLEAR_LINE "%.*s%s", (int)console->width - 1, line, has_ended ? "\n" : "");
}

/* The next call to console_progress draws the line again. */
static void erase(Console *console) {
    if (*console->phase)
        fputs(CLEAR_LINE, stderr);
    console->last_drawn = 0;
}

void console_end_phase(Console *console) {
    if (*console->phase && console->keeps_phases)
        draw(console, true);
    else
        erase(console);
    *console->phase = '\0';
}

void console_progress(Console *console, const char *phase, uint32_t done, uint32_t total) {
    if (!console->width)
        return;
    bool is_new = strncmp(phase, console->phase, sizeof console->phase - 1) != 0;
    if (is_new) {
        console_end_phase(console);
        snprintf(console->phase, sizeof console->phase, "%s", phase);
        console->phase_start = now();
    }
    console->done = done;
    console->total = total;
    if (is_new || now() - console->last_drawn >= redraw_seconds)
        draw(console, false);
}

void console_append_printable(Text *line, const char *text) {
    for (; *text; text++)
        text_append_char(line, (unsigned char)*text < ' ' ? ' ' : *text);
}

static void set_style(const Console *console, Text *line, const char *style) {
    if (console->has_colour)
        text_append(line, style);
}

void console_report(Console *console, Severity severity, const char *origin, const char *member, const Error *error) {
    Text line = {0};
    console_append_printable(&line, origin);
    text_append(&line, ": ");
    set_style(console, &line, severity == SEVERITY_ERROR ? BOLD_RED : BOLD_YELLOW);
    text_format(&line, "%s KILN%d", severity == SEVERITY_ERROR ? "error" : "warning", error_code(error->kind));
    set_style(console, &line, PLAIN);
    text_append(&line, ": ");
    if (member) {
        console_append_printable(&line, member);
        text_append(&line, ": ");
    }
    console_append_printable(&line, error->message);
    while (line.data[line.size - 1] == ' ')
        text_truncate(&line, line.size - 1);
    if (*error->detail) {
        text_append(&line, " (");
        console_append_printable(&line, error->detail);
        text_append_char(&line, ')');
    }
    erase(console);
    fprintf(stderr, "%s\n", text_string(&line));
    text_free(&line);
}

int console_report_usage(const Error *error, Command command) {
    Text message = {0};
    console_append_printable(&message, error->message);
    bool is_general = command == COMMAND_HELP;
    fprintf(stderr, "kiln: %s (see `kiln help%s%s`)\n", text_string(&message), is_general ? "" : " ",
            is_general ? "" : syntax_commands[command].name);
    text_free(&message);
    return EXIT_BAD_USAGE;
}

bool console_open_project(Console *console, Project *project, ProjectOptions options) {
    Text sdk_output = {0};
    Error error;
    options.sdk_output = &sdk_output;
    if (project_needs_sdk(options.input))
        console_progress(console, "Building with the .NET SDK", 0, 0);
    bool is_open = project_open(project, &options, &error);
    if (!is_open) {
        erase(console);
        *console->phase = '\0';
        fputs(text_string(&sdk_output), stderr);
        console_report(console, SEVERITY_ERROR, options.input, NULL, &error);
    }
    console_end_phase(console);
    text_free(&sdk_output);
    return is_open;
}
