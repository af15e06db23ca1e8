/* What the system.h of Linux and of macOS share. */
#pragma once

#include <errno.h>

#define PATH_SEPARATOR "/"
#define PATH_SEPARATORS "/"
#define PATH_LIST_SEPARATOR ":"

#define LIBRARY_NOUN "shared library"

#define SYSTEM_HAS_APARTMENTS 0

static inline int last_error_get(void) {
    return errno;
}

static inline void last_error_set(int error) {
    errno = error;
}
