/* What kiln says on standard error: diagnostics in MSBuild's form and, on a terminal, the progress of its phases. */
#pragma once

#include "cli/options.h"

typedef struct Console {
    uint32_t width;    /* 0 unless it is a terminal */
    bool keeps_phases; /* whether a phase that has ended leaves a line */
    bool has_colour;
    char phase[64]; /* empty between phases */
    uint32_t done;
    uint32_t total;
    double start;
    double phase_start;
    double last_drawn;
} Console;

Console console_open(bool keeps_phases);
/* Since it was opened. */
double console_seconds(const Console *console);

/* `total` is 0 while it is unknown. A new `phase` ends the previous one. */
void console_progress(Console *console, const char *phase, uint32_t done, uint32_t total);
void console_end_phase(Console *console);

/* Names come from the input, and must neither break the line nor steer the terminal. */
void console_append_printable(Text *line, const char *text);

typedef enum Severity { SEVERITY_WARNING, SEVERITY_ERROR } Severity;

/* Prints "origin: warning KILN1203: member: message (detail)" on one line. `member` may be NULL. */
void console_report(Console *console, Severity severity, const char *origin, const char *member, const Error *error);
/* Prints the message and where to find the command's help. Returns the exit status. */
int console_report_usage(const Error *error, Command command);

/* Opens a project, showing the SDK's progress and reporting any failure. Close the project whatever the result. */
MUST_USE bool console_open_project(Console *console, Project *project, ProjectOptions options);
