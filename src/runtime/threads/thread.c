#include "runtime/threads/managed_thread.h"

#include "gc/control.h"
#include "ir/helpers.h"
#include "platform/lock.h"
#include "platform/system.h"
#include "runtime/binding.h"
#include "runtime/exceptions/exception.h"
#include "runtime/exceptions/frames.h"
#include "runtime/gc_settings.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/wait_handle.h"
#include "support/array.h"

#include <stdio.h>

BIND_TYPE(thread_type, "System.Threading.Thread");
BIND_FIELD(record_field, "System.Threading.Thread", "_DONT_USE_InternalThread");
BIND_FIELD(id_field, "System.Threading.Thread", "_managedThreadId");
BIND_FIELD(priority_field, "System.Threading.Thread", "_priority");
BIND_FIELD(is_dead_field, "System.Threading.Thread", "_isDead");
BIND_METHOD(start_callback, "System.Threading.Thread", "StartCallback", NULL);

enum {
    MAIN_ID = 1,
    FINALIZER_ID = 2,
    FIRST_PROGRAM_ID = 4, /* as under CoreCLR, where the tiering thread has 3 */
    HOOK_LIMIT = 4,
    /* Added to a stack of the program's own choosing, for loading and translating, which happen on it. */
    RUNTIME_STACK_ALLOWANCE = 1 << 20,
};

_Thread_local ManagedThread *runtime_this_thread;

static ThreadHooks hooks[HOOK_LIMIT];
static size_t hook_count;

static ManagedThread main_thread = {.id = MAIN_ID, .user_count = 1};
static ManagedThread finalizer_thread = {.id = FINALIZER_ID, .state = THREAD_BACKGROUND, .user_count = 1};

/* Guards these, and the name, system id, `ending` and `user_count` of every record. No object is allocated under it. */
static Lock lock;
static ARRAY(ManagedThread *) records;
static uint32_t first_unused_record;
static uint32_t foreground_count;

void runtime_add_thread_hooks(ThreadHooks added) {
    ASSERT(hook_count < HOOK_LIMIT);
    hooks[hook_count++] = added;
}

static bool is_running_foreground(uint32_t state) {
    return !(state & (THREAD_BACKGROUND | THREAD_UNSTARTED | THREAD_STOPPED));
}

/* Returns the state that it had. */
static uint32_t change_state(ManagedThread *thread, uint32_t cleared, uint32_t set) {
    lock_acquire(&lock);
    uint32_t before = __atomic_load_n(&thread->state, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&thread->state, &before, (before & ~cleared) | set, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
        continue;
    int change = is_running_foreground((before & ~cleared) | set) - is_running_foreground(before);
    if (change && __atomic_add_fetch(&foreground_count, change, __ATOMIC_ACQ_REL) == 0 &&
        runtime_this_thread != &main_thread)
        thread_wake(&foreground_count, INT32_MAX);
    lock_release(&lock);
    return before;
}

/* The one with the lowest free id. */
static ManagedThread *take_record(uint32_t state) {
    lock_acquire(&lock);
    while (first_unused_record < records.count && records.items[first_unused_record]->user_count)
        first_unused_record++;
    if (first_unused_record == records.count)
        ARRAY_PUSH(NULL, &records, memory_allocate(sizeof(ManagedThread)));
    ManagedThread *thread = records.items[first_unused_record];
    *thread = (ManagedThread){.id = FIRST_PROGRAM_ID + (int32_t)first_unused_record, .state = state, .user_count = 1};
    lock_release(&lock);
    return thread;
}

static void add_user(ManagedThread *thread) {
    lock_acquire(&lock);
    thread->user_count++;
    lock_release(&lock);
}

static void remove_user(ManagedThread *thread) {
    lock_acquire(&lock);
    if (--thread->user_count == 0) {
        if (thread->ending)
            waitable_release(thread->ending);
        first_unused_record = MIN(first_unused_record, (uint32_t)(thread->id - FIRST_PROGRAM_ID));
    }
    lock_release(&lock);
}

static void link_object(ManagedThread *thread, Object *object) {
    FIELD_OF(ManagedThread *, object, record_field) = thread;
    FIELD_OF(int32_t, object, id_field) = thread->id;
    FIELD_OF(int32_t, object, priority_field) =
        thread == &finalizer_thread ? THREAD_PRIORITY_HIGHEST : THREAD_PRIORITY_NORMAL;
    thread->object = object;
}

void runtime_thread_initialize(Object *thread) {
    link_object(take_record(THREAD_UNSTARTED), thread);
}

void runtime_thread_release(Object *thread) {
    ManagedThread *record = FIELD_OF(ManagedThread *, thread, record_field);
    FIELD_OF(ManagedThread *, thread, record_field) = NULL;
    if (record)
        remove_user(record);
}

ManagedThread *runtime_thread_of(Object *thread) {
    ManagedThread *record = FIELD_OF(ManagedThread *, thread, record_field);
    if (!record)
        runtime_throw_resource("System.Threading.ThreadStateException", "Argument_InvalidHandle", NULL);
    return record;
}

Object *runtime_current_thread(void) {
    ManagedThread *thread = runtime_this_thread;
    if (!thread->object) {
        Object *object = runtime_new(bound_type(&thread_type));
        thread->keeper = gc_handle_new(GC_HANDLE_STRONG, object);
        add_user(thread);
        link_object(thread, object);
    }
    return thread->object;
}

ManagedThread *runtime_finalizer_record(void) {
    return &finalizer_thread;
}

static void become(ManagedThread *thread) {
    runtime_this_thread = thread;
    lock_acquire(&lock);
    thread->system_id = thread_id();
    if (thread->name[0])
        thread_set_name(thread->system_id, thread->name);
    lock_release(&lock);
    for (size_t i = 0; i < hook_count; i++)
        if (hooks[i].attached)
            hooks[i].attached();
}

void runtime_thread_attach(ManagedThread *thread) {
    gc_attach_thread();
    become(thread);
}

void runtime_start_main_thread(void) {
    foreground_count = 1;
    runtime_configure_gc();
    runtime_start_monitors();
    become(&main_thread);
}

/* COM may call back, and may wait. */
void runtime_change_apartment(Apartment apartment) {
    ManagedThread *thread = runtime_this_thread;
    if (!SYSTEM_HAS_APARTMENTS || thread->owns_apartment == (apartment != APARTMENT_NONE))
        return;
    gc_enter_native();
    if (!apartment)
        thread_leave_apartment();
    thread->apartment = apartment ? thread_enter_apartment(apartment) : APARTMENT_NONE;
    thread->owns_apartment = apartment && thread->apartment == apartment;
    gc_leave_native();
}

/* Whoever joins the thread may expect all that it held to be collectable, so that is announced last. */
static void end_thread(ManagedThread *thread) {
    waitable_abandon_mutexes();
    for (size_t i = hook_count; i-- > 0;)
        if (hooks[i].detaching)
            hooks[i].detaching();
    if (thread->object) {
        FIELD_OF(bool, thread->object, is_dead_field) = true;
        gc_handle_free(thread->keeper);
    }
    gc_detach_thread();
    runtime_this_thread = NULL;
    lock_acquire(&lock);
    thread->system_id = 0;
    change_state(thread, THREAD_BACKGROUND, THREAD_STOPPED);
    if (thread->ending)
        waitable_set_event(thread->ending, true);
    remove_user(thread);
    lock_release(&lock);
}

static void *run_thread(void *record) {
    ManagedThread *thread = record;
    runtime_thread_attach(thread);
    gc_clear_dead_stack(); /* the C library uses the stacks of ended threads again */
    runtime_change_apartment(thread->apartment ? thread->apartment : APARTMENT_MULTIPLE);
    ((void (*)(Object *))bound_entry(&start_callback))(thread->object);
    runtime_change_apartment(APARTMENT_NONE);
    end_thread(thread);
    return NULL;
}

void runtime_thread_start(ManagedThread *thread, size_t stack_size) {
    if (!(change_state(thread, THREAD_UNSTARTED, 0) & THREAD_UNSTARTED))
        runtime_throw_resource("System.Threading.ThreadStateException", "ThreadState_AlreadyStarted", NULL);
    thread->keeper = gc_handle_new(GC_HANDLE_STRONG, thread->object);
    add_user(thread);
    size_t size =
        stack_size ? stack_size : runtime_size_setting("System.Threading.DefaultStackSize", "Thread_DefaultStackSize");
    if (thread_start(run_thread, thread, size ? size + RUNTIME_STACK_ALLOWANCE : 0))
        return;
    remove_user(thread);
    gc_handle_free(thread->keeper);
    change_state(thread, 0, THREAD_UNSTARTED);
    runtime_throw_new("System.OutOfMemoryException", NULL);
}

static bool wait_for_event(Waitable *event, int32_t milliseconds) {
    Object *observer = wait_observer();
    if (!observer)
        return waitable_wait(&event, 1, WAIT_FOR_ANY, milliseconds) != WAIT_TIMED_OUT;
    ObservedWait wait = wait_through_observer(observer, event, milliseconds);
    if (wait.failure)
        runtime_throw(wait.failure);
    return !wait.has_timed_out;
}

bool runtime_thread_join(ManagedThread *thread, int32_t milliseconds) {
    if (LOAD_ACQUIRE(thread->state) & THREAD_UNSTARTED)
        runtime_throw_resource("System.Threading.ThreadStateException", "ThreadState_NotStarted", NULL);
    lock_acquire(&lock);
    bool has_ended = thread->state & THREAD_STOPPED && !thread->system_id;
    if (!has_ended && !thread->ending)
        thread->ending = waitable_new_event(true, false);
    lock_release(&lock);
    return has_ended || wait_for_event(thread->ending, milliseconds);
}

void runtime_thread_set_background(ManagedThread *thread, bool is_background) {
    change_state(thread, THREAD_BACKGROUND, is_background ? THREAD_BACKGROUND : 0);
}

void runtime_thread_set_name(ManagedThread *thread, const char *name) {
    lock_acquire(&lock);
    snprintf(thread->name, sizeof thread->name, "%s", name);
    if (thread->system_id)
        thread_set_name(thread->system_id, name);
    lock_release(&lock);
}

/* As under CoreCLR, the caller then looks stopped to other threads, though joining it still waits. */
void runtime_wait_for_foreground_threads(void) {
    change_state(runtime_this_thread, 0, THREAD_BACKGROUND);
    if (!LOAD_ACQUIRE(foreground_count))
        return;
    change_state(runtime_this_thread, 0, THREAD_STOPPED | THREAD_WAITING);
    gc_enter_native();
    for (uint32_t count; (count = LOAD_ACQUIRE(foreground_count));)
        thread_wait(&foreground_count, count, NO_DEADLINE);
    gc_leave_native();
}

static void end_foreign_thread(void *record) {
    gc_leave_native();
    end_thread(record);
}

static void (*pending_start)(void);

void runtime_start_at_first_call(void (*start)(void)) {
    pending_start = start;
}

/* Returns whether this thread was the one to start it, and so is attached. */
static bool start_library(void) {
    static Lock start_lock;
    if (!LOAD_ACQUIRE(pending_start))
        return false;
    lock_acquire(&start_lock);
    void (*start)(void) = pending_start;
    if (start) {
        start();
        runtime_thread_set_background(&main_thread, true);
        STORE_RELEASE(pending_start, NULL);
    }
    lock_release(&start_lock);
    return start != NULL;
}

/* Leaves it in the native state, where it is whenever it is not in a callback. */
static COLD void attach_foreign_thread(void) {
    int saved_error = last_error_get();
    if (!start_library())
        runtime_thread_attach(take_record(THREAD_BACKGROUND));
    thread_at_exit(end_foreign_thread, runtime_this_thread);
    gc_enter_native();
    last_error_set(saved_error);
}

typedef struct CallbackFrame {
    GcNativeState native;
    const void *outer_boundary;
} CallbackFrame;

void runtime_enter_callback(void *memory) {
    _Static_assert(sizeof(CallbackFrame) <= IR_CALLBACK_FRAME_SIZE, "the frame holds the state");
    CallbackFrame *frame = memory;
    if (UNLIKELY(!runtime_this_thread))
        attach_foreign_thread();
    gc_suspend_native(&frame->native);
    frame->outer_boundary = frames_boundary;
    if (frame->native.stack_top)
        frames_boundary = frame;
}

void runtime_leave_callback(void *memory) {
    const CallbackFrame *frame = memory;
    frames_boundary = frame->outer_boundary;
    gc_resume_native(&frame->native);
}

void runtime_alert(ManagedThread *thread) {
    runtime_wake(thread);
    lock_acquire(&lock);
    if (thread->system_id)
        thread_alert(thread->system_id);
    lock_release(&lock);
}
