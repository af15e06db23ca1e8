/* The finalizer thread, which starts when it first has something to do. */
#pragma once

#include "runtime/object.h"

/* Allocates no object and does not throw. */
void runtime_wake_finalizer_thread(void);
void runtime_wait_for_finalizers(void);
/* For CoreLib's loop: the next object to finalize and the code that does it, or NULL when the loop should end. */
void *runtime_next_finalizer(Object **object);
/* Has the finalizer thread call `function` before each round of finalizers from now on. There is room for one. */
void runtime_set_finalizer_chore(void (*function)(void));
