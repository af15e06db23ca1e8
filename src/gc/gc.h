/* The collector: generational and non-moving, with a precise heap and conservative stacks, registers and root areas.
 * A pointer anywhere inside an object keeps it alive from those. A reference may also point outside the heap, at a
 * string that the compiler built. C code needs no handle for an object that it keeps in a local. */
#pragma once

#include "gc/inline.h"
#include "types/type.h"

typedef struct Object {
    Type *type;
} Object;

/* Reserves the heap and attaches the calling thread. */
void gc_start(void);
/* A thread attaches before it touches an object. */
void gc_attach_thread(void);
void gc_detach_thread(void);

/* A cleared object of `size` bytes, header included, with its type set; NULL when memory is exhausted. May collect.
 * It registers an object whose type has a finalizer. */
Object *gc_allocate(Type *type, size_t size);
/* The same for a string or an array, whose length is set before a collection can see it. */
Object *gc_allocate_sequence(Type *type, size_t size, uint32_t length);

/* The object is alive up to here. */
static inline void gc_keep_alive(const void *object) {
    __asm__ volatile("" : : "r"(object) : "memory");
}

static inline uint8_t *gc_card_of(const void *place) {
    return &gc_cards[((uintptr_t)place >> GC_CARD_SHIFT) % GC_CARD_COUNT];
}

/* The write barrier, for after `object` has been stored at `place`. */
static inline void gc_note_store(void *place, const void *object) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *(volatile uint8_t *)gc_card_of(place) = 1;
    gc_keep_alive(object);
}

static inline void gc_store(void *place, const void *object) {
    __atomic_store_n((const void **)place, object, __ATOMIC_RELEASE);
    gc_note_store(place, object);
}

/* Cleared memory, aligned to 16 bytes, that is scanned at every collection and never freed: statics, for one. */
void *gc_allocate_roots(size_t size);
void gc_add_roots(void *start, size_t size);
/* Ends the scanning of an area that gc_add_roots was given. */
void gc_remove_roots(void *start);

/* CoreLib's GCHandleType, and the two that it has no name for. */
typedef enum GcHandleKind {
    GC_HANDLE_WEAK,
    GC_HANDLE_WEAK_TRACKING_RESURRECTION,
    GC_HANDLE_STRONG,
    GC_HANDLE_PINNED,
    GC_HANDLE_DEPENDENT,
} GcHandleKind;

/* The address of a slot that holds the reference, which anyone may read with a plain load. */
typedef Object **GcHandle;

GcHandle gc_handle_new(GcHandleKind kind, Object *target);
void gc_handle_set(GcHandle handle, Object *target);
void gc_handle_free(GcHandle handle);
/* Returns what the handle held. */
Object *gc_handle_compare_exchange(GcHandle handle, Object *target, Object *expected);
/* A dependent handle keeps a second object alive for as long as its target is. It has none once the target is null. */
Object *gc_handle_dependent(GcHandle handle);
void gc_handle_set_dependent(GcHandle handle, Object *dependent);

/* For calls from native code into managed code, which may nest. gc_suspend_native leaves the native state if the
 * thread is in it, and gc_resume_native goes back to what that found. The GcNativeState lies on the stack. */
enum { GC_SAVED_WORD_COUNT = 36 };

typedef struct GcNativeState {
    void *stack_top; /* NULL when the thread was not in the native state */
    size_t word_count;
    void *words[GC_SAVED_WORD_COUNT]; /* the callee-saved registers are among them */
} GcNativeState;

void gc_suspend_native(GcNativeState *saved);
void gc_resume_native(const GcNativeState *saved);
