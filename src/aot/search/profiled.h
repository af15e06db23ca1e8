/* Which methods a profile has a build compile.
 *
 * Compiled code does not call quite what the recorded run did: it is shared among instantiations, so less folds away,
 * and it enters stubs. So a call in a block that ran has *leeway*: it may lead a few steps beyond the profile. */
#pragma once

#include "aot/search/guide.h"

/* Whether `--aot profiled` compiles a method that is reached with this leeway. */
bool profiled_wants(const Guide *guide, Method *method, uint8_t leeway);
/* Of the calls in a block, whose function was reached with `leeway`. */
uint8_t profiled_leeway(const IrFunction *function, const IrBlock *block, uint8_t leeway);
/* Whether a listed method may need code of its own although every call that names it has been inlined. */
bool profiled_may_be_reflected_on(const Method *method);
