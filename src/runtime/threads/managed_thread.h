/* The runtime's record of a thread, for the code that implements Thread, monitors, waits and finalization. */
#pragma once

#include "runtime/threads/thread.h"

/* System.Threading.ThreadState. */
enum {
    THREAD_BACKGROUND = 4,
    THREAD_UNSTARTED = 8,
    THREAD_STOPPED = 16,
    THREAD_WAITING = 32,
};

/* System.Threading.ThreadPriority. */
enum { THREAD_PRIORITY_NORMAL = 2, THREAD_PRIORITY_HIGHEST = 4 };

enum { ABORT_NONE, ABORT_REQUESTED, ABORT_THROWN };

/* There is one for each managed id. Records are used again but never freed, so waking one late does no harm. */
typedef struct ManagedThread {
    int32_t id;
    uint32_t system_id;  /* 0 unless it is running */
    uint32_t state;      /* changed atomically */
    uint32_t wake_count; /* what it sleeps on */
    bool is_interrupted;
    uint8_t abort;       /* see runtime/threads/abort.h */
    uint8_t apartment;   /* that it is in, or will enter when it starts */
    bool owns_apartment; /* the runtime entered it, and not native code */
    uint8_t user_count;  /* the running thread and the Thread object */
    Object *object;      /* NULL until it is asked for */
    GcHandle keeper;     /* holds `object` while the thread runs */
    char name[16];
    struct Waitable *ending;        /* an event, set when it has ended */
    struct Waitable *owned_mutexes; /* runtime/threads/wait.c's */
} ManagedThread;

/* NULL on a foreign thread that has never called managed code. */
extern _Thread_local ManagedThread *runtime_this_thread;

/* Gives a Thread object that is being constructed its record. */
void runtime_thread_initialize(Object *thread);
/* For the object's finalizer. */
void runtime_thread_release(Object *thread);
/* Throws when the object has been finalized. */
ManagedThread *runtime_thread_of(Object *thread);
/* `stack_size` is 0 for the default. Throws when it cannot. */
void runtime_thread_start(ManagedThread *thread, size_t stack_size);
/* False on a timeout. */
bool runtime_thread_join(ManagedThread *thread, int32_t milliseconds);
void runtime_thread_set_background(ManagedThread *thread, bool is_background);
void runtime_thread_set_name(ManagedThread *thread, const char *name);
void runtime_thread_interrupt(ManagedThread *thread);

/* Of the calling thread. It stays in one that it is in, unless that is to be left for APARTMENT_NONE. */
void runtime_change_apartment(Apartment apartment);

/* For the finalizer's thread, whose record is fixed. */
ManagedThread *runtime_finalizer_record(void);
void runtime_thread_attach(ManagedThread *thread);

/* -1 gives NO_DEADLINE. */
uint64_t runtime_deadline(int32_t milliseconds);
/* The reverse, rounding up. */
int32_t runtime_milliseconds_until(uint64_t deadline);

typedef enum WakeReason { WOKEN_BY_FLAG, WOKEN_BY_DEADLINE, WOKEN_BY_INTERRUPT } WakeReason;

/* Sleeps until another thread sets `*flag` and then calls runtime_wake. An interrupt stays pending, and an
 * abort counts as one. */
WakeReason runtime_sleep(const bool *flag, uint64_t deadline, bool is_interruptible);
void runtime_wake(ManagedThread *thread);
/* Also ends a wait for a kernel object, so that the thread looks for an interrupt. */
void runtime_alert(ManagedThread *thread);
/* Throws ThreadInterruptedException if an interrupt is pending, which it then no longer is, or takes an abort. */
void runtime_check_interrupt(void);
