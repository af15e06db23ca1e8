/* The runtime's own events, those of Microsoft-Windows-DotNETRuntime, for EventListeners in this process. CoreLib opens
 * a session, and a thread of its own takes the events from it. Any thread may write; with no session, that is one load.
 */
#pragma once

#include "runtime/object.h"

/* CoreCLR's numbers. A payload is the event's values without padding, as CoreLib's NativeRuntimeEventSource lists them.
 *    name                    id   level keywords */
#define RUNTIME_EVENTS(X)                   \
    X(GC_START, 1, 4, 0x1)                  \
    X(GC_END, 2, 4, 0x1)                    \
    X(GC_RESTART_END, 3, 4, 0x1)            \
    X(GC_HEAP_STATISTICS, 4, 4, 0x1)        \
    X(GC_RESTART_BEGIN, 7, 4, 0x1)          \
    X(GC_SUSPEND_END, 8, 4, 0x1)            \
    X(GC_SUSPEND_BEGIN, 9, 4, 0x1)          \
    X(WORKER_START, 50, 4, 0x10000)         \
    X(WORKER_STOP, 51, 4, 0x10000)          \
    X(POOL_SAMPLE, 54, 4, 0x10000)          \
    X(POOL_ADJUSTMENT, 55, 4, 0x10000)      \
    X(POOL_STATISTICS, 56, 5, 0x10000)      \
    X(WORKER_WAIT, 57, 4, 0x10000)          \
    X(POOL_LIMITS, 59, 4, 0x10000)          \
    X(WORKING_COUNT, 60, 5, 0x10000)        \
    X(IO_ENQUEUE, 63, 5, 0x80010000)        \
    X(IO_DEQUEUE, 64, 5, 0x80010000)        \
    X(IO_PACK, 65, 5, 0x10000)              \
    X(EXCEPTION_THROWN, 80, 2, 0x200008000) \
    X(CONTENTION_START, 81, 4, 0x4000)      \
    X(LOCK_CREATED, 90, 4, 0x4000)          \
    X(CONTENTION_STOP, 91, 4, 0x4000)       \
    X(WAIT_START, 301, 5, 0x40000000000)    \
    X(WAIT_STOP, 302, 5, 0x40000000000)

#define AS_ENUM(name, ...) EVENT_##name,
typedef enum RuntimeEvent { RUNTIME_EVENTS(AS_ENUM) } RuntimeEvent;
#undef AS_ENUM

typedef struct EventSession EventSession;

typedef struct Event {
    struct Event *next;
    uint64_t time; /* by clock_now */
    uint32_t id;
    uint32_t thread;
    uint32_t size;
    uint8_t payload[];
} Event;

/* Events that would take more than `capacity` bytes are dropped. A session's memory outlasts events_close. */
EventSession *events_open(uint64_t keywords, uint32_t level, size_t capacity);
void events_close(EventSession *session);
/* The oldest, which is valid until the next call; NULL when there is none. */
const Event *events_take(EventSession *session);
/* Until there is an event, or events_wake has been called. False when the deadline came first. */
bool events_wait(EventSession *session, uint64_t deadline);
void events_wake(EventSession *session);

/* Each letter of `format` takes an argument: 1, 2 and 4 an int, of which that many bytes are written; 8 a uint64_t or a
 * pointer; d a double; s a String, or NULL; and _ takes none, and is the runtime's instance number. */
void events_write(RuntimeEvent event, const char *format, ...);

extern EventSession *events_sessions;

static inline bool events_are_heard(void) {
    return UNLIKELY(LOAD_ACQUIRE(events_sessions) != NULL);
}

/* May collect. */
void events_write_exception(Object *exception, bool is_rethrown);
