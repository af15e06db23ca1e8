/* System.Delegate: binding by reflection, and finding the method again. */
#include "runtime/delegate.h"

#include "corelib/corelib.h"
#include "metadata/tables.h"
#include "runtime/exceptions/exception.h"
#include "runtime/method.h"
#include "runtime/runtime.h"
#include "runtime/statics.h"
#include "types/cast.h"

#include <string.h>
#include <strings.h>

/* CoreLib's DelegateBindingFlags. */
enum {
    BIND_STATIC_ONLY = 1,
    BIND_INSTANCE_ONLY = 2,
    BIND_OPEN_ONLY = 4,
    BIND_CLOSED_ONLY = 8,
    BIND_NEVER_OVER_NULL = 16,
    BIND_IGNORING_CASE = 32,
    BIND_RELAXED = 64,
};

/* Whether a value can be passed on unchanged. */
static bool passes_as(Type *from, Type *to, bool is_relaxed) {
    if (from == to)
        return true;
    if (from->kind == TYPE_BYREF || to->kind == TYPE_BYREF)
        return false;
    if (is_relaxed && type_casts_to(from, to))
        return (from->scalar == SCALAR_REFERENCE) == (to->scalar == SCALAR_REFERENCE);
    return type_enum_underlying(from) == type_enum_underlying(to);
}

/* `given` are matched with the last of the callee's parameters. */
static bool rest_passes(TypeList given, const Signature *invoke, const Signature *callee, uint32_t flags) {
    Type **wanted = callee->parameters.items + callee->parameters.count - given.count;
    for (uint32_t i = 0; i < given.count; i++)
        if (!passes_as(given.items[i], wanted[i], flags & BIND_RELAXED))
            return false;
    return passes_as(callee->result, invoke->result, flags & BIND_RELAXED);
}

static bool fits_closed(const Signature *invoke, Object *target, Method *method, uint32_t flags) {
    if (flags & BIND_OPEN_ONLY || (!target && flags & BIND_NEVER_OVER_NULL))
        return false;
    const Signature *callee = runtime_signature(method);
    Type *first = method_is_static(method) ? callee->parameters.items[0] : method->owner;
    if (method_is_static(method) && first->scalar != SCALAR_REFERENCE)
        return false;
    return (!target || type_casts_to(target->type, first)) && rest_passes(invoke->parameters, invoke, callee, flags);
}

static bool fits_open(const Signature *invoke, Object *target, Method *method, uint32_t flags) {
    if (flags & BIND_CLOSED_ONLY || target)
        return false;
    TypeList given = invoke->parameters;
    if (!method_is_static(method)) {
        Type *owner = method->owner;
        Type *this_type = type_has(owner, TRAIT_VALUE_TYPE) ? runtime_make_type(TYPE_BYREF, owner, 0) : owner;
        if (!passes_as(given.items[0], this_type, flags & BIND_RELAXED))
            return false;
        given = (TypeList){given.items + 1, given.count - 1};
    }
    return rest_passes(given, invoke, runtime_signature(method), flags);
}

static bool try_bind(Object *delegate, Object *target, Method *method, uint32_t flags) {
    bool is_static = method_is_static(method);
    if (method->traits & TRAIT_OPEN || flags & (is_static ? BIND_INSTANCE_ONLY : BIND_STATIC_ONLY))
        return false;
    runtime_initialize_module(method_module(method));
    const Signature *invoke = runtime_signature(runtime_delegate_invoke(delegate->type));
    uint32_t needed = runtime_signature(method)->parameters.count + !is_static;
    if (needed == invoke->parameters.count && fits_open(invoke, target, method, flags)) {
        runtime_bind_open_delegate(delegate, method);
        return true;
    }
    if (needed == invoke->parameters.count + 1 && fits_closed(invoke, target, method, flags)) {
        runtime_bind_closed_delegate(delegate, target, method);
        return true;
    }
    return false;
}

int32_t corelib_bind_delegate_to_method(Object **delegate, Object **target, Method *method, UNUSED_QCALL_TYPE,
                                        uint32_t flags) {
    return try_bind(*delegate, *target, method, flags);
}

static bool try_bind_by_name(Object *delegate, Object *target, Type *type, const char *name, uint32_t flags) {
    const MdImage *image = module_metadata(type->module);
    MdRange methods = md_methods(image, type->token);
    for (uint32_t i = methods.count; i-- > 0;) { /* of several that fit, `dotnet` takes the last */
        MdToken token = md_range_at(methods, i);
        if ((flags & BIND_IGNORING_CASE ? strcasecmp : strcmp)(md_get_string(image, token, MD_METHOD_DEF_NAME), name))
            continue;
        Method *method = OR_THROW(method_from_definition, type, token);
        if (try_bind(delegate, target, method, flags))
            return true;
    }
    return false;
}

int32_t corelib_bind_delegate_to_name(Object **delegate, Object **target, QCALL_TYPE(owner), const char *name,
                                      uint32_t flags) {
    for (Type *type = type_from_handle(owner); type; type = type->parent)
        if (type->kind == TYPE_NAMED && try_bind_by_name(*delegate, *target, type, name, flags))
            return true;
    return false;
}

void corelib_construct_delegate(Object **delegate, Object **target, void *entry) {
    runtime_construct_delegate(*delegate, *target, entry);
}

void corelib_find_delegate_method(Object **delegate, Object **result) {
    *result = runtime_method_object(runtime_delegate_method(*delegate));
}

int32_t corelib_delegates_have_same_method(Object **a, Object **b) {
    return runtime_delegate_method(*a) == runtime_delegate_method(*b);
}

// clang-format off
ENTRY_POINT_AREA(delegate,
    FCALL("System.Delegate", "GetInvokeMethod", runtime_delegate_invoke),
    FCALL("System.Delegate", "GetMulticastInvoke", runtime_delegate_multicast_entry),
    QCALL("Delegate_GetMulticastInvokeSlow", runtime_delegate_multicast_entry),
    QCALL("Delegate_BindToMethodInfo", corelib_bind_delegate_to_method),
    QCALL("Delegate_BindToMethodName", corelib_bind_delegate_to_name),
    QCALL("Delegate_Construct", corelib_construct_delegate),
    QCALL("Delegate_FindMethodHandle", corelib_find_delegate_method),
    QCALL("Delegate_InternalEqualMethodHandles", corelib_delegates_have_same_method));
// clang-format on
