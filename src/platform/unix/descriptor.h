/* Writing to a file descriptor. */
#pragma once

#include "support/base.h"

#include <errno.h>
#include <unistd.h>

/* Safe in a signal handler. */
static inline bool write_all(int descriptor, Bytes content) {
    for (size_t done = 0; done < content.size;) {
        ssize_t written = write(descriptor, content.data + done, content.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}
