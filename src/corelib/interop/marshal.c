/* What Marshal and CoreLib's converters ask about layouts, delegates, arrays and strings. */
#include "corelib/corelib.h"
#include "ir/marshal/plan.h"
#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "runtime/delegate.h"
#include "runtime/exceptions/exception.h"
#include "runtime/marshalling.h"
#include "runtime/method.h"
#include "runtime/weak_table.h"
#include "support/unicode.h"
#include "types/name.h"

#include <stdlib.h>
#include <string.h>

#define STUB_HELPERS "System.StubHelpers.StubHelpers"
#define ARRAY_MARSHALER "System.StubHelpers.MngdNativeArrayMarshaler"

BIND_METHOD(allocate_task_memory, "System.Runtime.InteropServices.Marshal", "AllocCoTaskMem", NULL);
BIND_FIELD(element_form_field, ARRAY_MARSHALER "+MarshalerState", "m_vt");

/* Layouts are kept as long as their types. Nothing waits under the lock but the map, since the loader may run managed
 * code. */
static Map layouts;
static Lock layouts_lock;

static void release_arena(void *arena) {
    arena_free(arena);
}

static const StructLayout *layout_of(Type *type) {
    lock_acquire(&layouts_lock);
    const StructLayout *layout = map_get(&layouts, POINTER_KEY(type));
    lock_release(&layouts_lock);
    if (layout)
        return layout;
    Arena arena = {0};
    Error error;
    layout = marshal_layout(&(Planner){.arena = &arena}, type, &error);
    if (!layout) {
        arena_free(&arena);
        runtime_throw_error(&error);
    }
    lock_acquire(&layouts_lock);
    map_put(&layouts, POINTER_KEY(type), (void *)layout);
    lock_release(&layouts_lock);
    Lifetime *lifetime = type_lifetime(type);
    lifetime_adopt(lifetime, memcpy(runtime_allocate(lifetime, sizeof arena), &arena, sizeof arena), 0, release_arena);
    runtime_adopt_entry(lifetime, &layouts_lock, &layouts, (MapEntry){POINTER_KEY(type), (void *)layout});
    return layout;
}

static _Noreturn void throw_unmeasurable(const Type *type) {
    Text name = {0};
    type_write_name(&name, type, NAME_NAMESPACE);
    Error error;
    error_set(&error, ERROR_ARGUMENT,
              "Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.",
              text_string(&name));
    text_free(&name);
    runtime_throw_error(&error);
}

/* CoreCLR minds only a type's own fields here, and not those of the structs inside it. */
static const StructLayout *measurable_layout(Type *type) {
    if (!marshal_has_layout(type))
        throw_unmeasurable(type);
    const StructLayout *layout = layout_of(type);
    ARRAY_EACH (field, &layout->fields)
        if (field->marshalling.kind == MARSHAL_REFUSED)
            throw_unmeasurable(type);
    return layout;
}

int32_t corelib_native_size(QCALL_TYPE(handle), int32_t must_be_measurable) {
    Type *type = type_from_handle(handle);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION_POINTER)
        return TARGET_POINTER_SIZE;
    return (int32_t)(must_be_measurable || !marshal_has_layout(type) ? measurable_layout(type) : layout_of(type))->size;
}

size_t corelib_native_offset(Field *field) {
    ARRAY_EACH (placed, &measurable_layout(field->owner)->fields)
        if (placed->field == field)
            return placed->offset;
    throw_unmeasurable(field->owner);
}

/* A blittable type has a size in place of a method. */
int32_t corelib_find_struct_marshalling(void *handle, void **method, size_t *size) {
    Type *type = type_from_handle(handle);
    if (!marshal_has_layout(type))
        return false;
    const StructLayout *layout = layout_of(type);
    *method = layout->is_blittable ? NULL : runtime_entry(method_of_struct_marshalling(type));
    *size = layout->is_blittable ? layout->size : 0;
    return true;
}

void *corelib_function_for_delegate(Object **delegate) {
    return runtime_function_for_delegate(*delegate);
}

void corelib_delegate_for_function(void *function, QCALL_TYPE(handle), Object **result) {
    *result = runtime_delegate_for_function(function, type_from_handle(handle));
}

void corelib_prelink(Method *method) {
    if (!(method->attributes & MD_METHOD_PINVOKE) || corelib_find_native(method))
        return;
    NativeCall call = marshal_declared_import(method, runtime_signature(method));
    Arena arena = {0};
    Error error;
    bool is_accepted = marshal_plan_call(&arena, &call, &error);
    arena_free(&arena);
    if (!is_accepted)
        runtime_throw_error(&error);
    runtime_bind_native(method);
}

/* Arrays reach these three only through AsAny, so their elements are primitives, and all but two are copied. */
enum { FORM_NARROW_CHARACTER = 253, FORM_WIDE_BOOLEAN = 254 };

static int16_t element_form(const uint8_t *state) {
    return *(const int16_t *)(state + bound_field(&element_form_field)->offset);
}

static size_t data_size(const Array *array) {
    return (size_t)array->length * array_element_size(array->type);
}

/* Four bytes hold any element that is converted. */
void corelib_allocate_native_array(const uint8_t *state, Array **array, void **native) {
    bool is_converted = element_form(state) == FORM_NARROW_CHARACTER || element_form(state) == FORM_WIDE_BOOLEAN;
    size_t size = is_converted ? (*array)->length * sizeof(int32_t) : data_size(*array);
    if (size > INT32_MAX)
        runtime_throw_fault(FAULT_OUT_OF_MEMORY);
    *native = memset(((void *(*)(int32_t))bound_entry(&allocate_task_memory))((int32_t)size), 0, size);
}

void corelib_fill_native_array(const uint8_t *state, Array **place, void **native) {
    Array *array = *place;
    if (element_form(state) == FORM_WIDE_BOOLEAN) {
        for (uint32_t i = 0; i < array->length; i++)
            ((int32_t *)*native)[i] = ((const uint8_t *)array_data(array))[i] != 0;
    } else if (element_form(state) == FORM_NARROW_CHARACTER) {
        Text text = {0};
        text_append_utf16(&text, array_data(array), array->length);
        memcpy(*native, text_string(&text), text.size);
        text_free(&text);
    } else {
        memcpy(*native, array_data(array), data_size(array));
    }
}

void corelib_read_native_array(const uint8_t *state, Array **place, void **native) {
    Array *array = *place;
    if (element_form(state) == FORM_WIDE_BOOLEAN) {
        for (uint32_t i = 0; i < array->length; i++)
            ((uint8_t *)array_data(array))[i] = ((const int32_t *)*native)[i] != 0;
    } else if (element_form(state) == FORM_NARROW_CHARACTER) {
        utf8_to_utf16(*native, array->length, array_data(array));
    } else {
        memcpy(array_data(array), *native, data_size(array));
    }
}

/* A BSTR may have an odd size, and its last byte then follows its string about. A value is the byte and this bit. */
enum { HAS_TRAIL_BYTE = 0x100 };
static WeakTable trail_bytes;

void corelib_set_trail_byte(Object **string, uint32_t byte) {
    weak_table_add(&trail_bytes, *string, (void *)(uintptr_t)(byte | HAS_TRAIL_BYTE));
}

int32_t corelib_get_trail_byte(Object *string, uint8_t *byte) {
    uintptr_t value = (uintptr_t)weak_table_get(&trail_bytes, string);
    *byte = (uint8_t)value;
    return value != 0;
}

// clang-format off
ENTRY_POINT_AREA(marshal,
    QCALL("MarshalNative_SizeOfHelper", corelib_native_size),
    QCALL("MarshalNative_OffsetOf", corelib_native_offset),
    QCALL("MarshalNative_TryGetStructMarshalStub", corelib_find_struct_marshalling),
    QCALL("MarshalNative_GetFunctionPointerForDelegateInternal", corelib_function_for_delegate),
    QCALL("MarshalNative_GetDelegateForFunctionPointerInternal", corelib_delegate_for_function),
    QCALL("MarshalNative_Prelink", corelib_prelink),
    QCALL("MngdNativeArrayMarshaler_ConvertSpaceToNative", corelib_allocate_native_array),
    QCALL("MngdNativeArrayMarshaler_ConvertContentsToNative", corelib_fill_native_array),
    QCALL("MngdNativeArrayMarshaler_ConvertContentsToManaged", corelib_read_native_array),
    FCALL(STUB_HELPERS, "GetDelegateTarget", runtime_delegate_native_function),
    QCALL("StubHelpers_SetStringTrailByte", corelib_set_trail_byte),
    FCALL(STUB_HELPERS, "TryGetStringTrailByte", corelib_get_trail_byte));
// clang-format on
