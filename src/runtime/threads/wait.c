/* One lock guards every waitable, which makes waiting for several at once simple. Whoever signals hands the object
 * straight to the waiters that it satisfies, so they are served in order and wake with nothing left to do. */
#include "runtime/threads/wait.h"

#include "platform/lock.h"
#include "runtime/threads/managed_thread.h"
#include "support/array.h"

#include <string.h>

typedef struct Waiter Waiter;

/* A waiter's place in one waitable's ring. */
typedef struct WaitLink {
    struct WaitLink *next, *previous;
    Waiter *waiter;
} WaitLink;

/* Lies on the waiting thread's stack. */
struct Waiter {
    ManagedThread *thread;
    Waitable *const *waitables;
    uint32_t count;
    WaitMode mode;
    int32_t result;
    bool is_done;
    WaitLink *links;
};

struct Waitable {
    WaitableKind kind;
    uint32_t reference_count; /* its waiters and its owner have one each */
    int32_t count;            /* an event's or a semaphore's signals; how many times a mutex's owner has taken it */
    int32_t maximum;
    bool is_manual;
    bool is_abandoned;
    WaitLink ring;
    ManagedThread *owner;
    Waitable *next_owned;
    void (*watcher)(Waitable *event);
    SharedMutex *shared;
    SharedMutexName name;
};

static Lock lock;
/* A name is opened once in a process, so that its owner may take it again through another handle. */
static ARRAY(Waitable *) named_mutexes;

static Waitable *new_waitable(Waitable contents) {
    Waitable *waitable = memory_allocate(sizeof *waitable);
    *waitable = contents;
    waitable->reference_count = 1;
    waitable->ring.next = waitable->ring.previous = &waitable->ring;
    return waitable;
}

static void drop_reference(Waitable *waitable) {
    if (--waitable->reference_count)
        return;
    if (waitable->shared) {
        ARRAY_EACH (entry, &named_mutexes) {
            if (*entry == waitable) {
                *entry = ARRAY_POP(&named_mutexes);
                break;
            }
        }
        shared_mutex_close(waitable->shared);
        free((char *)waitable->name.name);
    }
    free(waitable);
}

static bool is_available(const Waitable *waitable, const ManagedThread *thread) {
    return waitable->kind == WAITABLE_MUTEX ? !waitable->owner || waitable->owner == thread : waitable->count > 0;
}

/* True when it was an abandoned mutex. */
static bool take(Waitable *waitable, ManagedThread *thread) {
    if (waitable->kind != WAITABLE_MUTEX) {
        waitable->count -= !waitable->is_manual;
        return false;
    }
    if (waitable->count++ == 0) {
        waitable->owner = thread;
        waitable->next_owned = thread->owned_mutexes;
        thread->owned_mutexes = waitable;
        waitable->reference_count++;
    }
    bool was_abandoned = waitable->is_abandoned;
    waitable->is_abandoned = false;
    return was_abandoned;
}

static int32_t try_take_all(const Waiter *waiter) {
    for (uint32_t i = 0; i < waiter->count; i++)
        if (!is_available(waiter->waitables[i], waiter->thread))
            return WAIT_TIMED_OUT;
    bool was_abandoned = false;
    for (uint32_t i = 0; i < waiter->count; i++)
        was_abandoned |= take(waiter->waitables[i], waiter->thread);
    return was_abandoned ? WAIT_ABANDONED : 0;
}

static int32_t try_take_any(const Waiter *waiter) {
    for (uint32_t i = 0; i < waiter->count; i++)
        if (is_available(waiter->waitables[i], waiter->thread))
            return (int32_t)i + (take(waiter->waitables[i], waiter->thread) ? WAIT_ABANDONED : 0);
    return WAIT_TIMED_OUT;
}

static bool try_satisfy(Waiter *waiter) {
    waiter->result = waiter->mode == WAIT_FOR_ALL ? try_take_all(waiter) : try_take_any(waiter);
    return waiter->result != WAIT_TIMED_OUT;
}

static void link_waiter(Waiter *waiter) {
    for (uint32_t i = 0; i < waiter->count; i++) {
        Waitable *waitable = waiter->waitables[i];
        WaitLink *link = &waiter->links[i];
        WaitLink *previous = waiter->mode == WAIT_FOR_FIRST ? &waitable->ring : waitable->ring.previous;
        *link = (WaitLink){.next = previous->next, .previous = previous, .waiter = waiter};
        link->next->previous = previous->next = link;
        waitable->reference_count++;
    }
}

static void unlink_waiter(const Waiter *waiter) {
    for (uint32_t i = 0; i < waiter->count; i++) {
        WaitLink *link = &waiter->links[i];
        link->previous->next = link->next;
        link->next->previous = link->previous;
        drop_reference(waiter->waitables[i]);
    }
}

static void serve_waiters(Waitable *waitable) {
    for (WaitLink *passed = &waitable->ring; passed->next != &waitable->ring && is_available(waitable, NULL);) {
        Waiter *waiter = passed->next->waiter;
        if (!try_satisfy(waiter)) {
            passed = passed->next;
            continue;
        }
        ManagedThread *thread = waiter->thread;
        unlink_waiter(waiter);
        STORE_RELEASE(waiter->is_done, true);
        runtime_wake(thread);
    }
}

static void disown(Waitable *mutex, bool abandons) {
    Waitable **link = &mutex->owner->owned_mutexes;
    while (*link != mutex)
        link = &(*link)->next_owned;
    *link = mutex->next_owned;
    mutex->owner = NULL;
    mutex->count = 0;
    if (mutex->shared)
        shared_mutex_unlock(mutex->shared, abandons);
    else
        mutex->is_abandoned = abandons;
    serve_waiters(mutex);
    drop_reference(mutex);
}

Waitable *waitable_new_event(bool is_manual, bool is_set) {
    return new_waitable((Waitable){.kind = WAITABLE_EVENT, .is_manual = is_manual, .count = is_set});
}

Waitable *waitable_new_semaphore(int32_t count, int32_t maximum) {
    return new_waitable((Waitable){.kind = WAITABLE_SEMAPHORE, .count = count, .maximum = maximum});
}

Waitable *waitable_new_mutex(bool is_owned) {
    Waitable *mutex = new_waitable((Waitable){.kind = WAITABLE_MUTEX});
    lock_acquire(&lock);
    if (is_owned)
        take(mutex, runtime_this_thread);
    lock_release(&lock);
    return mutex;
}

static Waitable *find_named(SharedMutexName name) {
    ARRAY_EACH (entry, &named_mutexes) {
        SharedMutexName other = (*entry)->name;
        if (other.is_global == name.is_global && other.is_user_only == name.is_user_only &&
            !strcmp(other.name, name.name))
            return *entry;
    }
    return NULL;
}

Waitable *waitable_open_mutex(SharedMutexName name, bool may_create, bool starts_owned, bool *was_created) {
    *was_created = false;
    lock_acquire(&lock);
    Waitable *mutex = find_named(name);
    SharedMutex *shared = mutex ? NULL : shared_mutex_open(name, may_create, starts_owned, was_created);
    if (mutex) {
        mutex->reference_count++;
    } else if (shared) {
        mutex = waitable_new_mutex(starts_owned && *was_created);
        mutex->shared = shared;
        mutex->name = name;
        mutex->name.name = strcpy(memory_allocate(strlen(name.name) + 1), name.name);
        ARRAY_PUSH(NULL, &named_mutexes, mutex);
    }
    lock_release(&lock);
    return mutex;
}

Waitable *waitable_retain(Waitable *waitable) {
    lock_acquire(&lock);
    waitable->reference_count++;
    lock_release(&lock);
    return waitable;
}

void waitable_release(Waitable *waitable) {
    lock_acquire(&lock);
    /* Nobody could release it any more. Only its owner can unlock it, so another's stays until that thread ends. */
    if (waitable->reference_count == 2 && waitable->owner && waitable->owner == runtime_this_thread)
        disown(waitable, true);
    drop_reference(waitable);
    lock_release(&lock);
}

WaitableKind waitable_kind(const Waitable *waitable) {
    return waitable->kind;
}

bool waitable_is_named(const Waitable *waitable) {
    return waitable->shared != NULL;
}

void waitable_set_event(Waitable *event, bool is_set) {
    lock_acquire(&lock);
    event->count = is_set;
    if (is_set && event->watcher)
        event->watcher(event);
    serve_waiters(event);
    lock_release(&lock);
}

void waitable_watch_event(Waitable *event, void (*watcher)(Waitable *event)) {
    lock_acquire(&lock);
    event->watcher = watcher;
    if (event->count)
        watcher(event);
    lock_release(&lock);
}

bool waitable_release_semaphore(Waitable *semaphore, int32_t count, int32_t *previous_count) {
    lock_acquire(&lock);
    bool fits = count <= semaphore->maximum - semaphore->count;
    if (fits) {
        *previous_count = semaphore->count;
        semaphore->count += count;
        serve_waiters(semaphore);
    }
    lock_release(&lock);
    return fits;
}

bool waitable_release_mutex(Waitable *mutex) {
    lock_acquire(&lock);
    bool is_owner = mutex->owner == runtime_this_thread;
    if (is_owner && --mutex->count == 0)
        disown(mutex, false);
    lock_release(&lock);
    return is_owner;
}

void waitable_abandon_mutexes(void) {
    lock_acquire(&lock);
    while (runtime_this_thread->owned_mutexes)
        disown(runtime_this_thread->owned_mutexes, true);
    lock_release(&lock);
}

/* The wait is the system's, so, as under CoreCLR, it cannot be interrupted. */
static int32_t wait_for_named(Waitable *mutex, int32_t milliseconds) {
    SharedMutexResult result = SHARED_MUTEX_LOCKED;
    if (__atomic_load_n(&mutex->owner, __ATOMIC_RELAXED) != runtime_this_thread) {
        gc_enter_native();
        result = shared_mutex_lock(mutex->shared, runtime_deadline(milliseconds));
        gc_leave_native();
    }
    if (result == SHARED_MUTEX_TIMED_OUT)
        return WAIT_TIMED_OUT;
    lock_acquire(&lock);
    take(mutex, runtime_this_thread);
    lock_release(&lock);
    return result == SHARED_MUTEX_ABANDONED ? WAIT_ABANDONED : 0;
}

int32_t waitable_wait(Waitable *const *waitables, uint32_t count, WaitMode mode, int32_t milliseconds) {
    ASSERT(count >= 1 && count <= WAIT_LIMIT);
    runtime_check_interrupt();
    if (waitables[0]->shared)
        return wait_for_named(waitables[0], milliseconds);
    /* Only as long as it has to be: an unwritten stretch of a sleeping stack would keep dead objects alive. */
    WaitLink links[count];
    Waiter waiter = {
        .thread = runtime_this_thread, .waitables = waitables, .count = count, .mode = mode, .links = links};
    lock_acquire(&lock);
    bool sleeps = !try_satisfy(&waiter) && milliseconds != 0;
    if (sleeps)
        link_waiter(&waiter);
    lock_release(&lock);
    if (!sleeps || runtime_sleep(&waiter.is_done, runtime_deadline(milliseconds), true) == WOKEN_BY_FLAG)
        return waiter.result;
    lock_acquire(&lock);
    if (!waiter.is_done)
        unlink_waiter(&waiter);
    lock_release(&lock);
    if (!waiter.is_done)
        runtime_check_interrupt();
    return waiter.result;
}
