/* When kiln or LLVM fails on one method, the build goes on, and that method is interpreted.
 *
 * LLVM runs in workers, so chunks.c sees it fail. kiln's own translation runs in the build's process, which notes in
 * `AotCrashes` the method that it is on; after a crash, the command line starts the build again without that one. */
#pragma once

#include "aot/compilation.h"

/* Comes before kiln works on a method. False when an earlier attempt crashed on it. */
bool faults_enter(const Compilation *compilation, const Method *method);
void faults_leave(const Compilation *compilation);
/* Warns that the method is interpreted, and frees its IR. Fails when there is to be no interpreter. */
MUST_USE bool faults_give_up(const Compilation *compilation, Reached *reached, const char *reason, Error *error);
/* Crashes if the method's name has the text of this environment variable in it, to test all this. */
void faults_inject(const char *variable, const Method *method);
