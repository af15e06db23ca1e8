/* Objects have no room for a lock, so an object's address picks a bucket, which remembers it only while it is held.
 *
 * A bucket's word names one held object, and is taken and given up with one atomic operation each. Others that are
 * held at the same time go in a list under the bucket's lock, and a flag in the word then sends everyone there.
 * Threads that sleep, for a lock or for a pulse, queue in the bucket from their own stacks. A woken thread competes
 * for the lock again, so that a running one is never made to wait for it. */
#include "runtime/threads/monitor.h"

#include "platform/lock.h"
#include "runtime/events.h"
#include "runtime/exceptions/exception.h"
#include "runtime/threads/managed_thread.h"
#include "runtime/threads/wait_handle.h"
#include "support/hash.h"

enum {
    BUCKET_BITS = 8,
    SPIN_ROUNDS = 8, /* each twice as long as the last */
    HAS_OTHERS = 1,
    HAS_SLEEPERS = 2,
    FLAGS = HAS_OTHERS | HAS_SLEEPERS,
};

/* Only the owner writes these. */
typedef struct Hold {
    ManagedThread *owner;
    uint64_t depth; /* beyond the first */
} Hold;

typedef struct OtherHold {
    Object *object; /* NULL while it is spare */
    Hold hold;
    struct OtherHold *next;
} OtherHold;

typedef struct Sleeper {
    Object *object;
    ManagedThread *thread;
    bool wants_pulse; /* rather than the lock */
    bool is_woken;    /* and out of the queue */
    Waitable *event;  /* set on waking, when a SynchronizationContext does the waiting */
    Object *failure;  /* what that threw */
    struct Sleeper *next;
} Sleeper;

typedef struct Bucket {
    _Alignas(64) uintptr_t word;
    Hold hold;
    Lock lock; /* guards the lists and the flags */
    OtherHold *others, *spares;
    Sleeper *sleepers;
} Bucket;

/* A root, as are the OtherHolds: a held object must not die and leave its lock to the next at its address. */
static Bucket buckets[1 << BUCKET_BITS];
static uint64_t contention_count;

void runtime_start_monitors(void) {
    gc_add_roots(buckets, sizeof buckets);
}

static Bucket *bucket_of(const Object *object) {
    return &buckets[hash_spread((uintptr_t)object, BUCKET_BITS)];
}

static uintptr_t load_word(const Bucket *bucket) {
    return __atomic_load_n(&bucket->word, __ATOMIC_RELAXED);
}

static bool change_word(Bucket *bucket, uintptr_t from, uintptr_t to) {
    return __atomic_compare_exchange_n(&bucket->word, &from, to, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

static bool holds_word(const Bucket *bucket, uintptr_t word, const Object *object) {
    return (word & ~(uintptr_t)FLAGS) == (uintptr_t)object &&
           __atomic_load_n(&bucket->hold.owner, __ATOMIC_RELAXED) == runtime_this_thread;
}

static bool take_word(Bucket *bucket, uintptr_t word, Object *object) {
    if (!change_word(bucket, word, word | (uintptr_t)object))
        return false;
    __atomic_store_n(&bucket->hold.owner, runtime_this_thread, __ATOMIC_RELAXED);
    return true;
}

bool runtime_monitor_enter_quickly(Object *object) {
    Bucket *bucket = bucket_of(object);
    uintptr_t word = load_word(bucket);
    if (LIKELY(!(word & ~(uintptr_t)HAS_SLEEPERS)))
        return take_word(bucket, word, object);
    if (!holds_word(bucket, word, object))
        return false;
    bucket->hold.depth++;
    return true;
}

static OtherHold **find_other(Bucket *bucket, const Object *object) {
    OtherHold **link = &bucket->others;
    while (*link && (*link)->object != object)
        link = &(*link)->next;
    return link;
}

static void add_other(Bucket *bucket, Object *object) {
    OtherHold *other = bucket->spares ? bucket->spares : gc_allocate_roots(sizeof *other);
    bucket->spares = other->next;
    *other = (OtherHold){.object = object, .hold.owner = runtime_this_thread, .next = bucket->others};
    bucket->others = other;
}

/* Under the bucket's lock. */
static bool try_enter_locked(Bucket *bucket, Object *object) {
    OtherHold *other = *find_other(bucket, object);
    if (other) {
        bool is_own = other->hold.owner == runtime_this_thread;
        if (is_own)
            other->hold.depth++;
        return is_own;
    }
    for (;;) {
        uintptr_t word = load_word(bucket), held = word & ~(uintptr_t)FLAGS;
        if (held == (uintptr_t)object)
            return false;
        if (!held && take_word(bucket, word, object))
            return true;
        if (held && change_word(bucket, word, word | HAS_OTHERS)) {
            add_other(bucket, object);
            return true;
        }
    }
}

static bool try_enter(Bucket *bucket, Object *object) {
    if (runtime_monitor_enter_quickly(object))
        return true;
    if ((load_word(bucket) & ~(uintptr_t)FLAGS) == (uintptr_t)object)
        return false;
    lock_acquire(&bucket->lock);
    bool has_entered = try_enter_locked(bucket, object);
    lock_release(&bucket->lock);
    return has_entered;
}

static bool spin(Bucket *bucket, Object *object) {
    for (unsigned round = 0; round < SPIN_ROUNDS; round++) {
        for (unsigned i = 0; i < 1u << round; i++)
            thread_pause();
        if (try_enter(bucket, object))
            return true;
    }
    return false;
}

/* Under the bucket's lock, as are the next three. */
static void enqueue(Bucket *bucket, Sleeper *sleeper, bool goes_first) {
    Sleeper **link = &bucket->sleepers;
    while (*link && !goes_first)
        link = &(*link)->next;
    sleeper->next = *link;
    __atomic_store_n(link, sleeper, __ATOMIC_RELAXED);
}

static void announce_sleepers(Bucket *bucket) {
    __atomic_fetch_or(&bucket->word, HAS_SLEEPERS, __ATOMIC_ACQ_REL);
}

static void dequeue(Bucket *bucket, const Sleeper *sleeper) {
    Sleeper **link = &bucket->sleepers;
    while (*link != sleeper)
        link = &(*link)->next;
    __atomic_store_n(link, sleeper->next, __ATOMIC_RELAXED);
}

/* Returns the thread to wake once the lock is released, if any. */
static ManagedThread *choose_successor(Bucket *bucket, const Object *object) {
    Sleeper *chosen = NULL;
    bool has_more = false;
    for (Sleeper *sleeper = bucket->sleepers; sleeper && !(chosen && has_more); sleeper = sleeper->next) {
        if (!sleeper->wants_pulse && !chosen && sleeper->object == object)
            chosen = sleeper;
        else
            has_more |= !sleeper->wants_pulse;
    }
    if (!has_more)
        __atomic_fetch_and(&bucket->word, ~(uintptr_t)HAS_SLEEPERS, __ATOMIC_ACQ_REL);
    if (!chosen)
        return NULL;
    ManagedThread *thread = chosen->thread;
    dequeue(bucket, chosen);
    if (chosen->event)
        waitable_set_event(chosen->event, true);
    STORE_RELEASE(chosen->is_woken, true);
    return thread;
}

static __attribute__((noinline)) void wake_successor(Bucket *bucket, const Object *object) {
    lock_acquire(&bucket->lock);
    ManagedThread *thread = choose_successor(bucket, object);
    lock_release(&bucket->lock);
    if (thread)
        runtime_wake(thread);
}

static COLD WakeReason sleep_observed(Bucket *bucket, Sleeper *sleeper, uint64_t deadline, Object *observer) {
    lock_acquire(&bucket->lock);
    sleeper->event = waitable_new_event(true, sleeper->is_woken);
    lock_release(&bucket->lock);
    ObservedWait wait = wait_through_observer(observer, sleeper->event, runtime_milliseconds_until(deadline));
    lock_acquire(&bucket->lock);
    bool is_woken = sleeper->is_woken;
    if (!is_woken)
        dequeue(bucket, sleeper);
    lock_release(&bucket->lock);
    waitable_release(sleeper->event);
    sleeper->failure = wait.failure;
    return wait.has_timed_out && !is_woken ? WOKEN_BY_DEADLINE : WOKEN_BY_FLAG;
}

/* Sleeps in the queue, and is out of it on return. A wake that races with giving up wins. */
static WakeReason sleep_in_queue(Bucket *bucket, Sleeper *sleeper, uint64_t deadline, bool is_interruptible) {
    Object *observer = is_interruptible ? wait_observer() : NULL;
    if (observer)
        return sleep_observed(bucket, sleeper, deadline, observer);
    WakeReason reason = runtime_sleep(&sleeper->is_woken, deadline, is_interruptible);
    if (reason == WOKEN_BY_FLAG)
        return reason;
    lock_acquire(&bucket->lock);
    if (sleeper->is_woken)
        reason = WOKEN_BY_FLAG;
    else
        dequeue(bucket, sleeper);
    lock_release(&bucket->lock);
    return reason;
}

/* Sets `first_sleep` to the time of that, if there is one. */
static bool spin_and_sleep(Bucket *bucket, Object *object, uint64_t deadline, bool is_interruptible,
                           uint64_t *first_sleep) {
    while (!spin(bucket, object)) {
        Sleeper sleeper = {.object = object, .thread = runtime_this_thread};
        lock_acquire(&bucket->lock);
        announce_sleepers(bucket);
        bool has_entered = try_enter_locked(bucket, object);
        if (!has_entered)
            enqueue(bucket, &sleeper, *first_sleep != 0);
        lock_release(&bucket->lock);
        if (has_entered)
            break;
        if (!*first_sleep) {
            *first_sleep = clock_now();
            __atomic_add_fetch(&contention_count, 1, __ATOMIC_RELAXED);
            events_write(EVENT_CONTENTION_START, "1_888", 0, bucket, object, (uint64_t)0);
        }
        WakeReason reason = sleep_in_queue(bucket, &sleeper, deadline, is_interruptible);
        if (sleeper.failure) {
            wake_successor(bucket, object); /* in case this thread had been chosen */
            runtime_throw(sleeper.failure);
        }
        if (reason != WOKEN_BY_FLAG)
            return false;
    }
    return true;
}

static bool contend(Bucket *bucket, Object *object, uint64_t deadline, bool is_interruptible) {
    uint64_t first_sleep = 0;
    bool has_entered = spin_and_sleep(bucket, object, deadline, is_interruptible, &first_sleep);
    if (first_sleep && events_are_heard())
        events_write(EVENT_CONTENTION_STOP, "1_d", 0, (double)(clock_now() - first_sleep));
    return has_entered;
}

bool runtime_monitor_enter(Object *object, int32_t milliseconds) {
    Bucket *bucket = bucket_of(object);
    if (try_enter(bucket, object))
        return true;
    if (!milliseconds)
        return false;
    if (contend(bucket, object, runtime_deadline(milliseconds), true))
        return true;
    runtime_check_interrupt();
    return false;
}

/* NULL unless this thread holds the object. */
static Hold *find_own_hold(Bucket *bucket, const Object *object) {
    uintptr_t word = load_word(bucket);
    if (holds_word(bucket, word, object))
        return &bucket->hold;
    if (!(word & HAS_OTHERS))
        return NULL;
    lock_acquire(&bucket->lock);
    OtherHold *other = *find_other(bucket, object);
    Hold *hold = other && other->hold.owner == runtime_this_thread ? &other->hold : NULL;
    lock_release(&bucket->lock);
    return hold;
}

static __attribute__((noinline)) void release_other(Bucket *bucket, const Object *object) {
    lock_acquire(&bucket->lock);
    OtherHold **link = find_other(bucket, object), *other = *link;
    *link = other->next;
    *other = (OtherHold){.next = bucket->spares};
    bucket->spares = other;
    if (!bucket->others)
        __atomic_fetch_and(&bucket->word, ~(uintptr_t)HAS_OTHERS, __ATOMIC_ACQ_REL);
    lock_release(&bucket->lock);
    if (load_word(bucket) & HAS_SLEEPERS)
        wake_successor(bucket, object);
}

static inline void release(Bucket *bucket, const Hold *hold, const Object *object) {
    if (UNLIKELY(hold != &bucket->hold)) {
        release_other(bucket, object);
        return;
    }
    __atomic_store_n(&bucket->hold.owner, NULL, __ATOMIC_RELAXED);
    if (UNLIKELY(__atomic_fetch_sub(&bucket->word, (uintptr_t)object, __ATOMIC_ACQ_REL) & HAS_SLEEPERS))
        wake_successor(bucket, object);
}

bool runtime_monitor_exit(Object *object) {
    Bucket *bucket = bucket_of(object);
    Hold *hold = LIKELY(holds_word(bucket, load_word(bucket), object)) ? &bucket->hold : find_own_hold(bucket, object);
    if (!hold)
        return false;
    if (hold->depth)
        hold->depth--;
    else
        release(bucket, hold, object);
    return true;
}

bool runtime_monitor_is_entered(Object *object) {
    return find_own_hold(bucket_of(object), object) != NULL;
}

bool runtime_monitor_wait(Object *object, int32_t milliseconds) {
    Bucket *bucket = bucket_of(object);
    Hold *hold = find_own_hold(bucket, object);
    uint64_t depth = hold->depth;
    Sleeper sleeper = {.object = object, .thread = runtime_this_thread, .wants_pulse = true};
    lock_acquire(&bucket->lock);
    enqueue(bucket, &sleeper, false);
    lock_release(&bucket->lock);
    hold->depth = 0;
    release(bucket, hold, object);
    WakeReason reason = sleep_in_queue(bucket, &sleeper, runtime_deadline(milliseconds), true);
    contend(bucket, object, NO_DEADLINE, false);
    find_own_hold(bucket, object)->depth = depth;
    if (sleeper.failure)
        runtime_throw(sleeper.failure);
    /* A pulse is never lost: an interrupt that came with one waits for the next sleep. */
    if (reason == WOKEN_BY_INTERRUPT && sleeper.wants_pulse)
        runtime_check_interrupt();
    return !sleeper.wants_pulse;
}

/* The pulsed go on sleeping, now for the lock, which the caller still holds. */
void runtime_monitor_pulse(Object *object, bool pulses_all) {
    Bucket *bucket = bucket_of(object);
    if (!__atomic_load_n(&bucket->sleepers, __ATOMIC_RELAXED))
        return;
    lock_acquire(&bucket->lock);
    for (Sleeper *sleeper = bucket->sleepers; sleeper; sleeper = sleeper->next) {
        if (!sleeper->wants_pulse || sleeper->object != object)
            continue;
        sleeper->wants_pulse = false;
        announce_sleepers(bucket);
        if (!pulses_all)
            break;
    }
    lock_release(&bucket->lock);
}

uint64_t runtime_monitor_contention_count(void) {
    return __atomic_load_n(&contention_count, __ATOMIC_RELAXED);
}
