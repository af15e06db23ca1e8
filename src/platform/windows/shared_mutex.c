/* Windows' CoreLib makes named mutexes itself, so no Waitable has one. */
#include "platform/shared_mutex.h"

SharedMutex *shared_mutex_open(UNUSED SharedMutexName name, UNUSED bool may_create, UNUSED bool starts_locked,
                               UNUSED bool *was_created) {
    UNREACHABLE();
}

void shared_mutex_close(UNUSED SharedMutex *mutex) {
    UNREACHABLE();
}

SharedMutexResult shared_mutex_lock(UNUSED SharedMutex *mutex, UNUSED uint64_t deadline) {
    UNREACHABLE();
}

void shared_mutex_unlock(UNUSED SharedMutex *mutex, UNUSED bool abandons) {
    UNREACHABLE();
}
