#include "runtime/binding.h"

#include "runtime/image.h"
#include "runtime/method.h"
#include "runtime/statics.h"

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

Type *binding_owner(const Binding *binding, void *resolved) {
    if (binding->kind == BINDING_FIELD)
        return ((Field *)resolved)->owner;
    return binding->kind == BINDING_METHOD ? ((Method *)resolved)->owner : resolved;
}

uint64_t binding_hash(const Binding *binding) {
    uint64_t hash = hash_combine(hash_string(binding->type), binding->kind);
    hash = hash_combine(hash, binding->name ? hash_string(binding->name) : 0);
    return hash_combine(hash, binding->parameters ? hash_string(binding->parameters) : 0);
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

static COLD Type *find_owner(Binding *binding) {
    Type *owner = image_ask(QUESTION_BOUND_TYPE, binding_hash(binding));
    if (!owner)
        owner = binding_owner(binding, bound(binding));
    STORE_RELEASE(binding->owner, owner);
    return owner;
}

Type *bound_type(Binding *binding) {
    Type *owner = LOAD_ACQUIRE(binding->owner);
    return LIKELY(owner) ? owner : find_owner(binding);
}

Field *bound_field(Binding *binding) {
    ASSERT(binding->kind == BINDING_FIELD);
    return bound(binding);
}

Method *bound_method(Binding *binding) {
    ASSERT(binding->kind == BINDING_METHOD);
    return bound(binding);
}

static COLD uint32_t find_place(Binding *field) {
    uint32_t offset;
    if (!image_ask_number(QUESTION_BOUND_OFFSET, binding_hash(field), &offset))
        offset = bound_field(field)->offset;
    STORE_RELEASE(field->place, offset + OBJECT_DATA_OFFSET);
    return offset + OBJECT_DATA_OFFSET;
}

uint32_t bound_offset(Binding *field) {
    uint32_t place = LOAD_ACQUIRE(field->place);
    return (LIKELY(place) ? place : find_place(field)) - OBJECT_DATA_OFFSET;
}

void *bound_place(Binding *field, const void *object) {
    return (uint8_t *)object + OBJECT_DATA_OFFSET + bound_offset(field);
}

void *bound_static(Binding *field) {
    return runtime_statics(bound_type(field)) + bound_offset(field);
}

static COLD void *find_entry(Binding *method) {
    void *entry = image_ask(QUESTION_BOUND_ENTRY, binding_hash(method));
    if (!entry)
        entry = runtime_entry(bound_method(method));
    STORE_RELEASE(method->entry, entry);
    return entry;
}

void *bound_entry(Binding *method) {
    void *entry = LOAD_ACQUIRE(method->entry);
    return LIKELY(entry) ? entry : find_entry(method);
}
