/* What a program may ask of the collector: collections, finalization, limits and figures. */
#pragma once

#include "gc/gc.h"
#include "platform/memory.h"

/* Programs see three generations. An object is in the first until it survives a collection, and in the last once it
 * then survives a full one. */
enum { GC_OLDEST_GENERATION = 2, GC_LARGE_OBJECT_SIZE = 85000 };

typedef struct GcSettings {
    uint64_t hard_limit;         /* in bytes; 0 for none */
    uint32_t hard_limit_percent; /* of the memory that the process may use; 0 for none */
    uint64_t nursery_size;       /* 0 to let the collector choose */
    /* Called after a collection that queued finalizers, on the thread that collected, which may be in the middle of
     * any allocation. It must not allocate an object. */
    void (*finalizers_ready)(void);
} GcSettings;

void gc_configure(GcSettings settings);
GcSettings gc_settings(void);

/* Generation 0 collects the young objects, and any other the whole heap. `shrinks` gives all free memory back. */
void gc_collect(int32_t generation, bool shrinks);
/* Whether enough has been allocated for a collection of that generation to be worth its time. */
bool gc_is_worth_collecting(int32_t generation);
int32_t gc_generation_of(Object *object);
/* Native memory that dies with objects; negative when it is freed. May collect. */
void gc_add_pressure(int64_t bytes);
/* Clears the stack below the caller, so that what dead frames left there cannot show through the gaps of later ones. */
void gc_clear_dead_stack(void);
/* The same for only as much as a few calls take, at the cost of a few calls. */
void gc_clear_next_frames(void);

/* The next object whose finalizer must run, critical ones last; NULL when there is none. */
Object *gc_next_finalizable(void);
bool gc_has_finalizable(void);
/* Both ignore an object whose type has no finalizer. */
void gc_suppress_finalizer(Object *object);
void gc_restore_finalizer(Object *object);

/* A region is a stretch of the program in which the collector promises not to run. Any collection ends it: one that is
 * asked for, or that follows allocating more than `size` bytes. Starting collects, and fails when there is no room. */
bool gc_start_region(uint64_t size);
/* False when there was none. */
bool gc_end_region(void);
bool gc_is_in_region(void);
/* Has GcSettings.finalizers_ready called once the active region has `size` bytes allocated, and lengthens the region
 * to that if need be. False when the heap has no room. */
bool gc_set_region_alarm(uint64_t size);
bool gc_has_region_alarm_rung(void);
/* The same, and it then has not. */
bool gc_take_region_alarm(void);

/* Sizes count whole cells. */
typedef struct GcSizes {
    uint64_t generations[GC_OLDEST_GENERATION + 1];
    uint64_t large; /* not counted in `generations` */
} GcSizes;

static inline uint64_t gc_total_size(const GcSizes *sizes) {
    return sizes->generations[0] + sizes->generations[1] + sizes->generations[2] + sizes->large;
}

typedef struct GcCollection {
    uint64_t index; /* from 1; 0 when there has been none */
    int32_t generation;
    GcSizes before, after;
    uint64_t promoted;
    uint64_t fragmented; /* free, in blocks that are in use */
    uint64_t committed;
    uint64_t pinned_count;
    uint64_t finalizable_count; /* waiting for their finalizers */
    uint64_t pause;             /* in nanoseconds, as are all times */
    uint64_t interval;          /* since the end of the one before */
} GcCollection;

typedef struct GcFigures {
    uint64_t counts[GC_OLDEST_GENERATION + 1]; /* a collection counts for the younger generations too */
    uint64_t allocated;                        /* ever */
    uint64_t in_use;
    uint64_t nursery_budget, old_budget;
    uint64_t total_pause, running_time;
    GcCollection latest, latest_young, latest_full;
} GcFigures;

typedef struct GcTimes {
    uint64_t start, stopped, end; /* by clock_now */
} GcTimes;

/* Called after each collection, once the world runs again. It must not allocate an object. */
typedef void GcObserver(const GcCollection *collection, GcTimes times, bool is_induced);
void gc_observe(GcObserver *added);

GcFigures gc_figures(void);
uint64_t gc_collection_count(int32_t generation);
uint64_t gc_allocated_by_this_thread(void);
/* The most that the heap may hold; 0 when nothing but the machine limits it. */
uint64_t gc_hard_limit(void);
MemoryLimits gc_memory_limits(void);

/* Sleeps until a full collection ends or the waiters are woken, unless either has happened since the ticket was taken.
 * May return for no reason; false only when the deadline has passed. */
uint32_t gc_full_collection_ticket(void);
bool gc_wait_for_full_collection(uint32_t ticket, uint64_t deadline);
void gc_wake_full_collection_waiters(void);
