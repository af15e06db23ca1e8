/* Events, semaphores and mutexes with Win32's behaviour, which is what CoreLib expects. Only waiting throws. */
#pragma once

#include "platform/shared_mutex.h"

/* Counted: each function that returns one gives the caller a reference. */
typedef struct Waitable Waitable;

typedef enum WaitableKind { WAITABLE_EVENT, WAITABLE_SEMAPHORE, WAITABLE_MUTEX } WaitableKind;

Waitable *waitable_new_event(bool is_manual, bool is_set);
Waitable *waitable_new_semaphore(int32_t count, int32_t maximum);
Waitable *waitable_new_mutex(bool is_owned);
/* A mutex that other processes can open too; see shared_mutex_open. */
Waitable *waitable_open_mutex(SharedMutexName name, bool may_create, bool starts_owned, bool *was_created);
Waitable *waitable_retain(Waitable *waitable);
void waitable_release(Waitable *waitable);
WaitableKind waitable_kind(const Waitable *waitable);
bool waitable_is_named(const Waitable *waitable);

void waitable_set_event(Waitable *event, bool is_set);
/* Has `watcher` called, under the lock of all waitables, if the event is set and whenever it is set again. */
void waitable_watch_event(Waitable *event, void (*watcher)(Waitable *event));
/* False, changing nothing, when the count would pass the maximum. */
bool waitable_release_semaphore(Waitable *semaphore, int32_t count, int32_t *previous_count);
/* False when this thread does not own it. */
bool waitable_release_mutex(Waitable *mutex);
/* Gives up this thread's mutexes, as it ends. */
void waitable_abandon_mutexes(void);

typedef enum WaitMode {
    WAIT_FOR_ANY,
    WAIT_FOR_ALL,  /* all at once, and no two the same */
    WAIT_FOR_FIRST /* like WAIT_FOR_ANY, ahead of the threads that already wait */
} WaitMode;

/* A result is WAIT_TIMED_OUT or an index, to which WAIT_ABANDONED may be added. */
enum { WAIT_LIMIT = 64, WAIT_ABANDONED = 0x80, WAIT_TIMED_OUT = 0x102 };

/* A named mutex can be waited for only alone. Throws when the thread is interrupted. */
int32_t waitable_wait(Waitable *const *waitables, uint32_t count, WaitMode mode, int32_t milliseconds);
