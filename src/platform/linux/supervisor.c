#include "platform/supervisor.h"

#include "platform/file.h"
#include "platform/temporary.h"
#include "platform/termination.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void *supervisor_share(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fatal("out of memory while asking for %zu bytes", size);
    return memory;
}

int supervisor_fork(void) {
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        raise(SIGKILL);
    return child;
}

static Ending ending_of(int outcome) {
    if (WIFEXITED(outcome))
        return (Ending){.status = WEXITSTATUS(outcome)};
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    Ending ending = {.reason = strsignal(WTERMSIG(outcome))};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        ending.is_crash |= WTERMSIG(outcome) == crashes[i];
    return ending;
}

Ending supervisor_wait(int child) {
    int outcome = 0;
    while (waitpid(child, &outcome, 0) < 0 && errno == EINTR)
        continue;
    return ending_of(outcome);
}

/* The file has "ID (NAME) STATE PARENT ...", and a name may hold anything. */
static bool is_own_child(Arena *arena, const char *id) {
    FILE *file = fopen(arena_format(arena, "/proc/%s/stat", id), "re");
    if (!file)
        return false;
    char line[128] = "";
    bool is_read = fread(line, 1, sizeof line - 1, file) > 0;
    fclose(file);
    const char *rest = is_read ? strrchr(line, ')') : NULL;
    return rest && strlen(rest) > strlen(") S ") && strtol(rest + strlen(") S "), NULL, 10) == getpid();
}

/* The children of those that die become this process's own. A child's number is not reused until it is waited for. */
static void kill_descendants(void) {
    for (bool has_killed = true; has_killed;) {
        has_killed = false;
        Arena arena = {0};
        Names names = file_list(&arena, "/proc");
        ARRAY_EACH (name, &names) {
            pid_t id = (pid_t)strtol(*name, NULL, 10);
            if (id > 0 && is_own_child(&arena, *name) && kill(id, SIGKILL) == 0)
                has_killed |= waitpid(id, NULL, 0) == id;
        }
        arena_free(&arena);
    }
}

/* One that is ignored, as under nohup, stays so. */
static sigset_t requests_to_end(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction current;
        if (sigaction(numbers[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[i]);
    }
    return set;
}

/* Returns the request to end that came first, or 0. Linux delivers lower numbers first, and SIGCHLD's is the highest.
 */
static int await(pid_t child, const sigset_t *awaited, Ending *ending) {
    for (;;) {
        int number = sigwaitinfo(awaited, NULL), outcome;
        if (number > 0 && number != SIGCHLD)
            return number;
        if (waitpid(child, &outcome, WNOHANG) == child) {
            *ending = ending_of(outcome);
            return 0;
        }
    }
}

static bool run_watched(int (*task)(void *context), void *context, const sigset_t *awaited, const sigset_t *usual,
                        Ending *ending, Error *error) {
    pid_t child = supervisor_fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, usual, NULL);
        int status = task(context);
        fflush(NULL);
        _exit(status);
    }
    if (child < 0) {
        error_set(error, ERROR_TOOL, "cannot start a process: %s", strerror(errno));
        temporary_end_watch(true);
        return false;
    }
    int request = await(child, awaited, ending);
    if (request || ending->reason)
        kill_descendants();
    temporary_end_watch(!request && !ending->reason && ending->status == 0);
    if (request)
        termination_complete(request);
    return true;
}

bool supervisor_run(int (*task)(void *context), void *context, Ending *ending, Error *error) {
    sigset_t awaited = requests_to_end(), usual;
    sigaddset(&awaited, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    /* A write past `ulimit -f` then fails as on a full disk, even in a program that has a handler for this. */
    sigemptyset(&usual);
    sigaddset(&usual, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &usual, NULL);
    sigprocmask(SIG_BLOCK, &awaited, &usual);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool has_run = temporary_start_watch(error) && run_watched(task, context, &awaited, &usual, ending, error);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return has_run;
}
