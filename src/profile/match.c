#include "profile/match.h"

#include "metadata/tables.h"
#include "profile/naming.h"
#include "profile/tally.h"
#include "types/cast.h"
#include "types/sharing.h"

#include <string.h>

typedef struct Matcher {
    Loader *loader;
    Arena arena;
    Type **types;      /* by ProfileType.index */
    Method **methods;  /* by ProfileMethod.index */
    Profile own_names; /* of the candidates for a name, to compare with it */
    Error ignored;
} Matcher;

/* The entries that share one body of code. */
typedef struct Group {
    Method *method;
    ARRAY(const ProfileEntry *) entries;
    MethodCounts counts;
} Group;

static Type *find_nested_type(Matcher *matcher, Type *enclosing, const ProfileType *name) {
    if (enclosing->kind != TYPE_NAMED)
        return NULL;
    const MdImage *image = module_metadata(enclosing->module);
    for (MdToken token = 0; (token = md_next_nested_type(image, enclosing->token, token));) {
        MdTypeName found = md_type_name(image, token);
        if (!strcmp(found.name, name->name) && !strcmp(found.namespace_name, name->name_space))
            return type_from_definition(enclosing->module, token, &matcher->ignored);
    }
    return NULL;
}

/* False when one of them matched nothing. */
static bool find_types(Matcher *matcher, ProfileTypeList names, TypeList *types) {
    *types = (TypeList){ARENA_ARRAY(&matcher->arena, Type *, names.count), names.count};
    for (uint32_t i = 0; i < names.count; i++)
        if (!(types->items[i] = matcher->types[names.items[i]->index]))
            return false;
    return true;
}

static Type *find_type(Matcher *matcher, const ProfileType *name) {
    static const TypeKind wrappers[] = {[PROFILE_TYPE_VECTOR] = TYPE_VECTOR,
                                        [PROFILE_TYPE_ARRAY] = TYPE_ARRAY,
                                        [PROFILE_TYPE_POINTER] = TYPE_POINTER,
                                        [PROFILE_TYPE_BYREF] = TYPE_BYREF};
    Error *ignored = &matcher->ignored;
    TypeList parts;
    if (!find_types(matcher, name->parts, &parts))
        return NULL;
    switch (name->kind) {
    case PROFILE_TYPE_NAMED: {
        if (parts.count)
            return find_nested_type(matcher, parts.items[0], name);
        Module *module = loader_find_module(matcher->loader, name->assembly, NULL, ignored);
        return module ? module_find_type(module, name->name_space, name->name, ignored) : NULL;
    }
    case PROFILE_TYPE_INSTANCE:
        if (parts.items[0]->kind != TYPE_NAMED || parts.items[0]->argument_count != parts.count - 1)
            return NULL;
        return type_instantiate(parts.items[0], (TypeList){parts.items + 1, parts.count - 1}, ignored);
    case PROFILE_TYPE_VECTOR:
    case PROFILE_TYPE_ARRAY:
    case PROFILE_TYPE_POINTER:
    case PROFILE_TYPE_BYREF:
        return type_make(wrappers[name->kind], parts.items[0], name->number, ignored);
    case PROFILE_TYPE_FUNCTION_POINTER:
        return parts.count ? type_function_pointer(parts, name->number, ignored) : NULL;
    case PROFILE_TYPE_SHARED:
        return loader_known(matcher->loader, KNOWN_CANON);
    default:
        return NULL;
    }
}

/* The two are of different profiles. */
static bool same_types(ProfileTypeList a, ProfileTypeList b) {
    for (uint32_t i = 0; a.count == b.count && i < a.count; i++) {
        const ProfileType *x = a.items[i], *y = b.items[i];
        if (x->kind != y->kind || x->number != y->number || !same_types(x->parts, y->parts) ||
            (x->kind == PROFILE_TYPE_NAMED &&
             (strcmp(x->name, y->name) != 0 || strcmp(x->name_space, y->name_space) != 0)))
            return false;
    }
    return a.count == b.count;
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

static Method *find_method(Matcher *matcher, const ProfileMethod *name) {
    Type *owner = matcher->types[name->owner->index];
    TypeList arguments;
    if (!owner || type_has(owner, TRAIT_OPEN) || !find_types(matcher, name->arguments, &arguments))
        return NULL;
    if (type_is_array(owner) && name->kind >= METHOD_ARRAY_GET && name->kind <= METHOD_ARRAY_ADDRESS)
        return method_of_array(owner, name->kind, 0);
    if (owner->kind != TYPE_NAMED)
        return NULL;
    const MdImage *image = module_metadata(owner->module);
    MD_EACH (token, md_methods(image, owner->token)) {
        if (strcmp(md_get_string(image, token, MD_METHOD_DEF_NAME), name->name) != 0)
            continue;
        Method *method = method_from_definition(owner, token, &matcher->ignored);
        if (method && arguments.count)
            method = method->argument_count == arguments.count
                         ? method_instantiate(method, arguments, &matcher->ignored)
                         : NULL;
        const ProfileMethod *candidate = method ? profile_name_method(&matcher->own_names, method) : NULL;
        if (candidate && same_types(candidate->signature, name->signature) &&
            method_signature(method, &matcher->ignored) &&
            ((method->traits & TRAIT_SHARED) || method_check_constraints(method, &matcher->ignored)))
            return variant_of(method, name->kind);
    }
    return NULL;
}

static bool is_usable(Matcher *matcher, Type *type) {
    return type_load(type, &matcher->ignored) &&
           (type_has(type, TRAIT_OPEN | TRAIT_SHARED) || type_check_constraints(type, &matcher->ignored));
}

/* A name refers only to earlier ones. */
static void find_all(Matcher *matcher, const Profile *profile) {
    matcher->types = ARENA_ARRAY(&matcher->arena, Type *, profile->types.count);
    matcher->methods = ARENA_ARRAY(&matcher->arena, Method *, profile->methods.count);
    ARRAY_EACH (name, &profile->types) {
        Type *type = find_type(matcher, *name);
        matcher->types[(*name)->index] = type && is_usable(matcher, type) ? type : NULL;
    }
    ARRAY_EACH (name, &profile->methods)
        matcher->methods[(*name)->index] = find_method(matcher, *name);
}

static void add_entry(ProfileMatch *match, Method *method, const ProfileEntry *entry) {
    ARRAY_PUSH(&match->arena, &match->methods, (MatchedMethod){method, entry});
    Method *canonical = method_canonical(method);
    Group *group = map_get(&match->by_canonical, POINTER_KEY(canonical));
    if (!group) {
        group = ARENA_NEW(&match->arena, Group);
        group->method = method;
        map_put(&match->by_canonical, POINTER_KEY(canonical), group);
    }
    if (entry->il_hash && entry->il_hash != profile_hash_il(method))
        match->stale++;
    else
        ARRAY_PUSH(&match->arena, &group->entries, entry);
}

void profile_match(Loader *loader, const Profile *profile, ProfileMatch *match) {
    *match = (ProfileMatch){0};
    Matcher matcher = {.loader = loader};
    find_all(&matcher, profile);
    ARRAY_EACH (entry, &profile->entries) {
        Method *method = matcher.methods[(*entry)->method->index];
        ++*(method ? &match->matched : &match->unmatched);
        if (method)
            add_entry(match, method, *entry);
    }
    MAP_EACH (item, &match->by_canonical) {
        Group *group = item->value;
        TallyNames names = {matcher.types, matcher.methods};
        group->counts = tally_entries(&match->arena, group->method, group->entries.items, group->entries.count, names);
    }
    profile_free(&matcher.own_names);
    arena_free(&matcher.arena);
}

void profile_match_free(ProfileMatch *match) {
    map_free(&match->by_canonical);
    arena_free(&match->arena);
}

const MethodCounts *profile_counts(const ProfileMatch *match, Method *method) {
    const Group *group =
        match->methods.count ? map_get(&match->by_canonical, POINTER_KEY(method_canonical(method))) : NULL;
    return group ? &group->counts : NULL;
}
