#include "runtime/delegate.h"

#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/exception.h"
#include "runtime/method.h"
#include "runtime/type_state.h"
#include "types/dispatch.h"

enum { NATIVE_DELEGATE_MARK = -1, ENTRY_ALIGNMENT = 16 };

BIND_FIELD(target_field, "System.Delegate", "_target");
BIND_FIELD(code_field, "System.Delegate", "_methodPtr");
BIND_FIELD(auxiliary_field, "System.Delegate", "_methodPtrAux");
BIND_FIELD(method_field, "System.Delegate", "_methodBase");
BIND_FIELD(list_field, "System.MulticastDelegate", "_invocationList");
BIND_FIELD(count_field, "System.MulticastDelegate", "_invocationCount");

Method *runtime_delegate_invoke(Type *delegate_type) {
    TypeState *state = runtime_type_state(delegate_type);
    if (!LOAD_ACQUIRE(state->invoke))
        STORE_RELEASE(state->invoke, type_find_method(delegate_type, "Invoke", NULL));
    if (!state->invoke)
        runtime_throw_new("System.MissingMethodException", "Method not found: 'Invoke'.");
    return state->invoke;
}

static void *invoke_variant_entry(Type *delegate_type, MethodKind kind) {
    return runtime_entry(method_variant(runtime_delegate_invoke(delegate_type), kind));
}

static void *cached_variant_entry(Type *delegate_type, MethodKind kind, void **cache) {
    if (!LOAD_ACQUIRE(*cache))
        STORE_RELEASE(*cache, invoke_variant_entry(delegate_type, kind));
    return *cache;
}

void *runtime_delegate_multicast_entry(Type *delegate_type) {
    void **cache = &runtime_type_state(delegate_type)->multicast_entry;
    return cached_variant_entry(delegate_type, METHOD_DELEGATE_MULTICAST, cache);
}

static void fill(Object *delegate, Object *target, void *code, void *auxiliary) {
    gc_store(bound_place(&target_field, delegate), target);
    FIELD_OF(void *, delegate, code_field) = code;
    FIELD_OF(void *, delegate, auxiliary_field) = auxiliary;
}

static void fill_open(Object *delegate, void *entry) {
    void **cache = &runtime_type_state(delegate->type)->open_entry;
    fill(delegate, delegate, cached_variant_entry(delegate->type, METHOD_DELEGATE_OPEN, cache), entry);
}

static bool is_dispatched(const Method *method) {
    return method->kind == METHOD_DECLARED && method_is_virtual(method) && !method_is_static(method) &&
           !type_has(method->owner, TRAIT_VALUE_TYPE);
}

/* A delegate keeps its method loaded. Returns whether the method is collectible. */
static bool keep_loaded(Object *delegate, const Method *method) {
    Lifetime *lifetime = method_lifetime(method);
    if (lifetime)
        gc_store(bound_place(&method_field, delegate), runtime_keeper(lifetime));
    return lifetime != NULL;
}

void runtime_bind_closed_delegate(Object *delegate, Object *target, Method *method) {
    keep_loaded(delegate, method);
    if (target && is_dispatched(method))
        method = runtime_resolve_virtual(target, method);
    fill(delegate, target, runtime_entry(method_is_static(method) ? method : method_for_object(method)), NULL);
}

void runtime_bind_open_delegate(Object *delegate, Method *method) {
    keep_loaded(delegate, method);
    if (!is_dispatched(method)) {
        fill_open(delegate, runtime_entry(method));
        return;
    }
    if (method->argument_count)
        runtime_throw_new("System.NotSupportedException", NULL);
    fill(delegate, delegate, invoke_variant_entry(delegate->type, METHOD_DELEGATE_OPEN_VIRTUAL), method);
    FIELD_OF(Method *, delegate, count_field) = method;
}

void runtime_bind_native_delegate(Object *delegate, void *function) {
    fill(delegate, delegate, invoke_variant_entry(delegate->type, METHOD_DELEGATE_NATIVE), function);
    FIELD_OF(intptr_t, delegate, count_field) = NATIVE_DELEGATE_MARK;
}

static Method *without_variant(Method *method) {
    bool is_variant = method->kind == METHOD_UNBOXING || method->kind == METHOD_INSTANTIATING;
    return is_variant ? method_variant(method, METHOD_DECLARED) : method;
}

/* Returns whether the delegate is closed over the target, calls `entry` itself and holds nothing else, and whether its
 * type may remember that. */
static bool construct(Object *delegate, Object *target, void *entry) {
    if (!entry)
        runtime_throw_resource("System.ArgumentNullException", "ArgumentNull_Generic", "method");
    Method *body = runtime_method_from_entry(entry);
    if (!body)
        runtime_throw_resource("System.ArgumentException", "Arg_DlgtTargMeth", NULL);
    Method *method = without_variant(body);
    bool is_instance = !method_is_static(method);
    bool is_kept_by_target = is_instance && !method->argument_count;
    bool needs_keeper = !is_kept_by_target && keep_loaded(delegate, method);
    uint32_t needed = runtime_signature(method)->parameters.count + is_instance;
    if (needed == runtime_signature(runtime_delegate_invoke(delegate->type))->parameters.count) {
        if (is_dispatched(method) && !(method->traits & TRAIT_SHARED))
            runtime_bind_open_delegate(delegate, method);
        else
            fill_open(delegate, entry);
        return false;
    }
    if (is_instance && !target)
        runtime_throw_resource("System.ArgumentException", "Arg_DlgtNullInst", NULL);
    void *code =
        is_instance && type_has(method->owner, TRAIT_VALUE_TYPE) ? runtime_entry(method_for_object(method)) : entry;
    fill(delegate, target, code, NULL);
    return code == entry && !needs_keeper && lifetime_may_point(type_lifetime(delegate->type), method_lifetime(body));
}

/* Closures are made all the time, so each delegate type remembers the entry points that it was lately closed with. */
void runtime_construct_delegate(Object *delegate, Object *target, void *entry) {
    TypeState *state = runtime_type_state(delegate->type);
    void **recent = &state->closed_entries[(uintptr_t)entry / ENTRY_ALIGNMENT % COUNT_OF(state->closed_entries)];
    if (LIKELY(target && entry && LOAD_ACQUIRE(*recent) == entry))
        fill(delegate, target, entry, NULL);
    else if (construct(delegate, target, entry))
        STORE_RELEASE(*recent, entry);
}

void *runtime_delegate_native_function(Object *delegate) {
    bool is_native = FIELD_OF(intptr_t, delegate, count_field) == NATIVE_DELEGATE_MARK;
    return is_native ? FIELD_OF(void *, delegate, auxiliary_field) : NULL;
}

/* Shared code that finds its context in `this` stands for the method of whichever type `this` has. */
static Method *refine(Method *method, Type *this_type) {
    Type *owner = this_type ? type_find_ancestor(this_type, method->owner) : NULL;
    if (!owner || method->argument_count)
        return method;
    return OR_THROW(method_from_definition, owner, method->token);
}

Method *runtime_delegate_method(Object *delegate) {
    Method *invoke = runtime_delegate_invoke(delegate->type);
    if (FIELD_OF(Object *, delegate, list_field) || runtime_delegate_native_function(delegate))
        return invoke;
    if (FIELD_OF(Method *, delegate, count_field))
        return FIELD_OF(Method *, delegate, count_field);
    void *open_entry = FIELD_OF(void *, delegate, auxiliary_field);
    Method *method = runtime_method_from_entry(open_entry ? open_entry : FIELD_OF(void *, delegate, code_field));
    ASSERT(method);
    method = without_variant(method);
    if (!(method->traits & TRAIT_SHARED))
        return method;
    if (open_entry)
        return refine(method, runtime_signature(invoke)->parameters.items[0]);
    Object *target = FIELD_OF(Object *, delegate, target_field);
    return refine(method, target ? target->type : NULL);
}
