/* The checks that need loaded types, and so cannot be part of loading. They run when code outside the framework first
 * names an exact type. */
#include "types/cast.h"
#include "types/dispatch.h"
#include "types/internal.h"
#include "types/name.h"

static COLD bool fail_result(const Method *body, const Method *overridden, Error *error) {
    Text names[4] = {0};
    method_write_description(&names[0], body);
    type_write_name(&names[1], body->owner, NAME_NAMESPACE);
    module_write_display_name(&names[2], body->owner->module);
    method_write_description(&names[3], overridden);
    return fail_with_texts(
        error, ERROR_TYPE_LOAD,
        "Return type in method '%1' on type '%2' from assembly '%3' is not compatible with base type method '%4'.",
        names);
}

/* A signature that cannot be loaded is reported when its method is used. */
static bool check_result(Type *type, uint32_t slot, Error *error) {
    Method *body = type_slot_method(type, slot, error);
    Method *overridden = type_slot_method(type->parent, slot, error);
    if (!body || !overridden || body->argument_count)
        return true;
    const Signature *signature = method_signature(body, error);
    const Signature *inherited = method_signature(overridden, error);
    return !signature || !inherited || signature->result == inherited->result ||
           (type_is_reference(signature->result) && type_casts_to(signature->result, inherited->result)) ||
           fail_result(body, overridden, error);
}

/* Only a method that fills a slot besides its own can have a covariant result. */
static bool check_results(Type *type, Error *error) {
    const Definition *definition = prepared_definition_of(type);
    uint32_t count = type->parent && !type_has(type, TRAIT_INTERFACE) ? type->parent->slot_count : 0;
    for (uint32_t slot = 0; slot < count; slot++) {
        const Virtual *body = definition->slots[slot];
        if (body->owner == definition && body->slot != slot && !check_result(type, slot, error))
            return false;
    }
    return true;
}

static bool verify_all(TypeList types, uint32_t depth, Error *error);

static bool verify(Type *type, uint32_t depth, Error *error) {
    TypeDetails *details = type_details(type);
    if (details->is_verified || depth > MAX_RECURSION)
        return true;
    details->is_verified = true; /* A type is often among the arguments of its own supertypes. */
    bool passes = verify_all(type_arguments(type), depth + 1, error);
    if (passes && type->kind == TYPE_NAMED && !type_has(type, CONTAINED_TRAITS)) {
        passes = type_check_constraints(type, error) &&
                 (type->module->is_framework ||
                  (verify_all((TypeList){&type->parent, type->parent != NULL}, depth + 1, error) &&
                   verify_all(type_interfaces(type), depth + 1, error) && check_results(type, error) &&
                   type_statics_layout(type, error)));
    }
    return details->is_verified = passes;
}

static bool verify_all(TypeList types, uint32_t depth, Error *error) {
    ARRAY_EACH (type, &types)
        if (!verify(*type, depth, error))
            return false;
    return true;
}

bool type_verify(Type *type, Error *error) {
    return verify(type, 0, error);
}
