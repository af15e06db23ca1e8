/* The lock that every object has. Timeouts are in milliseconds, and -1 is none. Whatever may block throws when the
 * thread is interrupted. */
#pragma once

#include "runtime/object.h"

void runtime_start_monitors(void);

/* Never blocks. False may also mean that only runtime_monitor_enter can tell. */
bool runtime_monitor_enter_quickly(Object *object);
bool runtime_monitor_enter(Object *object, int32_t milliseconds);
/* False when this thread does not hold it. */
bool runtime_monitor_exit(Object *object);
bool runtime_monitor_is_entered(Object *object);

/* The thread must hold the lock, and holds it again afterwards. False when it was not pulsed in time. */
bool runtime_monitor_wait(Object *object, int32_t milliseconds);
void runtime_monitor_pulse(Object *object, bool pulses_all);

/* How many times a thread has had to sleep for a lock. */
uint64_t runtime_monitor_contention_count(void);
