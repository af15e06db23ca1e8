/* The limits of the process's job object, which is what a container is on Windows. */
#include "platform/memory.h"

#include "platform/windows/win32.h"

#include <psapi.h>

static MEMORYSTATUSEX machine_memory(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status;
}

MemoryLimits limits_memory(void) {
    PRESERVE_LAST_ERROR;
    uint64_t machine = machine_memory().ullTotalPhys, total = machine;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL);
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY)
        total = MIN(total, job.JobMemoryLimit);
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY)
        total = MIN(total, job.ProcessMemoryLimit);
    return (MemoryLimits){.total = total, .is_restricted = total < machine};
}

uint64_t limits_memory_in_use(MemoryLimits limits) {
    PRESERVE_LAST_ERROR;
    PROCESS_MEMORY_COUNTERS counters;
    if (limits.is_restricted && K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters))
        return counters.WorkingSetSize;
    MEMORYSTATUSEX machine = machine_memory();
    return machine.ullTotalPhys - machine.ullAvailPhys;
}

/* JOBOBJECT_CPU_RATE_CONTROL_INFORMATION. A rate is a share of all processors. */
typedef struct RateControl {
    DWORD flags;
    union {
        DWORD cap;
        WORD range[2];
    };
} RateControl;

enum { RATE_CONTROL_CLASS = 15, RATE_ENABLED = 1, RATE_HAS_CAP = 4, RATE_HAS_RANGE = 0x10, WHOLE_RATE = 10000 };

static uint32_t allowed_rate(void) {
    RateControl control = {0};
    QueryInformationJobObject(NULL, (JOBOBJECTINFOCLASS)RATE_CONTROL_CLASS, &control, sizeof control, NULL);
    if (!(control.flags & RATE_ENABLED))
        return WHOLE_RATE;
    return control.flags & RATE_HAS_CAP ? control.cap : control.flags & RATE_HAS_RANGE ? control.range[1] : WHOLE_RATE;
}

/* A process that spans several groups of processors has no mask. */
uint32_t limits_processor_count(void) {
    PRESERVE_LAST_ERROR;
    uint32_t all = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    DWORD_PTR allowed = 0, present;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    uint32_t count = allowed ? (uint32_t)__builtin_popcountll(allowed) : all;
    uint32_t share = (allowed_rate() * all + WHOLE_RATE - 1) / WHOLE_RATE;
    return MAX(MIN(count, share), 1);
}
