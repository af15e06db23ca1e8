/* Reads JSON with the framework's System.Text.Json, so that executables need no parser of their own.
 * A value is a JsonNode, and NULL stands for one that is absent or of another kind than was asked for.
 * Any function may collect and throw. */
#pragma once

#include "runtime/object.h"

/* Throws when the text is not JSON. */
Object *loading_json_parse(String *text);
/* Of an object; 0 for anything else. */
int32_t loading_json_count(Object *value);
/* `name` receives scratch memory. */
Object *loading_json_at(Object *object, int32_t index, const char **name);
Object *loading_json_get(Object *object, const char *name);
/* In scratch memory. */
const char *loading_json_string(Object *value);
