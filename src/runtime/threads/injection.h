/* Faults that KILN_INJECT_FAULT asks for, in places where no program can cause one, to test how they are reported. */
#pragma once

// clang-format off
/*    id         name */
#define INJECTION_POINTS(X) \
    X(START,     "start")     /* before any managed code has run */ \
    X(EXCEPTION, "exception") /* whenever the runtime makes an exception */
// clang-format on

#define AS_ENUM(id, name) INJECT_AT_##id,
typedef enum InjectionPoint { INJECTION_POINTS(AS_ENUM) INJECTION_POINT_COUNT } InjectionPoint;
#undef AS_ENUM

/* Reads the variable: a list of POINT:KIND, where KIND is `throw` or `access`. */
void runtime_plan_injections(void);
/* Returns only when no fault is planned for the point. */
void runtime_inject_fault(InjectionPoint point);
