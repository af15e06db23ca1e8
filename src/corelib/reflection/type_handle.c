/* RuntimeTypeHandle: what a type is, and the types that are made from it. */
#include "corelib/reflection/internal.h"

#include "metadata/attribute.h"
#include "runtime/collectible.h"
#include "support/hash.h"
#include "types/cast.h"
#include "types/name.h"

#include <string.h>

void reflection_type_from_handle(void *handle, Object **result) {
    *result = reflection_type_object(type_from_handle(handle));
}

Object *reflection_type_assembly(Object *type) {
    return type ? runtime_assembly_object(runtime_type_from_object(type)->module) : NULL;
}

/* The two FCalls do all the work, so their slow paths are reached only with null. */
void reflection_type_null_handle(UNUSED Object **type, UNUSED Object **result) {
    runtime_throw_resource("System.ArgumentNullException", "Arg_InvalidHandle", NULL);
}

Object *reflection_type_module(Object *type) {
    return type ? runtime_module_object(runtime_type_from_object(type)->module) : NULL;
}

static uint32_t attributes_of(const Type *type) {
    if (type->kind == TYPE_NAMED)
        return md_get(module_metadata(type->module), type->token, MD_TYPE_DEF_FLAGS);
    return type_is_array(type) ? MD_TYPE_PUBLIC | MD_TYPE_SEALED | MD_TYPE_SERIALIZABLE : MD_TYPE_PUBLIC;
}

uint32_t reflection_type_attributes(Object *type) {
    return attributes_of(runtime_type_from_object(type));
}

static bool has_element(const Type *type) {
    return type_is_array(type) || type->kind == TYPE_POINTER || type->kind == TYPE_BYREF;
}

void *reflection_type_element(void *handle) {
    Type *type = type_from_handle(handle);
    return has_element(type) ? type_to_handle(type_element(type)) : NULL;
}

int32_t reflection_type_same_canonical(Object *left, Object *right) {
    return runtime_type_from_object(left)->canonical == runtime_type_from_object(right)->canonical;
}

int32_t reflection_type_rank(Object *object) {
    Type *type = runtime_type_from_object(object);
    return type->kind == TYPE_VECTOR ? 1 : type->number;
}

MdToken reflection_type_token(Object *object) {
    Type *type = runtime_type_from_object(object);
    return type->kind == TYPE_NAMED || type->kind == TYPE_PARAMETER ? type->token : md_token(MD_TABLE_TYPE_DEF, 0);
}

const char *reflection_type_utf8_name(Type *type) {
    return md_type_name(module_metadata(type->module), type->token).name;
}

void reflection_type_name(QCALL_TYPE(handle), uint32_t format, String **result) {
    Text text = {0};
    type_write_name(&text, type_from_handle(handle), format);
    *result = runtime_string_from_text(&text);
}

static bool is_visible(const Type *type) {
    if (type->kind == TYPE_PARAMETER)
        return true;
    if (type->kind == TYPE_NAMED && !reflection_is_exported(module_metadata(type->module), type->token))
        return false;
    for (uint32_t i = 0; i < type->argument_count; i++)
        if (!is_visible(type->arguments[i]))
            return false;
    return true;
}

int32_t reflection_type_is_visible(QCALL_TYPE(handle)) {
    return is_visible(type_from_handle(handle));
}

void *reflection_type_declaring(void *handle) {
    Type *type = type_from_handle(handle);
    MdToken enclosing = type->kind == TYPE_NAMED ? md_enclosing_type(module_metadata(type->module), type->token) : 0;
    return enclosing ? type_to_handle(reflection_defined_type(type->module, enclosing)) : NULL;
}

void reflection_type_pointer_signature(QCALL_TYPE(handle), Array **result) {
    Type *type = type_from_handle(handle);
    *result = reflection_type_array((TypeList){type->arguments, type->argument_count}, KNOWN_TYPE);
}

int32_t reflection_type_is_unmanaged_pointer(Object *object) {
    Type *type = runtime_type_from_object(object);
    return type->kind == TYPE_FUNCTION_POINTER && type->number;
}

GcHandle reflection_type_new_gc_handle(QCALL_TYPE(handle), GcHandleKind kind) {
    return runtime_adopt_handle(type_lifetime(type_from_handle(handle)), gc_handle_new(kind, NULL));
}

void *reflection_type_free_gc_handle(QCALL_TYPE(handle), GcHandle gc_handle) {
    if (!type_lifetime(type_from_handle(handle)))
        gc_handle_free(gc_handle);
    return NULL;
}

/* GuidAttribute's value, or false. */
static bool declared_guid(const Type *type, Bytes *text) {
    const MdImage *image = module_metadata(type->module);
    MdToken attribute = md_find_attribute(image, type->token, "System.Runtime.InteropServices", "GuidAttribute");
    if (type->kind != TYPE_NAMED || !attribute)
        return false;
    MdReader reader = md_attribute_arguments(image, attribute);
    *text = md_read_attribute_string(&reader);
    return text->data != NULL;
}

BIND_METHOD(guid_from_string, "System.Guid", ".ctor", "String");

/* A type that declares none gets a version 3 identifier that is the same in every run. CoreCLR derives its own from
 * a description of the type that is not documented, so the two differ. */
void reflection_type_guid(Type *type, MdGuid *result) {
    Text text = {0};
    Bytes declared;
    if (declared_guid(type, &declared)) {
        text_append_bytes(&text, declared.data, declared.size);
        void (*construct)(MdGuid *, String *) = bound_entry(&guid_from_string);
        construct(result, runtime_string_from_text(&text));
        return;
    }
    *result = (MdGuid){0};
    if (type->kind != TYPE_NAMED)
        return;
    type_write_name(&text, type, NAME_NAMESPACE | NAME_FULL_INSTANTIATION | NAME_ASSEMBLY);
    Digest digest = hash_digest(text.data, text.size);
    text_free(&text);
    memcpy(result, &digest, sizeof *result);
    result->bytes[7] = (result->bytes[7] & 0x0F) | 0x30;
    result->bytes[8] = (result->bytes[8] & 0x3F) | 0x80;
}

static Object *make(TypeKind kind, void *element, int32_t rank) {
    return reflection_type_object(OR_THROW(type_make, kind, type_from_handle(element), (uint32_t)rank));
}

void reflection_type_make_array(QCALL_TYPE(element), int32_t rank, Object **result) {
    *result = make(TYPE_ARRAY, element, rank);
}

void reflection_type_make_vector(QCALL_TYPE(element), Object **result) {
    *result = make(TYPE_VECTOR, element, 0);
}

void reflection_type_make_byref(QCALL_TYPE(element), Object **result) {
    *result = make(TYPE_BYREF, element, 0);
}

void reflection_type_make_pointer(QCALL_TYPE(element), Object **result) {
    *result = make(TYPE_POINTER, element, 0);
}

/* Generic types. */

void reflection_type_instantiate(QCALL_TYPE(handle), void **arguments, int32_t count, Object **result) {
    Type *definition = type_definition(type_from_handle(handle));
    Type *type = OR_THROW(type_instantiate, definition, reflection_types_from_handles(arguments, count));
    OR_THROW(type_check_constraints, runtime_load(type));
    *result = runtime_type_object(type);
}

void reflection_type_instantiation(QCALL_TYPE(handle), Array **result, int32_t as_runtime_types) {
    TypeList arguments = reflection_type_arguments(type_from_handle(handle));
    if (arguments.count)
        *result = reflection_type_array(arguments, as_runtime_types ? KNOWN_RUNTIME_TYPE : KNOWN_TYPE);
}

void reflection_type_definition(QCALL_TYPE(handle), Object **result) {
    *result = reflection_type_object(type_definition(type_from_handle(handle)));
}

int32_t reflection_type_is_open(Object *type) {
    return type_has(runtime_type_from_object(type), TRAIT_OPEN);
}

int32_t reflection_type_is_parameter(Object *type) {
    return runtime_type_from_object(type)->kind == TYPE_PARAMETER;
}

int32_t reflection_parameter_index(Object *type) {
    return runtime_type_from_object(type)->number;
}

/* What declares a generic parameter. `method` is NULL for a type's. */
typedef struct ParameterOwner {
    Type *type;
    Method *method;
} ParameterOwner;

static ParameterOwner parameter_owner(const Type *parameter) {
    const MdImage *image = module_metadata(parameter->module);
    MdToken token = md_get(image, parameter->token, MD_GENERIC_PARAM_OWNER);
    if (md_token_table(token) == MD_TABLE_TYPE_DEF)
        return (ParameterOwner){reflection_defined_type(parameter->module, token), NULL};
    Type *type = reflection_defined_type(parameter->module, md_owner(image, token));
    return (ParameterOwner){type, OR_THROW(method_from_definition, type, token)};
}

static GenericContext context_of(const Type *type, const Method *method) {
    GenericContext context = method ? method_context(method) : (GenericContext){0};
    if (type)
        context.type_arguments = reflection_type_arguments(type);
    return context;
}

void *reflection_parameter_declaring_type(void *handle) {
    return type_to_handle(parameter_owner(type_from_handle(handle)).type);
}

void reflection_parameter_declaring_method(QCALL_TYPE(handle), Object **result) {
    Method *method = parameter_owner(type_from_handle(handle)).method;
    if (method)
        *result = runtime_method_object(method);
}

void reflection_parameter_constraints(QCALL_TYPE(handle), Array **result) {
    Type *parameter = type_from_handle(handle);
    if (parameter->kind != TYPE_PARAMETER)
        runtime_throw_resource(ARGUMENT_EXCEPTION, "Arg_InvalidHandle", NULL);
    const MdImage *image = module_metadata(parameter->module);
    MdRange rows = md_generic_constraints(image, parameter->token);
    if (rows.count == 0)
        return;

    ParameterOwner owner = parameter_owner(parameter);
    Array *array = runtime_new_vector_of(runtime_known(KNOWN_TYPE), rows.count);
    for (uint32_t i = 0; i < rows.count; i++) {
        MdToken token = md_get(image, md_range_at(rows, i), MD_GENERIC_PARAM_CONSTRAINT_CONSTRAINT);
        Type *constraint = OR_THROW(resolve_type, parameter->module, token, context_of(owner.type, owner.method));
        reflection_set_element(array, i, runtime_type_object(constraint));
    }
    *result = array;
}

int32_t reflection_parameter_accepts(QCALL_TYPE(parameter), QCALL_TYPE(owner), Method *method, QCALL_TYPE(argument)) {
    GenericContext context = context_of(owner ? type_from_handle(owner) : NULL, method);
    return type_satisfies_parameter(type_from_handle(argument), type_from_handle(parameter), context);
}

void *reflection_accessor_argument(Method *accessor, int32_t is_of_method, uint32_t index) {
    GenericContext context = method_context(accessor);
    TypeList arguments = is_of_method ? context.method_arguments : context.type_arguments;
    return index < arguments.count ? type_to_handle(arguments.items[index]) : NULL;
}

#define TYPE_FCALL(name, function) FCALL("System.RuntimeTypeHandle", name, function)

// clang-format off
ENTRY_POINT_AREA(type_handle,
    QCALL("RuntimeTypeHandle_GetRuntimeTypeFromHandleSlow", reflection_type_from_handle),
    TYPE_FCALL("GetAssemblyIfExists", reflection_type_assembly),
    QCALL("RuntimeTypeHandle_GetAssemblySlow", reflection_type_null_handle),
    TYPE_FCALL("GetModuleIfExists", reflection_type_module),
    QCALL("RuntimeTypeHandle_GetModuleSlow", reflection_type_null_handle),
    TYPE_FCALL("GetAttributes", reflection_type_attributes),
    TYPE_FCALL("GetElementTypeHandle", reflection_type_element),
    TYPE_FCALL("CompareCanonicalHandles", reflection_type_same_canonical),
    TYPE_FCALL("GetArrayRank", reflection_type_rank),
    TYPE_FCALL("GetToken", reflection_type_token),
    TYPE_FCALL("GetUtf8NameInternal", reflection_type_utf8_name),
    QCALL("RuntimeTypeHandle_ConstructName", reflection_type_name),
    QCALL("RuntimeTypeHandle_IsVisible", reflection_type_is_visible),
    QCALL("RuntimeTypeHandle_GetDeclaringTypeHandle", reflection_type_declaring),
    QCALL("RuntimeTypeHandle_GetArgumentTypesFromFunctionPointer", reflection_type_pointer_signature),
    TYPE_FCALL("IsUnmanagedFunctionPointer", reflection_type_is_unmanaged_pointer),
    QCALL("QCall_GetGCHandleForTypeHandle", reflection_type_new_gc_handle),
    QCALL("QCall_FreeGCHandleForTypeHandle", reflection_type_free_gc_handle),
    QCALL("ReflectionInvocation_GetGuid", reflection_type_guid),
    QCALL("RuntimeTypeHandle_MakeArray", reflection_type_make_array),
    QCALL("RuntimeTypeHandle_MakeSZArray", reflection_type_make_vector),
    QCALL("RuntimeTypeHandle_MakeByRef", reflection_type_make_byref),
    QCALL("RuntimeTypeHandle_MakePointer", reflection_type_make_pointer),
    QCALL("RuntimeTypeHandle_Instantiate", reflection_type_instantiate),
    QCALL("RuntimeTypeHandle_GetInstantiation", reflection_type_instantiation),
    QCALL("RuntimeTypeHandle_GetGenericTypeDefinition", reflection_type_definition),
    TYPE_FCALL("ContainsGenericVariables", reflection_type_is_open),
    TYPE_FCALL("IsGenericVariable", reflection_type_is_parameter),
    TYPE_FCALL("GetGenericVariableIndex", reflection_parameter_index),
    QCALL("RuntimeTypeHandle_GetDeclaringTypeHandleForGenericVariable", reflection_parameter_declaring_type),
    QCALL("RuntimeTypeHandle_GetDeclaringMethodForGenericParameter", reflection_parameter_declaring_method),
    QCALL("RuntimeTypeHandle_GetConstraints", reflection_parameter_constraints),
    QCALL("RuntimeTypeHandle_SatisfiesConstraints", reflection_parameter_accepts),
    QCALL("UnsafeAccessors_ResolveGenericParamToTypeHandle", reflection_accessor_argument));
// clang-format on
