/* Every ENTRY_POINT_AREA of corelib/, one to a line, in alphabetical order. */
#pragma once

// clang-format off
#define CORELIB_AREAS(X) \
    X(delegate) \
    X(diagnostics) \
    X(environment) \
    X(interop) \
    X(math) \
    X(object) \
    X(runtime_helpers) \
    X(value_type) \
    /* end */
// clang-format on
