/* Include platform/system.h instead. */
#pragma once

#include <errno.h>

#define PATH_SEPARATOR "/"
#define PATH_SEPARATORS "/"
#define PATH_LIST_SEPARATOR ":"

#define LIBRARY_SUFFIX ".so"
/* As `dotnet` words its exceptions. */
#define LIBRARY_NOUN "shared library"
#define LIBRARY_ADVICE                                                                                         \
    ". In order to help diagnose loading problems, consider using a tool like strace. If you're using glibc, " \
    "consider setting the LD_DEBUG environment variable: \n"

#define SYSTEM_HAS_APARTMENTS 0

static inline int last_error_get(void) {
    return errno;
}

static inline void last_error_set(int error) {
    errno = error;
}
