/* Records a profile of this process. It is written once: at the end, or when the recording is stopped. The program
 * itself goes on as it would have. All but recorder_start may be called from any thread, and nothing throws. */
#pragma once

#include "profile/probes.h"
#include "runtime/runtime.h"

typedef struct Recording {
    const char *output;
    uint64_t duration;   /* in nanoseconds; 0 for no limit */
    const char *stop_at; /* a method's name, with as much of its type's as is wanted; or NULL */
} Recording;

/* Takes a positive number of seconds, which may have a fraction. */
MUST_USE bool recorder_parse_duration(const char *text, uint64_t *nanoseconds);
/* Comes after runtime_start, before any managed code has run. `stop_at` must last. Fails when the output cannot be
 * written. */
MUST_USE bool recorder_start(Recording recording, Error *error);
/* Writes the profile if that is still to be done, as the process is about to end. */
void recorder_finish(void);

/* The value of a HANDLE_COUNTERS, for the interpreter. */
Counters *recorder_counters(Method *method);
/* What the probes call. These preserve errno, and ignore a null object. */
void recorder_note_first_call(Counters *counters);
void recorder_note_type(Counter *site, const Object *object);
void recorder_note_delegate(Counter *site, const Object *delegate);
