/* macOS has no robust mutex, so the lock holds its owner's process number, and a waiter polls. */
#include "platform/unix/robust_lock.h"

#include "platform/thread.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 1000 };

void robust_lock_initialize(RobustLock *lock, bool starts_locked) {
    lock->owner = starts_locked ? getpid() : 0;
}

SharedMutexResult robust_lock_acquire(RobustLock *lock, uint64_t deadline) {
    for (;; usleep(POLL_MICROSECONDS)) {
        int32_t owner = LOAD_ACQUIRE(lock->owner);
        bool is_free = !owner || (kill(owner, 0) != 0 && errno == ESRCH);
        if (is_free &&
            __atomic_compare_exchange_n(&lock->owner, &owner, getpid(), false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return owner ? SHARED_MUTEX_ABANDONED : SHARED_MUTEX_LOCKED;
        if (clock_now() >= deadline)
            return SHARED_MUTEX_TIMED_OUT;
    }
}

void robust_lock_release(RobustLock *lock) {
    STORE_RELEASE(lock->owner, 0);
}
