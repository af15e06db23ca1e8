/* Whether this process records a profile, and how. */
#pragma once

#include "runtime/recorder.h"

/* Makes the host_run that follows record. */
void host_plan_recording(Recording recording);
/* Starts what was planned or, in an instrumented executable, what the environment asks for. Does nothing otherwise.
 * Comes between runtime_start and the first managed code. A bad setting ends the process. */
void host_start_recording(void);
