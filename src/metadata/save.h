/* Writes an image from builder.h as a PE file, for tools to read. */
#pragma once

#include "metadata/image.h"
#include "support/text.h"

/* Replaces `out`. Tokens stay as they are, so members must have been added in the order of their owners. The image has
 * no resources, field data, properties or events. */
void md_save(const MdImage *image, Text *out);
