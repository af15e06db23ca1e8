/* What is worked out once for a TypeDef, however often it is instantiated: its traits, ancestors and interfaces. */
#include "metadata/attribute.h"
#include "metadata/signature.h"
#include "types/internal.h"

#include <string.h>

enum { INHERITED_TRAITS = TRAIT_CRITICAL_FINALIZER };

/* The CoreLib types that the runtime treats differently from what their metadata says. */
static const struct SpecialType {
    const char *name_space;
    const char *name;
    uint32_t traits;
    uint8_t alignment;
    bool is_vector_interface;
} special_types[] = {
    {"System", "Nullable`1", .traits = TRAIT_NULLABLE},
    {"System", "WeakReference", .traits = TRAIT_WEAK_REFERENCE},
    {"System", "WeakReference`1", .traits = TRAIT_WEAK_REFERENCE},
    {"System.Runtime.ConstrainedExecution", "CriticalFinalizerObject", .traits = TRAIT_CRITICAL_FINALIZER},
    {"System", "Int128", .alignment = 16},
    {"System", "UInt128", .alignment = 16},
    {"System.Numerics", "Vector`1", .traits = TRAIT_MACHINE_VECTOR},
    {"System.Runtime.Intrinsics", "Vector64`1", .traits = TRAIT_HALF_VECTOR},
    {"System.Runtime.Intrinsics", "Vector128`1", .traits = TRAIT_MACHINE_VECTOR, .alignment = 16},
    {"System.Runtime.Intrinsics", "Vector256`1", .traits = TRAIT_MACHINE_VECTOR, .alignment = 32},
    {"System.Runtime.Intrinsics", "Vector512`1", .alignment = 64},
    {"System.Collections.Generic", "IEnumerable`1", .is_vector_interface = true},
    {"System.Collections.Generic", "ICollection`1", .is_vector_interface = true},
    {"System.Collections.Generic", "IList`1", .is_vector_interface = true},
    {"System.Collections.Generic", "IReadOnlyCollection`1", .is_vector_interface = true},
    {"System.Collections.Generic", "IReadOnlyList`1", .is_vector_interface = true},
};

/* Goes by the parent's name, so that identifying a type never has to find another. find_ancestors checks it. */
static bool extends_value_type(Module *module, const MdImage *image, MdToken token) {
    MdToken parent = md_get(image, token, MD_TYPE_DEF_EXTENDS);
    if (md_token_table(parent) == MD_TABLE_TYPE_DEF && module != module->loader->corelib)
        return false;
    MdTypeName name = md_type_name(image, parent);
    return (strcmp(name.name, "ValueType") == 0 || strcmp(name.name, "Enum") == 0) &&
           strcmp(name.namespace_name, "System") == 0 && !row_is_known(module, token, KNOWN_ENUM);
}

Definition *definition_create(Module *module, MdToken token) {
    const MdImage *image = module_metadata(module);
    Definition *definition = ARENA_NEW(module_arena(module), Definition);
    definition->module = module;
    definition->image = image;
    definition->token = token;
    definition->attributes = md_get(image, token, MD_TYPE_DEF_FLAGS);
    definition->parameter_count = md_generic_params(image, token).count;
    if (definition->attributes & MD_TYPE_INTERFACE)
        definition->traits = TRAIT_INTERFACE;
    else if (extends_value_type(module, image, token))
        definition->traits = TRAIT_VALUE_TYPE;
    else if (row_is_known(module, token, KNOWN_CANON))
        definition->traits = TRAIT_SHARED;
    if (definition->traits & TRAIT_VALUE_TYPE &&
        (row_is_known(module, token, KNOWN_VOID) || row_is_known(module, token, KNOWN_TYPED_REFERENCE)))
        definition->traits |= TRAIT_RESTRICTED;
    return definition;
}

Definition *definition_of(Type *type) {
    TypeDetails *details = type_details(type);
    if (!details->definition) {
        Error *no_error = NULL; /* The token was valid when the type was identified. */
        details->definition = module_definition(type->module, type->token, no_error);
    }
    return details->definition;
}

static COLD void prepare_again(Definition *definition) {
    Error error;
    if (!definition_prepare(definition, &error))
        fatal("%s", error.message);
}

Definition *prepared_definition_of(Type *type) {
    Definition *definition = definition_of(type);
    if (definition->progress != PROGRESS_DONE)
        prepare_again(definition);
    return definition;
}

SignatureScope definition_scope(const Definition *definition) {
    return (SignatureScope){definition->module->loader, definition->module, type_context(definition->type), false};
}

static bool is_parameterless(const MdImage *image, MdToken method, const char *name) {
    MdReader reader = md_reader(md_get_blob(image, method, MD_METHOD_DEF_SIGNATURE));
    MdMethodHeader header;
    return md_read_method_header(&reader, &header) && !header.parameter_count && !header.generic_count &&
           strcmp(md_get_string(image, method, MD_METHOD_DEF_NAME), name) == 0;
}

const MethodSurvey *definition_survey(Definition *definition) {
    MethodSurvey *survey = &definition->survey;
    if (survey->is_done)
        return survey;
    const MdImage *image = definition->image;
    MD_EACH (method, md_methods(image, definition->token)) {
        uint32_t attributes = md_get(image, method, MD_METHOD_DEF_FLAGS);
        bool is_static = attributes & MD_METHOD_STATIC;
        survey->virtual_count += (attributes & MD_METHOD_VIRTUAL) != 0;
        if (attributes & MD_METHOD_RT_SPECIAL_NAME && is_parameterless(image, method, is_static ? ".cctor" : ".ctor"))
            *(is_static ? &survey->class_constructor : &survey->default_constructor) = method;
    }
    survey->is_done = true;
    return survey;
}

/* A parent or an interface, with its definition prepared. */
static Type *identify_supertype(Definition *definition, MdToken token, Error *error) {
    Type *type = identify_type_token(definition_scope(definition), token, error);
    if (!type)
        return NULL;
    bool lacks_arguments = type->argument_count && md_token_table(token) != MD_TABLE_TYPE_SPEC;
    if (type->kind != TYPE_NAMED || lacks_arguments) {
        fail_definition(error, definition, MESSAGE_BAD_FORMAT, NULL);
        return NULL;
    }
    if (definition_of(type)->progress == PROGRESS_STARTED) {
        fail_definition(error, definition_of(type), MESSAGE_CANNOT_LOAD ".", NULL);
        error_set_detail(error, "the type inherits from itself");
        return NULL;
    }
    return definition_prepare(definition_of(type), error) ? type : NULL;
}

/* NULL when the definition may derive from `parent`. */
static const char *parent_objection(const Definition *definition, Type *parent) {
    if (type_has(parent, TRAIT_INTERFACE))
        return MESSAGE_CANNOT_LOAD " because the parent type is an interface.";
    if (definition_of(parent)->traits & TRAIT_SEALED)
        return MESSAGE_CANNOT_LOAD " because the parent type is sealed.";
    if (definition->traits & TRAIT_INTERFACE && !type_is(parent, KNOWN_OBJECT))
        return "Could not load interface '%1' from assembly '%2' because it must extend from Object.";
    if (definition->traits & TRAIT_VALUE_TYPE && parent->module != parent->module->loader->corelib)
        return MESSAGE_BAD_FORMAT;
    return NULL;
}

static bool find_ancestors(Definition *definition, Error *error) {
    Loader *loader = definition->module->loader;
    MdToken token = md_get(definition->image, definition->token, MD_TYPE_DEF_EXTENDS);
    if (!token && !(definition->traits & TRAIT_INTERFACE)) {
        bool is_root = md_token_row(definition->token) == 1 || type_is(definition->type, KNOWN_OBJECT);
        return is_root ||
               fail_definition(error, definition, MESSAGE_CANNOT_LOAD " because the parent does not exist.", NULL);
    }
    Type *parent = token ? identify_supertype(definition, token, error) : loader_identify_known(loader, KNOWN_OBJECT);
    if (!parent)
        return false;
    const Definition *base = prepared_definition_of(parent);
    const char *objection = parent_objection(definition, parent);
    if (objection)
        return fail_definition(error, definition, objection, NULL);
    TypeList ancestors = {ARENA_ARRAY(module_arena(definition->module), Type *, base->ancestors.count + 1),
                          base->ancestors.count + 1};
    ancestors.items[0] = parent;
    for (uint32_t i = 1; i < ancestors.count; i++)
        if (!(ancestors.items[i] = type_substitute(base->ancestors.items[i - 1], type_context(parent), error)))
            return false;
    definition->ancestors = ancestors;
    definition->traits |= base->traits & INHERITED_TRAITS;
    return true;
}

typedef struct InterfaceEntry {
    Type *type;
    bool is_declared;
} InterfaceEntry;

typedef ARRAY(InterfaceEntry) InterfaceMap;

/* Returns whether it is new. */
static bool add_interface(InterfaceMap *map, Type *interface, bool is_declared) {
    bool is_present = false;
    ARRAY_EACH (entry, map) {
        if (entry->type == interface) {
            entry->is_declared |= is_declared;
            is_present = true;
        }
    }
    if (!is_present)
        ARRAY_PUSH(NULL, map, (InterfaceEntry){interface, is_declared});
    return !is_present;
}

/* A parent's entries are kept even when its arguments make two of them equal, so that positions carry over. */
static bool inherit_interfaces(InterfaceMap *map, Type *supertype, Error *error) {
    TypeList inherited = definition_of(supertype)->interfaces;
    for (uint32_t i = 0; i < inherited.count; i++) {
        Type *interface = type_substitute(inherited.items[i], type_context(supertype), error);
        if (!interface)
            return false;
        if (type_has(supertype, TRAIT_INTERFACE))
            add_interface(map, interface, false);
        else
            ARRAY_PUSH(NULL, map, (InterfaceEntry){interface, false});
    }
    return true;
}

/* CoreCLR's order: the parent's, and then each declared interface followed by those that it requires. */
static bool gather_interfaces(Definition *definition, InterfaceMap *map, Error *error) {
    if (definition->ancestors.count && !inherit_interfaces(map, definition->ancestors.items[0], error))
        return false;
    definition->inherited_interface_count = map->count;
    MD_EACH (row, md_interface_impls(definition->image, definition->token)) {
        Type *interface =
            identify_supertype(definition, md_get(definition->image, row, MD_INTERFACE_IMPL_INTERFACE), error);
        if (!interface)
            return false;
        if (!type_has(interface, TRAIT_INTERFACE))
            return fail_definition(error, definition,
                                   MESSAGE_CANNOT_LOAD " because it attempts to implement a class as an interface.",
                                   NULL);
        if (add_interface(map, interface, true) && !inherit_interfaces(map, interface, error))
            return false;
        if (map->count > UINT16_MAX)
            return fail_definition(error, definition, MESSAGE_BAD_FORMAT, NULL);
    }
    return true;
}

static bool find_interfaces(Definition *definition, Error *error) {
    InterfaceMap map = {0};
    bool succeeded = gather_interfaces(definition, &map, error);
    if (succeeded && map.count) {
        Arena *arena = module_arena(definition->module);
        definition->interfaces = (TypeList){ARENA_ARRAY(arena, Type *, map.count), map.count};
        definition->declares_interface = ARENA_ARRAY(arena, bool, map.count);
        for (uint32_t i = 0; i < map.count; i++) {
            definition->interfaces.items[i] = map.items[i].type;
            definition->declares_interface[i] = map.items[i].is_declared;
            if (!map.items[i].type->argument_count && type_is(map.items[i].type, KNOWN_DYNAMIC_CASTABLE))
                definition->traits |= TRAIT_DYNAMIC_CASTABLE;
        }
    }
    ARRAY_FREE(&map);
    return succeeded;
}

static bool is_number_element(uint8_t element) {
    return md_primitive_size(element) || element == MD_ELEMENT_I || element == MD_ELEMENT_U;
}

static void apply_special_rules(Definition *definition) {
    MdTypeName name = md_type_name(definition->image, definition->token);
    const Target *target = definition->module->loader->target;
    for (const struct SpecialType *special = special_types; special != special_types + COUNT_OF(special_types);
         special++) {
        if (special->name[0] == name.name[0] && strcmp(special->name, name.name) == 0 &&
            strcmp(special->name_space, name.namespace_name) == 0) {
            definition->traits |= special->traits;
            definition->forced_alignment = MIN(special->alignment, target->largest_alignment);
            if (!target->has_vectors || special->alignment > target->vector_size)
                definition->traits &= ~TRAIT_MACHINE_VECTOR;
            definition->is_vector_interface = special->is_vector_interface;
        }
    }
    if (!target->has_half_vectors)
        definition->traits &= ~TRAIT_HALF_VECTOR;
    if (!(definition->traits & TRAIT_VALUE_TYPE) || definition->parameter_count ||
        strcmp(name.namespace_name, "System") != 0)
        return;
    for (MdElementType element = MD_ELEMENT_VOID; element <= MD_ELEMENT_U; element++) {
        if ((element == MD_ELEMENT_VOID || is_number_element(element)) &&
            type_is(definition->type, known_from_element(element))) {
            definition->element_type = element;
            definition->traits |= element == MD_ELEMENT_VOID ? 0 : TRAIT_PRIMITIVE;
        }
    }
}

static bool find_underlying_type(Definition *definition, Error *error) {
    uint32_t count = 0;
    MD_EACH (field, md_fields(definition->image, definition->token)) {
        if (md_get(definition->image, field, MD_FIELD_FLAGS) & MD_FIELD_STATIC)
            continue;
        MdReader reader = field_signature_reader(definition->image, field);
        definition->element_type = md_read_u8(&reader);
        count++;
    }
    return (count == 1 && is_number_element(definition->element_type)) ||
           fail_definition(error, definition, MESSAGE_ILLEGAL_FIELD, NULL);
}

static uint32_t declared_traits(Definition *definition) {
    const MdImage *image = definition->image;
    uint32_t traits = 0;
    if (definition->attributes & MD_TYPE_SEALED || definition->traits & TRAIT_VALUE_TYPE)
        traits |= TRAIT_SEALED;
    if (definition->attributes & (MD_TYPE_ABSTRACT | MD_TYPE_INTERFACE))
        traits |= TRAIT_ABSTRACT;
    if (definition->attributes & MD_TYPE_BEFORE_FIELD_INIT)
        traits |= TRAIT_BEFORE_FIELD_INIT;
    if (definition_survey(definition)->class_constructor)
        traits |= TRAIT_CLASS_CONSTRUCTOR;
    if (definition->traits & TRAIT_VALUE_TYPE &&
        md_find_attribute(image, definition->token, "System.Runtime.CompilerServices", "IsByRefLikeAttribute"))
        traits |= TRAIT_BYREF_LIKE;
    for (uint32_t i = 0; i < definition->parameter_count; i++)
        if (md_get(image, definition->type->arguments[i]->token, MD_GENERIC_PARAM_FLAGS) & MD_GENERIC_VARIANCE_MASK)
            traits |= TRAIT_VARIANT;
    return traits;
}

static bool classify(Definition *definition, Error *error) {
    definition->traits |= declared_traits(definition);
    definition->element_type = definition->traits & TRAIT_VALUE_TYPE ? MD_ELEMENT_VALUETYPE : MD_ELEMENT_CLASS;

    if (definition->module == definition->module->loader->corelib)
        apply_special_rules(definition);
    if (!definition->ancestors.count)
        return true;
    if (type_is(definition->ancestors.items[0], KNOWN_MULTICAST_DELEGATE))
        definition->traits |= TRAIT_DELEGATE;
    if (!(definition->traits & TRAIT_VALUE_TYPE) || !type_is(definition->ancestors.items[0], KNOWN_ENUM))
        return true;
    definition->traits |= TRAIT_ENUM;
    return find_underlying_type(definition, error);
}

bool definition_prepare(Definition *definition, Error *error) {
    if (definition->progress != PROGRESS_NONE)
        return true;
    LoaderDetails *loader = definition->module->loader->details;
    if (loader->recursion >= MAX_RECURSION) {
        fail_definition(error, definition, MESSAGE_RECURSIVE, NULL);
        error_set_detail(error, "ancestors, interfaces or structs nest more than %d deep", MAX_RECURSION);
        return false;
    }
    loader->recursion++;
    definition->progress = PROGRESS_STARTED;
    uint32_t put_off_count = loader->put_off_count;
    bool succeeded = definition_type(definition, error) && find_ancestors(definition, error) &&
                     classify(definition, error) && find_interfaces(definition, error) &&
                     definition_assign_slots(definition, error) &&
                     (definition->module->is_framework || definition_validate(definition, error)) &&
                     nothing_was_put_off(definition->module, put_off_count, error);
    definition->progress = succeeded ? PROGRESS_DONE : PROGRESS_NONE;
    loader->recursion--;
    return succeeded;
}
