/* Whole IR operations, for generated code alone: the quick tier calls these where optimised code has a fast path
 * inline, and so they begin with that path themselves. */
#include "runtime/dispatch.h"
#include "runtime/statics.h"

void compiled_store_reference(void *place, const Object *object) {
    gc_store(place, object);
}

int32_t compiled_is_instance(Object *object, Type *type) {
    return object && (object->type == type || runtime_is_instance(object, type));
}

void compiled_check_cast(Object *object, Type *type) {
    if (object && object->type != type)
        runtime_check_cast(object, type);
}

_Noreturn void compiled_fail_cast(Object *object, Type *type) {
    runtime_check_cast(object, type);
    UNREACHABLE();
}

void compiled_check_element(Array *array, Object *object) {
    if (object && object->type != array->type->element_handle)
        runtime_check_element(array, object);
}

void compiled_initialize(Type *type) {
    if (UNLIKELY(!type_is_initialized(type)))
        runtime_initialize(type);
}
