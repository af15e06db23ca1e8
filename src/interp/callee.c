#include "interp/callee.h"

#include "interp/interp.h"
#include "platform/system.h"
#include "platform/trampoline.h"
#include "runtime/collectible.h"
#include "runtime/dispatch.h"
#include "runtime/image.h"
#include "support/hash.h"
#include "types/sharing.h"

Callee *interp_callees[1 << CALLEE_BUCKET_BITS];
const Callee interp_no_callee = {.layout = LAYOUT_NONE};

typedef ARRAY(Callee *) CalleeList;

/* For writers of the table. */
static Lock lock;

static uint64_t add_scalar(uint64_t layout, Scalar scalar) {
    IrType type = ir_type_of_scalar(scalar);
    return hash_combine(layout, type == IR_REFERENCE || type == IR_BYREF ? IR_INT64 : type);
}

uint64_t interp_layout_of(const Shape *shape) {
    uint64_t layout = shape->parameter_count;
    for (uint32_t i = 0; i < shape->parameter_count; i++)
        layout = add_scalar(layout, shape->parameters[i].scalar);
    for (uint32_t i = 0; i < shape->result_count; i++)
        layout = add_scalar(layout, shape->results[i]);
    return layout | 1;
}

/* The method for which `address` enters the interpreter, or NULL. */
static Method *interpreted_method_at(const void *address) {
    const TrampolineData *trampoline = trampoline_data(address);
    if (trampoline)
        return trampoline->handler == interp_entry_stub ? trampoline->value : NULL;
    Method *method = image_method_at(address);
    bool is_compiled = true;
    return method && image_find_code(method, &is_compiled) && !is_compiled ? method : NULL;
}

static Method *method_on_type(Method *canonical, Type *type) {
    if (type_is_array(canonical->owner))
        return method_of_array(type, canonical->kind, canonical->token);
    /* Unsafe code may call a method on an object of an unrelated class. */
    Type *owner = type_find_ancestor(type, canonical->owner);
    if (!owner || owner->canonical != canonical->owner)
        return canonical;
    Error error;
    Method *method = method_from_definition(owner, canonical->token, &error);
    if (!method)
        runtime_throw_error(&error);
    return method_variant(method, canonical->kind);
}

static void describe_instantiation(Callee *callee) {
    Method *canonical = (Method *)callee->subject;
    callee->lifetimes[0] = method_lifetime(canonical);
    if (method_context_kind(canonical) == CONTEXT_METHOD) {
        callee->method = method_variant((Method *)callee->context, canonical->kind);
        callee->lifetimes[1] = method_lifetime(callee->context);
    } else {
        callee->method = method_on_type(canonical, (Type *)callee->context);
        callee->lifetimes[1] = type_lifetime(callee->context);
    }
    interp_bytecode_of(callee->method);
}

static void describe_address(Callee *callee) {
    Method *method = interpreted_method_at(callee->subject);
    if (!method)
        return;
    callee->lifetimes[0] = method_lifetime(method);
    ContextKind context = method->traits & TRAIT_SHARED ? method_context_kind(method) : CONTEXT_NONE;
    if (context == CONTEXT_NONE) {
        callee->method = method;
        callee->layout = interp_layout_of(interp_bytecode_of(method)->shape);
    } else if (context == CONTEXT_THIS) {
        Error error;
        const Shape *shape = abi_method_shape(method, &error);
        if (!shape)
            runtime_throw_error(&error);
        callee->method = method;
        callee->layout = interp_layout_of(shape);
        callee->needs_this = true;
    }
}

/* Two threads may add the same answer, which does no harm. */
static const Callee *publish(Callee found) {
    Callee *callee = memory_allocate(sizeof *callee);
    Callee **bucket = interp_callee_bucket(found.subject, found.context);
    *callee = found;
    lock_acquire(&lock);
    callee->next = *bucket;
    STORE_RELEASE(*bucket, callee);
    lock_release(&lock);
    return callee;
}

/* A reader that is at a removed one finds the end of the chain there, and adds its answer again. */
static void unlink_unloaded(Callee **link, CalleeList *removed) {
    while (*link) {
        Callee *callee = *link;
        if (!lifetime_is_over(callee->lifetimes[0]) && !lifetime_is_over(callee->lifetimes[1])) {
            link = &callee->next;
            continue;
        }
        STORE_RELEASE(*link, callee->next);
        STORE_RELEASE(callee->next, NULL);
        ARRAY_PUSH(NULL, removed, callee);
    }
}

/* They go to a lifetime that has nothing else, which frees them once no reader points at any. */
void interp_forget_unloaded_callees(void) {
    CalleeList removed = {0};
    lock_acquire(&lock);
    for (size_t i = 0; i < COUNT_OF(interp_callees); i++)
        unlink_unloaded(&interp_callees[i], &removed);
    lock_release(&lock);
    if (!removed.count)
        return;
    Lifetime *limbo = runtime_lifetime_new(false);
    ARRAY_EACH (callee, &removed)
        lifetime_adopt(limbo, *callee, sizeof **callee, free);
    gc_group_release(limbo->group, NULL);
    ARRAY_FREE(&removed);
}

const Callee *interp_add_callee(const void *subject, const void *context) {
    int saved_error = last_error_get();
    Callee found = {.subject = subject, .context = context};
    if (context)
        describe_instantiation(&found);
    else
        describe_address(&found);
    const Callee *callee = publish(found);
    last_error_set(saved_error);
    return callee;
}

static Method *method_of_selector(const void *selector) {
    return (Method *)((const uint8_t *)selector - SELECTOR_METHOD);
}

const void *interp_select_code(const void *selector, Object *object) {
    if ((uintptr_t)selector & SELECTOR_SLOT)
        return runtime_find_virtual(object, (uintptr_t)selector >> SELECTOR_TAG_BITS);
    return runtime_find_dynamic(object, method_of_selector(selector));
}

const Callee *interp_add_override(const void *selector, Object *object) {
    int saved_error = last_error_get();
    Callee found = {.subject = selector, .context = object->type, .lifetimes = {type_lifetime(object->type)}};
    if (!((uintptr_t)selector & SELECTOR_SLOT))
        found.lifetimes[1] = method_lifetime(method_of_selector(selector));
    if ((uintptr_t)selector & SELECTOR_SLOT || !type_has(object->type, TRAIT_DYNAMIC_CASTABLE)) {
        found.code = interp_select_code(selector, object);
        const Callee *entry = interp_callee(found.code, NULL);
        found.layout = entry->layout;
        found.method = entry->needs_this ? interp_callee(entry->method, object->type)->method : entry->method;
    }
    const Callee *callee = publish(found);
    last_error_set(saved_error);
    return callee;
}
