#include "runtime/finalizer.h"

#include "gc/control.h"
#include "platform/lock.h"
#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "runtime/dispatch.h"
#include "runtime/statics.h"
#include "runtime/threads/managed_thread.h"
#include "types/dispatch.h"

BIND_METHOD(run_finalizers, "System.GC", "RunFinalizers", NULL);
BIND_METHOD(finalize, "System.Object", "Finalize", NULL);

typedef enum FinalizerState {
    UNSTARTED,
    BORROWED, /* another thread has its identity */
    STARTED,
} FinalizerState;

/* Lies on the stack of the thread that waits for it. */
typedef struct Job {
    void (*function)(void *context);
    void *context;
    ManagedThread *caller;
    bool is_done;
    struct Job *next;
} Job;

/* Guards the state and the jobs. */
static Lock lock;
static FinalizerState state;
static Job *jobs;
static void (*chore)(void);
/* A round runs finalizers until there are none, and so answers every request that was made before it began. */
static uint32_t request_count, answered_count;

static Job *take_job(void) {
    lock_acquire(&lock);
    Job *job = jobs;
    if (job)
        STORE_RELEASE(jobs, job->next);
    lock_release(&lock);
    return job;
}

static __attribute__((noinline)) void run_round(void) {
    do {
        for (Job *job; (job = take_job());) {
            ManagedThread *caller = job->caller;
            job->function(job->context);
            STORE_RELEASE(job->is_done, true);
            runtime_wake(caller);
        }
        runtime_free_dead_lifetimes();
        if (LOAD_ACQUIRE(chore))
            chore();
        if (gc_has_finalizable())
            ((uint32_t (*)(void))bound_entry(&run_finalizers))();
    } while (LOAD_ACQUIRE(jobs) || gc_has_finalizable());
}

static void *run_finalizer_thread(UNUSED void *argument) {
    runtime_thread_attach(runtime_finalizer_record());
    thread_set_name(thread_id(), ".NET Finalizer");
    for (;;) {
        uint32_t seen = LOAD_ACQUIRE(request_count);
        run_round();
        gc_clear_dead_stack();
        gc_enter_native();
        STORE_RELEASE(answered_count, seen);
        thread_wake(&answered_count, INT32_MAX);
        while (LOAD_ACQUIRE(request_count) == seen)
            thread_wait(&request_count, seen, NO_DEADLINE);
        gc_leave_native();
    }
    return NULL;
}

/* Returns the number of the request. */
static uint32_t request_round(void) {
    lock_acquire(&lock);
    uint32_t request = __atomic_add_fetch(&request_count, 1, __ATOMIC_ACQ_REL);
    if (state == STARTED) {
        thread_wake(&request_count, 1);
    } else if (state == UNSTARTED) {
        if (!thread_start(run_finalizer_thread, NULL, 0))
            fatal("cannot start the finalizer thread");
        state = STARTED;
    }
    lock_release(&lock);
    return request;
}

void runtime_wake_finalizer_thread(void) {
    request_round();
}

static bool is_finalizer_thread(void) {
    return runtime_this_thread == runtime_finalizer_record();
}

void runtime_wait_for_finalizers(void) {
    if (is_finalizer_thread() || (!gc_has_finalizable() && !LOAD_ACQUIRE(request_count)))
        return;
    uint32_t request = request_round();
    gc_enter_native();
    for (uint32_t answered; (int32_t)((answered = LOAD_ACQUIRE(answered_count)) - request) < 0;)
        thread_wait(&answered_count, answered, NO_DEADLINE);
    gc_leave_native();
}

void *runtime_next_finalizer(Object **object) {
    *object = LOAD_ACQUIRE(jobs) ? NULL : gc_next_finalizable();
    return *object ? runtime_find_virtual(*object, method_slot(bound_method(&finalize))) : NULL;
}

void runtime_set_finalizer_chore(void (*function)(void)) {
    STORE_RELEASE(chore, function);
}

static void run_as_finalizer_thread(const Job *job) {
    ThreadStatics own_statics = runtime_swap_thread_statics((ThreadStatics){0});
    runtime_this_thread = runtime_finalizer_record();
    job->function(job->context);
    runtime_this_thread = job->caller;
    runtime_swap_thread_statics(own_statics);
    lock_acquire(&lock);
    state = UNSTARTED;
    if (request_count)
        request_round();
    lock_release(&lock);
}

void runtime_run_on_finalizer_thread(void (*function)(void *context), void *context) {
    if (is_finalizer_thread()) {
        function(context);
        return;
    }
    Job job = {.function = function, .context = context, .caller = runtime_this_thread};
    lock_acquire(&lock);
    bool borrows = state == UNSTARTED;
    if (borrows) {
        state = BORROWED;
    } else {
        job.next = jobs;
        STORE_RELEASE(jobs, &job);
        request_round();
    }
    lock_release(&lock);
    if (borrows)
        run_as_finalizer_thread(&job);
    else
        runtime_sleep(&job.is_done, NO_DEADLINE, false);
}
