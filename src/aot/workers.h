/* Runs jobs in forked processes, which see this one's memory as it is. They are processes, not threads, because LLVM's
 * options are process-wide, and so that a crash in LLVM becomes a message. */
#pragma once

#include "support/error.h"

typedef struct Jobs {
    void *context;
    uint32_t count;
    /* In a worker. */
    bool (*run)(void *context, uint32_t index, Error *error);
    /* In this process, after each job. */
    void (*finished)(void *context);
} Jobs;

/* Jobs start in order. On failure `failed` is the job's index, or `count` when no job is at fault. */
MUST_USE bool workers_run(const Jobs *jobs, uint32_t worker_count, uint32_t *failed, Error *error);
