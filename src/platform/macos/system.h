/* Include platform/system.h instead. */
#pragma once

#include "platform/unix/system.h"

#define C_LIBRARY_NAME "/usr/lib/libc.dylib"

#define LIBRARY_SUFFIX ".dylib"
/* As `dotnet` words its exceptions. */
#define LIBRARY_ADVICE \
    ". In order to help diagnose loading problems, consider setting the DYLD_PRINT_LIBRARIES environment variable: \n"

#define DATA_SECTION(name) "__DATA," name

/* math.c has these, which other C libraries do. */
void sincos(double angle, double *sine, double *cosine);
void sincosf(float angle, float *sine, float *cosine);
