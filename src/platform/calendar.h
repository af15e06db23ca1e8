#pragma once

#include "support/base.h"

/* The time of day as a FILETIME: tenths of a microsecond since 1601 began, in UTC. */
int64_t calendar_now(void);
