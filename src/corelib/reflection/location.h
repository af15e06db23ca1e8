/* Assembly.Location, which the host lists too. */
#pragma once

#include "runtime/object.h"
#include "support/text.h"

/* Appends the path of the module's file, if it has one. One inside the executable is said to be in the base directory,
 * or in its culture's folder there. */
void reflection_write_location(Text *text, const Module *module);
