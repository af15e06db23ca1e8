/* Mutexes that processes find by name. One exists for as long as some process has it open. */
#pragma once

#include "support/base.h"

typedef struct SharedMutex SharedMutex;

typedef struct SharedMutexName {
    const char *name;  /* a file name */
    bool is_global;    /* rather than of this login session */
    bool is_user_only; /* rather than of every user */
} SharedMutexName;

/* NULL on failure, with errno set; ENOENT when it does not exist and `may_create` is false. One that this call
 * creates is locked for the caller if `starts_locked`. */
SharedMutex *shared_mutex_open(SharedMutexName name, bool may_create, bool starts_locked, bool *was_created);
/* No thread of this process may hold it. */
void shared_mutex_close(SharedMutex *mutex);

typedef enum SharedMutexResult {
    SHARED_MUTEX_LOCKED,
    SHARED_MUTEX_ABANDONED,
    SHARED_MUTEX_TIMED_OUT
} SharedMutexResult;

/* Not recursive. An abandoned mutex is locked too: its last owner died, or unlocked it with `abandons`. */
SharedMutexResult shared_mutex_lock(SharedMutex *mutex, uint64_t deadline);
void shared_mutex_unlock(SharedMutex *mutex, bool abandons);
