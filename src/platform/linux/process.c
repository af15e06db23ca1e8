#include "platform/process.h"

#include "platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool cannot_run(Error *error, const char *program, int reason) {
    return error_set(error, ERROR_TOOL, "cannot run '%s': %s", program, strerror(reason));
}

/* `output` is a descriptor, or -1 to share ours. Returns an errno value. */
static int spawn(const char *const *arguments, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (output >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    }
    int reason = posix_spawnp(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return reason;
}

static void drain(int descriptor, Text *output) {
    char buffer[4096];
    for (ssize_t size; (size = read(descriptor, buffer, sizeof buffer)) != 0;) {
        if (size > 0)
            text_append_bytes(output, buffer, (size_t)size);
        else if (errno != EINTR)
            break;
    }
}

bool process_run(const char *const *arguments, Text *output, int *status, Error *error) {
    enum { SIGNAL_BASE = 128 };
    int ends[2] = {-1, -1};
    if (output && pipe2(ends, O_CLOEXEC) != 0)
        return cannot_run(error, arguments[0], errno);
    pid_t child;
    int reason = spawn(arguments, ends[1], &child);
    if (output) {
        close(ends[1]);
        drain(ends[0], output);
        close(ends[0]);
    }
    if (reason)
        return cannot_run(error, arguments[0], reason);
    int outcome;
    while (waitpid(child, &outcome, 0) < 0) {
        if (errno != EINTR)
            return cannot_run(error, arguments[0], errno);
    }
    *status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : SIGNAL_BASE + WTERMSIG(outcome);
    return true;
}

bool process_replace(const char *const *arguments, Error *error) {
    execvp(arguments[0], (char *const *)arguments);
    return cannot_run(error, arguments[0], errno);
}

const char *process_find_program(Arena *arena, const char *name) {
    const char *search_path = getenv("PATH");
    char *rest = arena_string(arena, search_path ? search_path : "");
    for (const char *directory; (directory = strsep(&rest, ":"));) {
        const char *path = path_join(arena, directory, name);
        if (*directory && file_is_executable(path))
            return path;
    }
    return NULL;
}

const char *process_own_path(Arena *arena) {
    const char *path = path_resolve(arena, "/proc/self/exe");
    /* Without /proc. Unlike the first argument, this is what was run, so the working folder is never taken for its own.
     */
    return path ? path : path_resolve(arena, (const char *)getauxval(AT_EXECFN));
}

uint32_t process_terminal_width(void) {
    enum { USUAL_WIDTH = 80 };
    const char *terminal = getenv("TERM");
    struct winsize size;
    if ((terminal && !strcmp(terminal, "dumb")) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

char *const *process_environment(void) {
    return environ;
}

uint32_t process_id(void) {
    return (uint32_t)getpid();
}
