#include "platform/unix/robust_lock.h"

#include "platform/unix/thread.h"

#include <errno.h>
#include <time.h>

void robust_lock_initialize(RobustLock *lock, bool starts_locked) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&lock->mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    if (starts_locked)
        pthread_mutex_lock(&lock->mutex);
}

/* Only glibc can wait for a mutex by the monotonic clock. */
static int lock_until(pthread_mutex_t *mutex, uint64_t deadline) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    uint64_t now = clock_now(), nanoseconds = (uint64_t)until.tv_nsec + (MAX(deadline, now) - now);
    until.tv_sec += (time_t)(nanoseconds / NANOSECONDS_PER_SECOND);
    until.tv_nsec = (long)(nanoseconds % NANOSECONDS_PER_SECOND);
    return pthread_mutex_timedlock(mutex, &until);
}

SharedMutexResult robust_lock_acquire(RobustLock *lock, uint64_t deadline) {
    int result = deadline == NO_DEADLINE ? pthread_mutex_lock(&lock->mutex) : lock_until(&lock->mutex, deadline);
    if (result == EOWNERDEAD)
        pthread_mutex_consistent(&lock->mutex);
    return result == ETIMEDOUT ? SHARED_MUTEX_TIMED_OUT : result ? SHARED_MUTEX_ABANDONED : SHARED_MUTEX_LOCKED;
}

void robust_lock_release(RobustLock *lock) {
    pthread_mutex_unlock(&lock->mutex);
}
