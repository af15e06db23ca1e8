/* Casts of objects, whose answers are kept in the dispatch table of the object's type. */
#include "types/cast.h"

#include "runtime/binding.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/exception.h"
#include "runtime/type_name.h"

BIND_METHOD(is_interface_implemented, "System.Runtime.InteropServices.DynamicInterfaceCastableHelpers",
            "IsInterfaceImplemented", NULL);
BIND_METHOD(invalid_cast_constructor, "System.InvalidCastException", ".ctor", "String");

static bool object_decides(const Type *from, const Type *to) {
    return type_has(from, TRAIT_DYNAMIC_CASTABLE) && type_has(to, TRAIT_INTERFACE);
}

bool runtime_casts_to(Type *from, Type *to) {
    if (from == to)
        return true;
    const DispatchEntry *known = runtime_dispatch_find(from, to, to->hash);
    if (LIKELY(known))
        return known->value != NULL;
    bool casts = type_has(to, TRAIT_NULLABLE) ? to->arguments[0] == from : type_casts_to(from, to);
    if (casts || !object_decides(from, to))
        runtime_dispatch_add(from, to, to->hash, casts ? (void *)1 : NULL);
    return casts;
}

void runtime_throw_invalid_cast(Type *from, Type *to) {
    Text text = {0};
    text_append(&text, "Unable to cast object of type '");
    runtime_write_type_name(&text, from);
    text_append(&text, "' to type '");
    runtime_write_type_name(&text, to);
    text_append(&text, "'.");
    String *message = runtime_string_from_text(&text);
    Object *exception = runtime_new(bound_type(&invalid_cast_constructor));
    ((void (*)(Object *, String *))bound_entry(&invalid_cast_constructor))(exception, message);
    runtime_throw(exception);
}

static bool object_casts_to(Object *object, Type *type, bool may_throw) {
    if (runtime_casts_to(object->type, type))
        return true;
    if (!object_decides(object->type, type))
        return false;
    uint8_t (*ask)(Object *, Object *, uint32_t) = bound_entry(&is_interface_implemented);
    return ask(object, runtime_type_object(type), may_throw);
}

int32_t runtime_is_instance(Object *object, Type *type) {
    return object && object_casts_to(object, type, false);
}

void runtime_check_cast(Object *object, Type *type) {
    if (object && !object_casts_to(object, type, true))
        runtime_throw_invalid_cast(object->type, type);
}

void runtime_check_unbox(Object *object, Type *type) {
    if (object->type != type && !type_unboxes_to(object->type, type))
        runtime_throw_invalid_cast(object->type, type);
}

void runtime_check_element(Array *array, Object *object) {
    if (object && !object_casts_to(object, type_element(array->type), false))
        runtime_throw_fault(FAULT_ARRAY_TYPE);
}
