/* Making, copying and boxing objects. */
#include "runtime/object.h"

#include "metadata/signature.h"
#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/exception.h"
#include "support/hash.h"

#include <string.h>

enum {
    MOST_ARRAY_ELEMENTS = 0x7FFFFFC7, /* Array.MaxLength, which holds for each dimension */
    MOST_STRING_CHARACTERS = 0x3FFFFFDF,
    UNUSED_BASE_BYTES = 8, /* Type.base_size counts a header word that objects do not have */
    HASH_BITS = 26,
};

BIND_TYPE(type_object_class, "System.RuntimeType");
BIND_FIELD(type_object_keeper, "System.RuntimeType", "m_keepalive");
BIND_FIELD(type_object_handle, "System.RuntimeType", "m_handle");

static void *allocated(Object *object) {
    if (UNLIKELY(!object))
        runtime_throw_new("System.OutOfMemoryException", "Exception of type 'System.OutOfMemoryException' was thrown.");
    return object;
}

static void *new_sequence(Type *type, uint32_t length) {
    size_t size = type->base_size - UNUSED_BASE_BYTES + (size_t)length * array_element_size(type);
    return allocated(gc_allocate_sequence(type, size, length));
}

static _Noreturn COLD void throw_array_too_large(void) {
    runtime_throw_new("System.OutOfMemoryException", "Array dimensions exceeded supported range.");
}

Object *runtime_new(Type *type) {
    return allocated(gc_allocate(type, type->base_size - UNUSED_BASE_BYTES));
}

Array *runtime_new_vector(Type *vector_type, int64_t length) {
    if (UNLIKELY((uint64_t)length > MOST_ARRAY_ELEMENTS)) {
        if (length < 0 || length > INT32_MAX)
            runtime_throw_fault(FAULT_OVERFLOW);
        throw_array_too_large();
    }
    return new_sequence(vector_type, (uint32_t)length);
}

Array *runtime_new_vector_of(Type *element, int64_t length) {
    return runtime_new_vector(runtime_make_type(TYPE_VECTOR, element, 0), length);
}

static uint32_t count_elements(uint32_t rank, const int32_t *lengths, const int32_t *lower_bounds) {
    uint64_t count = 1;
    bool is_too_long = false;
    for (uint32_t i = 0; i < rank; i++) {
        if (lengths[i] < 0)
            runtime_throw_fault(FAULT_OVERFLOW);
        if (lower_bounds && (int64_t)lower_bounds[i] + lengths[i] - 1 > INT32_MAX)
            runtime_throw_resource("System.ArgumentOutOfRangeException", "ArgumentOutOfRange_ArrayLBAndLength", NULL);
        is_too_long |= lengths[i] > MOST_ARRAY_ELEMENTS;
        count *= (uint64_t)lengths[i];
        if (count > UINT32_MAX)
            throw_array_too_large();
    }
    if (is_too_long)
        throw_array_too_large();
    return (uint32_t)count;
}

Array *runtime_new_shaped_array(Type *array_type, const int32_t *lengths, const int32_t *lower_bounds) {
    uint32_t rank = array_type->number;
    if (rank == 1 && (!lower_bounds || !lower_bounds[0]))
        return runtime_new_vector_of(type_element(array_type), lengths[0]);
    Array *array = new_sequence(array_type, count_elements(rank, lengths, lower_bounds));
    memcpy(array->data, lengths, rank * sizeof(int32_t));
    if (lower_bounds)
        memcpy(array->data + rank * sizeof(int32_t), lower_bounds, rank * sizeof(int32_t));
    return array;
}

/* A vector of vectors has a constructor for each depth. */
static Array *new_jagged_array(Type *type, int32_t depth, const int32_t *lengths) {
    Array *array = runtime_new_vector(type, lengths[0]);
    for (uint32_t i = 0; depth > 1 && i < array->length; i++)
        gc_store((Object **)array->data + i, new_jagged_array(type_element(type), depth - 1, lengths + 1));
    return array;
}

Array *runtime_new_array(Type *array_type, int32_t count, const int32_t *constructor_arguments) {
    if (array_type->kind == TYPE_VECTOR)
        return new_jagged_array(array_type, count, constructor_arguments);
    if (count == array_type->number)
        return runtime_new_shaped_array(array_type, constructor_arguments, NULL);
    ASSERT(count == 2 * array_type->number && array_type->number <= MD_MAX_ARRAY_RANK);
    int32_t lower_bounds[MD_MAX_ARRAY_RANK] = {0};
    int32_t lengths[MD_MAX_ARRAY_RANK] = {0};
    for (size_t i = 0; i < array_type->number; i++) {
        lower_bounds[i] = constructor_arguments[2 * i];
        lengths[i] = constructor_arguments[2 * i + 1];
    }
    return runtime_new_shaped_array(array_type, lengths, lower_bounds);
}

String *runtime_new_string(int64_t length) {
    if (UNLIKELY((uint64_t)length > MOST_STRING_CHARACTERS))
        runtime_throw_fault(FAULT_OUT_OF_MEMORY);
    return new_sequence(runtime_known(KNOWN_STRING), (uint32_t)length);
}

Object *runtime_new_like(Object *object) {
    Type *type = object->type;
    if (type_is_array(type) || type == runtime_known(KNOWN_STRING))
        return new_sequence(type, ((Array *)object)->length);
    return runtime_new(type);
}

void runtime_copy_value(Type *type, void *destination, const void *source) {
    if (type_holds_references(type))
        gc_copy_references(destination, source, type->value_size);
    else
        memmove(destination, source, type->value_size);
}

Object *runtime_box(Type *type, const void *value) {
    if (type->scalar == SCALAR_REFERENCE)
        return *(Object *const *)value;
    if (type_has(type, TRAIT_NULLABLE))
        return *(const uint8_t *)value
                   ? runtime_box(type->arguments[0], (const uint8_t *)value + type->nullable.value_offset)
                   : NULL;
    Object *box = runtime_new(type);
    runtime_copy_value(type, object_data(box), value);
    return box;
}

void runtime_unbox_nullable(void *destination, Type *nullable, Object *object) {
    Type *type = nullable->arguments[0];
    if (object && object->type != type)
        runtime_throw_invalid_cast(object->type, nullable);
    memset(destination, 0, nullable->value_size);
    if (!object)
        return;
    *(uint8_t *)destination = true;
    runtime_copy_value(type, (uint8_t *)destination + nullable->nullable.value_offset, object_data(object));
}

/* Objects never move. CoreLib takes zero to mean that an object has no hash yet, and expects no negative one. */
int32_t runtime_identity_hash(Object *object) {
    int32_t hash = (int32_t)hash_spread((uintptr_t)object, HASH_BITS);
    return object && !hash ? 1 : hash;
}

static COLD Object *make_type_object(Type *type) {
    Object *object = runtime_new(bound_type(&type_object_class));
    FIELD_OF(void *, object, type_object_handle) = type_to_handle(runtime_load(type));
    Lifetime *lifetime = type_lifetime(type);
    if (lifetime) {
        gc_store(bound_place(&type_object_keeper, object), runtime_keeper(lifetime));
        gc_group_add_roots(lifetime->group, (void *)&type->auxiliary.type_object, sizeof(Object *));
        return PUBLISH_FIRST(type->auxiliary.type_object, object);
    }
    GcHandle root = gc_handle_new(GC_HANDLE_STRONG, object);
    Object *published = PUBLISH_FIRST(type->auxiliary.type_object, object);
    if (published != object)
        gc_handle_free(root);
    return published;
}

Object *runtime_type_object(Type *type) {
    Object *object = LOAD_ACQUIRE(type->auxiliary.type_object);
    return LIKELY(object) ? object : make_type_object(type);
}

Type *runtime_type_from_object(Object *runtime_type) {
    return type_from_handle(FIELD_OF(void *, runtime_type, type_object_handle));
}
