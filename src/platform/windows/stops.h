/* stops.c implements the waiting and the stopping of platform/thread.h. */
#pragma once

/* Frees what the calling thread has used for them. */
void stops_end_thread(void);
