/* Include platform/system.h instead. */
#pragma once

#include "platform/unix/system.h"

#ifdef __GLIBC__
#include <gnu/lib-names.h>
#define C_LIBRARY_NAME LIBC_SO
#else
#define C_LIBRARY_NAME "libc.so" /* which musl takes for itself */
#endif

#define LIBRARY_SUFFIX ".so"
/* As `dotnet` words its exceptions. */
#define LIBRARY_ADVICE                                                                                         \
    ". In order to help diagnose loading problems, consider using a tool like strace. If you're using glibc, " \
    "consider setting the LD_DEBUG environment variable: \n"
