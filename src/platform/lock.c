#include "platform/lock.h"

#include "platform/thread.h"

enum { FREE, HELD, CONTENDED };
enum { SPIN_COUNT = 64 };

/* Its address names the thread. */
static _Thread_local char identity;

static bool try_take(Lock *lock) {
    uint32_t expected = FREE;
    return __atomic_compare_exchange_n(&lock->state, &expected, HELD, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* Most locks are held for far less time than going to sleep takes. */
static __attribute__((noinline)) void contend(Lock *lock) {
    for (int i = 0; i < SPIN_COUNT; i++) {
        thread_pause();
        if (__atomic_load_n(&lock->state, __ATOMIC_RELAXED) == FREE && try_take(lock))
            return;
    }
    while (__atomic_exchange_n(&lock->state, CONTENDED, __ATOMIC_ACQUIRE) != FREE)
        thread_wait(&lock->state, CONTENDED, NO_DEADLINE);
}

bool lock_is_held(const Lock *lock) {
    return __atomic_load_n(&lock->owner, __ATOMIC_RELAXED) == &identity;
}

void lock_acquire(Lock *lock) {
    if (!lock_is_held(lock)) {
        if (UNLIKELY(!try_take(lock)))
            contend(lock);
        __atomic_store_n(&lock->owner, &identity, __ATOMIC_RELAXED);
    }
    lock->depth++;
}

void lock_release(Lock *lock) {
    if (--lock->depth)
        return;
    __atomic_store_n(&lock->owner, NULL, __ATOMIC_RELAXED);
    if (__atomic_exchange_n(&lock->state, FREE, __ATOMIC_RELEASE) == CONTENDED)
        thread_wake(&lock->state, 1);
}
