/* Hand-made types and objects, so that the collector is tested without a loader. */
#pragma once

#include "gc/control.h"

#define NO_INLINE __attribute__((noinline))

typedef struct Node {
    Type *type;
    struct Node *left;
    struct Node *right;
    uint64_t value;
} Node;

/* The element of pair_vector_type. */
typedef struct Pair {
    uint64_t number;
    Node *node;
    uint64_t other_number;
} Pair;

typedef struct Vector {
    Type *type;
    uint64_t length;
    union {
        uint8_t bytes[1];
        Node *nodes[1];
        Pair pairs[1];
    };
} Vector;

/* The first three are Nodes. A weak reference holds its tagged handle in its first word. */
extern Type node_type, finalizable_type, critical_type, weak_reference_type;
extern Type byte_vector_type, node_vector_type, pair_vector_type;

Node *new_node_of(Type *type, uint64_t value);
Node *new_node(uint64_t value);
/* NULL when memory is exhausted. */
Vector *new_vector(Type *type, uint32_t length);

/* Collects with nothing of earlier calls left on the stack. */
#define COLLECT(generation) (gc_clear_dead_stack(), gc_collect((generation), false))
