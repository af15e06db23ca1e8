#include "platform/unix/thread.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_STACK_SIZE = 8 << 20, GUARD_SIZE = 64 << 10 };

uint32_t thread_stack_factor = 1;

size_t thread_stack_limit(size_t if_unlimited) {
    struct rlimit limit;
    bool is_known = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_known ? limit.rlim_cur : if_unlimited;
}

/* The first stack has only so much room below it, which the kernel set aside as the process began. */
size_t thread_enlarged(size_t size) {
    enum { MOST = 64 << 20 };
    return size >= MOST ? size : MIN(size * thread_stack_factor, (size_t)MOST);
}

bool thread_start(void *(*run)(void *argument), void *argument, size_t stack_size) {
    int saved_errno = errno;
    size_t size = stack_size ? MAX(stack_size * thread_stack_factor, (size_t)PTHREAD_STACK_MIN)
                             : thread_enlarged(thread_stack_limit(DEFAULT_STACK_SIZE));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setguardsize(&attributes, GUARD_SIZE);
    pthread_attr_setstacksize(&attributes, align_up(size, (uint64_t)getpagesize()));
    pthread_t thread;
    bool has_started = pthread_create(&thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    errno = saved_errno;
    return has_started;
}

static pthread_key_t exit_key;
static void (*exit_function)(void *argument);

static void create_exit_key(void) {
    ASSERT(pthread_key_create(&exit_key, LOAD_ACQUIRE(exit_function)) == 0);
}

void thread_at_exit(void (*function)(void *argument), void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    STORE_RELEASE(exit_function, function);
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, argument);
    errno = saved_errno;
}

void thread_alert(UNUSED uint32_t id) {
}

Apartment thread_enter_apartment(UNUSED Apartment apartment) {
    return APARTMENT_NONE;
}

void thread_leave_apartment(void) {
}

void thread_yield(void) {
    sched_yield();
}

uint64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static void (*stop_handler)(void *context);
static pthread_key_t context_key;

/* A thread that is in another handler, on a spare stack, cannot be scanned. So it gets the signal again, which stays
 * blocked until that handler returns. */
static void handle_stop(int number, siginfo_t *details, void *interrupted) {
    ucontext_t *state = interrupted;
    if (!thread_is_stop(details) || !stop_handler)
        return;
    if (!thread_is_on_spare_stack(state)) {
        stop_handler(pthread_getspecific(context_key));
        return;
    }
    sigaddset(&state->uc_sigmask, number);
    thread_request_stop(thread_allow_stops());
}

void thread_install_stop_handler(void) {
    struct sigaction action = {.sa_sigaction = handle_stop, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    /* A thread that is stopped at the very end of its stack must still report the overflow. */
    sigdelset(&action.sa_mask, SIGSEGV);
    ASSERT(sigaction(thread_stop_signal(), &action, NULL) == 0);
}

void thread_set_stop_handler(void (*handler)(void *context)) {
    stop_handler = handler;
    thread_install_stop_handler();
}

static void create_context_key(void) {
    ASSERT(pthread_key_create(&context_key, NULL) == 0);
}

void thread_expect_stops(void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_context_key);
    pthread_setspecific(context_key, context);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, thread_stop_signal());
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

void thread_end_stop(UNUSED StopTarget target) {
    UNREACHABLE();
}
