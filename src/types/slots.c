/* Virtual slots (ECMA-335 II.10.3), assigned once for each definition.
 *
 * A method takes the slot of the nearest inherited one with its name and signature, or else a new one. MethodImpls then
 * put bodies into further slots, and such a slot goes on following its body's own slot in derived classes. */
#include "metadata/attribute.h"
#include "support/hash.h"
#include "types/internal.h"

#include <string.h>

enum { FINALIZE_SLOT = 0 }; /* Finalize is the first virtual method of Object. */

static const char *virtual_name(const Virtual *method) {
    return md_get_string(method->owner->image, method->token, MD_METHOD_DEF_NAME);
}

const Virtual *definition_virtual(const Definition *definition, MdToken method) {
    for (uint32_t i = 0; i < definition->virtual_count; i++)
        if (definition->virtuals[i].token == method)
            return &definition->virtuals[i];
    return NULL;
}

const Virtual *find_matching_virtual(Type *owner, bool must_be_public, const Virtual *wanted,
                                     TypeList wanted_arguments) {
    const Definition *definition = definition_of(owner);
    for (uint32_t i = definition->virtual_count; i--;) {
        const Virtual *candidate = &definition->virtuals[i];
        if (candidate->name_hash == wanted->name_hash &&
            (!must_be_public || (candidate->attributes & MD_ACCESS_MASK) == MD_ACCESS_PUBLIC) &&
            strcmp(virtual_name(candidate), virtual_name(wanted)) == 0 &&
            signatures_match(method_row_signature(definition, candidate->token, type_arguments(owner)),
                             method_row_signature(wanted->owner, wanted->token, wanted_arguments)))
            return candidate;
    }
    return NULL;
}

static bool gather_virtuals(Definition *definition, Error *error) {
    const MdImage *image = definition->image;
    uint32_t count = definition_survey(definition)->virtual_count;
    definition->virtuals = ARENA_ARRAY(module_arena(definition->module), Virtual, count);
    definition->virtual_count = 0;
    MD_EACH (method, md_methods(image, definition->token)) {
        if (definition->virtual_count == count)
            break;
        uint32_t attributes = md_get(image, method, MD_METHOD_DEF_FLAGS);
        if (!(attributes & MD_METHOD_VIRTUAL))
            continue;
        const char *name = md_get_string(image, method, MD_METHOD_DEF_NAME);
        if (attributes & MD_METHOD_STATIC && !(definition->traits & TRAIT_INTERFACE))
            return fail_definition(error, definition,
                                   "Method '%3' in type '%1' from assembly '%2' cannot be a static and a virtual.",
                                   name);
        definition->virtuals[definition->virtual_count++] =
            (Virtual){definition, method, hash_string(name), 0, attributes};
    }
    return true;
}

static void add_slot(Definition *definition, Virtual *method) {
    method->slot = definition->slot_count++;
    definition->slots[method->slot] = method;
}

/* Static methods are numbered after the others, and are not counted as slots. */
static void number_interface_methods(Definition *definition) {
    for (uint32_t i = 0; i < definition->virtual_count; i++)
        if (!(definition->virtuals[i].attributes & MD_METHOD_STATIC))
            add_slot(definition, &definition->virtuals[i]);
    uint32_t next = definition->slot_count;
    for (uint32_t i = 0; i < definition->virtual_count; i++)
        if (definition->virtuals[i].attributes & MD_METHOD_STATIC)
            definition->virtuals[i].slot = next++;
}

static const Virtual *find_overridden(const Definition *definition, const Virtual *method) {
    if (method->attributes & MD_METHOD_NEW_SLOT)
        return NULL;
    const Virtual *found = NULL;
    for (uint32_t i = 0; !found && i < definition->ancestors.count; i++)
        found = find_matching_virtual(definition->ancestors.items[i], false, method, type_arguments(definition->type));
    return found;
}

static bool place_by_name(Definition *definition, Error *error) {
    for (uint32_t i = 0; i < definition->virtual_count; i++) {
        Virtual *method = &definition->virtuals[i];
        const Virtual *overridden = find_overridden(definition, method);
        if (!overridden) {
            add_slot(definition, method);
            continue;
        }
        if (!definition->module->is_framework && !override_validate(definition, method, overridden, error))
            return false;
        method->slot = overridden->slot;
        definition->slots[method->slot] = method;
    }
    return true;
}

/* The type that a MethodImpl names one of its two methods by, which may have inherited it. */
static MdToken method_parent(const MdImage *image, MdToken method) {
    return md_token_table(method) == MD_TABLE_MEMBER_REF ? md_get(image, method, MD_MEMBER_REF_CLASS)
                                                         : md_owner(image, method);
}

static bool find_method_row(Definition *definition, MdToken method, Type **parent, MemberRow *out, Error *error) {
    if (!(*parent = identify_type_token(definition_scope(definition), method_parent(definition->image, method), error)))
        return false;
    if ((*parent)->kind != TYPE_NAMED)
        return fail_definition(error, definition, MESSAGE_BAD_FORMAT, NULL);
    if (md_token_table(method) == MD_TABLE_MEMBER_REF)
        return find_referenced_member(definition->module, method, definition_of(*parent), out, error);
    *out = (MemberRow){definition_of(*parent), method};
    return true;
}

bool definition_read_override(Definition *definition, MdToken row, Override *out, Error *error) {
    Type *body_parent;
    MemberRow body;
    if (!find_method_row(definition, md_get(definition->image, row, MD_METHOD_IMPL_DECLARATION), &out->declaring_type,
                         &out->declaration, error) ||
        !find_method_row(definition, md_get(definition->image, row, MD_METHOD_IMPL_BODY), &body_parent, &body, error))
        return false;
    out->body = body.token;
    return (body.owner == definition && md_token_table(body.token) == MD_TABLE_METHOD_DEF) ||
           fail_definition(error, definition,
                           "Body referenced in a method implementation must be defined in the same type.  "
                           "Type: '%1'.  Assembly: '%2'.",
                           NULL);
}

static bool is_self_or_ancestor(const Definition *definition, const Definition *other) {
    for (uint32_t i = 0; i < definition->ancestors.count; i++)
        if (definition_of(definition->ancestors.items[i]) == other)
            return true;
    return definition == other;
}

static bool preserves_base_overrides(const Virtual *method) {
    return md_find_attribute(method->owner->image, method->token, "System.Runtime.CompilerServices",
                             "PreserveBaseOverridesAttribute") != 0;
}

/* A method with a covariant result has a slot of its own and fills its base's too. PreserveBaseOverrides asks that
 * whoever overrides the base's slot replaces the method in both. */
static void replace_covariant_overrides(Definition *definition, const Definition *base, uint32_t slot) {
    const Virtual *body = definition->slots[slot];
    const Virtual *replaced = base->slots[slot];
    bool preserves = replaced->slot != slot && preserves_base_overrides(body);
    for (uint32_t i = 0; !preserves && replaced->slot != slot && i < definition->ancestors.count; i++) {
        const Definition *ancestor = definition_of(definition->ancestors.items[i]);
        preserves = slot < ancestor->slot_count && preserves_base_overrides(ancestor->slots[slot]);
    }
    for (uint32_t i = slot; preserves && i < base->slot_count; i++)
        if (definition->slots[i] == replaced)
            definition->slots[i] = body;
}

static bool apply_override(Definition *definition, const Definition *base, const Override *override, Error *error) {
    const MemberRow *declaration = &override->declaration;
    if (!is_self_or_ancestor(definition, declaration->owner))
        return fail_definition(error, definition,
                               "Method override '%3' on type '%1' from assembly '%2' cannot find a method to replace.",
                               md_get_string(definition->image, override->body, MD_METHOD_DEF_NAME));
    const Virtual *overridden = definition_virtual(declaration->owner, declaration->token);
    const Virtual *body = definition_virtual(definition, override->body);
    if (!overridden || !body)
        return true; /* definition_validate says what is wrong. */
    definition->slots[overridden->slot] = body;
    if (base && overridden->slot < base->slot_count)
        replace_covariant_overrides(definition, base, overridden->slot);
    return true;
}

/* Most MethodImpls are for interfaces, and those are read only when a call needs them. */
static bool declaration_is_of_interface(Definition *definition, MdToken row, Error *error) {
    MdToken parent = method_parent(definition->image, md_get(definition->image, row, MD_METHOD_IMPL_DECLARATION));
    const Definition *owner = module_head_definition(definition->module, parent, error);
    return owner && owner->traits & TRAIT_INTERFACE;
}

static bool place_overrides(Definition *definition, const Definition *base, Error *error) {
    MD_EACH (row, md_method_impls(definition->image, definition->token)) {
        Override override;
        if (!declaration_is_of_interface(definition, row, error) &&
            (!definition_read_override(definition, row, &override, error) ||
             !apply_override(definition, base, &override, error)))
            return false;
    }
    return true;
}

static void follow_bodies(Definition *definition) {
    const Virtual **slots = definition->slots;
    bool changed = true;
    for (uint32_t round = 0; changed && round < definition->slot_count; round++) {
        changed = false;
        for (uint32_t i = 0; i < definition->slot_count; i++) {
            changed |= slots[i] != slots[slots[i]->slot];
            slots[i] = slots[slots[i]->slot];
        }
    }
}

bool definition_assign_slots(Definition *definition, Error *error) {
    bool is_interface = definition->traits & TRAIT_INTERFACE;
    const Definition *base =
        definition->ancestors.count && !is_interface ? definition_of(definition->ancestors.items[0]) : NULL;
    if (!gather_virtuals(definition, error))
        return false;
    definition->slot_count = base ? base->slot_count : 0;
    uint32_t capacity = definition->slot_count + definition->virtual_count;
    if (capacity >= UINT16_MAX)
        return fail_definition(
            error, definition,
            "Type '%1' from assembly '%2' contains more methods than the current implementation allows.", NULL);
    definition->slots = ARENA_ARRAY(module_arena(definition->module), const Virtual *, capacity);
    if (is_interface) {
        number_interface_methods(definition);
        return true;
    }
    if (base)
        memcpy(definition->slots, base->slots, base->slot_count * sizeof *base->slots);
    if (!place_by_name(definition, error) || !place_overrides(definition, base, error))
        return false;
    follow_bodies(definition);
    if (base && base->slot_count && !(definition->traits & TRAIT_VALUE_TYPE) &&
        definition->slots[FINALIZE_SLOT]->owner->ancestors.count)
        definition->traits |= TRAIT_FINALIZER;
    return true;
}
