/* Loads ICU when it is first needed. CoreLib asks for it as soon as anything touches a culture, the invariant one
 * included, and loading it takes longer than all the rest of a small program's run. */
#pragma once

#include "support/base.h"

/* A function that answers for an import of `library` without ICU, or NULL. */
void *icu_find_stand_in(const char *library, const char *symbol);
/* Comes before any other import is bound. `handle` is the open library. Ends the process if ICU is wanted and missing,
 * as CoreLib would have. */
void icu_prepare_import(const char *library, void *handle);
