#include "types/access.h"

#include "metadata/attribute.h"
#include "types/internal.h"
#include "types/name.h"

#include <string.h>
#include <strings.h>

/* Whether an attribute of `module` has the simple name of `other` as its argument, with or without a public key. */
static bool names_assembly(Module *module, const char *attribute_name, const Module *other) {
    const MdImage *image = module_metadata(module);
    size_t length = strlen(other->name);
    MD_EACH (attribute, md_custom_attributes(image, MD_THIS_ASSEMBLY)) {
        if (!md_attribute_is(image, attribute, "System.Runtime.CompilerServices", attribute_name))
            continue;
        MdReader arguments = md_attribute_arguments(image, attribute);
        Bytes name = md_read_attribute_string(&arguments);
        if (name.size >= length && strncasecmp((const char *)name.data, other->name, length) == 0 &&
            (name.size == length || name.data[length] == ',' || name.data[length] == ' '))
            return true;
    }
    return false;
}

static bool ignores_checks(Module *caller, const Module *target) {
    return names_assembly(caller, "IgnoresAccessChecksToAttribute", target);
}

static bool sees_internals(Module *caller, Module *target) {
    return caller == target || names_assembly(target, "InternalsVisibleToAttribute", caller);
}

static Definition *enclosing_definition(const Definition *definition) {
    MdToken token = md_enclosing_type(definition->image, definition->token);
    return token ? module_definition_if_any(definition->module, token) : NULL;
}

/* Goes by tokens, because the types that enclose a caller need not be loadable, or may be in the middle of loading. */
static Definition *supertype_definition(const Definition *definition, MdToken token) {
    Error ignored;
    return token ? module_head_definition(definition->module, token, &ignored) : NULL;
}

static bool inherits_from(const Definition *definition, const Definition *owner) {
    for (uint32_t depth = 0; definition && depth < MAX_RECURSION; depth++) {
        if (definition == owner)
            return true;
        if (owner->traits & TRAIT_INTERFACE) {
            MD_EACH (row, md_interface_impls(definition->image, definition->token))
                if (supertype_definition(definition, md_get(definition->image, row, MD_INTERFACE_IMPL_INTERFACE)) ==
                    owner)
                    return true;
        }
        definition =
            supertype_definition(definition, md_get(definition->image, definition->token, MD_TYPE_DEF_EXTENDS));
    }
    return false;
}

/* A nested type has all the rights of those that enclose it. */
static bool is_inside(const Definition *caller, const Definition *owner, bool or_derived) {
    for (uint32_t nesting = 0; caller && nesting < MAX_NESTING; nesting++, caller = enclosing_definition(caller))
        if (caller == owner || (or_derived && inherits_from(caller, owner)))
            return true;
    return false;
}

static bool access_allows(const Definition *caller, const Definition *owner, uint32_t access) {
    switch (access) {
    case MD_ACCESS_PUBLIC:
        return true;
    case MD_ACCESS_ASSEMBLY:
        return sees_internals(caller->module, owner->module);
    case MD_ACCESS_FAMILY:
        return is_inside(caller, owner, true);
    case MD_ACCESS_FAMILY_AND_ASSEMBLY:
        return sees_internals(caller->module, owner->module) && is_inside(caller, owner, true);
    case MD_ACCESS_FAMILY_OR_ASSEMBLY:
        return sees_internals(caller->module, owner->module) || is_inside(caller, owner, true);
    case MD_ACCESS_COMPILER_CONTROLLED:
        return caller->module == owner->module;
    default:
        /* Global members belong to their whole module. */
        return is_inside(caller, owner, false) || (md_token_row(owner->token) == 1 && caller->module == owner->module);
    }
}

bool definition_can_access(Definition *caller, Definition *owner, uint32_t member_access) {
    return access_allows(caller, owner, member_access) || ignores_checks(caller->module, owner->module);
}

bool definition_can_see(Definition *caller, Definition *target) {
    static const uint8_t as_member_access[] = {
        [MD_TYPE_NOT_PUBLIC] = MD_ACCESS_ASSEMBLY,
        [MD_TYPE_PUBLIC] = MD_ACCESS_PUBLIC,
        [MD_TYPE_NESTED_PUBLIC] = MD_ACCESS_PUBLIC,
        [MD_TYPE_NESTED_PRIVATE] = MD_ACCESS_PRIVATE,
        [MD_TYPE_NESTED_FAMILY] = MD_ACCESS_FAMILY,
        [MD_TYPE_NESTED_ASSEMBLY] = MD_ACCESS_ASSEMBLY,
        [MD_TYPE_NESTED_FAMILY_AND_ASSEMBLY] = MD_ACCESS_FAMILY_AND_ASSEMBLY,
        [MD_TYPE_NESTED_FAMILY_OR_ASSEMBLY] = MD_ACCESS_FAMILY_OR_ASSEMBLY,
    };
    for (uint32_t nesting = 0; target && nesting < MAX_NESTING; nesting++) {
        uint32_t visibility = target->attributes & MD_TYPE_VISIBILITY_MASK;
        Definition *enclosing = visibility > MD_TYPE_PUBLIC ? enclosing_definition(target) : NULL;
        if (!definition_can_access(caller, enclosing ? enclosing : target, as_member_access[visibility]))
            return false;
        target = enclosing;
    }
    return true;
}

static bool contains(TypeList list, const Type *type) {
    ARRAY_EACH (item, &list)
        if (*item == type)
            return true;
    return false;
}

static bool can_see_all(Method *caller, TypeList types);

static bool can_see(Method *caller, Type *type) {
    GenericContext own = method_context(caller);
    if (contains(own.type_arguments, type) || contains(own.method_arguments, type) || type_is(type, KNOWN_CANON))
        return true;
    return (type->kind != TYPE_NAMED || definition_can_see(definition_of(caller->owner), definition_of(type))) &&
           can_see_all(caller, type_arguments(type));
}

static bool can_see_all(Method *caller, TypeList types) {
    ARRAY_EACH (type, &types)
        if (!can_see(caller, *type))
            return false;
    return true;
}

/* A member may have been named through a derived type, whose base's arguments the caller need not be able to see. */
static bool can_use_member(Method *caller, Type *owner, uint32_t attributes) {
    if (owner->kind != TYPE_NAMED)
        return can_see(caller, owner);
    Definition *own = definition_of(caller->owner);
    return definition_can_see(own, definition_of(owner)) &&
           definition_can_access(own, definition_of(owner), attributes & MD_ACCESS_MASK);
}

static bool is_trusted(const Method *caller) {
    return method_module(caller)->is_framework || caller->kind != METHOD_DECLARED;
}

/* Takes over `target`. */
static COLD bool deny(const Method *caller, ErrorKind kind, const char *noun, Text target, Error *error) {
    Text name = {0};
    method_write_description(&name, caller);
    error_set(error, kind, "Attempt by method '%s' to access %s '%s' failed.", text_string(&name), noun,
              text_string(&target));
    text_free(&name);
    text_free(&target);
    return false;
}

bool access_check_type(Method *caller, Type *type, Error *error) {
    if (is_trusted(caller))
        return true;
    IN_ATTEMPTS(type_loader(type), access_check_type(caller, type, error));
    if (can_see(caller, type))
        return true;
    Text name = {0};
    type_write_name(&name, type, NAME_NAMESPACE);
    return deny(caller, ERROR_TYPE_ACCESS, "type", name, error);
}

bool access_check_method(Method *caller, Method *method, Error *error) {
    if (is_trusted(caller))
        return true;
    IN_ATTEMPTS(type_loader(method->owner), access_check_method(caller, method, error));
    if (can_use_member(caller, method->owner, method->attributes) &&
        can_see_all(caller, method_context(method).method_arguments))
        return true;
    Text name = {0};
    method_write_description(&name, method);
    return deny(caller, ERROR_METHOD_ACCESS, "method", name, error);
}

bool access_check_field(Method *caller, Field *field, Error *error) {
    if (is_trusted(caller))
        return true;
    IN_ATTEMPTS(type_loader(field->owner), access_check_field(caller, field, error));
    if (can_use_member(caller, field->owner, field->attributes))
        return true;
    Text name = {0};
    type_write_name(&name, field->owner, NAME_NAMESPACE);
    text_format(&name, ".%s", field_name(field));
    return deny(caller, ERROR_FIELD_ACCESS, "field", name, error);
}

bool access_allows_constructor(Type *caller, Method *constructor) {
    if (caller->module->is_framework)
        return true;
    HOLD_LOADER(type_loader(caller));
    Definition *own = definition_of(caller);
    Definition *owner = definition_of(constructor->owner);
    return definition_can_see(own, owner) &&
           definition_can_access(own, owner, constructor->attributes & MD_ACCESS_MASK);
}
