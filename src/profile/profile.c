/* Unique names, and how they read. */
#include "profile/profile.h"

#include "metadata/signature.h"
#include "support/hash.h"

#include <string.h>

void profile_free(Profile *profile) {
    map_free(&profile->strings);
    map_free(&profile->unique_types);
    map_free(&profile->unique_methods);
    arena_free(&profile->arena);
    *profile = (Profile){0};
}

static bool is_string(const void *value, const void *wanted) {
    return strcmp(value, wanted) == 0;
}

/* NULL when it is too long. */
static const char *add_string(Profile *profile, const char *string) {
    string = string ? string : "";
    size_t length = strnlen(string, PROFILE_MAX_NAME_LENGTH + 1);
    if (length > PROFILE_MAX_NAME_LENGTH)
        return NULL;
    uint64_t hash = hash_bytes(string, length);
    char *unique = map_find(&profile->strings, hash, is_string, string);
    if (!unique)
        map_add(&profile->strings, hash, unique = arena_string(&profile->arena, string));
    return unique;
}

typedef struct Measure {
    uint64_t hash;
    uint32_t depth;
    uint32_t size;
} Measure;

static bool measure_list(Measure *measure, ProfileTypeList list) {
    for (uint32_t i = 0; i < list.count; i++) {
        const ProfileType *type = list.items[i];
        if (!type || (measure->size += type->size) >= PROFILE_MAX_TYPE_SIZE)
            return false;
        measure->hash = hash_combine(measure->hash, type->index);
        measure->depth = MAX(measure->depth, type->depth);
    }
    return true;
}

static bool lists_equal(ProfileTypeList a, ProfileTypeList b) {
    return a.count == b.count && (!a.count || memcmp(a.items, b.items, a.count * sizeof(ProfileType *)) == 0);
}

static ProfileTypeList copy_list(Profile *profile, ProfileTypeList list) {
    list.items = list.count ? arena_copy(&profile->arena, list.items, list.count * sizeof(ProfileType *)) : NULL;
    return list;
}

static bool is_well_formed(const ProfileType *type) {
    uint32_t count = type->parts.count;
    bool starts_with_name = count && type->parts.items[0]->kind == PROFILE_TYPE_NAMED;
    switch (type->kind) {
    case PROFILE_TYPE_NAMED:
        return !type->number && (!count || (count == 1 && starts_with_name));
    case PROFILE_TYPE_INSTANCE:
        return !type->number && count > 1 && starts_with_name;
    case PROFILE_TYPE_VECTOR:
    case PROFILE_TYPE_POINTER:
    case PROFILE_TYPE_BYREF:
        return !type->number && count == 1;
    case PROFILE_TYPE_ARRAY:
        return type->number && type->number <= MD_MAX_ARRAY_RANK && count == 1;
    case PROFILE_TYPE_FUNCTION_POINTER:
        return type->number <= 1;
    case PROFILE_TYPE_PARAMETER:
    case PROFILE_TYPE_METHOD_PARAMETER:
        return type->number <= UINT16_MAX && !count;
    case PROFILE_TYPE_SHARED:
        return !type->number && !count;
    default:
        return false;
    }
}

static bool is_type(const void *value, const void *wanted) {
    const ProfileType *a = value, *b = wanted;
    return a->kind == b->kind && a->number == b->number && a->assembly == b->assembly &&
           a->name_space == b->name_space && a->name == b->name && lists_equal(a->parts, b->parts);
}

const ProfileType *profile_add_type(Profile *profile, ProfileType wanted) {
    Measure measure = {.hash = (uint64_t)wanted.kind << 32 | wanted.number};
    if (!measure_list(&measure, wanted.parts) || measure.depth >= PROFILE_MAX_TYPE_DEPTH || !is_well_formed(&wanted))
        return NULL;
    const char **strings[] = {&wanted.assembly, &wanted.name_space, &wanted.name};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        *strings[i] = add_string(profile, wanted.kind == PROFILE_TYPE_NAMED ? *strings[i] : "");
        if (!*strings[i])
            return NULL;
        measure.hash = hash_combine(measure.hash, POINTER_KEY(*strings[i]));
    }
    ProfileType *type = map_find(&profile->unique_types, measure.hash, is_type, &wanted);
    if (!type) {
        type = arena_copy(&profile->arena, &wanted, sizeof wanted);
        type->parts = copy_list(profile, wanted.parts);
        type->index = profile->types.count;
        type->depth = (uint16_t)(measure.depth + 1);
        type->size = (uint16_t)(measure.size + 1);
        map_add(&profile->unique_types, measure.hash, type);
        ARRAY_PUSH(&profile->arena, &profile->types, type);
    }
    type->is_value_type |= wanted.is_value_type;
    return type;
}

static bool is_method(const void *value, const void *wanted) {
    const ProfileMethod *a = value, *b = wanted;
    return a->owner == b->owner && a->name == b->name && a->kind == b->kind &&
           lists_equal(a->signature, b->signature) && lists_equal(a->arguments, b->arguments);
}

const ProfileMethod *profile_add_method(Profile *profile, ProfileMethod wanted) {
    wanted.name = add_string(profile, wanted.name);
    Measure measure = {.hash = hash_combine(POINTER_KEY(wanted.name), wanted.kind)};
    if (!wanted.name || wanted.kind == METHOD_DYNAMIC || !measure_list(&measure, (ProfileTypeList){&wanted.owner, 1}) ||
        !measure_list(&measure, wanted.signature) || !measure_list(&measure, wanted.arguments))
        return NULL;
    ProfileMethod *method = map_find(&profile->unique_methods, measure.hash, is_method, &wanted);
    if (!method) {
        method = arena_copy(&profile->arena, &wanted, sizeof wanted);
        method->signature = copy_list(profile, wanted.signature);
        method->arguments = copy_list(profile, wanted.arguments);
        method->index = profile->methods.count;
        method->entry = NULL;
        map_add(&profile->unique_methods, measure.hash, method);
        ARRAY_PUSH(&profile->arena, &profile->methods, method);
    }
    method->is_static |= wanted.is_static;
    return method;
}

ProfileEntry *profile_add_entry(Profile *profile, const ProfileMethod *method) {
    if (!method->entry) {
        ProfileEntry *entry = ((ProfileMethod *)method)->entry = ARENA_NEW(&profile->arena, ProfileEntry);
        entry->method = method;
        ARRAY_PUSH(&profile->arena, &profile->entries, entry);
    }
    return method->entry;
}

const ProfileType *profile_argument(const ProfileMethod *method, const ProfileType *parameter) {
    ProfileTypeList arguments = {0};
    if (parameter->kind == PROFILE_TYPE_PARAMETER)
        arguments = profile_type_arguments(method->owner);
    else if (parameter->kind == PROFILE_TYPE_METHOD_PARAMETER)
        arguments = method->arguments;
    return parameter->number < arguments.count ? arguments.items[parameter->number] : NULL;
}

static void write_list(Text *text, ProfileTypeList list, uint32_t first, const char brackets[2]) {
    text_append_char(text, brackets[0]);
    for (uint32_t i = first; i < list.count; i++) {
        text_append(text, i > first ? ", " : "");
        profile_write_type_name(text, list.items[i]);
    }
    text_append_char(text, brackets[1]);
}

void profile_write_type_name(Text *text, const ProfileType *type) {
    static const char *const suffixes[PROFILE_TYPE_KIND_COUNT] = {[PROFILE_TYPE_VECTOR] = "[]",
                                                                  [PROFILE_TYPE_POINTER] = "*",
                                                                  [PROFILE_TYPE_BYREF] = "&",
                                                                  [PROFILE_TYPE_SHARED] = "__Canon"};
    if (type->parts.count)
        profile_write_type_name(text, type->parts.items[0]);
    switch (type->kind) {
    case PROFILE_TYPE_NAMED:
        text_format(text, "%s%s%s%s", type->parts.count ? "/" : "", type->name_space, *type->name_space ? "." : "",
                    type->name);
        break;
    case PROFILE_TYPE_INSTANCE:
        write_list(text, type->parts, 1, "<>");
        break;
    case PROFILE_TYPE_ARRAY:
        text_append(text, type->number == 1 ? "[*" : "[");
        memset(text_extend(text, type->number - 1), ',', type->number - 1);
        text_append_char(text, ']');
        break;
    case PROFILE_TYPE_FUNCTION_POINTER:
        text_append_char(text, '*');
        write_list(text, type->parts, 1, "()");
        break;
    case PROFILE_TYPE_PARAMETER:
    case PROFILE_TYPE_METHOD_PARAMETER:
        text_format(text, "%s%u", type->kind == PROFILE_TYPE_PARAMETER ? "!" : "!!", type->number);
        break;
    default:
        text_append(text, suffixes[type->kind]);
    }
}

void profile_write_method_name(Text *text, const ProfileMethod *method) {
    if (method->signature.count) {
        profile_write_type_name(text, method->signature.items[0]);
        text_append_char(text, ' ');
    }
    profile_write_type_name(text, method->owner);
    text_format(text, "::%s", method->name);
    if (method->arguments.count)
        write_list(text, method->arguments, 0, "<>");
    write_list(text, method->signature, 1, "()");
}
