#include "platform/fault.h"
#include "platform/unix/descriptor.h"
#include "support/text.h"

#include CPU_SIGNAL_STATE_HEADER

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The report may have to load the methods that it names. Pages that are never touched cost nothing. */
enum { SPARE_STACK_SIZE = 256 * 1024 };

static void (*fault_handler)(const Fault *fault);
static _Thread_local void *spare_stack;

static void on_signal(int number, siginfo_t *information, void *context) {
    /* One that a process sent is no fault, and has its usual effect. */
    if (information->si_code <= 0) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    fault_handler(&(Fault){number == SIGSEGV || number == SIGBUS, information->si_addr, signal_state(context),
                           .leaf_return = signal_leaf_return(context)});
}

void fault_set_handler(void (*handler)(const Fault *fault)) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    fault_handler = handler;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    /* Nothing else may interrupt: a collection could not scan a thread that is on its spare stack. */
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigdelset(&action.sa_mask, numbers[i]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}

/* Without one, a stack overflow still ends the process, but silently. */
void fault_add_spare_stack(void) {
    stack_t current;
    if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE))
        return;
    void *memory = mmap(NULL, SPARE_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return;
    spare_stack = memory;
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SPARE_STACK_SIZE}, NULL);
}

void fault_remove_spare_stack(void) {
    if (!spare_stack)
        return;
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(spare_stack, SPARE_STACK_SIZE);
    spare_stack = NULL;
}

void fault_write(const char *text) {
    write_all(STDERR_FILENO, string_bytes(text));
}

void fault_abort(void) {
    signal(SIGABRT, SIG_DFL);
    abort();
}

void fault_abort_for_exception(void) {
    fault_abort();
}

static void on_alarm(UNUSED int number) {
    fault_abort();
}

void fault_abort_after(unsigned seconds) {
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    signal(SIGALRM, on_alarm);
    pthread_sigmask(SIG_UNBLOCK, &alarms, NULL);
    alarm(seconds);
}

void *fault_allocate(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fatal("out of memory");
    return memory;
}
