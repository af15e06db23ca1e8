#include "runtime/events.h"

#include "gc/control.h"
#include "platform/lock.h"
#include "platform/thread.h"
#include "runtime/binding.h"
#include "types/name.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

BIND_FIELD(message_field, "System.Exception", "_message");
BIND_FIELD(result_field, "System.Exception", "_HResult");

struct EventSession {
    EventSession *next;
    uint64_t keywords;
    uint32_t level;
    uint32_t has_news; /* what its reader waits on */
    bool is_woken;
    size_t room;
    Event *taken;
    Event *first;
    Event **end;
};

#define AS_ROW(name, id, level, keywords) {keywords, id, level},
static const struct {
    uint64_t keywords;
    uint16_t id;
    uint8_t level;
} definitions[] = {RUNTIME_EVENTS(AS_ROW)};
#undef AS_ROW

/* Guards the list and every session. The collector takes it, so no object is allocated under it. */
static Lock lock;
EventSession *events_sessions;

static void announce(EventSession *session) {
    if (!__atomic_exchange_n(&session->has_news, true, __ATOMIC_ACQ_REL))
        thread_wake(&session->has_news, INT32_MAX);
}

static void enqueue(RuntimeEvent kind, uint64_t time, const Text *payload) {
    size_t size = sizeof(Event) + payload->size;
    lock_acquire(&lock);
    for (EventSession *session = events_sessions; session; session = session->next) {
        bool is_wanted = (!session->keywords || session->keywords & definitions[kind].keywords) &&
                         (!session->level || session->level >= definitions[kind].level);
        if (!is_wanted || size > session->room)
            continue;
        Event *event = memory_allocate(size);
        *event = (Event){NULL, time, definitions[kind].id, thread_id(), (uint32_t)payload->size};
        memcpy(event->payload, payload->data, payload->size);
        session->room -= size;
        *session->end = event;
        session->end = &event->next;
        announce(session);
    }
    lock_release(&lock);
}

static void append_string(Text *payload, const String *string) {
    for (int32_t i = 0; string && i < string->length && string->characters[i]; i++)
        text_append_bytes(payload, &string->characters[i], sizeof(uint16_t));
    text_extend(payload, sizeof(uint16_t));
}

static void write_list(RuntimeEvent event, uint64_t time, const char *format, va_list values) {
    Text payload = {0};
    for (const char *letter = format; *letter; letter++) {
        if (*letter == '_')
            text_extend(&payload, sizeof(uint16_t));
        else if (*letter == 's')
            append_string(&payload, va_arg(values, const String *));
        else if (*letter == 'd')
            text_append_bytes(&payload, &(double){va_arg(values, double)}, sizeof(double));
        else if (*letter == '8')
            text_append_bytes(&payload, &(uint64_t){va_arg(values, uint64_t)}, sizeof(uint64_t));
        else
            text_append_bytes(&payload, &(uint32_t){va_arg(values, uint32_t)}, (size_t)(*letter - '0'));
    }
    enqueue(event, time, &payload);
    text_free(&payload);
}

void events_write(RuntimeEvent event, const char *format, ...) {
    if (!events_are_heard())
        return;
    va_list values;
    va_start(values, format);
    write_list(event, clock_now(), format, values);
    va_end(values);
}

static void write_at(RuntimeEvent event, uint64_t time, const char *format, ...) {
    va_list values;
    va_start(values, format);
    write_list(event, time, format, values);
    va_end(values);
}

/* Nothing may be written while the world is stopped, so all are written afterwards, with the times that they had. */
static void write_collection(const GcCollection *collection, GcTimes times, bool is_induced) {
    enum { SUSPENDED_FOR_COLLECTION = 1, BLOCKING = 0 };
    if (!events_are_heard())
        return;
    const GcSizes *after = &collection->after;
    uint32_t count = (uint32_t)collection->index;
    const uint64_t none = 0;
    write_at(EVENT_GC_SUSPEND_BEGIN, times.start, "44_", SUSPENDED_FOR_COLLECTION, count - 1);
    write_at(EVENT_GC_SUSPEND_END, times.stopped, "_");
    write_at(EVENT_GC_START, times.stopped, "4444_8", count, collection->generation, is_induced, BLOCKING, none);
    write_at(EVENT_GC_END, times.end, "44_", count, collection->generation);
    /* Survivors are not counted by generation, so all are put down to the oldest that was collected. */
    uint64_t promoted[GC_OLDEST_GENERATION + 1] = {0};
    promoted[collection->generation] = collection->promoted;
    write_at(EVENT_GC_HEAP_STATISTICS, times.end, "8888888888444_88", after->generations[0], promoted[0],
             after->generations[1], promoted[1], after->generations[2], promoted[2], after->large, none, none,
             collection->finalizable_count, (uint32_t)collection->pinned_count, 0, 0, none, none);
    write_at(EVENT_GC_RESTART_BEGIN, times.end, "_");
    write_at(EVENT_GC_RESTART_END, times.end, "_");
}

void events_write_exception(Object *exception, bool is_rethrown) {
    enum { RETHROWN = 4, CLS_COMPLIANT = 16 };
    Text name = {0};
    type_write_name(&name, exception->type, NAME_NAMESPACE);
    events_write(EVENT_EXCEPTION_THROWN, "ss842_", runtime_string_from_text(&name),
                 FIELD_OF(String *, exception, message_field), (uint64_t)0, FIELD_OF(int32_t, exception, result_field),
                 CLS_COMPLIANT | (is_rethrown ? RETHROWN : 0));
}

EventSession *events_open(uint64_t keywords, uint32_t level, size_t capacity) {
    gc_observe(write_collection);
    EventSession *session = memory_allocate(sizeof *session);
    lock_acquire(&lock);
    *session = (EventSession){events_sessions, keywords, level, .room = capacity, .end = &session->first};
    STORE_RELEASE(events_sessions, session);
    lock_release(&lock);
    return session;
}

void events_close(EventSession *session) {
    lock_acquire(&lock);
    EventSession **link = &events_sessions;
    while (*link && *link != session)
        link = &(*link)->next;
    if (*link) {
        STORE_RELEASE(*link, session->next);
        while (events_take(session))
            continue;
    }
    lock_release(&lock);
}

const Event *events_take(EventSession *session) {
    lock_acquire(&lock);
    free(session->taken);
    Event *event = session->taken = session->first;
    if (event) {
        session->first = event->next;
        session->room += sizeof *event + event->size;
    }
    if (!session->first) {
        session->end = &session->first;
        STORE_RELEASE(session->has_news, session->is_woken);
    }
    lock_release(&lock);
    return event;
}

bool events_wait(EventSession *session, uint64_t deadline) {
    gc_enter_native();
    while (!LOAD_ACQUIRE(session->has_news) && thread_wait(&session->has_news, false, deadline))
        continue;
    gc_leave_native();
    return LOAD_ACQUIRE(session->has_news);
}

void events_wake(EventSession *session) {
    lock_acquire(&lock);
    session->is_woken = true;
    announce(session);
    lock_release(&lock);
}
