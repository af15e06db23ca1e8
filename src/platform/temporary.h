/* Finds the temporary files of a task that could not remove them itself.
 *
 * A watch is a private folder, locked while its owner lives. While there is one, file_make_temporary_directory makes
 * its folders in there, and file_temporary_name puts the watch's mark in each name and notes the name's folder. Forked
 * processes share it. */
#pragma once

#include "support/error.h"

/* First cleans up after this user's watches whose owners were killed. A process has one watch at a time. */
MUST_USE bool temporary_start_watch(Error *error);
/* `is_tidy` says that the task has removed or renamed all its files, which spares looking for them. */
void temporary_end_watch(bool is_tidy);
