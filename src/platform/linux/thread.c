#include "platform/unix/thread.h"

#include <errno.h>
#include <fcntl.h>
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

/* The kernel keeps far more than this free below a first stack that has no limit. */
#define UNLIMITED_STACK_SIZE ((size_t)64 << 30)

/* 0 unless the runtime is a guest. */
static int guest_signal;

static _Thread_local StackBounds own_stack;
static _Thread_local uint32_t own_id;

/* Asking libc would make it parse /proc/self/maps. The kernel puts the program's name at the very top of the first
 * stack, and the random bytes just above the vectors of arguments. */
static bool find_first_stack(StackBounds *bounds) {
    const char *name = (const char *)getauxval(AT_EXECFN);
    uint8_t *high = (uint8_t *)(getauxval(AT_RANDOM) & ~(uintptr_t)15);
    uint8_t *here = __builtin_frame_address(0);
    if (!name || here > high)
        return false;
    uintptr_t end = align_up((uintptr_t)name + strlen(name), (uint64_t)getpagesize());
    size_t size = thread_stack_limit(UNLIMITED_STACK_SIZE);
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
    thread_stack_factor = factor;
    struct rlimit original;
    if (guest_signal || getrlimit(RLIMIT_STACK, &original) != 0 ||
        original.rlim_cur == thread_enlarged(original.rlim_cur))
        return;
    int saved_errno = errno;
    struct rlimit raised = {MIN(thread_enlarged(original.rlim_cur), original.rlim_max), original.rlim_max};
    StackBounds bounds;
    if (setrlimit(RLIMIT_STACK, &raised) == 0) {
        if (find_first_stack(&bounds) && syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, bounds.low) == 0)
            own_stack = bounds;
        setrlimit(RLIMIT_STACK, &original);
    }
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

/* A program takes the signal that CoreCLR takes, so libraries that live with one runtime live with the other. */
int thread_stop_signal(void) {
    return guest_signal ? guest_signal : SIGRTMIN;
}

bool thread_is_stop(const siginfo_t *details) {
    return details->si_code == SI_TKILL;
}

bool thread_is_on_spare_stack(const ucontext_t *state) {
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)state->uc_stack.ss_sp < state->uc_stack.ss_size;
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
    thread_install_stop_handler();
    funlockfile(stderr);
}

StopTarget thread_allow_stops(void) {
    return (StopTarget)syscall(SYS_gettid);
}

const Suspension *thread_request_stop(StopTarget target) {
    int saved_errno = errno;
    while (syscall(SYS_tgkill, getpid(), (pid_t)target, thread_stop_signal()) != 0) {
        if (errno != EAGAIN) /* the user's queue of signals is full */
            fatal("a thread ended while it was running managed code");
        sched_yield();
    }
    errno = saved_errno;
    return NULL;
}
