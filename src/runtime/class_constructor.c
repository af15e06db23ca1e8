/* Runs class constructors as ECMA-335 II.10.5.3.3 says: a thread waits for the one that is running the constructor,
 * unless that would close a circle of waiting threads, in which case it goes on and sees the type half initialized. */
#include "platform/thread.h"
#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "runtime/exceptions/exception.h"
#include "runtime/image.h"
#include "runtime/method.h"
#include "runtime/statics.h"
#include "runtime/type_name.h"
#include "runtime/type_state.h"

typedef struct Initializer {
    const TypeState *awaited;
} Initializer;

BIND_METHOD(failure_constructor, "System.TypeInitializationException", ".ctor", "String,Exception");

static _Thread_local Initializer this_thread;
/* Guards every Initializer, and each TypeState's `initializer` and `failure`. */
static Lock lock;
static uint32_t waiter_count;
static uint32_t finished_count;

static bool would_wait_for_itself(const TypeState *state) {
    while (state && state->initializer && state->initializer != &this_thread)
        state = state->initializer->awaited;
    return state && state->initializer;
}

static void wait_for(const TypeState *state) {
    uint32_t seen = finished_count;
    this_thread.awaited = state;
    waiter_count++;
    lock_release(&lock);
    gc_enter_native();
    thread_wait(&finished_count, seen, NO_DEADLINE);
    gc_leave_native();
    lock_acquire(&lock);
    waiter_count--;
    this_thread.awaited = NULL;
}

/* True when this thread must run the constructor. */
static bool claim(Type *type, TypeState *state) {
    lock_acquire(&lock);
    while (state->initializer && !would_wait_for_itself(state))
        wait_for(state);
    bool is_claimed = !state->initializer && !state->failure && !type_is_initialized(type);
    if (is_claimed)
        state->initializer = &this_thread;
    lock_release(&lock);
    return is_claimed;
}

static void finish(Type *type, TypeState *state, Object *failure) {
    Object **root = failure ? runtime_keep(type_lifetime(type), failure) : NULL;
    lock_acquire(&lock);
    STORE_RELEASE(state->failure, root);
    if (!failure)
        __atomic_fetch_or(&type->auxiliary.flags, AUXILIARY_INITIALIZED, __ATOMIC_RELEASE);
    state->initializer = NULL;
    STORE_RELEASE(finished_count, finished_count + 1);
    if (waiter_count)
        thread_wake(&finished_count, INT32_MAX);
    lock_release(&lock);
}

typedef struct Attempt {
    Type *type;
    Object *failure;
} Attempt;

static void run_constructor(void *context) {
    Type *type = ((Attempt *)context)->type;
    void (*code)(Type *) = image_ask(QUESTION_CLASS_CONSTRUCTOR, type->canonical->hash);
    if (code) {
        code(type); /* code that is not shared ignores its argument */
        return;
    }
    Method *constructor = type_class_constructor(type);
    if (constructor)
        ((void (*)(void))runtime_entry(constructor))();
}

static void wrap_failure(void *context) {
    Attempt *attempt = context;
    Text text = {0};
    runtime_write_class_name(&text, attempt->type);
    String *name = runtime_string_from_text(&text);
    Object *wrapper = runtime_new(bound_type(&failure_constructor));
    ((void (*)(Object *, String *, Object *))bound_entry(&failure_constructor))(wrapper, name, attempt->failure);
    attempt->failure = wrapper;
}

void runtime_initialize(Type *type) {
    if (type_is_initialized(type))
        return;
    TypeState *state = runtime_type_state(type);
    if (claim(type, state)) {
        Attempt attempt = {.type = type};
        attempt.failure = runtime_try(run_constructor, &attempt);
        if (attempt.failure)
            runtime_try(wrap_failure, &attempt); /* if even that fails, the cause is thrown bare */
        finish(type, state, attempt.failure);
    }
    Object **failure = LOAD_ACQUIRE(state->failure);
    if (failure)
        runtime_throw(*failure);
}

void runtime_initialize_module(Module *module) {
    Type *type = module_initializer_type(module);
    if (type)
        runtime_initialize(runtime_load(type));
}
