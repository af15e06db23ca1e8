/* Every ENTRY_POINT_AREA of corelib/, one to a line, in alphabetical order. */
#pragma once

// clang-format off
#define CORELIB_AREAS(X) \
    X(math) \
    /* end */
// clang-format on
