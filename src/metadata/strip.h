/* Reduces an assembly to what kiln's runtime reads. */
#pragma once

#include "metadata/image.h"
#include "metadata/pack.h"

/* Addresses keep their alignment up to this, provided that the stripped file is placed at a multiple of it. */
enum { MD_STRIP_ALIGNMENT = 64 };

/* Replaces `out` with a PE file that has only the metadata, IL bodies, field data, managed resources and debug
 * directory of `image`, each at its old RVA, so that tokens and the metadata's bytes are unchanged. ReadyToRun code,
 * Win32 resources and signatures are dropped. What was damaged stays unreadable. */
void md_strip(const MdImage *image, Text *out);

/* Where these lie in the file of an image that is not packed. */
PackedRange md_range_of(const MdImage *image, Bytes part);
PackedRange md_row_range(const MdImage *image, MdToken row);
PackedRange md_table_range(const MdImage *image, MdTable table);
PackedRange md_strings_range(const MdImage *image);
/* From the first byte of field data to the end of the last, or of its section when a size is not evident. */
PackedRange md_field_data_range(const MdImage *image);
