/* What the collector's files ask of each other. Unless a comment says otherwise the caller holds gc_heap.lock, and
 * what marks or sweeps also needs the world stopped. Nothing calls malloc while it is. */
#pragma once

#include "gc/control.h"
#include "gc/group.h"
#include "gc/heap.h"
#include "gc/list.h"
#include "platform/thread.h"

/* mutator.c: the threads that use the heap. */

typedef struct Mutator {
    uint32_t state;
    volatile bool defers_stop;
    volatile bool owes_stop;
    StopTarget stop_target;
    const Suspension *suspension; /* NULL unless the system has it suspended */
    GcNativeState published;
    StackBounds stack;
    GcRun *inline_runs;
    GcRun other_runs[GC_CLASS_COUNT - GC_INLINE_CLASS_COUNT];
    Span *spans[GC_CLASS_COUNT]; /* the ones that it owns */
    uint64_t granted;            /* bytes ever put into its runs, less those taken out again */
    GcFrameWalker *walk_frames;  /* may be NULL */
    void *frames;
    struct Mutator *next;
} Mutator;

extern _Thread_local Mutator gc_self;
extern Mutator *gc_mutators;

/* The caller has published its own registers with gc_publish_registers, from a frame that is still there. */
void gc_stop_world(void);
void gc_resume_world(void);
void gc_publish_registers(void);

/* allocate.c */

/* The thread must not be in the middle of an allocation. */
void gc_release_runs(Mutator *mutator);
/* Of all threads, past and present. */
uint64_t gc_allocated_total(void);
/* Keeps the count of a thread that is going. */
void gc_retire_allocator(Mutator *mutator);

/* mark.c. Marking only queues an object; gc_mark_drain follows what has been queued. */

void gc_mark(Object *object);
void gc_mark_conservatively(const void *start, const void *end);
/* Queues the old objects under dirty cards, which the drain cleans. */
void gc_mark_cards(void);
void gc_clean_cards(void);
void gc_mark_drain(void);
/* Lets later drains use the other processors. Not while the world is stopped. */
void gc_start_markers(void);

/* roots.c */

void gc_mark_roots(void);

/* stack_index.c */

void gc_index_stacks(void);
/* A BlockTest, for between the other two. */
bool gc_stacks_point_into(const void *start, size_t size);
void gc_forget_stacks(void);

/* group.c */

/* Before anything is marked. */
void gc_prepare_groups(bool is_full);
/* Marks from the groups that have been reached since the last call. True if there were any. */
bool gc_mark_groups(void);
void gc_end_groups(void);

/* handles.c. Unless `is_full`, only handles that were set since the last collection are looked at. */

void gc_mark_handles(bool is_full);
void gc_mark_dependents(bool is_full);
void gc_clear_dead_handles(GcHandleKind kind, bool is_full);
void gc_age_handles(void);
uint64_t gc_pinned_handle_count(void);

/* finalize.c */

/* An object with a finalizer has one byte more than it asked for, the last of its cell. */
enum { GC_FINALIZER_STATE_SIZE = 1 };

/* Takes the lock itself. */
void gc_register_finalizer(Object *object);
void gc_mark_finalizer_queue(void);
/* Queues and marks the registered objects that are not marked. True if there were any. */
bool gc_queue_finalizers(bool is_full);
uint64_t gc_queued_finalizer_count(void);

/* sweep.c */

typedef struct OldSizes {
    uint64_t small;
    uint64_t large; /* objects of GC_LARGE_OBJECT_SIZE or more */
} OldSizes;

extern OldSizes gc_old_sizes;

void gc_sweep(bool is_full);

/* collect.c */

typedef enum GcReason { GC_FOR_BUDGET, GC_FOR_MEMORY, GC_FOR_PROGRAM, GC_FOR_SHRINKING, GC_FOR_STRESS } GcReason;

void gc_collect_locked(int32_t generation, GcReason reason);
/* Releases the lock, and then tells the runtime of any finalizers that were queued under it. */
void gc_unlock(void);
void gc_request_finalizer_thread(void);

/* policy.c: when to collect, and how much memory to keep. */

enum { GC_NO_COLLECTION = -1 };

/* The generation to collect before `size` more bytes are handed out, or GC_NO_COLLECTION. */
int32_t gc_policy_due(size_t size);
/* For the free cells of a span that has just been taken. */
void gc_policy_charge(const Span *span);
bool gc_policy_allows_blocks(size_t count);
void gc_policy_note_exhaustion(void);
void gc_policy_note_collection(const GcCollection *collection, GcReason reason);
void gc_policy_budgets(GcFigures *figures);

/* stress.c */

/* KILN_GC_STRESS; 0 when it is off. */
extern uint32_t gc_stress_interval;

void gc_stress_start(void);
/* Takes the lock itself. */
void gc_stress_note_allocation(void);
/* After marking and before the sweep. Fatal when a marked object is malformed or refers to one that is not marked. */
void gc_verify(void);
