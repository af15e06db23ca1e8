/* What the unwind tables say of a place where a call returns, in the executable or library that holds the runtime. */
#pragma once

#include "platform/unwind.h"

typedef struct ReturnSite {
    const void *address;
    const void *function;                /* its start */
    const void *pad;                     /* NULL when the call has none */
    const struct CompiledRegion *region; /* the pad's */
    FrameLayout layout;
    struct Method *method; /* for frame_decode to fill */
    struct ReturnSite *next;
} ReturnSite;

/* NULL when the address lies in other code, or where there is no frame pointer. The answer is decoded once and lasts
 * for good. Takes no lock and does not call malloc, so the report of a fatal error may use it. */
const ReturnSite *return_site_find(const void *address);
/* The start of the function that contains an instruction, whatever the state of its frame; NULL in other code. */
const void *return_site_function(const void *instruction);
