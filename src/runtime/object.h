/* Managed objects as C sees them. Anything here that allocates may collect, and throws when memory is exhausted.
 * Store a reference into an object with gc_store. */
#pragma once

#include "gc/gc.h"
#include "support/text.h"
#include "types/member.h"

typedef struct String {
    Type *type;
    int32_t length;
    uint16_t characters[];
} String;

typedef struct Array {
    Type *type;
    uint32_t length; /* of all dimensions together */
    uint32_t padding;
    uint8_t data[]; /* a vector's elements; otherwise int32 lengths, then lower bounds, then elements */
} Array;

static inline void *object_data(Object *object) {
    return (uint8_t *)object + OBJECT_DATA_OFFSET;
}

static inline void *array_data(Array *array) {
    return (uint8_t *)array + type_array_data_offset(array->type);
}

static inline uint32_t array_element_size(const Type *array) {
    return (uint16_t)array->flags;
}

Object *runtime_new(Type *type);
Array *runtime_new_vector(Type *vector_type, int64_t length);
Array *runtime_new_vector_of(Type *element, int64_t length);
Array *runtime_new_array(Type *array_type, int32_t count, const int32_t *constructor_arguments);
/* Of a TYPE_ARRAY. `lower_bounds` may be NULL. One dimension that starts at zero gives a vector. */
Array *runtime_new_shaped_array(Type *array_type, const int32_t *lengths, const int32_t *lower_bounds);
/* A cleared object of the same type and size. */
Object *runtime_new_like(Object *object);
String *runtime_new_string(int64_t length);
String *runtime_string_from_utf16(const void *utf16, size_t length);
String *runtime_string_from_bytes(Bytes utf8);
String *runtime_string_from_utf8(const char *utf8); /* NULL gives NULL */
/* Frees `text`, so that nothing is left to free should the caller throw. */
String *runtime_string_from_text(Text *text);
void runtime_append_string(Text *text, const String *string); /* as UTF-8 */
/* The one string with these contents that literals and String.Intern give. It is never collected. */
String *runtime_intern_utf16(const void *utf16, size_t length);

/* It stays interned for as long as any lifetime that has asked for it. */
String *runtime_intern_literal(Lifetime *user, const void *utf16, size_t length);
String *runtime_intern(String *string);
String *runtime_find_interned(const void *utf16, size_t length); /* NULL when there is none */
/* Appends a string that ends with a zero, as UTF-8. NULL appends nothing. */
void runtime_append_utf16z(Text *text, const uint16_t *utf16);

/* Copies a value of any type to any place, with the write barrier. */
void runtime_copy_value(Type *type, void *destination, const void *source);
/* As `box` does: a reference is returned as it is, and a Nullable gives its value or null. */
Object *runtime_box(Type *type, const void *value);
void runtime_unbox_nullable(void *destination, Type *nullable, Object *object);
int32_t runtime_identity_hash(Object *object);

/* The objects that stand for the loader's. A type has one, which lives until it is unloaded. */
Object *runtime_type_object(Type *type);
Type *runtime_type_from_object(Object *runtime_type);
Object *runtime_field_object(Type *owner, MdToken token); /* a RuntimeFieldInfoStub */
Object *runtime_method_object(Method *method);            /* a RuntimeMethodInfoStub */
