/* The rules for definitions that CoreCLR enforces when it loads a type, and that no later step relies on to stay
 * within its own tables. They cost a search for every interface method, so the framework is spared them. */
#include "metadata/signature.h"
#include "types/internal.h"

#include <string.h>

#define IN_METHOD_IMPL "  Type: '%1'.  Assembly: '%2'."
#define MESSAGE_FINAL "Declaration referenced in a method implementation cannot be a final method." IN_METHOD_IMPL
#define MESSAGE_UNIMPLEMENTED "Method '%3' in type '%1' from assembly '%2' does not have an implementation."

static bool fail_method(Error *error, const Definition *definition, const char *message, const Definition *owner,
                        MdToken method) {
    return fail_definition(error, definition, message, md_get_string(owner->image, method, MD_METHOD_DEF_NAME));
}

/* Who may call a method, as a set. */
static uint32_t audience(uint32_t attributes) {
    enum { DERIVED_INSIDE = 1, OTHERS_INSIDE = 2, DERIVED_OUTSIDE = 4, OTHERS_OUTSIDE = 8 };
    static const uint8_t audiences[MD_ACCESS_MASK + 1] = {
        [MD_ACCESS_FAMILY_AND_ASSEMBLY] = DERIVED_INSIDE,
        [MD_ACCESS_ASSEMBLY] = DERIVED_INSIDE | OTHERS_INSIDE,
        [MD_ACCESS_FAMILY] = DERIVED_INSIDE | DERIVED_OUTSIDE,
        [MD_ACCESS_FAMILY_OR_ASSEMBLY] = DERIVED_INSIDE | OTHERS_INSIDE | DERIVED_OUTSIDE,
        [MD_ACCESS_PUBLIC] = DERIVED_INSIDE | OTHERS_INSIDE | DERIVED_OUTSIDE | OTHERS_OUTSIDE,
    };
    return audiences[attributes & MD_ACCESS_MASK];
}

static bool check_overridable(Definition *definition, MdToken body, const Virtual *overridden, Error *error) {
    if (overridden->attributes & MD_METHOD_FINAL)
        return fail_definition(error, definition, MESSAGE_FINAL, NULL);
    return !(overridden->attributes & MD_METHOD_STRICT) ||
           definition_can_access(definition, overridden->owner, overridden->attributes & MD_ACCESS_MASK) ||
           fail_method(error, definition,
                       "Method '%3' on type '%1' from assembly '%2' is overriding a method that is not visible from "
                       "that assembly.",
                       definition, body);
}

bool override_validate(Definition *definition, const Virtual *method, const Virtual *overridden, Error *error) {
    uint32_t inherited = overridden->attributes & MD_ACCESS_MASK;
    if (inherited == MD_ACCESS_FAMILY_OR_ASSEMBLY && overridden->owner->module != definition->module)
        inherited = MD_ACCESS_FAMILY;
    return check_overridable(definition, method->token, overridden, error) &&
           (!(audience(inherited) & ~audience(method->attributes)) ||
            fail_method(error, definition, "Derived method '%3' in type '%1' from assembly '%2' cannot reduce access.",
                        definition, method->token));
}

/* The ancestor or interface that declares what the MethodImpl overrides, or NULL. */
static Type *find_declaring_supertype(const Definition *definition, const Override *override) {
    if (override->declaration.owner == definition)
        return definition->type;
    ARRAY_EACH (ancestor, &definition->ancestors)
        if (definition_of(*ancestor) == override->declaration.owner)
            return *ancestor;
    ARRAY_EACH (interface, &definition->interfaces)
        if (*interface == override->declaring_type && definition_of(*interface) == override->declaration.owner)
            return *interface;
    return NULL;
}

static bool may_return_reference(SignatureView signature) {
    MdReader reader = md_reader(signature.blob);
    MdMethodHeader header;
    if (!md_read_method_header(&reader, &header) || !md_skip_modifiers(&reader))
        return false;
    uint8_t element = md_read_u8(&reader);
    element = element == MD_ELEMENT_GENERICINST ? md_read_u8(&reader) : element;
    return element == MD_ELEMENT_VAR || element == MD_ELEMENT_MVAR || element_scalar(element) == SCALAR_REFERENCE;
}

static bool check_override(Definition *definition, MdToken row, Error *error) {
    Override override;
    if (!definition_read_override(definition, row, &override, error))
        return false;
    const Definition *owner = override.declaration.owner;
    Type *supertype = find_declaring_supertype(definition, &override);
    if (!supertype)
        return fail_method(
            error, definition,
            "Type '%1' from assembly '%2' tried to override method '%3' but does not implement or inherit that method.",
            definition, override.body);
    const Virtual *overridden = definition_virtual(owner, override.declaration.token);
    if (!overridden || (!(overridden->attributes & MD_METHOD_STATIC) && !definition_virtual(definition, override.body)))
        return fail_method(error, definition,
                           "Method '%3' on type '%1' from assembly '%2' must be virtual to implement a method on an "
                           "interface or super type.",
                           definition, override.body);
    SignatureView declared = method_row_signature(owner, overridden->token, type_arguments(supertype));
    SignatureView body = method_row_signature(definition, override.body, type_arguments(definition->type));
    bool may_be_covariant =
        !(owner->traits & TRAIT_INTERFACE) && may_return_reference(declared) && may_return_reference(body);
    if (!(may_be_covariant ? signatures_match_but_for_result(declared, body) : signatures_match(declared, body)))
        return fail_definition(
            error, definition,
            "Signature of the body and declaration in a method implementation do not match." IN_METHOD_IMPL, NULL);
    return check_overridable(definition, override.body, overridden, error);
}

static bool class_implements(Definition *definition, uint32_t index, const Virtual *method) {
    return definition_implementation(definition, index, method).owner ||
           definition_inherits_implementation(definition, index, method);
}

static bool has_implementation(Definition *definition, uint32_t index, const Virtual *method) {
    if (class_implements(definition, index, method))
        return true;
    for (uint32_t i = 0; i < definition->interfaces.count; i++) {
        Type *interface = definition->interfaces.items[i];
        if (interface == definition->interfaces.items[index] && class_implements(definition, i, method))
            return true;
        Override override;
        Error ignored;
        for (uint32_t position = 0; definition_next_override(definition_of(interface), method, &position, &override);)
            if (type_substitute(override.declaring_type, type_context(interface), &ignored) ==
                definition->interfaces.items[index])
                return true;
    }
    return false;
}

static bool check_complete(Definition *definition, Error *error) {
    for (uint32_t i = 0; i < definition->slot_count; i++)
        if (definition->slots[i]->attributes & MD_METHOD_ABSTRACT)
            return fail_method(error, definition, MESSAGE_UNIMPLEMENTED, definition->slots[i]->owner,
                               definition->slots[i]->token);
    bool parent_is_complete =
        definition->ancestors.count && !(definition_of(definition->ancestors.items[0])->traits & TRAIT_ABSTRACT);
    for (uint32_t i = parent_is_complete ? definition->inherited_interface_count : 0; i < definition->interfaces.count;
         i++) {
        const Definition *interface = definition_of(definition->interfaces.items[i]);
        for (const Virtual *method = interface->virtuals; method != interface->virtuals + interface->virtual_count;
             method++) {
            /* One that is final takes a default away from another method, and needs no body of its own. */
            if ((method->attributes & (MD_METHOD_ABSTRACT | MD_METHOD_FINAL)) != MD_METHOD_ABSTRACT ||
                has_implementation(definition, i, method))
                continue;
            return fail_method(error, definition,
                               method->attributes & MD_METHOD_STATIC
                                   ? "Virtual static method '%3' is not implemented on type '%1' from assembly '%2'."
                                   : MESSAGE_UNIMPLEMENTED,
                               interface, method->token);
        }
    }
    return true;
}

static const char *field_objection(const Definition *definition, MdToken field) {
    if (!(md_get(definition->image, field, MD_FIELD_FLAGS) & MD_FIELD_STATIC))
        return definition->traits & TRAIT_INTERFACE ? "Instance Field in an Interface." : NULL;
    MdReader reader = field_signature_reader(definition->image, field);
    return md_peek_u8(&reader) == MD_ELEMENT_BYREF ? MESSAGE_BYREF_STATIC : NULL;
}

static const char *method_objection(const Definition *definition, MdToken method) {
    uint32_t attributes = md_get(definition->image, method, MD_METHOD_DEF_FLAGS);
    if (!(attributes & MD_METHOD_ABSTRACT))
        return NULL;
    if (!(definition->traits & TRAIT_ABSTRACT))
        return "Abstract method in non-abstract class.";
    return attributes & (MD_METHOD_VIRTUAL | MD_METHOD_STATIC) ? NULL : "Non-virtual abstract method.";
}

static const char *shape_objection(const Definition *definition) {
    if (definition->traits & TRAIT_DELEGATE && !(definition->traits & TRAIT_SEALED))
        return MESSAGE_CANNOT_LOAD " because delegate classes must be sealed.";
    if (definition->ancestors.count && type_is(definition->ancestors.items[0], KNOWN_DELEGATE))
        return MESSAGE_CANNOT_LOAD " because it cannot inherit directly from the delegate class.";
    if (definition->ancestors.count && type_is(definition->ancestors.items[0], KNOWN_ARRAY))
        return MESSAGE_CANNOT_LOAD " because the parent type is sealed.";
    const char *objection = NULL;
    MD_EACH (field, md_fields(definition->image, definition->token))
        objection = objection ? objection : field_objection(definition, field);
    MD_EACH (method, md_methods(definition->image, definition->token))
        objection = objection ? objection : method_objection(definition, method);
    return objection;
}

static bool check_supertypes_visible(Definition *definition, Error *error) {
    if (definition->ancestors.count && !definition_can_see(definition, definition_of(definition->ancestors.items[0])))
        return fail_type(error, definition->ancestors.items[0], "Access is denied: '%1'.");
    for (uint32_t i = 0; i < definition->interfaces.count; i++)
        if (definition->declares_interface[i] && i >= definition->inherited_interface_count &&
            !definition_can_see(definition, definition_of(definition->interfaces.items[i])))
            return fail_definition(error, definition,
                                   "Type '%1' from assembly '%2' is attempting to implement an inaccessible interface.",
                                   NULL);
    return true;
}

bool definition_validate(Definition *definition, Error *error) {
    const char *objection = shape_objection(definition);
    if (objection)
        return fail_definition(error, definition, objection, NULL);
    MD_EACH (row, md_method_impls(definition->image, definition->token))
        if (!check_override(definition, row, error))
            return false;
    return definition_validate_variance(definition, error) && check_supertypes_visible(definition, error) &&
           (definition->traits & TRAIT_ABSTRACT || check_complete(definition, error));
}
