/* MethodBase.Invoke. CoreLib has checked the target and converted the arguments, and wraps what the method throws. */
#include "corelib/reflection/internal.h"

#include "ir/supplied.h"
#include "runtime/dispatch.h"

#include <string.h>

BIND_FIELD(signature_method, "System.Signature", "_pMethod");

/* Words of stack memory that can hold a value of the type, with room for the last part of one in registers. */
#define VALUE_WORDS(type) ((type)->value_size / sizeof(uint64_t) + 2)

/* `self` is as runtime_invoke takes it, and is ignored by a static method. Each of `arguments` is a byref to a value,
 * which for a byref parameter is the argument itself. */
static void call(Method *method, void *self, void *const *arguments, void *result) {
    const Signature *signature = runtime_signature(method);
    void *places[signature->parameters.count + 1];
    uint32_t count = 0;
    if (signature->has_this)
        places[count++] = self;
    for (uint32_t i = 0; i < signature->parameters.count; i++)
        places[count++] = signature->parameters.items[i]->kind == TYPE_BYREF ? (void *)&arguments[i] : arguments[i];
    reflection_enter_module(method->owner);
    bool dispatches = signature->has_this && method_is_virtual(method) && !type_has(method->owner, TRAIT_VALUE_TYPE);
    void *entry = dispatches ? runtime_find_dynamic(*(Object **)self, method) : runtime_entry(method);
    runtime_invoke_entry(method, entry, places, result);
}

static Object *call_and_box(Method *method, void *self, void *const *arguments) {
    Type *type = runtime_signature(method)->result;
    uint64_t result[VALUE_WORDS(type)];
    memset(result, 0, sizeof result);
    call(method, self, arguments, result);
    if (type_is(type, KNOWN_VOID))
        return NULL;
    if (type->kind != TYPE_BYREF)
        return reflection_box(type, result);

    const void *referent = *(void **)result;
    if (!referent)
        runtime_throw_resource("System.NullReferenceException", "NullReference_InvokeNullRefReturned", NULL);
    return reflection_box(runtime_load(type_element(type)), referent);
}

static Object *call_on_object(Method *method, Object *object, void *const *arguments) {
    return call_and_box(method, type_has(method->owner, TRAIT_VALUE_TYPE) ? object_data(object) : &object, arguments);
}

static Object *construct_array(const Method *constructor, void *const *arguments) {
    int32_t count = (int32_t)constructor->token;
    int32_t values[count];
    for (int32_t i = 0; i < count; i++)
        values[i] = *(const int32_t *)arguments[i];
    return (Object *)runtime_new_array(constructor->owner, count, values);
}

Object *reflection_construct(Method *constructor, void *const *arguments) {
    Type *type = constructor->owner;
    if (type_is_array(type))
        return construct_array(constructor, arguments);
    if (type_is(type, KNOWN_STRING))
        return call_and_box(ir_string_factory(constructor), NULL, arguments);

    Object *object = runtime_new(type);
    call_on_object(constructor, object, arguments);
    return type_has(type, TRAIT_NULLABLE) ? runtime_box(type, object_data(object)) : object;
}

/* The target of a method of Nullable<T> is a boxed T. */
static Object *call_on_nullable(Method *method, Object *target, void *const *arguments) {
    uint64_t value[VALUE_WORDS(method->owner)];
    runtime_unbox_nullable(value, method->owner, target);
    return call_and_box(method, value, arguments);
}

void reflection_invoke(Object **target, void **arguments, Object **signature, int32_t constructs, Object **result) {
    Method *method = FIELD_OF(Method *, *signature, signature_method);
    if (method->traits & TRAIT_SHARED)
        runtime_throw_resource("System.NotSupportedException", "NotSupported_Type", NULL);
    if (constructs)
        *result = reflection_construct(method, arguments);
    else if (!method_is_static(method) && type_has(method->owner, TRAIT_NULLABLE))
        *result = call_on_nullable(method, *target, arguments);
    else if (!method_is_static(method))
        *result = call_on_object(method, *target, arguments);
    else if (method_is_abstract(method))
        reflection_throw_bad_image();
    else
        *result = call_and_box(method, NULL, arguments);
}

ENTRY_POINT_AREA(invoke, QCALL("RuntimeMethodHandle_InvokeMethod", reflection_invoke));
