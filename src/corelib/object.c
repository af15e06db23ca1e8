/* What CoreLib asks about objects and their types: MethodTable, casts, strings, arrays and blocks of memory. */
#include "corelib/corelib.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/exception.h"
#include "runtime/method.h"
#include "runtime/runtime.h"
#include "types/cast.h"
#include "types/dispatch.h"

#include <string.h>

#define METHOD_TABLE "System.Runtime.CompilerServices.MethodTable"

typedef enum CastResult { CANNOT_CAST, CAN_CAST, MAYBE_CAST } CastResult;

/* Bits of TypeAuxiliary.flags that CoreLib reads. */
enum { STREAM_CHECKED = 0x400, STREAM_OVERRIDES_READ = 0x800, STREAM_OVERRIDES_WRITE = 0x1000 };

uint32_t corelib_instance_field_bytes(Type *type) {
    return type_has(type, TRAIT_VALUE_TYPE) ? type->value_size : type->data_size;
}

uint32_t corelib_primitive_element_type(Type *type) {
    return type->element_type;
}

Type *corelib_first_type_argument(Type *type) {
    return type->arguments[0];
}

/* Only CoreCLR's own code for runtime-async methods asks. */
void *corelib_loader_allocator_handle(UNUSED Type *type) {
    return NULL;
}

uint32_t corelib_signature_element_type(void *handle) {
    const Type *type = type_from_handle(handle);
    return type_has(type, TRAIT_ENUM) ? MD_ELEMENT_VALUETYPE : type->element_type;
}

/* Callers differ on a Nullable target and on what an object may claim for itself, so those go to their slow paths. */
CastResult corelib_cast_cache_get(UNUSED Array *table, void *source, void *target) {
    Type *from = type_from_handle(source);
    Type *to = type_from_handle(target);
    if (type_has(to, TRAIT_NULLABLE))
        return MAYBE_CAST;
    if (runtime_casts_to(from, to))
        return CAN_CAST;
    return type_has(from, TRAIT_DYNAMIC_CASTABLE) ? MAYBE_CAST : CANNOT_CAST;
}

int32_t corelib_can_cast(void *source, void *target) {
    return type_casts_to(type_from_handle(source), type_from_handle(target));
}

int32_t corelib_is_instance(void *target, int32_t must_succeed, Object **object) {
    if (!must_succeed)
        return runtime_is_instance(*object, type_from_handle(target));
    runtime_check_cast(*object, type_from_handle(target));
    return true;
}

void corelib_throw_invalid_cast(void *source, void *target) {
    runtime_throw_invalid_cast(type_from_handle(source), type_from_handle(target));
}

void corelib_write_barrier(Object **place, Object *object) {
    gc_store((void *)place, object);
}

void corelib_clear_memory(void *memory, size_t size) {
    memset(memory, 0, size);
}

String *corelib_allocate_string(UNUSED Type *type, int64_t length) {
    return runtime_new_string(length);
}

void corelib_intern(String **string) {
    *string = runtime_intern(*string);
}

void corelib_find_interned(String **string) {
    *string = runtime_find_interned((*string)->characters, (size_t)(*string)->length);
}

uint32_t corelib_array_element_type(Array *array) {
    return type_element(array->type)->element_type;
}

static void check_element_type(const Type *type) {
    const char *objection = NULL;
    if (type->kind == TYPE_BYREF || type->kind == TYPE_PARAMETER)
        objection = "NotSupported_Type";
    else if (type_has(type, TRAIT_OPEN))
        objection = "NotSupported_OpenType";
    else if (type_has(type, TRAIT_BYREF_LIKE))
        objection = "NotSupported_ByRefLikeArray";
    else if (type_is(type, KNOWN_VOID))
        objection = "NotSupported_VoidArray";
    if (objection)
        runtime_throw_resource("System.NotSupportedException", objection, NULL);
}

void corelib_create_array(QCALL_TYPE(handle), int32_t rank, const int32_t *lengths, const int32_t *lower_bounds,
                          int32_t is_array_type, Array **result) {
    Type *type = type_from_handle(handle);
    if (is_array_type && type_has(type, TRAIT_OPEN))
        runtime_throw_resource("System.NotSupportedException", "NotSupported_OpenType", NULL);
    if (!is_array_type) {
        check_element_type(type);
        bool is_vector = rank == 1 && (!lower_bounds || !lower_bounds[0]);
        type =
            is_vector ? runtime_make_type(TYPE_VECTOR, type, 0) : runtime_make_type(TYPE_ARRAY, type, (uint32_t)rank);
    }
    *result = type->kind == TYPE_VECTOR ? runtime_new_vector(type, lengths[0])
                                        : runtime_new_shaped_array(type, lengths, lower_bounds);
}

void corelib_construct_array(void *handle, int32_t count, const int32_t *arguments, Array **result) {
    *result = runtime_new_array(type_from_handle(handle), count, arguments);
}

void *corelib_element_constructor(QCALL_TYPE(array_handle)) {
    return runtime_entry(type_default_constructor(type_element(type_from_handle(array_handle))));
}

static bool overrides(Type *type, Type *stream, const char *name) {
    Error error;
    Method *method = type_dispatch(type, type_find_method(stream, name, NULL), &error);
    return !method || method->owner != stream;
}

int32_t corelib_stream_has_override(Type *type, int32_t is_read) {
    Type *stream = type;
    while (stream->parent->parent->parent) /* Stream derives from MarshalByRefObject, and that from Object */
        stream = stream->parent;
    bool reads = overrides(type, stream, "BeginRead") || overrides(type, stream, "EndRead");
    bool writes = overrides(type, stream, "BeginWrite") || overrides(type, stream, "EndWrite");
    uint32_t flags = STREAM_CHECKED | (reads ? STREAM_OVERRIDES_READ : 0) | (writes ? STREAM_OVERRIDES_WRITE : 0);
    __atomic_fetch_or(&type->auxiliary.flags, flags, __ATOMIC_RELEASE);
    return is_read ? reads : writes;
}

// clang-format off
ENTRY_POINT_AREA(object,
    FCALL(METHOD_TABLE, "GetNumInstanceFieldBytes", corelib_instance_field_bytes),
    FCALL(METHOD_TABLE, "GetPrimitiveCorElementType", corelib_primitive_element_type),
    FCALL(METHOD_TABLE, "GetMethodTableMatchingParentClass", type_find_ancestor),
    FCALL(METHOD_TABLE, "InstantiationArg0", corelib_first_type_argument),
    FCALL(METHOD_TABLE, "GetLoaderAllocatorHandle", corelib_loader_allocator_handle),
    QCALL("TypeHandle_GetCorElementType", corelib_signature_element_type),
    /* The IL reads CoreCLR's own table of casts, and kiln keeps its answers with each type. */
    OVERRIDE("System.Runtime.CompilerServices.CastCache", "TryGet", "Int32[],UIntPtr,UIntPtr", corelib_cast_cache_get),
    QCALL("TypeHandle_CanCastTo_NoCacheLookup", corelib_can_cast),
    QCALL("IsInstanceOf_NoCacheLookup", corelib_is_instance),
    QCALL("ThrowInvalidCastException", corelib_throw_invalid_cast),
    FCALL("System.Runtime.CompilerServices.CastHelpers", "WriteBarrier", corelib_write_barrier),
    FCALL("System.Buffer", "BulkMoveWithWriteBarrierInternal", gc_copy_references),
    QCALL("Buffer_MemMove", memmove),
    QCALL("Buffer_Clear", corelib_clear_memory),
    FCALL("System.String", "FastAllocateString", corelib_allocate_string),
    QCALL("String_Intern", corelib_intern),
    QCALL("String_IsInterned", corelib_find_interned),
    FCALL("System.Array", "GetCorElementTypeOfElementType", corelib_array_element_type),
    QCALL("Array_CreateInstance", corelib_create_array),
    QCALL("Array_CreateInstanceMDArray", corelib_construct_array),
    QCALL("Array_GetElementConstructorEntrypoint", corelib_element_constructor),
    QCALL("Stream_HasOverriddenSlow", corelib_stream_has_override));
// clang-format on
