#include "platform/termination.h"

#include "support/base.h"

#include <signal.h>
#include <unistd.h>

void termination_defer(void (*handler)(int number)) {
    static const int numbers[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction current;
        if (sigaction(numbers[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    }
}

void termination_complete(int number) {
    enum { STATUS_OF_SIGNALS = 128 };
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(STATUS_OF_SIGNALS + number); /* the first process of a container survives its own signal */
}
