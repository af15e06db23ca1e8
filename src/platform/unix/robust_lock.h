/* A lock in memory that processes share, which outlives the death of its owner. Each system has its own. */
#pragma once

#include "platform/shared_mutex.h"

#include <pthread.h>

typedef union RobustLock {
    pthread_mutex_t mutex; /* Linux */
    int32_t owner;         /* macOS */
} RobustLock;

void robust_lock_initialize(RobustLock *lock, bool starts_locked);
SharedMutexResult robust_lock_acquire(RobustLock *lock, uint64_t deadline);
void robust_lock_release(RobustLock *lock);
