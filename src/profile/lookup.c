#include "profile/lookup.h"

#include "metadata/tables.h"
#include "profile/formats/aotprofile.h"
#include "profile/metadata_names.h"
#include "types/cast.h"
#include "types/sharing.h"

#include <string.h>

typedef struct Lookup {
    Loader *loader;
    Arena *arena;
    FoundNames found;
    Profile own_names; /* of the candidates' signatures, to compare with a name's */
    Error ignored;
} Lookup;

/* Types. */

static bool has_name(const MdImage *image, MdToken type, const ProfileType *name) {
    MdTypeName found = md_type_name(image, type);
    return !strcmp(found.name, name->name) && !strcmp(found.namespace_name, name->name_space);
}

static Type *find_nested_type(Lookup *lookup, Type *enclosing, const ProfileType *name) {
    const MdImage *image = module_metadata(enclosing->module);
    for (MdToken token = 0; (token = md_next_nested_type(image, enclosing->token, token));)
        if (has_name(image, token, name))
            return type_from_definition(enclosing->module, token, &lookup->ignored);
    return NULL;
}

/* Mono names only a type's parent, which may be nested itself. */
static Type *find_by_parent(Lookup *lookup, Module *module, const ProfileType *name) {
    const MdImage *image = module_metadata(module);
    MdToken found = 0;
    MD_EACH (row, md_all_rows(image, MD_TABLE_NESTED_CLASS)) {
        MdToken nested = md_get(image, row, MD_NESTED_CLASS_NESTED);
        MdToken parent = md_get(image, row, MD_NESTED_CLASS_ENCLOSING);
        if (!has_name(image, nested, name) || !has_name(image, parent, name->parts.items[0]) ||
            !md_enclosing_type(image, parent))
            continue;
        if (found)
            return NULL;
        found = nested;
    }
    return found ? type_from_definition(module, found, &lookup->ignored) : NULL;
}

static Type *find_in_assembly(Lookup *lookup, const char *assembly, const ProfileType *name) {
    Module *module = *assembly ? loader_find_module(lookup->loader, assembly, NULL, &lookup->ignored) : NULL;
    if (!module)
        return NULL;
    return name->parts.count ? find_by_parent(lookup, module, name)
                             : module_find_type(module, name->name_space, name->name, &lookup->ignored);
}

/* Today these only forward, and a program seldom carries them. */
static bool is_old_framework(const char *assembly) {
    return !strcmp(assembly, "mscorlib") || !strcmp(assembly, "System") || !strcmp(assembly, "System.Core");
}

static Type *find_named_type(Lookup *lookup, const ProfileType *name) {
    Type *type = NULL;
    if (name->parts.count) {
        const ProfileType *parent = name->parts.items[0];
        Type *enclosing = lookup->found.types[parent->index];
        type = enclosing ? find_nested_type(lookup, enclosing, name) : NULL;
        if (type || parent->parts.count || *parent->name_space)
            return type;
    }
    type = find_in_assembly(lookup, name->assembly, name);
    if (!type && is_old_framework(name->assembly))
        type = find_in_assembly(lookup, PROFILE_CORELIB, name);
    /* What has left the core library is mostly in an assembly that is named for its namespace. */
    if (!type && (is_old_framework(name->assembly) || !strcmp(name->assembly, PROFILE_CORELIB)))
        type = find_in_assembly(lookup, name->name_space, name);
    return type;
}

static Type *canon(const Lookup *lookup) {
    return loader_known(lookup->loader, KNOWN_CANON);
}

/* False when one of them matched nothing. */
static bool find_types(Lookup *lookup, ProfileTypeList names, TypeList *types) {
    *types = (TypeList){ARENA_ARRAY(lookup->arena, Type *, names.count), names.count};
    for (uint32_t i = 0; i < names.count; i++)
        if (!(types->items[i] = lookup->found.types[names.items[i]->index]))
            return false;
    return true;
}

/* For the `count` parameters of a TypeDef or a MethodDef. An argument that the name leaves out, or that is missing and
 * not known to be a struct, is taken for a reference type: that leads to the code which they all share. */
static bool find_arguments(Lookup *lookup, Module *module, MdToken generic, ProfileTypeList names, TypeList *types) {
    const MdImage *image = module_metadata(module);
    MdRange parameters = md_generic_params(image, generic);
    if (names.count && names.count != parameters.count)
        return false;
    *types = (TypeList){ARENA_ARRAY(lookup->arena, Type *, parameters.count), parameters.count};
    for (uint32_t i = 0; i < parameters.count; i++) {
        Type *type = names.count ? lookup->found.types[names.items[i]->index] : NULL;
        const ProfileType *name = names.count ? profile_definition(names.items[i]) : NULL;
        if (!type && name && (name->is_value_type || name->kind >= PROFILE_TYPE_POINTER))
            return false;
        types->items[i] = type = type ? type : canon(lookup);
        bool wants_struct = md_get(image, md_range_at(parameters, i), MD_GENERIC_PARAM_FLAGS) & MD_GENERIC_VALUE_TYPE;
        if (type_has(type, TRAIT_OPEN) || (wants_struct && !type_has(type, TRAIT_VALUE_TYPE)))
            return false;
    }
    return true;
}

/* An .aotprofile has Object in place of the reference types that it cannot name, whatever the constraints. */
static bool share_objects(const Lookup *lookup, TypeList arguments) {
    bool has_object = false;
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (type_is(arguments.items[i], KNOWN_OBJECT)) {
            arguments.items[i] = canon(lookup);
            has_object = true;
        }
    }
    return has_object;
}

static Type *if_usable(Lookup *lookup, Type *type) {
    return type && type_load(type, &lookup->ignored) &&
                   (type_has(type, TRAIT_OPEN | TRAIT_SHARED) || type_check_constraints(type, &lookup->ignored))
               ? type
               : NULL;
}

static Type *instantiate_type(Lookup *lookup, Type *definition, ProfileTypeList names) {
    TypeList arguments;
    if (!definition || !definition->argument_count ||
        !find_arguments(lookup, definition->module, definition->token, names, &arguments))
        return NULL;
    Type *type = if_usable(lookup, type_instantiate(definition, arguments, &lookup->ignored));
    if (!type && share_objects(lookup, arguments))
        type = if_usable(lookup, type_instantiate(definition, arguments, &lookup->ignored));
    return type;
}

static Type *find_type(Lookup *lookup, const ProfileType *name) {
    static const TypeKind wrappers[] = {[PROFILE_TYPE_VECTOR] = TYPE_VECTOR,
                                        [PROFILE_TYPE_ARRAY] = TYPE_ARRAY,
                                        [PROFILE_TYPE_POINTER] = TYPE_POINTER,
                                        [PROFILE_TYPE_BYREF] = TYPE_BYREF};
    TypeList parts;
    switch (name->kind) {
    case PROFILE_TYPE_NAMED:
        return if_usable(lookup, find_named_type(lookup, name));
    case PROFILE_TYPE_INSTANCE:
        return instantiate_type(lookup, lookup->found.types[profile_definition(name)->index],
                                profile_type_arguments(name));
    case PROFILE_TYPE_VECTOR:
    case PROFILE_TYPE_ARRAY:
    case PROFILE_TYPE_POINTER:
    case PROFILE_TYPE_BYREF:
        return find_types(lookup, name->parts, &parts)
                   ? if_usable(lookup, type_make(wrappers[name->kind], parts.items[0], name->number, &lookup->ignored))
                   : NULL;
    case PROFILE_TYPE_FUNCTION_POINTER:
        return name->parts.count && find_types(lookup, name->parts, &parts)
                   ? if_usable(lookup, type_function_pointer(parts, name->number, &lookup->ignored))
                   : NULL;
    case PROFILE_TYPE_SHARED:
        return canon(lookup);
    default:
        return NULL;
    }
}

/* Signatures. The two sides are of different profiles, and assemblies do not count, since types move between them. */

static bool same_types(ProfileTypeList a, ProfileTypeList b) {
    for (uint32_t i = 0; a.count == b.count && i < a.count; i++) {
        const ProfileType *x = a.items[i], *y = b.items[i];
        if (x->kind != y->kind || x->number != y->number || !same_types(x->parts, y->parts) ||
            strcmp(x->name, y->name) != 0 || strcmp(x->name_space, y->name_space) != 0)
            return false;
    }
    return a.count == b.count;
}

/* Mono's signatures have the method's arguments put in, or T_REF, and say nothing of a function pointer. Outside
 * signatures it loses the outer part of a name, so only the innermost counts in an argument. */
static bool fits(const ProfileMethod *name, const ProfileType *declared, const ProfileType *written, bool is_argument) {
    if (!strcmp(written->name, PROFILE_UNKNOWN_TYPE) || (is_argument && written->kind == PROFILE_TYPE_SHARED))
        return true;
    if (!is_argument && (declared->kind == PROFILE_TYPE_PARAMETER || declared->kind == PROFILE_TYPE_METHOD_PARAMETER)) {
        const ProfileType *argument = profile_argument(name, declared);
        if (written->kind == PROFILE_TYPE_PARAMETER || written->kind == PROFILE_TYPE_METHOD_PARAMETER)
            return written->kind == declared->kind && written->number == declared->number;
        return !argument || fits(name, argument, written, true);
    }
    if (declared->kind != written->kind || strcmp(declared->name, written->name) != 0)
        return false;
    if (declared->kind == PROFILE_TYPE_FUNCTION_POINTER || (is_argument && declared->kind == PROFILE_TYPE_NAMED))
        return true;
    if (declared->number != written->number || declared->parts.count != written->parts.count ||
        strcmp(declared->name_space, written->name_space) != 0)
        return false;
    for (uint32_t i = 0; i < declared->parts.count; i++)
        if (!fits(name, declared->parts.items[i], written->parts.items[i], is_argument))
            return false;
    return true;
}

typedef enum Likeness { UNLIKE, FITTING, SAME } Likeness;

static Likeness compare_signature(Lookup *lookup, const MdImage *image, MdToken method, const ProfileMethod *name) {
    ProfileTypeArray declared = {0};
    Likeness likeness = UNLIKE;
    if (profile_name_signature(&lookup->own_names, image, md_get_blob(image, method, MD_METHOD_DEF_SIGNATURE),
                               &declared) &&
        declared.count == name->signature.count)
        likeness = same_types(profile_type_list(declared), name->signature) ? SAME : FITTING;
    for (uint32_t i = 0; likeness == FITTING && i < declared.count; i++)
        likeness = fits(name, declared.items[i], name->signature.items[i], false) ? FITTING : UNLIKE;
    ARRAY_FREE(&declared);
    return likeness;
}

/* Methods. */

/* The overload that suits the name best, or 0 when none or several do. Mono may leave out generic arguments. */
static MdToken choose_overload(Lookup *lookup, const Type *owner, const ProfileMethod *name) {
    const MdImage *image = module_metadata(owner->module);
    MdToken best = 0;
    uint32_t best_score = 0;
    MD_EACH (token, md_methods(image, owner->token)) {
        if (strcmp(md_get_string(image, token, MD_METHOD_DEF_NAME), name->name) != 0)
            continue;
        bool has_arity = md_generic_params(image, token).count == name->arguments.count;
        Likeness likeness =
            has_arity || !name->arguments.count ? compare_signature(lookup, image, token, name) : UNLIKE;
        if (likeness == SAME && has_arity)
            return token;
        uint32_t score = likeness == UNLIKE ? 0 : likeness + (has_arity ? SAME : 0);
        if (score >= best_score)
            best = score > best_score ? token : 0;
        best_score = MAX(best_score, score);
    }
    return best;
}

static Method *if_callable(Lookup *lookup, Method *method) {
    return method && method_signature(method, &lookup->ignored) &&
                   ((method->traits & TRAIT_SHARED) || method_check_constraints(method, &lookup->ignored))
               ? method
               : NULL;
}

static Method *instantiate_method(Lookup *lookup, Method *definition, ProfileTypeList names) {
    TypeList arguments;
    if (!definition->argument_count)
        return if_callable(lookup, definition);
    if (!find_arguments(lookup, method_module(definition), definition->token, names, &arguments))
        return NULL;
    Method *method = if_callable(lookup, method_instantiate(definition, arguments, &lookup->ignored));
    if (!method && share_objects(lookup, arguments))
        method = if_callable(lookup, method_instantiate(definition, arguments, &lookup->ignored));
    return method;
}

/* NULL when the method can have no such variant. */
static Method *variant_of(Method *method, MethodKind kind) {
    switch (kind) {
    case METHOD_DECLARED:
        return method_is_abstract(method) ? NULL : method;
    case METHOD_UNBOXING:
        return type_has(method->owner, TRAIT_VALUE_TYPE) && !method_is_static(method) && !method_is_abstract(method)
                   ? method_variant(method, kind)
                   : NULL;
    case METHOD_INSTANTIATING:
        return !method_is_abstract(method) && !(method->traits & TRAIT_SHARED) &&
                       method_entry_body(method)->kind == kind
                   ? method_variant(method, kind)
                   : NULL;
    case METHOD_CALLBACK:
        if (method_is_static(method) && !method_is_abstract(method))
            return method_variant(method, kind);
        __attribute__((fallthrough));
    case METHOD_DELEGATE_OPEN:
    case METHOD_DELEGATE_OPEN_VIRTUAL:
    case METHOD_DELEGATE_MULTICAST:
    case METHOD_DELEGATE_NATIVE:
        return type_has(method->owner, TRAIT_DELEGATE) && !strcmp(method_name(method), "Invoke")
                   ? method_variant(method, kind)
                   : NULL;
    default:
        return NULL;
    }
}

static Method *find_method(Lookup *lookup, const ProfileMethod *name) {
    Type *owner = lookup->found.types[name->owner->index];
    if (owner && name->owner->kind == PROFILE_TYPE_NAMED && owner->argument_count)
        owner = instantiate_type(lookup, owner, (ProfileTypeList){0});
    if (!owner || type_has(owner, TRAIT_OPEN))
        return NULL;
    if (type_is_array(owner) && name->kind >= METHOD_ARRAY_GET && name->kind <= METHOD_ARRAY_ADDRESS)
        return method_of_array(owner, name->kind, 0);
    MdToken token = owner->kind == TYPE_NAMED ? choose_overload(lookup, owner, name) : 0;
    Method *method = token ? method_from_definition(owner, token, &lookup->ignored) : NULL;
    method = method ? instantiate_method(lookup, method, name->arguments) : NULL;
    return method ? variant_of(method, name->kind) : NULL;
}

/* A name refers only to earlier ones. */
FoundNames profile_look_up(Arena *arena, Loader *loader, const Profile *profile) {
    Lookup lookup = {.loader = loader,
                     .arena = arena,
                     .found = {ARENA_ARRAY(arena, Type *, profile->types.count),
                               ARENA_ARRAY(arena, Method *, profile->methods.count)}};
    ARRAY_EACH (name, &profile->types)
        lookup.found.types[(*name)->index] = find_type(&lookup, *name);
    ARRAY_EACH (name, &profile->methods)
        lookup.found.methods[(*name)->index] = find_method(&lookup, *name);
    profile_free(&lookup.own_names);
    return lookup.found;
}
