/* Threads that help to mark. Each member has a list of work of its own, and gives some away when another has none.
 *
 * The collecting thread starts alone and opens the work to the others only once it has proved long. Nobody waits for a
 * helper that has not joined, so a busy machine costs little. */
#pragma once

#include "gc/list.h"

/* Starts the helpers, unless they are there. Not while the world is stopped. A helper that joins calls `work`, which
 * returns when gc_team_take has returned false. */
void gc_team_start(void (*work)(GcList *own));
/* For the collecting thread, which becomes a member. False when there are no helpers. */
bool gc_team_open(void);

extern bool gc_team_is_hungry;

/* Gives away half of the list. */
void gc_team_give(GcList *own);
/* Waits to fill an empty list. False when every member is out of work, which closes it. */
bool gc_team_take(GcList *own);
