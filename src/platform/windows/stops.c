/* Waiting on a word, and suspending threads.
 *
 * The collector waits and wakes while other threads are suspended, so it must need no lock that one of them can hold.
 * That rules out WaitOnAddress, whose table the system's own locks share. This table is kiln's, and a thread is never
 * left suspended inside it. */
#include "platform/windows/stops.h"

#include "platform/thread.h"
#include "platform/windows/context.h"
#include "support/hash.h"

#include <stdlib.h>

enum { BUCKET_BITS = 8, BUCKET_COUNT = 1 << BUCKET_BITS, SPIN_COUNT = 64 };

typedef struct Thread {
    struct Thread *next;
    const uint32_t *word; /* NULL unless it is in a bucket */
    HANDLE event;         /* set once by whoever takes it out */
    volatile bool is_in_table;

    HANDLE handle;
    CONTEXT *context; /* inside the Suspension's registers */
    Suspension suspension;
} Thread;

typedef struct Bucket {
    _Alignas(64) bool is_locked;
    Thread *first;
} Bucket;

static Bucket buckets[BUCKET_COUNT];
static _Thread_local Thread self;

/* A holder of lower priority may need the processor. */
static void back_off(uint32_t attempt) {
    if (attempt < SPIN_COUNT)
        thread_pause();
    else if (!SwitchToThread() && attempt > 2 * SPIN_COUNT)
        Sleep(1);
}

static Bucket *enter_table(const uint32_t *word) {
    Bucket *bucket = &buckets[hash_spread((uintptr_t)word, BUCKET_BITS)];
    self.is_in_table = true;
    for (uint32_t attempt = 0; __atomic_exchange_n(&bucket->is_locked, true, __ATOMIC_SEQ_CST); attempt++)
        back_off(attempt);
    return bucket;
}

static void leave_table(Bucket *bucket) {
    STORE_RELEASE(bucket->is_locked, false);
    STORE_RELEASE(self.is_in_table, false);
}

/* The link that points at `thread`, or the last when that is NULL. */
static Thread **link_to(Bucket *bucket, const Thread *thread) {
    Thread **link = &bucket->first;
    while (*link != thread)
        link = &(*link)->next;
    return link;
}

static DWORD milliseconds_until(uint64_t deadline) {
    if (deadline == NO_DEADLINE)
        return INFINITE;
    uint64_t now = clock_now(), left = deadline > now ? deadline - now : 0;
    return (DWORD)MIN((left + NANOSECONDS_PER_MILLISECOND - 1) / NANOSECONDS_PER_MILLISECOND, INT32_MAX);
}

/* False when a waker was first. */
static bool withdraw(const uint32_t *word) {
    Bucket *bucket = enter_table(word);
    bool is_waiting = self.word != NULL;
    if (is_waiting)
        *link_to(bucket, &self) = self.next;
    self.word = NULL;
    leave_table(bucket);
    return is_waiting;
}

bool thread_wait(uint32_t *word, uint32_t expected, uint64_t deadline) {
    PRESERVE_LAST_ERROR;
    if (!self.event && !(self.event = CreateEventW(NULL, false, false, NULL)))
        fatal("out of memory for an event");
    Bucket *bucket = enter_table(word);
    bool sleeps = LOAD_ACQUIRE(*word) == expected;
    if (sleeps) {
        self.word = word;
        self.next = NULL;
        *link_to(bucket, NULL) = &self;
    }
    leave_table(bucket);
    if (!sleeps || WaitForSingleObject(self.event, milliseconds_until(deadline)) == WAIT_OBJECT_0)
        return true;
    if (withdraw(word))
        return clock_now() < deadline; /* the system's timer is coarse, and may be early */
    WaitForSingleObject(self.event, INFINITE);
    return true;
}

void thread_wake(uint32_t *word, int32_t count) {
    PRESERVE_LAST_ERROR;
    Bucket *bucket = enter_table(word);
    for (Thread **link = &bucket->first; *link && count;) {
        Thread *thread = *link;
        if (thread->word != word) {
            link = &thread->next;
            continue;
        }
        *link = thread->next;
        thread->word = NULL;
        SetEvent(thread->event);
        count--;
    }
    leave_table(bucket);
}

void thread_set_stop_handler(UNUSED void (*handler)(void *context)) {
}

void thread_expect_stops(UNUSED void *context) {
}

/* No library is built for Windows. */
void thread_become_guest(void) {
    UNREACHABLE();
}

StopTarget thread_allow_stops(void) {
    PRESERVE_LAST_ERROR;
    if (self.handle)
        return (StopTarget)&self;
    DWORD size = 0;
    InitializeContext(NULL, context_wanted_flags(), NULL, &size);
    void **registers = memory_allocate(size);
    self.suspension = (Suspension){.registers = registers, .register_count = size / sizeof(void *)};
    if (!InitializeContext((void *)registers, context_wanted_flags(), &self.context, &size) ||
        !DuplicateHandle(GetCurrentProcess(), GetCurrentThread(), GetCurrentProcess(), &self.handle, 0, false,
                         DUPLICATE_SAME_ACCESS))
        fatal("cannot prepare a thread for being suspended: system error %lu", GetLastError());
    return (StopTarget)&self;
}

/* SuspendThread only asks. Reading the registers waits until the thread has stopped. */
const Suspension *thread_request_stop(StopTarget target) {
    PRESERVE_LAST_ERROR;
    Thread *thread = (Thread *)target;
    for (uint32_t attempt = SPIN_COUNT;; attempt++) {
        context_prepare(thread->context);
        if (SuspendThread(thread->handle) == (DWORD)-1 || !GetThreadContext(thread->handle, thread->context))
            fatal("a thread ended while it was running managed code");
        if (!LOAD_ACQUIRE(thread->is_in_table))
            break;
        ResumeThread(thread->handle);
        back_off(attempt);
    }
    thread->suspension.stack_top = (uint8_t *)context_state(thread->context).stack - CONTEXT_RED_ZONE;
    return &thread->suspension;
}

void thread_end_stop(StopTarget target) {
    PRESERVE_LAST_ERROR;
    ResumeThread(((Thread *)target)->handle);
}

void stops_end_thread(void) {
    if (self.event)
        CloseHandle(self.event);
    if (self.handle)
        CloseHandle(self.handle);
    free((void *)self.suspension.registers);
    self = (Thread){0};
}
