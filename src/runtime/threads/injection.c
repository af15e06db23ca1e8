#include "runtime/threads/injection.h"

#include "runtime/exceptions/exception.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum InjectedFault { INJECT_NOTHING, INJECT_THROW, INJECT_ACCESS, INJECTED_FAULT_COUNT } InjectedFault;

#define AS_NAME(id, name) name,
static const char *const point_names[] = {INJECTION_POINTS(AS_NAME)};
static const char *const fault_names[] = {[INJECT_THROW] = "throw", [INJECT_ACCESS] = "access"};

static InjectedFault plan[INJECTION_POINT_COUNT];

void runtime_plan_injections(void) {
    const char *wanted = getenv("KILN_INJECT_FAULT");
    for (InjectionPoint point = 0; wanted && point < INJECTION_POINT_COUNT; point++) {
        for (InjectedFault fault = INJECT_THROW; fault < INJECTED_FAULT_COUNT; fault++) {
            char item[32];
            snprintf(item, sizeof item, "%s:%s", point_names[point], fault_names[fault]);
            if (strstr(wanted, item))
                plan[point] = fault;
        }
    }
}

/* The points throw different exceptions, so that a report shows which came first. */
void runtime_inject_fault(InjectionPoint point) {
    static const uint8_t read_only = 0;
    if (plan[point] == INJECT_THROW)
        runtime_throw_fault(point == INJECT_AT_START ? FAULT_INDEX_OUT_OF_RANGE : FAULT_NULL_REFERENCE);
    if (plan[point] == INJECT_ACCESS)
        *(volatile uint8_t *)&read_only = 1;
}
