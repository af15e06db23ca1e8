/* Interface dispatch follows ECMA-335 II.12.2 as CoreCLR reads it. Each class, from the object's own upwards, may map
 * the interface's method to a slot, for the exact interface or else for a variant of it. The object's vtable then gives
 * the body. Only when no class does so are default implementations considered. */
#include "types/dispatch.h"

#include "types/cast.h"
#include "types/internal.h"
#include "types/name.h"

#include <string.h>

typedef struct Implementation {
    MemberRow method;
    bool is_known;
} Implementation;

/* A default implementation. */
typedef struct Candidate {
    Type *interface;
    MdToken body;
} Candidate;

typedef ARRAY(Candidate) Candidates;

typedef struct Call {
    Type *type;
    Method *method;
    const Virtual *target;
} Call;

/* NULL unless the method is virtual. */
static const Virtual *as_virtual(Method *method) {
    MethodDetails *details = method_details(method);
    const Virtual *found = LOAD_ACQUIRE(details->as_virtual);
    if (found || !method_is_virtual(method))
        return found;
    HOLD_LOADER(type_loader(method->owner));
    found = definition_virtual(prepared_definition_of(method->owner), method->token);
    STORE_RELEASE(details->as_virtual, found);
    return found;
}

uint32_t method_slot(Method *method) {
    const Virtual *found = as_virtual(method);
    return found ? found->slot : UINT16_MAX;
}

/* Arrays, parameters and placeholders have only what they inherit. */
static Type *nearest_named(Type *type) {
    return type->kind == TYPE_NAMED ? type : type->parent;
}

Method *type_slot_method(Type *type, uint32_t slot, Error *error) {
    ASSERT(slot < type->slot_count);
    IN_ATTEMPTS(type_loader(type), type_slot_method(type, slot, error));
    const Virtual *body = prepared_definition_of(nearest_named(type))->slots[slot];
    return method_from_definition(type_ancestor_of(type, body->owner), body->token, error);
}

bool definition_next_override(Definition *definition, const Virtual *method, uint32_t *position, Override *out) {
    const MdImage *image = definition->image;
    const char *name = md_get_string(method->owner->image, method->token, MD_METHOD_DEF_NAME);
    MdRange rows = md_method_impls(image, definition->token);
    while (*position < rows.count) {
        MdToken row = md_range_at(rows, (*position)++);
        MdToken declaration = md_get(image, row, MD_METHOD_IMPL_DECLARATION);
        bool may_match = md_token_table(declaration) == MD_TABLE_MEMBER_REF
                             ? strcmp(md_get_string(image, declaration, MD_MEMBER_REF_NAME), name) == 0
                             : declaration == method->token;
        Error ignored; /* definition_validate reports a row that cannot be read. */
        if (may_match && definition_read_override(definition, row, out, &ignored) &&
            out->declaration.owner == method->owner && out->declaration.token == method->token)
            return true;
    }
    return false;
}

bool definition_inherits_implementation(const Definition *definition, uint32_t index, const Virtual *method) {
    for (uint32_t i = 0; i < definition->ancestors.count; i++) {
        Definition *ancestor = definition_of(definition->ancestors.items[i]);
        if (index >= ancestor->interfaces.count)
            break;
        if (definition_implementation(ancestor, index, method).owner)
            return true;
    }
    return false;
}

/* A class that names an inherited interface again implements it with its own methods only; one that is the first to
 * implement a method may use an inherited one too. */
static const Virtual *match_by_name(Definition *definition, uint32_t index, const Virtual *method) {
    bool is_inherited = index < definition->inherited_interface_count;
    bool is_declared = definition->declares_interface[index];
    if (is_inherited && !is_declared &&
        (!(definition_of(definition->ancestors.items[0])->traits & TRAIT_ABSTRACT) ||
         definition_inherits_implementation(definition, index, method)))
        return NULL;
    TypeList arguments = type_arguments(definition->interfaces.items[index]);
    const Virtual *found = find_matching_virtual(definition->type, true, method, arguments);
    if (found || (is_inherited && definition_inherits_implementation(definition, index, method)))
        return found;
    for (uint32_t i = 0; !found && i < definition->ancestors.count; i++)
        found = find_matching_virtual(definition->ancestors.items[i], true, method, arguments);
    return found;
}

static MemberRow find_implementation(Definition *definition, uint32_t index, const Virtual *method) {
    Override override;
    for (uint32_t position = 0; definition_next_override(definition, method, &position, &override);)
        if (override.declaring_type == definition->interfaces.items[index])
            return (MemberRow){definition, override.body};
    const Virtual *found = method->attributes & MD_METHOD_STATIC ? NULL : match_by_name(definition, index, method);
    return found ? (MemberRow){found->owner, found->token} : (MemberRow){0};
}

MemberRow definition_implementation(Definition *definition, uint32_t index, const Virtual *method) {
    Arena *arena = module_arena(definition->module);
    if (!definition->implementations)
        definition->implementations = ARENA_ARRAY(arena, Implementation *, definition->interfaces.count);
    if (!definition->implementations[index])
        definition->implementations[index] = ARENA_ARRAY(arena, Implementation, method->owner->virtual_count);
    Implementation *implementation = &definition->implementations[index][method->slot];
    if (!implementation->is_known)
        *implementation = (Implementation){find_implementation(definition, index, method), true};
    return implementation->method;
}

static bool interface_serves(Type *interface, Type *wanted, bool allows_variance) {
    return interface == wanted ||
           (allows_variance && type_same_definition(interface, wanted) && type_casts_to(interface, wanted));
}

static MemberRow find_in_class(const Call *call, Type *level, bool allows_variance) {
    TypeList interfaces = type_interfaces(level);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        if (!interface_serves(interfaces.items[i], call->method->owner, allows_variance))
            continue;
        MemberRow found = definition_implementation(prepared_definition_of(level), i, call->target);
        if (found.owner)
            return found;
    }
    return (MemberRow){0};
}

static MemberRow find_in_classes(const Call *call) {
    MemberRow found = {0};
    if (type_has(call->type, TRAIT_INTERFACE))
        return found;
    for (Type *level = nearest_named(call->type); level && !found.owner; level = level->parent) {
        found = find_in_class(call, level, false);
        if (!found.owner && type_has(call->method->owner, TRAIT_VARIANT))
            found = find_in_class(call, level, true);
    }
    return found;
}

/* The body that `interface` gives the method, or 0. */
static MdToken find_default_body(const Call *call, Type *interface, bool allows_variance) {
    Type *wanted = call->method->owner;
    if (interface_serves(interface, wanted, allows_variance))
        return method_is_abstract(call->method) ? 0 : call->method->token;
    Override override;
    for (uint32_t position = 0;
         definition_next_override(prepared_definition_of(interface), call->target, &position, &override);) {
        Error ignored;
        Type *declaring = type_substitute(override.declaring_type, type_context(interface), &ignored);
        if (declaring && type_load(declaring, &ignored) && interface_serves(declaring, wanted, allows_variance))
            return override.body;
    }
    return 0;
}

static bool is_more_specific(Type *interface, Type *other) {
    return !type_same_definition(interface, other) && type_casts_to(interface, other);
}

/* Keeps only the most specific candidates. */
static void consider(const Call *call, Candidates *candidates, Type *interface, bool allows_variance) {
    MdToken body = find_default_body(call, interface, allows_variance);
    if (!body)
        return;
    ARRAY_EACH (candidate, candidates)
        if (candidate->interface == interface || is_more_specific(candidate->interface, interface))
            return;
    uint32_t kept = 0;
    ARRAY_EACH (candidate, candidates)
        if (!is_more_specific(interface, candidate->interface))
            candidates->items[kept++] = *candidate;
    candidates->count = kept;
    ARRAY_PUSH(NULL, candidates, (Candidate){interface, body});
}

static void gather_defaults(const Call *call, Candidates *candidates, bool allows_variance) {
    if (type_has(call->type, TRAIT_INTERFACE))
        consider(call, candidates, call->type, allows_variance);
    for (Type *level = call->type; level; level = level->parent) {
        TypeList interfaces = type_interfaces(level);
        for (uint32_t i = level->parent ? level->parent->interface_count : 0; i < interfaces.count; i++)
            consider(call, candidates, interfaces.items[i], allows_variance);
    }
}

static COLD Method *fail_call(const Call *call, ErrorKind kind, const char *message, Error *error) {
    Text names[4] = {0};
    method_write_description(&names[0], call->method);
    type_write_name(&names[1], call->method->owner, NAME_NAMESPACE);
    type_write_name(&names[2], call->type, NAME_NAMESPACE);
    module_write_display_name(&names[3], call->type->module);
    fail_with_texts(error, kind, message, names);
    return NULL;
}

static Method *find_default(const Call *call, Error *error) {
    Candidates candidates = {0};
    gather_defaults(call, &candidates, false);
    bool is_ambiguous = candidates.count > 1;
    if (!candidates.count && type_has(call->method->owner, TRAIT_VARIANT))
        gather_defaults(call, &candidates, true);
    Candidate best = candidates.count ? candidates.items[0] : (Candidate){0};
    ARRAY_FREE(&candidates);
    if (is_ambiguous)
        return fail_call(call, ERROR_AMBIGUOUS_METHOD,
                         "Could not call method '%1' on interface '%2' with type '%3' from assembly '%4' because there "
                         "are multiple incompatible interface methods overriding this method.",
                         error);
    if (!best.body)
        return fail_call(call, ERROR_ENTRY_POINT_NOT_FOUND, "Entry point was not found.", error);
    Method *body = method_from_definition(best.interface, best.body, error);
    if (body && method_is_abstract(body))
        return fail_call(call, ERROR_ENTRY_POINT_NOT_FOUND,
                         "Could not call method '%1' on type '%2' with an instance of '%3' from assembly '%4' because "
                         "there is no implementation for the method.",
                         error);
    return body;
}

static Method *dispatch_interface(const Call *call, Error *error) {
    MemberRow found = find_in_classes(call);
    if (!found.owner)
        return find_default(call, error);
    const Virtual *body = definition_virtual(found.owner, found.token);
    return body ? type_slot_method(call->type, body->slot, error)
                : method_from_definition(type_ancestor_of(call->type, found.owner), found.token, error);
}

/* The helper is instantiated with the interface's argument, not the array's element. Only an enumerator shows which
 * reference type that was, so the other methods take Object, as they do in CoreCLR. */
static Method *dispatch_vector(Method *method, Error *error) {
    Loader *loader = type_loader(method->owner);
    const char *name = method_name(method);
    Type *element = method->owner->arguments[0];
    if (type_is_reference(element) && strcmp(name, "GetEnumerator") != 0)
        element = loader_known(loader, KNOWN_OBJECT);
    Method *helper = type_find_method(loader_known(loader, KNOWN_ARRAY_HELPER), name, NULL);
    if (helper)
        return method_instantiate(helper, (TypeList){&element, 1}, error);
    error_set(error, ERROR_MISSING_METHOD, "Method not found: 'System.SZArrayHelper.%s'.", name);
    return NULL;
}

static bool is_vector_call(const Type *type, const Virtual *target) {
    return type->kind == TYPE_VECTOR && target->owner->is_vector_interface;
}

Method *type_dispatch(Type *type, Method *method, Error *error) {
    IN_ATTEMPTS(type_loader(type), type_dispatch(type, method, error));
    Call call = {type, method, as_virtual(method)};
    if (!call.target)
        return method_variant(method, METHOD_DECLARED);
    if (is_vector_call(type, call.target))
        return dispatch_vector(method, error);
    Method *body;
    if (type_has(method->owner, TRAIT_INTERFACE))
        body = dispatch_interface(&call, error);
    else if (type_find_ancestor(type, method->owner))
        body = type_slot_method(type_has(type, TRAIT_INTERFACE) ? type->parent : type, call.target->slot, error);
    else
        body = fail_call(&call, ERROR_ENTRY_POINT_NOT_FOUND, "Entry point was not found.", error);
    return body ? method_instantiate(body, method_context(method).method_arguments, error) : NULL;
}

/* Placeholders could change the choice only by making another of the type's interfaces fit. */
static bool has_one_choice(Type *type, Type *wanted) {
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        Type *interface = interfaces.items[i];
        if (interface != wanted && type_same_definition(interface, wanted) &&
            (type_has(interface, TRAIT_SHARED) || type_has(wanted, TRAIT_SHARED) ||
             type_may_cast_to(interface, wanted) != CERTAINLY_NOT))
            return false;
    }
    return true;
}

Method *type_dispatch_certain(Type *type, Method *method) {
    bool is_unknown = type->kind == TYPE_PLACEHOLDER || type->kind == TYPE_PARAMETER || type_is(type, KNOWN_CANON);
    bool varies = (type->traits | method->owner->traits) & (TRAIT_PLACEHOLDER | TRAIT_SHARED);
    if (is_unknown || (varies && type_has(method->owner, TRAIT_INTERFACE) && !has_one_choice(type, method->owner)))
        return NULL;
    Error ignored;
    return type_dispatch(type, method, &ignored);
}

Method *method_for_object(Method *method) {
    bool needs_unboxing = type_has(method->owner, TRAIT_VALUE_TYPE) && !method_is_static(method);
    return needs_unboxing ? method_variant(method, METHOD_UNBOXING) : method;
}
