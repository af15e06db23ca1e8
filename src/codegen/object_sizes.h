/* The sizes of the functions in an object file, whatever its format. */
#pragma once

#include "support/base.h"

typedef struct ObjectSizes {
    void *context;
    /* The size to add to for a symbol, or NULL. A symbol with none counts as a part of the one before it. */
    uint64_t *(*find)(void *context, const char *symbol);
} ObjectSizes;

/* A symbol runs to the next one, or to the end of its section. Does nothing with a file that is not an object. */
void object_sizes_add(Bytes object, ObjectSizes sizes);
