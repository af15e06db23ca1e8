#include "host/recording.h"

#include "platform/process.h"
#include "runtime/image_format.h"

#include <stdio.h>
#include <string.h>

static Recording planned;

void host_plan_recording(Recording recording) {
    planned = recording;
}

/* A copy, as the program may change its environment. NULL when the variable is unset or empty. */
static const char *read_variable(Arena *arena, const char *name) {
    const char *value = getenv(name);
    return value && *value ? arena_string(arena, value) : NULL;
}

/* Processes that inherit the variable can then write a file each. */
static const char *insert_process_id(Arena *arena, const char *path) {
    const char *mark = strstr(path, "%p");
    return mark ? arena_format(arena, "%.*s%u%s", (int)(mark - path), path, process_id(), mark + 2) : path;
}

static bool plan_from_environment(Error *error) {
    static Arena arena;
    const char *output = read_variable(&arena, "KILN_PROFILE_OUTPUT");
    planned.output =
        output ? insert_process_id(&arena, output) : arena_format(&arena, "%s.kprof", runtime.program->modules[0].name);
    planned.stop_at = read_variable(&arena, "KILN_PROFILE_STOP_AT");
    const char *duration = read_variable(&arena, "KILN_PROFILE_DURATION");
    return !duration || recorder_parse_duration(duration, &planned.duration) ||
           error_set(error, ERROR_ARGUMENT, "KILN_PROFILE_DURATION takes a number of seconds, not '%s'", duration);
}

void host_start_recording(void) {
    const Image *image = runtime.program->image;
    if (image ? !image->is_instrumented : !planned.output)
        return;
    Error error;
    if ((image && !plan_from_environment(&error)) || !recorder_start(planned, &error)) {
        fprintf(stderr, "kiln: no profile can be recorded: %s\n", error.message);
        exit(1);
    }
}
