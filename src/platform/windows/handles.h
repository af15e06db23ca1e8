/* Kernel objects, on which Windows' CoreLib builds its WaitHandles. */
#pragma once

#include "support/base.h"

/* A wait gives Win32's own result, or one of these. */
enum { HANDLES_ALERTED = 0xC0, HANDLES_FAILED = -1 };

/* thread_alert ends them early. -1 is no timeout. */
int32_t handles_wait(const uintptr_t *handles, uint32_t count, bool waits_for_all, int32_t milliseconds);
int32_t handles_signal_and_wait(uintptr_t signalled, uintptr_t awaited, int32_t milliseconds);

/* It stays set. Failure is fatal. */
uintptr_t handles_new_event(void);
void handles_set_event(uintptr_t event);
void handles_close(uintptr_t handle);
