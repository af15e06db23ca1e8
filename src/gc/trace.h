/* All that the collector knows of objects: their size, and where they hold references. */
#pragma once

#include "gc/gc.h"

typedef void TraceVisitor(void *context, Object **place);

#define TRACE_INLINE static inline __attribute__((always_inline))

/* CoreCLR's MethodTable flags. */
#define TRACE_FLAG_SEQUENCE 0x80000000u
#define TRACE_FLAG_ELEMENT_SIZE 0xFFFFu

static inline uint32_t trace_length(const Object *sequence) {
    return *(const uint32_t *)((const uint8_t *)sequence + OBJECT_LENGTH_OFFSET);
}

static inline size_t trace_size(const Object *object) {
    const Type *type = object->type;
    if (!(type->flags & TRACE_FLAG_SEQUENCE))
        return OBJECT_DATA_OFFSET + type->data_size;
    size_t start = type_is_array(type) ? type_array_data_offset(type) : STRING_DATA_OFFSET;
    return start + (size_t)trace_length(object) * (type->flags & TRACE_FLAG_ELEMENT_SIZE);
}

static inline bool trace_has_finalizer(const Type *type) {
    return type_has(type, TRAIT_FINALIZER | TRAIT_WEAK_REFERENCE);
}

/* A WeakReference's one field is its handle, with flags in the two low bits. */
static inline uintptr_t *trace_tagged_handle(Object *weak_reference) {
    return (uintptr_t *)((uint8_t *)weak_reference + OBJECT_DATA_OFFSET);
}

static inline bool trace_array_has_references(const Object *array) {
    const Type *element = type_element(array->type);
    return element->scalar == SCALAR_REFERENCE || (element->scalar == SCALAR_NONE && element->reference_count);
}

static inline uint8_t *trace_elements(Object *array) {
    return (uint8_t *)array + type_array_data_offset(array->type);
}

static inline size_t trace_element_size(const Object *array) {
    return array->type->flags & TRACE_FLAG_ELEMENT_SIZE;
}

TRACE_INLINE void trace_fields(const Type *type, uint8_t *data, TraceVisitor *visit, void *context) {
    const uint32_t *offsets = type->reference_offsets;
    for (uint32_t i = 0, count = type->reference_count; i < count; i++)
        visit(context, (Object **)(data + offsets[i]));
}

/* The elements from `first` up to `end`, of an array that has references. */
TRACE_INLINE void trace_slice(Object *array, size_t first, size_t end, TraceVisitor *visit, void *context) {
    const Type *element = type_element(array->type);
    uint8_t *elements = trace_elements(array);
    if (element->scalar == SCALAR_REFERENCE) {
        for (size_t i = first; i < end; i++)
            visit(context, (Object **)elements + i);
        return;
    }
    for (size_t i = first, size = trace_element_size(array); i < end; i++)
        trace_fields(element, elements + i * size, visit, context);
}

TRACE_INLINE void trace_object(Object *object, TraceVisitor *visit, void *context) {
    if (!type_is_array(object->type))
        trace_fields(object->type, (uint8_t *)object + OBJECT_DATA_OFFSET, visit, context);
    else if (trace_array_has_references(object))
        trace_slice(object, 0, trace_length(object), visit, context);
}
