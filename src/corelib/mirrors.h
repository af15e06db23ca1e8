/* CoreLib reads some of the runtime's structures through structs of its own, which must agree with kiln's. */
#pragma once

#include "types/loader.h"

/* Fails, naming the field, when the loader's CoreLib has one at another offset, or has one that kiln does not fill. */
MUST_USE bool corelib_check_mirrors(Loader *loader, Error *error);
