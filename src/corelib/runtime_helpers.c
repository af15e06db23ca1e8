/* System.Runtime.CompilerServices.RuntimeHelpers and RuntimeFeature. */
#include "corelib/corelib.h"
#include "platform/thread.h"
#include "runtime/collectible.h"
#include "runtime/exceptions/exception.h"
#include "runtime/method.h"
#include "runtime/runtime.h"
#include "runtime/statics.h"
#include "types/cast.h"

#include <string.h>

#define RUNTIME_HELPERS "System.Runtime.CompilerServices.RuntimeHelpers"

/* Twice what CoreCLR keeps in reserve, since translating a method for the interpreter uses the same stack. */
enum { SUFFICIENT_STACK = 256 * 1024 };

int32_t corelib_hash_of_slot(Object **object) {
    return runtime_identity_hash(*object);
}

uint32_t corelib_content_equals(Object *a, Object *b) {
    return memcmp(object_data(a), object_data(b), a->type->value_size) == 0;
}

uint32_t corelib_has_sufficient_stack(void) {
    StackBounds stack = thread_stack_bounds();
    ptrdiff_t reserve = MIN((ptrdiff_t)SUFFICIENT_STACK, (stack.high - stack.low) / 2);
    return (uint8_t *)__builtin_frame_address(0) - stack.low >= reserve;
}

void corelib_allocate_clone(Object **object) {
    *object = runtime_new_like(*object);
}

void *corelib_allocate_type_memory(QCALL_TYPE(handle), uint32_t size) {
    return runtime_allocate(type_lifetime(type_from_handle(handle)), MAX(size, 1U));
}

/* CoreLib turns a size that is not positive into an ArgumentException. */
int32_t corelib_size_of(QCALL_TYPE(handle)) {
    const Type *type = type_from_handle(handle);
    return type_has(type, TRAIT_OPEN) || type_is(type, KNOWN_VOID) ? -1 : (int32_t)type->value_size;
}

void corelib_run_class_constructor(QCALL_TYPE(handle)) {
    Type *type = type_from_handle(handle);
    if (type->kind != TYPE_NAMED || type_has(type, TRAIT_OPEN))
        return;
    runtime_initialize_module(type->module);
    runtime_initialize(type);
}

void corelib_run_module_constructor(QCALL_MODULE(module)) {
    runtime_initialize_module(module);
}

/* Code is compiled before the program starts, or translated when it is first called, so all that is left to
 * prepare is the address. */
void corelib_compile_method(Method *method) {
    runtime_entry(method);
}

static Method *with_instantiation(Method *method, Type **types, uint32_t count) {
    uint32_t owner_count = method->owner->argument_count;
    if (count != owner_count + method->argument_count)
        runtime_throw_resource("System.ArgumentException", "Argument_InvalidGenericInstantiation", NULL);
    Error error;
    Type *owner = method->owner;
    if (owner_count)
        owner = type_instantiate(type_definition(owner), (TypeList){types, owner_count}, &error);
    bool is_valid = owner && type_load(owner, &error) && type_check_constraints(owner, &error);
    method = is_valid ? method_from_definition(owner, method->token, &error) : NULL;
    if (method && count > owner_count)
        method = method_instantiate(method, (TypeList){types + owner_count, count - owner_count}, &error);
    if (!method)
        runtime_throw_error(&error);
    return method;
}

void corelib_prepare_method(Method *method, void *const *handles, uint32_t count) {
    if (method_is_abstract(method))
        runtime_throw_resource("System.ArgumentException", "Argument_CannotPrepareAbstract", NULL);
    if (handles) {
        Type *types[count + 1];
        for (uint32_t i = 0; i < count; i++) {
            if (!handles[i])
                runtime_throw_resource("System.ArgumentException", "Argument_InvalidGenericInstantiation", NULL);
            types[i] = type_from_handle(handles[i]);
        }
        method = with_instantiation(method, types, count);
    }
    if (method->traits & TRAIT_OPEN)
        runtime_throw_resource("System.ArgumentException", "Argument_InvalidGenericInstantiation", NULL);
    runtime_entry(method);
}

/* A delegate has had its code address since it was made. */
void corelib_prepare_delegate(UNUSED Object **delegate) {
}

uint32_t corelib_is_dynamic_code_compiled(void) {
    return false;
}

// clang-format off
ENTRY_POINT_AREA(runtime_helpers,
    FCALL(RUNTIME_HELPERS, "TryGetHashCode", runtime_identity_hash),
    QCALL("ObjectNative_GetHashCodeSlow", corelib_hash_of_slot),
    FCALL(RUNTIME_HELPERS, "ContentEquals", corelib_content_equals),
    FCALL(RUNTIME_HELPERS, "TryEnsureSufficientExecutionStack", corelib_has_sufficient_stack),
    QCALL("ObjectNative_AllocateUninitializedClone", corelib_allocate_clone),
    QCALL("RuntimeTypeHandle_AllocateTypeAssociatedMemory", corelib_allocate_type_memory),
    QCALL("ReflectionInvocation_SizeOf", corelib_size_of),
    QCALL("ReflectionInvocation_RunClassConstructor", corelib_run_class_constructor),
    QCALL("ReflectionInvocation_RunModuleConstructor", corelib_run_module_constructor),
    QCALL("ReflectionInvocation_CompileMethod", corelib_compile_method),
    QCALL("ReflectionInvocation_PrepareMethod", corelib_prepare_method),
    QCALL("ReflectionInvocation_PrepareDelegate", corelib_prepare_delegate),
    /* Emitted code is interpreted, and libraries that ask this have a faster way than emitting. */
    OVERRIDE("System.Runtime.CompilerServices.RuntimeFeature", "get_IsDynamicCodeCompiled", "",
             corelib_is_dynamic_code_compiled));
// clang-format on
