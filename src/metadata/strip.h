/* Reduces an assembly to what kiln's runtime reads. */
#pragma once

#include "metadata/image.h"
#include "support/text.h"

/* Addresses keep their alignment up to this, provided that the stripped file is placed at a multiple of it. */
enum { MD_STRIP_ALIGNMENT = 64 };

/* Replaces `out` with a PE file that has only the metadata, IL bodies, field data, managed resources and debug
 * directory of `image`, each at its old RVA, so that tokens and the metadata's bytes are unchanged. ReadyToRun code,
 * Win32 resources and signatures are dropped. What was damaged stays unreadable. */
void md_strip(const MdImage *image, Text *out);
