/* What an assembly's PE file holds for Windows: whether it wants a console, and its icon, manifest and version. */
#pragma once

#include "metadata/image.h"
#include "support/text.h"

/* OutputType was WinExe. */
bool md_is_windowed(const MdImage *image);
/* Appends the resources as a .res file, which a linker takes; nothing when there are none. */
MUST_USE bool md_write_windows_resources(const MdImage *image, Text *file, Error *error);
