/* RuntimeFieldHandle: describing fields, and reading and writing them. */
#include "corelib/reflection/internal.h"

#include "runtime/dispatch.h"
#include "runtime/statics.h"
#include "types/cast.h"
#include "types/name.h"

#include <string.h>

typedef struct TypedReference {
    void *value;
    void *type;
} TypedReference;

BIND_METHOD(invocation_exception, "System.Reflection.TargetInvocationException", ".ctor", "Exception");
BIND_FIELD(pointer_value, "System.Reflection.Pointer", "_ptr");

uint32_t reflection_field_attributes(Field *field) {
    return field->attributes;
}

Type *reflection_field_owner(Field *field) {
    return field->owner;
}

MdToken reflection_field_token(Field *field) {
    return field->token;
}

/* Under CoreCLR, instantiations that share code share the handles of their instance fields, and CoreLib then accepts
 * a handle with any of them. */
int32_t reflection_field_is_shared(Field *field) {
    return field->storage == FIELD_INSTANCE && field->owner->canonical != field->owner;
}

Field *reflection_field_on_type(Field *field, Type *owner) {
    return type_fields(owner).items + (field - type_fields(field->owner).items);
}

/* `instance` is the address of the first field, and is ignored for a static one. */
static void *field_address(Field *field, void *instance) {
    return field->storage == FIELD_INSTANCE ? (uint8_t *)instance + field->offset : runtime_static_address(field);
}

static void *fields_of(Object *object) {
    return object ? object_data(object) : NULL;
}

/* CoreLib's fast path expects a static struct to be boxed, and a static to have one address. */
int32_t reflection_field_has_fast_path(Object *field_info) {
    Field *field = runtime_field_from_object(field_info);
    return field->storage == FIELD_INSTANCE ||
           (field->storage == FIELD_STATIC && !type_is_struct(OR_THROW(field_type, field)));
}

uint32_t reflection_field_offset(Object *field_info) {
    return runtime_field_from_object(field_info)->offset;
}

void *reflection_field_static_address(Object *field_info) {
    return field_address(runtime_field_from_object(field_info), NULL);
}

void reflection_field_reference(Field *field, Object **target, void **result) {
    *result = field_address(field, fields_of(*target));
}

int32_t reflection_field_data(Field *field, const void **address, uint32_t *size) {
    if (!field || !(field->attributes & MD_FIELD_HAS_RVA))
        return false;
    Bytes data;
    OR_THROW(field_data, field, &data);
    *address = data.data;
    *size = (uint32_t)data.size;
    return true;
}

static bool has_initialized(Type *type) {
    return type_is_initialized(type);
}

static void run_class_constructor(void *type) {
    reflection_enter_module(type);
    runtime_initialize(type);
}

/* Returns whether the class constructor has finished, which it has not when it is the caller. */
static bool initialize_owner(Field *field) {
    Type *owner = field->owner;
    if (type_has(owner, TRAIT_SHARED))
        runtime_throw_resource("System.NotSupportedException", "NotSupported_Type", NULL);
    Object *failure = runtime_try(run_class_constructor, owner);
    if (failure)
        runtime_throw(reflection_construct(bound_method(&invocation_exception), (void *[]){&failure}));
    return has_initialized(owner);
}

static Type *accessible_type(void *handle) {
    Type *type = type_from_handle(handle);
    if (type->kind == TYPE_BYREF || type_has(type, TRAIT_BYREF_LIKE))
        runtime_throw_new("System.NotSupportedException", NULL);
    return type;
}

/* Code may have been compiled for the value that a read-only static had when its type was initialized. */
static void require_writable(const Field *field) {
    bool is_read_only = field->storage != FIELD_INSTANCE && (field->attributes & MD_FIELD_INIT_ONLY);
    if (field->storage != FIELD_DATA && !(is_read_only && has_initialized(field->owner)))
        return;
    Text owner = {0};
    type_write_name(&owner, field->owner, NAME_NAMESPACE);
    runtime_throw_new("System.FieldAccessException",
                      "Cannot set initonly static field '%s' after type '%s' is initialized.", field_name(field),
                      reflection_keep_text(&owner));
}

/* CoreLib has made `value` null, an instance, a Pointer, or a box with the type's layout: even a Nullable's. */
static void store(Field *field, void *instance, Type *type, Object *value) {
    require_writable(field);
    void *place = field_address(field, instance);
    if (type->scalar == SCALAR_REFERENCE) {
        gc_store(place, value);
    } else if (!value) {
        runtime_copy_value(type, place, reflection_scratch(type->value_size));
    } else if (type->kind == TYPE_POINTER && value->type == bound_type(&pointer_value)) {
        *(void **)place = FIELD_OF(void *, value, pointer_value);
    } else {
        runtime_copy_value(type, place, object_data(value));
    }
}

/* The fields of a Nullable<T> are read from a boxed T. */
static Object *true_instance(const Field *field, Object *object) {
    if (field->storage != FIELD_INSTANCE || !type_has(field->owner, TRAIT_NULLABLE))
        return object;
    Object *nullable = runtime_new(field->owner);
    runtime_unbox_nullable(object_data(nullable), field->owner, object);
    return nullable;
}

void reflection_field_get(Field *field, Object **instance, QCALL_TYPE(type), UNUSED_QCALL_TYPE, int32_t *is_initialized,
                          Object **result) {
    if (!*is_initialized)
        *is_initialized = initialize_owner(field);
    *result = reflection_box(accessible_type(type), field_address(field, fields_of(true_instance(field, *instance))));
}

void reflection_field_set(Field *field, Object **instance, Object **value, QCALL_TYPE(type), UNUSED_QCALL_TYPE,
                          int32_t *is_initialized) {
    if (!*is_initialized)
        *is_initialized = initialize_owner(field);
    store(field, fields_of(true_instance(field, *instance)), accessible_type(type), *value);
}

static _Noreturn void throw_mismatch(void) {
    runtime_throw_resource(ARGUMENT_EXCEPTION, "Arg_ObjObj", NULL);
}

static void *referenced_fields(Field *field, const TypedReference *reference) {
    if (field->storage != FIELD_INSTANCE) {
        initialize_owner(field);
        return NULL;
    }
    Type *type = type_from_handle(reference->type);
    if (type->scalar != SCALAR_REFERENCE) {
        if (type != field->owner)
            throw_mismatch();
        return reference->value;
    }
    Object *object = *(Object **)reference->value;
    if (!object)
        runtime_throw_resource("System.Reflection.TargetException", "RFLCT_Targ_StatFldReqTarg", NULL);
    if (!type_casts_to(object->type, field->owner))
        throw_mismatch();
    return object_data(object);
}

void reflection_field_get_direct(Field *field, const TypedReference *reference, QCALL_TYPE(type), UNUSED_QCALL_TYPE,
                                 Object **result) {
    *result = reflection_box(accessible_type(type), field_address(field, referenced_fields(field, reference)));
}

BIND_METHOD(type_check_value, "System.RuntimeType", "CheckValue", "Object&,Binder,CultureInfo,BindingFlags");

typedef struct Conversion {
    Object *type;
    Object *value;
} Conversion;

/* Widens a primitive, and throws when the value does not suit. */
static void convert(void *context) {
    enum { EXACT_BINDING = 0x10000 };
    Conversion *conversion = context;
    int32_t (*check)(Object *, Object **, Object *, Object *, int32_t) = bound_entry(&type_check_value);
    check(conversion->type, &conversion->value, NULL, NULL, EXACT_BINDING);
}

void reflection_field_set_direct(Field *field, const TypedReference *reference, Object **value, QCALL_TYPE(type),
                                 UNUSED_QCALL_TYPE) {
    void *instance = referenced_fields(field, reference);
    Conversion conversion = {*type_object, *value};
    if (runtime_try(convert, &conversion))
        throw_mismatch();
    store(field, instance, accessible_type(type), conversion.value);
}

#define FIELD_FCALL(name, function) FCALL("System.RuntimeFieldHandle", name, function)

// clang-format off
ENTRY_POINT_AREA(field_handle,
    FIELD_FCALL("GetUtf8NameInternal", field_name),
    FIELD_FCALL("GetAttributes", reflection_field_attributes),
    FIELD_FCALL("GetApproxDeclaringMethodTable", reflection_field_owner),
    FIELD_FCALL("GetToken", reflection_field_token),
    FIELD_FCALL("AcquiresContextFromThis", reflection_field_is_shared),
    FIELD_FCALL("GetStaticFieldForGenericType", reflection_field_on_type),
    FIELD_FCALL("IsFastPathSupported", reflection_field_has_fast_path),
    FIELD_FCALL("GetInstanceFieldOffset", reflection_field_offset),
    FIELD_FCALL("GetStaticFieldAddress", reflection_field_static_address),
    QCALL("RuntimeFieldHandle_GetFieldDataReference", reflection_field_reference),
    QCALL("RuntimeFieldHandle_GetRVAFieldInfo", reflection_field_data),
    QCALL("RuntimeFieldHandle_GetValue", reflection_field_get),
    QCALL("RuntimeFieldHandle_SetValue", reflection_field_set),
    QCALL("RuntimeFieldHandle_GetValueDirect", reflection_field_get_direct),
    QCALL("RuntimeFieldHandle_SetValueDirect", reflection_field_set_direct));
// clang-format on
