/* Which IL an executable needs once its methods are compiled. */
#pragma once

#include "aot/compilation.h"

/* Replaces `out` with the file to embed for the module. */
void reduce_module(const Compilation *compilation, Module *module, Text *out);
