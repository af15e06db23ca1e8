/* mingw-w64's macros call functions of its own library. */
#pragma once
#pragma clang system_header

#include_next <math.h>

#undef isnan
#undef isinf
#undef isfinite
#undef signbit
#define isnan __builtin_isnan
#define isinf __builtin_isinf
#define isfinite __builtin_isfinite
#define signbit __builtin_signbit
