#include "gc/objects.h"

#include "gc/trace.h"

#define LOADED .state = TYPE_STATE_LOADED
#define NODE                                                                            \
    LOADED, .scalar = SCALAR_REFERENCE, .data_size = sizeof(Node) - OBJECT_DATA_OFFSET, \
        .reference_count = COUNT_OF(node_offsets), .reference_offsets = node_offsets
#define VECTOR(element, size)                                                                                      \
    LOADED, .kind = TYPE_VECTOR, .flags = TRACE_FLAG_SEQUENCE | (size), .base_size = 24, .arguments = (Type *[]) { \
        element                                                                                                    \
    }

static const uint32_t node_offsets[] = {0, 8};
static const uint32_t pair_offsets[] = {offsetof(Pair, node)};
static Type byte_type = {LOADED, .scalar = SCALAR_UINT8};
static Type pair_type = {LOADED, .reference_count = 1, .reference_offsets = pair_offsets};

Type node_type = {NODE};
Type finalizable_type = {NODE, .traits = TRAIT_FINALIZER};
Type critical_type = {NODE, .traits = TRAIT_FINALIZER | TRAIT_CRITICAL_FINALIZER};
Type weak_reference_type = {LOADED, .data_size = 8, .traits = TRAIT_FINALIZER | TRAIT_WEAK_REFERENCE};
Type byte_vector_type = {VECTOR(&byte_type, 1)};
Type node_vector_type = {VECTOR(&node_type, sizeof(Node *))};
Type pair_vector_type = {VECTOR(&pair_type, sizeof(Pair))};

Node *new_node_of(Type *type, uint64_t value) {
    Node *node = (Node *)gc_allocate(type, sizeof(Node));
    node->value = value;
    return node;
}

Node *new_node(uint64_t value) {
    return new_node_of(&node_type, value);
}

Vector *new_vector(Type *type, uint32_t length) {
    size_t size = ARRAY_DATA_OFFSET + (size_t)length * (type->flags & TRACE_FLAG_ELEMENT_SIZE);
    return (Vector *)gc_allocate_sequence(type, size, length);
}
