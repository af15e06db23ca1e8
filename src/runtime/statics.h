/* Static fields and class constructors. */
#pragma once

#include "runtime/object.h"

/* Runs the class constructor unless it has run or this thread is running it, and throws TypeInitializationException
 * if it failed. On success it sets AUXILIARY_INITIALIZED, releasing, which callers test first. */
void runtime_initialize(Type *type);
/* Allocated on first use. Neither runs the class constructor. */
uint8_t *runtime_statics(Type *type);
uint8_t *runtime_thread_statics(Type *type);

/* Generated code reads blocks[type->thread_statics_index] when that is below `count`, and calls
 * runtime_thread_statics if it finds null. Index 0 is never filled. */
typedef struct ThreadStatics {
    uint8_t **blocks;
    uint64_t count;
} ThreadStatics;

extern _Thread_local ThreadStatics runtime_thread_statics_table;
