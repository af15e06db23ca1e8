/* Zip archives in memory that hold one file, as a .mibc does. Only kiln-build links the library behind this. */
#pragma once

#include "support/error.h"
#include "support/text.h"

bool zip_file_is_archive(Bytes file);
/* Fills an empty `content` with the first entry that is a .dll, or else the first file. An entry of more than `limit`
 * bytes is refused, whatever size it claims. The message has the offset and the cause. */
MUST_USE bool zip_file_extract(Bytes archive, size_t limit, Text *content, Error *error);
/* Fills an empty `archive`. Equal input gives equal bytes. */
MUST_USE bool zip_file_create(const char *name, Bytes content, Text *archive, Error *error);
