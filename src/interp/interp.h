/* The interpreter: runs any method that was not compiled, from register bytecode that it makes from the IR. */
#pragma once

#include "runtime/runtime.h"

Engine interp_engine(void);
/* Engine.entry, by the name that an image's stubs jump to. */
void interp_entry_stub(void);
/* Writes `interpreted-methods: N` and the hottest of them, a line each. */
void interp_write_statistics(Text *text);
