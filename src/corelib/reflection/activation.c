/* Making objects of a type that is known only at run time: Activator, uninitialized objects and boxes. */
#include "corelib/reflection/internal.h"

#include "runtime/statics.h"
#include "types/dispatch.h"

#define MEMBER_ACCESS_EXCEPTION "System.MemberAccessException"
#define MISSING_METHOD_EXCEPTION "System.MissingMethodException"

/* What CoreLib calls, as a managed function pointer, with the value that it was given beside it. */
typedef Object *Allocator(Type *type);

/* The exception depends on whether a constructor was to run. */
static void require_instantiable(Type *type, bool constructs) {
    const char *no_such_object = constructs ? MISSING_METHOD_EXCEPTION : ARGUMENT_EXCEPTION;
    if (type_is(type, KNOWN_VOID) || type_has(type, TRAIT_DELEGATE))
        runtime_throw_resource(ARGUMENT_EXCEPTION, "NotSupported_Type", NULL);
    if (type->kind != TYPE_NAMED)
        runtime_throw_resource(no_such_object, "NotSupported_Type", NULL);
    if (type_is(type, KNOWN_STRING))
        runtime_throw_resource(no_such_object, "Argument_NoUninitializedStrings", NULL);
    if (type_has(type, TRAIT_ABSTRACT | TRAIT_INTERFACE))
        runtime_throw_resource(constructs ? MISSING_METHOD_EXCEPTION : MEMBER_ACCESS_EXCEPTION,
                               type_has(type, TRAIT_INTERFACE) ? "Acc_CreateInterface" : "Acc_CreateAbst", NULL);
    if (type_has(type, TRAIT_OPEN))
        runtime_throw_resource(MEMBER_ACCESS_EXCEPTION, "Acc_CreateGeneric", NULL);
    if (type_has(type, TRAIT_SHARED))
        runtime_throw_resource("System.NotSupportedException", "NotSupported_Type", NULL);
    if (!constructs && type_has(type, TRAIT_BYREF_LIKE))
        runtime_throw_resource("System.NotSupportedException", "NotSupported_ByRefLike", NULL);
}

/* An object may not exist before the precise class constructors of its type and its ancestors have run. */
static void initialize_for_instances(Type *type) {
    reflection_enter_module(type);
    for (; type; type = type->parent)
        if (type_has(type, TRAIT_CLASS_CONSTRUCTOR) && !type_has(type, TRAIT_BEFORE_FIELD_INIT))
            runtime_initialize(type);
}

static _Noreturn void throw_no_constructor(const Type *type) {
    if (runtime.program->may_lack_members && md_headers(module_metadata(type->module))->is_pruned)
        runtime_throw_new(MISSING_METHOD_EXCEPTION,
                          "No parameterless constructor defined. It may have been trimmed from this executable; build "
                          "with '--keep %s'.",
                          type->module->name);
    runtime_throw_resource(MISSING_METHOD_EXCEPTION, "Arg_NoDefCTorWithoutTypeName", NULL);
}

void reflection_activation_info(Object **type_object, Allocator **allocator, Type **allocated, void **on_object,
                                void **on_value, int32_t *is_public) {
    Type *type = runtime_type_from_object(*type_object);
    require_instantiable(type, true);
    reflection_enter_module(type);
    *is_public = true;
    if (type_has(type, TRAIT_NULLABLE))
        return;

    *allocator = runtime_new;
    *allocated = type;
    Method *constructor = type_default_constructor(type);
    if (!constructor) {
        if (!type_has(type, TRAIT_VALUE_TYPE))
            throw_no_constructor(type);
        return;
    }
    *is_public = (constructor->attributes & MD_ACCESS_MASK) == MD_ACCESS_PUBLIC;
    *on_object = runtime_entry(method_for_object(constructor));
    if (type_has(type, TRAIT_VALUE_TYPE))
        *on_value = runtime_entry(constructor);
}

static Type *boxed_type(Type *type) {
    return type_has(type, TRAIT_NULLABLE) ? type->arguments[0] : type;
}

void reflection_uninitialized_info(QCALL_TYPE(handle), Allocator **allocator, Type **allocated) {
    Type *type = type_from_handle(handle);
    require_instantiable(type, false);
    *allocator = runtime_new;
    *allocated = boxed_type(type);
    initialize_for_instances(*allocated);
}

void reflection_box_info(QCALL_TYPE(handle), Allocator **allocator, Type **allocated, uint32_t *nullable_value_offset,
                         uint32_t *value_size) {
    Type *type = type_from_handle(handle);
    require_instantiable(type, false);
    *allocator = runtime_new;
    *allocated = boxed_type(type);
    *nullable_value_offset = type_has(type, TRAIT_NULLABLE) ? type->nullable.value_offset : 0;
    *value_size = (*allocated)->value_size;
}

void reflection_allocate(Type *type, Object **result) {
    initialize_for_instances(type);
    *result = runtime_new(type);
}

void reflection_allocate_unchecked(Type *type, Object **result) {
    *result = runtime_new(type);
}

void reflection_create_sibling(QCALL_TYPE(handle), void **arguments, int32_t count, Object **result) {
    Type *definition = type_definition(type_from_handle(handle));
    Type *type = OR_THROW(type_instantiate, definition, reflection_types_from_handles(arguments, count));
    *result = reflection_construct(type_default_constructor(runtime_load(type)), NULL);
}

// clang-format off
ENTRY_POINT_AREA(activation,
    QCALL("RuntimeTypeHandle_GetActivationInfo", reflection_activation_info),
    QCALL("ReflectionSerialization_GetCreateUninitializedObjectInfo", reflection_uninitialized_info),
    QCALL("ReflectionInvocation_GetBoxInfo", reflection_box_info),
    QCALL("RuntimeTypeHandle_InternalAlloc", reflection_allocate),
    QCALL("RuntimeTypeHandle_InternalAllocNoChecks", reflection_allocate_unchecked),
    FCALL("System.RuntimeTypeHandle", "InternalAllocNoChecks_FastPath", runtime_new),
    QCALL("RuntimeTypeHandle_CreateInstanceForAnotherGenericParameter", reflection_create_sibling));
// clang-format on
