/* JSON files as the `dotnet` host reads them: a byte order mark, comments, and text after the value are allowed. */
#pragma once

#include "support/error.h"

#include <jansson.h>

/* The file must hold an object. Release it with json_decref. NULL on failure. */
MUST_USE json_t *json_file_load(const char *path, Error *error);
/* A member that is a string; NULL for anything else, and for a NULL object. */
const char *json_file_string(const json_t *object, const char *key);
