/* Static fields and class constructors. */
#pragma once

#include "runtime/object.h"

/* Runs the class constructor unless it has run or this thread is running it, and throws TypeInitializationException
 * if it failed. On success it sets AUXILIARY_INITIALIZED, releasing, which callers test first. */
void runtime_initialize(Type *type);
/* Allocated on first use. Neither runs the class constructor. */
uint8_t *runtime_statics(Type *type);
uint8_t *runtime_thread_statics(Type *type);

/* The address of a static or thread-static field. Does not run the class constructor. */
void *runtime_static_address(Field *field);
/* Runs the module's initializer, if it has one, as runtime_initialize would. */
void runtime_initialize_module(Module *module);
/* Gives up this thread's blocks, after its last managed call. */
void runtime_free_thread_statics(void);

/* Generated code reads blocks[type->thread_statics_index] when that is below `count`, and calls
 * runtime_thread_statics if it finds null. Index 0 is never filled. */
typedef struct ThreadStatics {
    uint8_t **blocks;
    uint64_t count;
} ThreadStatics;

extern _Thread_local ThreadStatics runtime_thread_statics_table;

/* Gives this thread another table, and returns the one that it had. */
ThreadStatics runtime_swap_thread_statics(ThreadStatics other);
