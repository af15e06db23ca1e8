#include "platform/unix/thread.h"

#include <errno.h>
#include <mach/mach.h>
#include <mach/thread_state.h>
#include <pthread.h>
#include <unistd.h>

/* The kernel's counterpart of a futex, on which libc++ builds its waits. No public header has it. */
enum { COMPARE_AND_WAIT = 1, WAKE_ALL = 0x100, WITHOUT_ERRNO = 0x1000000 };
int kernel_wait(uint32_t operation, void *word, uint64_t value, uint32_t microseconds) __asm__("___ulock_wait");
int kernel_wake(uint32_t operation, void *word, uint64_t value) __asm__("___ulock_wake");

StackBounds thread_stack_bounds(void) {
    uint8_t *high = pthread_get_stackaddr_np(pthread_self());
    return (StackBounds){.low = high - pthread_get_stacksize_np(pthread_self()), .high = high};
}

/* The first stack cannot grow past what the process began with. */
void thread_enlarge_stacks(uint32_t factor) {
    thread_stack_factor = factor;
}

void thread_become_guest(void) {
    UNREACHABLE(); /* --lib is for Linux */
}

uint32_t thread_id(void) {
    uint64_t id;
    pthread_threadid_np(NULL, &id);
    return (uint32_t)id;
}

/* A thread can name only itself. */
void thread_set_name(uint32_t id, const char *name) {
    int saved_errno = errno;
    if (id == thread_id() && !pthread_main_np())
        pthread_setname_np(name);
    errno = saved_errno;
}

/* To read a thread's registers, the kernel takes it off its processor, and that is a barrier. */
void thread_fence_all(void) {
    thread_act_array_t threads;
    mach_msg_type_number_t count;
    ASSERT(task_threads(mach_task_self(), &threads, &count) == KERN_SUCCESS);
    for (size_t i = 0; i < count; i++) {
        uintptr_t stack, registers[128];
        thread_get_register_pointer_values(threads[i], &stack, &(size_t){COUNT_OF(registers)}, registers);
        mach_port_deallocate(mach_task_self(), threads[i]);
    }
    vm_deallocate(mach_task_self(), (vm_address_t)threads, count * sizeof *threads);
}

bool thread_wait(uint32_t *word, uint32_t expected, uint64_t deadline) {
    uint64_t now = clock_now();
    if (deadline <= now)
        return false;
    uint64_t microseconds = deadline == NO_DEADLINE ? 0 : MIN((deadline - now) / 1000 + 1, UINT32_MAX);
    return kernel_wait(COMPARE_AND_WAIT | WITHOUT_ERRNO, word, expected, (uint32_t)microseconds) != -ETIMEDOUT ||
           clock_now() < deadline;
}

void thread_wake(uint32_t *word, int32_t count) {
    kernel_wake(COMPARE_AND_WAIT | WITHOUT_ERRNO | (count > 1 ? WAKE_ALL : 0), word, 0);
}

/* As CoreCLR does. */
int thread_stop_signal(void) {
    return SIGUSR1;
}

bool thread_is_stop(const siginfo_t *details) {
    return !details->si_pid || details->si_pid == getpid();
}

bool thread_is_on_spare_stack(const ucontext_t *state) {
    return state->uc_onstack;
}

StopTarget thread_allow_stops(void) {
    return (StopTarget)pthread_self();
}

const Suspension *thread_request_stop(StopTarget target) {
    if (pthread_kill((pthread_t)target, thread_stop_signal()) != 0)
        fatal("a thread that is running managed code cannot be stopped");
    return NULL;
}
