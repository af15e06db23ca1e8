#include "common/fixtures.h"

#include "platform/file.h"
#include "platform/process.h"

#include <string.h>

static Arena arena;

/* The output, without its last newline. */
static char *run(const char *const *arguments) {
    Text output = {0};
    Error error;
    int status = 0;
    if (!process_run(arguments, &output, &status, &error))
        fail_msg("%s", error.message);
    if (status != 0 || !output.size)
        fail_msg("%s failed: %s", arguments[0], text_string(&output));
    text_truncate(&output, output.size - 1);
    char *result = arena_string(&arena, text_string(&output));
    text_free(&output);
    return result;
}

const char *fixture_framework_directory(void) {
    static const char *directory;
    if (!directory)
        directory = getenv("KILN_TEST_FRAMEWORK");
    if (!directory)
        directory = run((const char *[]){"scripts/dev", "framework", NULL});
    return directory;
}

const char *fixture_framework_assembly(const char *name) {
    return arena_format(&arena, "%s/%s.dll", fixture_framework_directory(), name);
}

const char *fixture_program(const char *source) {
    return run((const char *[]){"scripts/dev", "compile", path_join(&arena, "tests/fixtures", source), NULL});
}

Bytes fixture_map(const char *path) {
    Bytes bytes = {0};
    Error error;
    if (!file_map(path, &bytes, &error))
        fail_msg("%s", error.message);
    return bytes;
}
