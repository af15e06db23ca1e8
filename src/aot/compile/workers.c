/* Each worker has a socket to this process, which sends it the number of a job and gets back how the job went. So this
 * process always knows which job a dead worker had. The next one is sent early, so that no worker waits for it. */
#include "aot/compile/workers.h"

#include "platform/supervisor.h"
#include "support/array.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_SENT = 2 };

typedef struct Worker {
    int process; /* 0 unless it has started */
    int socket;
    uint32_t jobs[MOST_SENT]; /* sent, and not yet answered */
    uint32_t job_count;
} Worker;

typedef struct Crew {
    const Jobs *jobs;
    Worker *workers;
    uint32_t worker_count;
    ARRAY(uint32_t) waiting; /* the next job is the last */
} Crew;

typedef struct Shift {
    const Jobs *jobs;
    int socket;
} Shift;

static void *work(void *argument) {
    const Shift *shift = argument;
    for (uint32_t job; recv(shift->socket, &job, sizeof job, 0) == sizeof job;) {
        Error result = {0};
        bool is_done = shift->jobs->run(shift->jobs->context, job, &result);
        if (send(shift->socket, &result, is_done ? 1 : sizeof result, MSG_NOSIGNAL) < 0)
            break;
    }
    _exit(0);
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
    Error result;
    error_set(&result, ERROR_TOOL, "cannot start a compiler thread: %s", strerror(failure));
    send(shift.socket, &result, sizeof result, MSG_NOSIGNAL);
    _exit(1);
}

static bool start_worker(const Crew *crew, Worker *worker) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    int process = supervisor_fork();
    if (process == 0)
        start_working((Shift){crew->jobs, ends[1]});
    close(ends[1]);
    if (process < 0)
        close(ends[0]);
    else
        *worker = (Worker){.process = process, .socket = ends[0]};
    return process > 0;
}

static Ending stop_worker(Worker *worker) {
    kill(worker->process, SIGKILL);
    Ending ending = supervisor_wait(worker->process);
    close(worker->socket);
    *worker = (Worker){0};
    return ending;
}

/* One job each and then a second, so that the first jobs, which are the longest, run side by side. Returns how many
 * workers are busy. */
static uint32_t hand_out(Crew *crew) {
    uint32_t busy = 0;
    for (uint32_t round = 0; round < MOST_SENT; round++) {
        for (Worker *worker = crew->workers; worker < crew->workers + crew->worker_count; worker++) {
            if (worker->job_count == round && crew->waiting.count && (worker->process || start_worker(crew, worker))) {
                uint32_t job = worker->jobs[worker->job_count++] = ARRAY_POP(&crew->waiting);
                send(worker->socket, &job, sizeof job, MSG_NOSIGNAL); /* fails if it has died, which `poll` shows */
            }
            busy += round == 0 && worker->job_count;
        }
    }
    return busy;
}

static bool take_answer(Crew *crew, Worker *worker, Error *error) {
    const Jobs *jobs = crew->jobs;
    Error result;
    ssize_t size = recv(worker->socket, &result, sizeof result, 0);
    /* A worker that dies with a job unread resets the socket, and its last answers may follow that. */
    if (size < 0 && (errno == EINTR || errno == ECONNRESET))
        return true;
    uint32_t job = worker->jobs[0];
    memmove(worker->jobs, worker->jobs + 1, --worker->job_count * sizeof job);
    if (size <= 0) {
        while (worker->job_count)
            ARRAY_PUSH(NULL, &crew->waiting, worker->jobs[--worker->job_count]);
        Ending ending = stop_worker(worker);
        error_set(&result, ERROR_INTERNAL, "a compiler process ended: %s",
                  ending.reason ? ending.reason : "LLVM gave up");
    }
    if (size == 1)
        jobs->finished(jobs->context, job);
    else if (result.kind == ERROR_INTERNAL)
        jobs->failed(jobs->context, job, result.message);
    else
        *error = result;
    return size == 1 || result.kind == ERROR_INTERNAL;
}

static bool run_crew(Crew *crew, struct pollfd *sockets, Error *error) {
    while (hand_out(crew)) {
        for (uint32_t i = 0; i < crew->worker_count; i++)
            sockets[i] = (struct pollfd){crew->workers[i].job_count ? crew->workers[i].socket : -1, POLLIN, 0};
        if (poll(sockets, crew->worker_count, -1) < 0 && errno != EINTR)
            return error_set(error, ERROR_TOOL, "cannot wait for the compiler processes: %s", strerror(errno));
        for (uint32_t i = 0; i < crew->worker_count; i++)
            if (sockets[i].revents && !take_answer(crew, &crew->workers[i], error))
                return false;
    }
    return !crew->waiting.count || error_set(error, ERROR_TOOL, "cannot start a compiler process: %s", strerror(errno));
}

bool workers_run(const Jobs *jobs, uint32_t worker_count, Error *error) {
    Arena arena = {0};
    Crew crew = {.jobs = jobs, .worker_count = MIN(MAX(worker_count, 1), jobs->count)};
    crew.workers = ARENA_ARRAY(&arena, Worker, crew.worker_count);
    for (uint32_t job = jobs->count; job--;)
        ARRAY_PUSH(NULL, &crew.waiting, job);
    bool is_done = run_crew(&crew, ARENA_ARRAY(&arena, struct pollfd, crew.worker_count), error);
    for (uint32_t i = 0; i < crew.worker_count; i++)
        if (crew.workers[i].process)
            stop_worker(&crew.workers[i]);
    ARRAY_FREE(&crew.waiting);
    arena_free(&arena);
    return is_done;
}
