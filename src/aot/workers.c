#include "aot/workers.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Worker {
    pid_t process;
    uint32_t job; /* the one that it is running */
    Error error;
} Worker;

/* In memory that all the processes share. */
typedef struct Board {
    uint32_t next_job;
    Worker workers[];
} Board;

typedef struct Shift {
    const Jobs *jobs;
    Board *board;
    Worker *worker;
    int done;
} Shift;

/* Writes a byte to `done` after each job, which also ends the worker if the build is gone. */
static void *work(void *argument) {
    const Shift *shift = argument;
    const Jobs *jobs = shift->jobs;
    Worker *worker = shift->worker;
    for (;;) {
        worker->job = __atomic_fetch_add(&shift->board->next_job, 1, __ATOMIC_RELAXED);
        if (worker->job >= jobs->count)
            _exit(0);
        if (!jobs->run(jobs->context, worker->job, &worker->error) || write(shift->done, "", 1) != 1) {
            __atomic_store_n(&shift->board->next_job, jobs->count, __ATOMIC_RELAXED);
            _exit(1);
        }
    }
}

/* A new thread gets a heap of its own, in place of the parent's fragmented one, and a stack as deep as LLVM needs. */
static _Noreturn void start_working(Shift shift) {
    enum { STACK_SIZE = 64 << 20 };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t thread;
    int failure = pthread_create(&thread, &attributes, work, &shift);
    if (!failure)
        failure = pthread_join(thread, NULL);
    error_set(&shift.worker->error, ERROR_TOOL, "cannot start a compiler thread: %s", strerror(failure));
    _exit(1);
}

static bool wait_for(const Worker *worker, Error *error) {
    int status = 0;
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0)
        return true;
    if (worker->error.kind != ERROR_NONE)
        *error = worker->error;
    else
        error_set(error, ERROR_TOOL, "a compiler process ended: %s",
                  WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "LLVM gave up");
    return false;
}

static bool run_on_board(const Jobs *jobs, Board *board, uint32_t worker_count, uint32_t *failed, Error *error) {
    int done[2];
    if (pipe(done) != 0)
        return error_set(error, ERROR_TOOL, "cannot make a pipe: %s", strerror(errno));
    fflush(NULL);
    uint32_t started = 0;
    for (; started < worker_count; started++) {
        pid_t process = fork();
        if (process < 0)
            break;
        if (process == 0) {
            close(done[0]);
            start_working((Shift){jobs, board, &board->workers[started], done[1]});
        }
        board->workers[started].process = process;
    }
    bool is_done = started || error_set(error, ERROR_TOOL, "cannot start a compiler process: %s", strerror(errno));
    close(done[1]);
    char byte;
    for (ssize_t size = 1; size > 0 || (size < 0 && errno == EINTR);) {
        size = read(done[0], &byte, 1);
        if (size > 0)
            jobs->finished(jobs->context);
    }
    close(done[0]);
    for (uint32_t i = 0; i < started; i++) {
        if (!wait_for(&board->workers[i], error)) {
            *failed = MIN(board->workers[i].job, jobs->count);
            is_done = false;
        }
    }
    return is_done;
}

bool workers_run(const Jobs *jobs, uint32_t worker_count, uint32_t *failed, Error *error) {
    *failed = jobs->count;
    worker_count = MIN(MAX(worker_count, 1), jobs->count);
    if (!worker_count)
        return true;
    size_t size = sizeof(Board) + worker_count * sizeof(Worker);
    Board *board = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        return error_set(error, ERROR_TOOL, "cannot share memory with the compiler processes: %s", strerror(errno));
    bool is_done = run_on_board(jobs, board, worker_count, failed, error);
    munmap(board, size);
    return is_done;
}
