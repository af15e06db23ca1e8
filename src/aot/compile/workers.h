/* Runs jobs in forked processes, which see this one's memory as it is. They are processes, not threads, because LLVM's
 * options are process-wide, and so that a crash in LLVM costs one job. */
#pragma once

#include "support/error.h"

typedef struct Jobs {
    void *context;
    uint32_t count;
    /* In a worker. A failure of kind ERROR_INTERNAL is this job's alone, as a crash is; any other ends the work. */
    bool (*run)(void *context, uint32_t index, Error *error);
    /* In this process, after each job that succeeds. */
    void (*finished)(void *context, uint32_t index);
    /* Likewise, after each that fails alone. */
    void (*failed)(void *context, uint32_t index, const char *reason);
} Jobs;

/* Jobs start in order. A worker that dies is replaced. */
MUST_USE bool workers_run(const Jobs *jobs, uint32_t worker_count, Error *error);
