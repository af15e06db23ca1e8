#include "runtime/binding.h"

#include "runtime/method.h"

/* The linker defines these around the section. */
extern Binding first_binding[] __asm__("__start_kiln_bindings");
extern Binding end_of_bindings[] __asm__("__stop_kiln_bindings");

Binding *bindings_all(size_t *count) {
    *count = (size_t)(end_of_bindings - first_binding);
    return first_binding;
}

void *binding_resolve(const Binding *binding, Loader *loader, Error *error) {
    Type *type = loader_core_type(loader, binding->type, error);
    if (!type || binding->kind == BINDING_TYPE)
        return type;
    if (binding->kind == BINDING_FIELD) {
        Field *field = type_find_field(type, binding->name);
        if (!field)
            error_set(error, ERROR_MISSING_FIELD, "Field not found: '%s.%s'.", binding->type, binding->name);
        return field;
    }
    Method *method = type_find_method(type, binding->name, binding->parameters);
    if (!method)
        error_set(error, ERROR_MISSING_METHOD, "Method not found: '%s.%s(%s)'.", binding->type, binding->name,
                  binding->parameters ? binding->parameters : "...");
    return method;
}

static COLD void *resolve(Binding *binding) {
    Error error;
    void *resolved = binding_resolve(binding, &runtime_loader, &error);
    if (!resolved)
        fatal("this System.Private.CoreLib is not one that kiln knows: %s", error.message);
    STORE_RELEASE(binding->resolved, resolved);
    return resolved;
}

static inline void *bound(Binding *binding) {
    void *resolved = LOAD_ACQUIRE(binding->resolved);
    return LIKELY(resolved) ? resolved : resolve(binding);
}

Type *bound_type(Binding *binding) {
    if (binding->kind == BINDING_FIELD)
        return bound_field(binding)->owner;
    return binding->kind == BINDING_METHOD ? bound_method(binding)->owner : bound(binding);
}

Field *bound_field(Binding *binding) {
    ASSERT(binding->kind == BINDING_FIELD);
    return bound(binding);
}

Method *bound_method(Binding *binding) {
    ASSERT(binding->kind == BINDING_METHOD);
    return bound(binding);
}

void *bound_place(Binding *field, const void *object) {
    return (uint8_t *)object + OBJECT_DATA_OFFSET + ((Field *)bound(field))->offset;
}

void *bound_entry(Binding *method) {
    return runtime_entry(bound_method(method));
}
