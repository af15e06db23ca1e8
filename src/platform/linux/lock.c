#include "platform/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FREE, HELD, CONTENDED };

/* Its address names the thread. */
static _Thread_local char identity;

static void futex(uint32_t *word, int operation, uint32_t value) {
    int saved_errno = errno;
    syscall(SYS_futex, word, operation, value, NULL, NULL, 0);
    errno = saved_errno;
}

void lock_acquire(Lock *lock) {
    if (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED) != &identity) {
        uint32_t expected = FREE;
        if (!__atomic_compare_exchange_n(&lock->state, &expected, HELD, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            while (__atomic_exchange_n(&lock->state, CONTENDED, __ATOMIC_ACQUIRE) != FREE)
                futex(&lock->state, FUTEX_WAIT_PRIVATE, CONTENDED);
        __atomic_store_n(&lock->owner, &identity, __ATOMIC_RELAXED);
    }
    lock->depth++;
}

void lock_release(Lock *lock) {
    if (--lock->depth)
        return;
    __atomic_store_n(&lock->owner, NULL, __ATOMIC_RELAXED);
    if (__atomic_exchange_n(&lock->state, FREE, __ATOMIC_RELEASE) == CONTENDED)
        futex(&lock->state, FUTEX_WAKE_PRIVATE, 1);
}
