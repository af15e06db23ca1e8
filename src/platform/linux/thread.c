#include "platform/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS_PER_SECOND = 1000000000, DEFAULT_STACK_SIZE = 8 << 20, GUARD_SIZE = 64 << 10 };

/* The kernel keeps far more than this free below a first stack that has no limit. */
#define UNLIMITED_STACK_SIZE ((size_t)64 << 30)

/* 0 unless the runtime is a guest. */
static int guest_signal;
/* A program takes the signal that CoreCLR takes, so libraries that live with one runtime live with the other. */
#define STOP_SIGNAL (guest_signal ? guest_signal : SIGRTMIN)

static uint32_t stack_factor = 1;
static _Thread_local StackBounds own_stack;
static _Thread_local uint32_t own_id;

static size_t stack_size_limit(size_t if_unlimited) {
    struct rlimit limit;
    bool is_known = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_known ? limit.rlim_cur : if_unlimited;
}

/* The first stack has only so much room below it, which the kernel set aside as the process began. */
static size_t enlarged(size_t size) {
    enum { MOST = 64 << 20 };
    return size >= MOST ? size : MIN(size * stack_factor, (size_t)MOST);
}

/* Asking libc would make it parse /proc/self/maps. The kernel puts the program's name at the very top of the first
 * stack, and the random bytes just above the vectors of arguments. */
static bool find_first_stack(StackBounds *bounds) {
    const char *name = (const char *)getauxval(AT_EXECFN);
    uint8_t *high = (uint8_t *)(getauxval(AT_RANDOM) & ~(uintptr_t)15);
    uint8_t *here = __builtin_frame_address(0);
    if (!name || here > high)
        return false;
    uintptr_t end = align_up((uintptr_t)name + strlen(name), (uint64_t)getpagesize());
    size_t size = stack_size_limit(UNLIMITED_STACK_SIZE);
    size = MIN(size, end);
    *bounds = (StackBounds){.low = (uint8_t *)(end - size), .high = high};
    return here > bounds->low && thread_id() == (uint32_t)getpid();
}

static StackBounds find_stack(void) {
    StackBounds bounds;
    if (find_first_stack(&bounds))
        return bounds;
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0 || pthread_attr_getstack(&attributes, &low, &size) != 0)
        fatal("cannot find the bounds of a thread's stack");
    pthread_attr_destroy(&attributes);
    return (StackBounds){.low = low, .high = (uint8_t *)low + size};
}

StackBounds thread_stack_bounds(void) {
    if (UNLIKELY(!own_stack.high)) {
        int saved_errno = errno;
        own_stack = find_stack();
        errno = saved_errno;
    }
    return own_stack;
}

/* Child processes inherit the limit, so it is raised only for as long as it takes to extend the stack. That is done by
 * having the kernel write to its new end, which it can refuse without a signal. */
void thread_enlarge_stacks(uint32_t factor) {
    stack_factor = factor;
    struct rlimit original;
    if (guest_signal || getrlimit(RLIMIT_STACK, &original) != 0 || original.rlim_cur == enlarged(original.rlim_cur))
        return;
    int saved_errno = errno;
    struct rlimit raised = {MIN(enlarged(original.rlim_cur), original.rlim_max), original.rlim_max};
    StackBounds bounds;
    if (setrlimit(RLIMIT_STACK, &raised) == 0) {
        if (find_first_stack(&bounds) && syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, bounds.low) == 0)
            own_stack = bounds;
        setrlimit(RLIMIT_STACK, &original);
    }
    errno = saved_errno;
}

bool thread_start(void *(*run)(void *argument), void *argument, size_t stack_size) {
    int saved_errno = errno;
    size_t size = stack_size ? MAX(stack_size * stack_factor, (size_t)PTHREAD_STACK_MIN)
                             : enlarged(stack_size_limit(DEFAULT_STACK_SIZE));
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

uint32_t thread_id(void) {
    if (!own_id)
        own_id = (uint32_t)syscall(SYS_gettid);
    return own_id;
}

void thread_set_name(uint32_t id, const char *name) {
    enum { LONGEST_NAME = 15 };
    if (id == (uint32_t)getpid())
        return;
    int saved_errno = errno;
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%u/comm", id);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        UNUSED ssize_t written = write(file, name, strnlen(name, LONGEST_NAME));
        close(file);
    }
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

/* Taking away access to a page that is in use makes the kernel interrupt every processor that runs this process. */
static void fence_by_protection(void) {
    size_t size = (size_t)getpagesize();
    volatile uint8_t *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT(page != MAP_FAILED);
    *page = 1;
    mprotect((void *)page, size, PROT_NONE);
    munmap((void *)page, size);
}

static bool membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

void thread_fence_all(void) {
    int saved_errno = errno;
    if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) &&
        !(membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) && membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)))
        fence_by_protection();
    errno = saved_errno;
}

uint64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

bool thread_wait(uint32_t *word, uint32_t expected, uint64_t deadline) {
    int saved_errno = errno;
    struct timespec until = {.tv_sec = deadline / NANOSECONDS_PER_SECOND, .tv_nsec = deadline % NANOSECONDS_PER_SECOND};
    long result = syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == NO_DEADLINE ? NULL : &until,
                          NULL, FUTEX_BITSET_MATCH_ANY);
    bool has_timed_out = result != 0 && errno == ETIMEDOUT;
    errno = saved_errno;
    return !has_timed_out;
}

void thread_wake(uint32_t *word, int32_t count) {
    int saved_errno = errno;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
    errno = saved_errno;
}

static void (*stop_handler)(void *context);
static pthread_key_t context_key;

/* A thread that is in another handler, on a spare stack, cannot be scanned. So it gets the signal again, which stays
 * blocked until that handler returns. */
static void handle_stop(int number, siginfo_t *details, void *interrupted) {
    ucontext_t *state = interrupted;
    if (details->si_code != SI_TKILL || !stop_handler)
        return;
    if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)state->uc_stack.ss_sp >= state->uc_stack.ss_size) {
        stop_handler(pthread_getspecific(context_key));
        return;
    }
    sigaddset(&state->uc_sigmask, number);
    thread_request_stop((uint32_t)syscall(SYS_gettid));
}

static void install_stop_handler(void) {
    struct sigaction action = {.sa_sigaction = handle_stop, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    /* A thread that is stopped at the very end of its stack must still report the overflow. */
    sigdelset(&action.sa_mask, SIGSEGV);
    ASSERT(sigaction(STOP_SIGNAL, &action, NULL) == 0);
}

void thread_set_stop_handler(void (*handler)(void *context)) {
    stop_handler = handler;
    install_stop_handler();
}

/* Programs take real-time signals from either end, so the search starts between. One that is blocked may be meant for
 * sigwait. 0 when there is none. */
static int find_free_signal(bool may_be_blocked) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    int count = SIGRTMAX - SIGRTMIN + 1;
    for (int i = 0; i < count; i++) {
        int number = SIGRTMIN + (count / 2 + i) % count;
        struct sigaction current;
        if (sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_DFL &&
            (may_be_blocked || !sigismember(&blocked, number)))
            return number;
    }
    return 0;
}

/* Two libraries may start at once, and share nothing but the C library. So its lock of a stream is theirs. */
void thread_become_guest(void) {
    flockfile(stderr);
    guest_signal = find_free_signal(false);
    if (!guest_signal)
        guest_signal = find_free_signal(true);
    if (!guest_signal)
        fatal("the collector needs a real-time signal, and the program has handlers for all of them");
    install_stop_handler();
    funlockfile(stderr);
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
    sigaddset(&signals, STOP_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

StopTarget thread_allow_stops(void) {
    return thread_id();
}

const Suspension *thread_request_stop(StopTarget target) {
    int saved_errno = errno;
    while (syscall(SYS_tgkill, getpid(), (pid_t)target, STOP_SIGNAL) != 0) {
        if (errno != EAGAIN) /* the user's queue of signals is full */
            fatal("a thread ended while it was running managed code");
        sched_yield();
    }
    errno = saved_errno;
    return NULL;
}

void thread_resume(UNUSED StopTarget target) {
    UNREACHABLE();
}
