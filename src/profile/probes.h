/* What a recording counts in a method, and where it keeps the counts.
 *
 * A method has one block of Counters, which a HANDLE_COUNTERS names. Its layout follows from the method's IL alone,
 * so the compiler, the interpreter and whoever reads the counts each work it out for themselves, and code that counts
 * is the same in every program. Counts are not synchronised: threads that race may lose some. */
#pragma once

#include "ir/il/flow.h"
#include "ir/ir.h"
#include "profile/profile.h"

enum { TARGETS_PER_SITE = 8 };

/* Has a type, a method or, for what a profile cannot name, neither. */
typedef struct SiteTarget {
    const void *key;
    const Type *type;
    const Method *method;
    uint64_t count;
} SiteTarget;

/* The commonest targets of one call or cast. */
typedef struct SiteCounts {
    uint64_t total;
    SiteTarget targets[TARGETS_PER_SITE];
} SiteCounts;

typedef union Counter {
    uint64_t count;
    SiteCounts *site; /* NULL until the site has had a target */
} Counter;

/* Starts as zeros. */
typedef struct Counters {
    uint64_t calls;
    /* The recorder's. */
    struct Counters *earlier;
    Method *method;
    bool is_listed;

    Counter items[];
} Counters;

/* Whether a later run could find the method again, and this one keeps it until it ends. */
bool probes_can_count(const Method *method);
/* In bytes. */
size_t probes_counters_size(Method *method);
/* Makes a function that has just been imported count what it does. Suits IrEnvironment.instrument. */
void probes_instrument(IrFunction *function);
/* Adds the counts to the method's entry, unless it has no name. They may be changing meanwhile. */
void probes_add_to_profile(Profile *profile, Method *method, const Counters *counters);
