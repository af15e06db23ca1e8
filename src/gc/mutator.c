/* Attaching, stopping and resuming threads.
 *
 * A thread's state changes only by compare-and-swap, so the collector and the thread agree on which came first: a
 * thread that has been sent the signal cannot enter the native state until it has been stopped and resumed, and so no
 * system call of the program's is ever interrupted. */
#include "gc/internal.h"
#include "platform/call.h"

typedef enum MutatorState {
    DETACHED,
    RUNNING,
    SIGNALLED, /* stopped, or about to be */
    NATIVE,
    HELD, /* in the native state, which it may not leave */
} MutatorState;

_Thread_local Mutator gc_self;
Mutator *gc_mutators;

static uint32_t resumption_count;
static uint32_t unstopped_count;

static bool change_state(Mutator *mutator, uint32_t from, MutatorState to) {
    return __atomic_compare_exchange_n(&mutator->state, &from, to, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

static bool is_native(void) {
    uint32_t state = LOAD_ACQUIRE(gc_self.state);
    return state == NATIVE || state == HELD;
}

/* Copies the caller's frame, which lies between this one and `stack_top`. */
static __attribute__((noinline, no_builtin)) void publish_frame(void **stack_top) {
    GcNativeState *published = &gc_self.published;
    void **frame = CPU_CALLER_STACK();
    size_t count = (size_t)(stack_top - frame);
    ASSERT(count <= GC_SAVED_WORD_COUNT);
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < count; i++)
        published->words[i] = frame[i];
    published->word_count = count;
    published->stack_top = stack_top;
}

/* Makes the function that it is inlined into save every callee-saved register in its frame, and copies that. */
static inline __attribute__((always_inline)) void publish_registers(void) {
    __builtin_unwind_init();
    publish_frame(CPU_CALLER_STACK());
    __asm__ volatile("" ::: "memory"); /* no tail call */
}

__attribute__((noinline)) void gc_publish_registers(void) {
    publish_registers();
}

/* Everything that the thread holds is on its stack, above this frame. */
static __attribute__((noinline)) void park(Mutator *self) {
    uint32_t seen = LOAD_ACQUIRE(resumption_count);
    self->published.word_count = 0;
    self->published.stack_top = __builtin_frame_address(0);
    if (__atomic_sub_fetch(&unstopped_count, 1, __ATOMIC_ACQ_REL) == 0)
        thread_wake(&unstopped_count, 1);
    while (LOAD_ACQUIRE(resumption_count) == seen)
        thread_wait(&resumption_count, seen, NO_DEADLINE);
}

static COLD Mutator *find_self(void) {
    __asm__ volatile(""); /* so that it is called only when it is needed */
    return &gc_self;
}

static void handle_stop(void *context) {
    Mutator *self = context ? context : find_self();
    if (LOAD_ACQUIRE(self->state) != SIGNALLED)
        return;
    if (self->defers_stop)
        self->owes_stop = true;
    else
        park(self);
}

static COLD void pay_stop(void) {
    __builtin_unwind_init();
    gc_self.owes_stop = false;
    park(&gc_self);
    __asm__ volatile("" ::: "memory"); /* no tail call */
}

static inline void defer_stops(void) {
    gc_self.defers_stop = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void allow_stops(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    gc_self.defers_stop = false;
    if (UNLIKELY(gc_self.owes_stop))
        pay_stop();
}

/* The owner of a foreign thread may have blocked signals since it was attached. */
static COLD void await_stop(void) {
    allow_stops();
    thread_expect_stops(&gc_self);
    while (LOAD_ACQUIRE(gc_self.state) == SIGNALLED)
        thread_yield();
    ASSERT(!is_native() && gc_self.state != DETACHED);
}

/* A stop would overwrite what has just been published, so stops are deferred on entry. They are not on return. */
static inline bool try_enter_native(void) {
    if (UNLIKELY(!change_state(&gc_self, RUNNING, NATIVE))) {
        await_stop();
        return false;
    }
    gc_self.defers_stop = false;
    return true;
}

__attribute__((noinline)) void gc_enter_native(void) {
    do {
        defer_stops();
        publish_registers();
    } while (!try_enter_native());
}

static COLD void await_resumption(void) {
    ASSERT(is_native());
    for (;;) {
        uint32_t seen = LOAD_ACQUIRE(resumption_count);
        if (change_state(&gc_self, NATIVE, RUNNING))
            return;
        thread_wait(&resumption_count, seen, NO_DEADLINE);
    }
}

void gc_leave_native(void) {
    if (UNLIKELY(!change_state(&gc_self, NATIVE, RUNNING)))
        await_resumption();
}

void gc_suspend_native(GcNativeState *saved) {
    if (!is_native()) {
        saved->stack_top = NULL;
        return;
    }
    *saved = gc_self.published;
    gc_leave_native();
}

void gc_resume_native(const GcNativeState *saved) {
    if (!saved->stack_top)
        return;
    do {
        defer_stops();
        gc_self.published = *saved;
    } while (!try_enter_native());
}

/* Does for a suspended thread what handle_stop would. */
static void handle_suspension(Mutator *mutator, const Suspension *suspension) {
    if (mutator->defers_stop) {
        mutator->owes_stop = true;
        thread_end_stop(mutator->stop_target);
        return;
    }
    mutator->suspension = suspension;
    mutator->published.word_count = 0;
    mutator->published.stack_top = suspension->stack_top;
    __atomic_sub_fetch(&unstopped_count, 1, __ATOMIC_ACQ_REL);
}

static void request_stop(Mutator *mutator) {
    for (;;) {
        if (change_state(mutator, NATIVE, HELD)) {
            gc_release_runs(mutator);
            return;
        }
        if (change_state(mutator, RUNNING, SIGNALLED)) {
            __atomic_add_fetch(&unstopped_count, 1, __ATOMIC_ACQ_REL);
            const Suspension *suspension = thread_request_stop(mutator->stop_target);
            if (suspension)
                handle_suspension(mutator, suspension);
            return;
        }
    }
}

void gc_stop_world(void) {
    gc_release_runs(&gc_self);
    for (Mutator *mutator = gc_mutators; mutator; mutator = mutator->next)
        if (mutator != &gc_self)
            request_stop(mutator);
    for (uint32_t count; (count = LOAD_ACQUIRE(unstopped_count));)
        thread_wait(&unstopped_count, count, NO_DEADLINE);
}

void gc_resume_world(void) {
    if (!gc_mutators->next)
        return;
    for (Mutator *mutator = gc_mutators; mutator; mutator = mutator->next) {
        if (mutator != &gc_self)
            STORE_RELEASE(mutator->state, mutator->state == HELD ? NATIVE : RUNNING);
        if (mutator->suspension)
            thread_end_stop(mutator->stop_target);
        mutator->suspension = NULL;
    }
    __atomic_add_fetch(&resumption_count, 1, __ATOMIC_ACQ_REL);
    thread_wake(&resumption_count, INT32_MAX);
}

/* The C library may keep thread-local variables at the top of a stack, and the ends of runs are no references. */
static void exclude_from_stack(StackBounds *stack, void *variable) {
    if ((uint8_t *)variable > stack->low && (uint8_t *)variable < stack->high)
        stack->high = variable;
}

void gc_attach_thread(void) {
    static bool has_stop_handler;
    ASSERT(gc_self.state == DETACHED);
    gc_self = (Mutator){.state = RUNNING, .stop_target = thread_allow_stops(), .inline_runs = gc_inline_runs};
    gc_self.stack = thread_stack_bounds();
    exclude_from_stack(&gc_self.stack, &gc_self);
    exclude_from_stack(&gc_self.stack, gc_inline_runs);
    thread_expect_stops(&gc_self);
    lock_acquire(&gc_heap.lock);
    if (gc_mutators && !has_stop_handler) {
        thread_set_stop_handler(handle_stop);
        has_stop_handler = true;
    }
    gc_self.next = gc_mutators;
    gc_mutators = &gc_self;
    lock_release(&gc_heap.lock);
}

void gc_detach_thread(void) {
    lock_acquire(&gc_heap.lock);
    gc_retire_allocator(&gc_self);
    Mutator **link = &gc_mutators;
    while (*link != &gc_self)
        link = &(*link)->next;
    *link = gc_self.next;
    gc_self.state = DETACHED;
    lock_release(&gc_heap.lock);
}

/* Unlike memmove, these never split a word, which another thread might be reading. */
typedef uintptr_t WordPair __attribute__((vector_size(2 * sizeof(uintptr_t)), aligned(sizeof(uintptr_t))));

static inline __attribute__((always_inline)) void copy_words(uintptr_t *to, const uintptr_t *from, size_t count) {
    if ((uintptr_t)to - (uintptr_t)from >= count * sizeof *to) {
        for (size_t i = 0; i + 2 <= count; i += 2)
            *(volatile WordPair *)(to + i) = *(const WordPair *)(from + i);
        if (count % 2)
            to[count - 1] = from[count - 1];
        return;
    }
    for (size_t i = count; i >= 2; i -= 2)
        *(volatile WordPair *)(to + i - 2) = *(const WordPair *)(from + i - 2);
    if (count % 2)
        to[0] = from[0];
}

void gc_copy_references(void *destination, const void *source, size_t size) {
    defer_stops();
    __atomic_thread_fence(__ATOMIC_RELEASE); /* the copy may publish objects */
    copy_words(destination, source, size / sizeof(uintptr_t));
    if (size && heap_contains(destination)) {
        __atomic_thread_fence(__ATOMIC_RELEASE);
        uintptr_t last = ((uintptr_t)destination + size - 1) >> GC_CARD_SHIFT;
        for (uintptr_t card = (uintptr_t)destination >> GC_CARD_SHIFT; card <= last; card++)
            gc_cards[card % GC_CARD_COUNT] = 1;
    }
    allow_stops();
}
