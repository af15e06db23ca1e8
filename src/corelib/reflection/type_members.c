/* RuntimeTypeHandle: a type's methods, fields, interfaces and enum constants, in the order that `dotnet` lists them. */
#include "corelib/reflection/internal.h"

#include "types/cast.h"
#include "types/dispatch.h"

#include <string.h>

static MdRange declared_methods(const Type *type) {
    return md_methods(module_metadata(type->module), type->token);
}

/* A vector has a constructor for each level of vectors that it can fill; another array one without lower bounds and
 * one with them. NULL after the last. */
static Method *next_array_constructor(Type *array, uint32_t parameters) {
    uint32_t step = array->kind == TYPE_VECTOR ? 1 : array->number;
    uint32_t limit = array->kind == TYPE_VECTOR ? 0 : 2 * step;
    for (const Type *level = array; level->kind == TYPE_VECTOR; level = type_element(level))
        limit++;
    return parameters < limit ? method_of_array(array, METHOD_ARRAY_CONSTRUCTOR, parameters + step) : NULL;
}

static Method *next_array_method(const Method *method) {
    switch (method->kind) {
    case METHOD_ARRAY_GET:
        return method_of_array(method->owner, METHOD_ARRAY_SET, 0);
    case METHOD_ARRAY_SET:
        return method_of_array(method->owner, METHOD_ARRAY_ADDRESS, 0);
    case METHOD_ARRAY_ADDRESS:
        return next_array_constructor(method->owner, 0);
    default:
        return next_array_constructor(method->owner, method->token);
    }
}

static Method *declared_method(Type *type, MdToken token) {
    return token ? OR_THROW(method_from_definition, type, token) : NULL;
}

Method *reflection_type_first_method(Object *object) {
    Type *type = runtime_type_from_object(object);
    if (type_is_array(type))
        return method_of_array(type, METHOD_ARRAY_GET, 0);
    return type->kind == TYPE_NAMED ? declared_method(type, md_range_at(declared_methods(type), 0)) : NULL;
}

void reflection_type_next_method(Method **cursor) {
    Method *method = *cursor;
    if (type_is_array(method->owner)) {
        *cursor = next_array_method(method);
        return;
    }
    MdRange rows = declared_methods(method->owner);
    uint32_t index = rows.is_indirect ? 0 : method->token - md_range_at(rows, 0);
    while (md_range_at(rows, index) != method->token)
        index++;
    *cursor = declared_method(method->owner, md_range_at(rows, index + 1));
}

/* An interface's virtual methods are numbered here with the static ones last. Returns the one with that number, or 0
 * after counting all of them into `count`. */
static MdToken find_interface_method(const Type *interface, uint32_t number, uint32_t *count) {
    const MdImage *image = module_metadata(interface->module);
    const uint32_t groups[] = {MD_METHOD_VIRTUAL, MD_METHOD_VIRTUAL | MD_METHOD_STATIC};
    *count = 0;
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        MD_EACH (token, declared_methods(interface)) {
            uint32_t flags = md_get(image, token, MD_METHOD_DEF_FLAGS) & (MD_METHOD_VIRTUAL | MD_METHOD_STATIC);
            if (flags == groups[group] && (*count)++ == number)
                return token;
        }
    }
    return 0;
}

static uint32_t virtual_count(const Type *type) {
    uint32_t count = type->kind == TYPE_NAMED || type_is_array(type) ? type->slot_count : 0;
    if (type_has(type, TRAIT_INTERFACE))
        find_interface_method(type, UINT32_MAX, &count);
    return count;
}

uint32_t reflection_type_virtual_count(Object *type) {
    return virtual_count(runtime_type_from_object(type));
}

uint32_t reflection_type_all_virtual_count(QCALL_TYPE(handle)) {
    return virtual_count(type_from_handle(handle));
}

Method *reflection_type_method_at(Type *type, uint32_t slot) {
    if (slot >= virtual_count(type))
        runtime_throw_resource(ARGUMENT_EXCEPTION, "Arg_ArgumentOutOfRangeException", NULL);
    if (!type_has(type, TRAIT_INTERFACE))
        return OR_THROW(type_slot_method, type, slot);
    uint32_t count;
    return declared_method(type, find_interface_method(type, slot, &count));
}

/* Literal fields have no handle: CoreLib reads them from metadata. */
int32_t reflection_type_fields(Type *type, Field **handles, uint32_t *capacity_and_count) {
    static const uint32_t groups[] = {1 << FIELD_INSTANCE, 1 << FIELD_STATIC | 1 << FIELD_DATA,
                                      1 << FIELD_THREAD_STATIC};
    FieldList fields = type->kind == TYPE_NAMED ? type_fields(type) : (FieldList){0};
    uint32_t capacity = *capacity_and_count;
    uint32_t count = 0;
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        for (uint32_t i = 0; i < fields.count; i++) {
            if (!(groups[group] >> fields.items[i].storage & 1))
                continue;
            if (count < capacity)
                handles[count] = &fields.items[i];
            count++;
        }
    }
    *capacity_and_count = count;
    return count <= capacity;
}

void reflection_type_interfaces(Type *type, Array **result) {
    TypeList interfaces = type_interfaces(type);
    if (interfaces.count)
        *result = reflection_type_array(interfaces, KNOWN_RUNTIME_TYPE);
}

void reflection_type_verify_implements(QCALL_TYPE(handle), QCALL_TYPE(interface_handle)) {
    Type *type = type_from_handle(handle);
    Type *interface = type_from_handle(interface_handle);
    const char *failure = NULL;
    if (type->kind == TYPE_PARAMETER)
        failure = "Arg_InvalidHandle";
    else if (type_has(type, TRAIT_INTERFACE))
        failure = "Argument_InterfaceMap";
    else if (!type_has(interface, TRAIT_INTERFACE))
        failure = "Arg_MustBeInterface";
    else if (!type_casts_to(type, interface))
        failure = "Arg_NotFoundIFace";
    if (failure)
        runtime_throw_resource(ARGUMENT_EXCEPTION, failure, NULL);
}

/* NULL when nothing implements it, or nothing most specifically. */
Method *reflection_type_implementation(QCALL_TYPE(handle), UNUSED_QCALL_TYPE, Method *method) {
    Error error;
    return type_dispatch(type_from_handle(handle), method, &error);
}

/* CoreLib keeps an enum's values in the unsigned type of their width. */
static Type *enum_storage(Type *type) {
    static const KnownType storage[] = {
        [MD_ELEMENT_BOOLEAN] = KNOWN_UINT8, [MD_ELEMENT_CHAR] = KNOWN_CHAR,     [MD_ELEMENT_I1] = KNOWN_UINT8,
        [MD_ELEMENT_U1] = KNOWN_UINT8,      [MD_ELEMENT_I2] = KNOWN_UINT16,     [MD_ELEMENT_U2] = KNOWN_UINT16,
        [MD_ELEMENT_I4] = KNOWN_UINT32,     [MD_ELEMENT_U4] = KNOWN_UINT32,     [MD_ELEMENT_I8] = KNOWN_UINT64,
        [MD_ELEMENT_U8] = KNOWN_UINT64,     [MD_ELEMENT_R4] = KNOWN_FLOAT32,    [MD_ELEMENT_R8] = KNOWN_FLOAT64,
        [MD_ELEMENT_I] = KNOWN_NATIVE_UINT, [MD_ELEMENT_U] = KNOWN_NATIVE_UINT,
    };
    ASSERT(type->element_type < COUNT_OF(storage));
    return runtime_known(storage[type->element_type]);
}

void reflection_enum_constants(QCALL_TYPE(handle), Array **values, Array **names, int32_t wants_names) {
    Type *type = type_from_handle(handle);
    const MdImage *image = module_metadata(type->module);
    MdRange fields = md_fields(image, type->token);
    uint32_t count = 0;
    MD_EACH (field, fields)
        count += (md_get(image, field, MD_FIELD_FLAGS) & MD_FIELD_STATIC) != 0;

    *values = runtime_new_vector_of(enum_storage(type), count);
    if (wants_names)
        *names = runtime_new_vector_of(runtime_known(KNOWN_STRING), count);
    uint32_t index = 0;
    MD_EACH (field, fields) {
        if (!(md_get(image, field, MD_FIELD_FLAGS) & MD_FIELD_STATIC))
            continue;
        Bytes value = md_get_blob(image, md_constant(image, field), MD_CONSTANT_VALUE);
        if (value.size)
            memcpy((*values)->data + index * type->value_size, value.data, MIN(value.size, type->value_size));
        if (wants_names)
            reflection_set_element(*names, index, runtime_string_from_utf8(md_get_string(image, field, MD_FIELD_NAME)));
        index++;
    }
}

// clang-format off
ENTRY_POINT_AREA(type_members,
    FCALL("System.RuntimeTypeHandle", "GetFirstIntroducedMethod", reflection_type_first_method),
    FCALL("System.RuntimeTypeHandle", "GetNextIntroducedMethod", reflection_type_next_method),
    FCALL("System.RuntimeTypeHandle", "GetNumVirtuals", reflection_type_virtual_count),
    QCALL("RuntimeTypeHandle_GetNumVirtualsAndStaticVirtuals", reflection_type_all_virtual_count),
    QCALL("RuntimeTypeHandle_GetMethodAt", reflection_type_method_at),
    QCALL("RuntimeTypeHandle_GetFields", reflection_type_fields),
    QCALL("RuntimeTypeHandle_GetInterfaces", reflection_type_interfaces),
    QCALL("RuntimeTypeHandle_VerifyInterfaceIsImplemented", reflection_type_verify_implements),
    QCALL("RuntimeTypeHandle_GetInterfaceMethodImplementation", reflection_type_implementation),
    QCALL("Enum_GetValuesAndNames", reflection_enum_constants));
// clang-format on
