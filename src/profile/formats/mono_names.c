#include "profile/formats/mono_names.h"

#include <string.h>

/* Reading. */

/* Compilers begin the names that they make up with a part in angle brackets, which can hold any punctuation. */
static const char *skip_brackets(const char *next) {
    for (uint32_t depth = 0; *next && (depth || *next == '<'); next++)
        depth += (*next == '<') - (*next == '>');
    return next;
}

/* Reads one of the names between slashes, up to one of `ends`. Only the outermost has a namespace. */
static const ProfileType *read_link(Profile *profile, const char **next, const char *ends, ProfileType type) {
    const char *start = *next, *name = start, *end = skip_brackets(start);
    while (!strchr(ends, *end)) {
        if (*end++ == '.' && !type.parts.count)
            end = skip_brackets(name = end);
    }
    *next = end;
    Text text = {0};
    text_append_bytes(&text, start, name > start ? (size_t)(name - start) - 1 : 0);
    text_append_char(&text, 0);
    size_t name_offset = text.size;
    text_append_bytes(&text, name, (size_t)(end - name));
    type.name_space = text.data;
    type.name = text.data + name_offset;
    const ProfileType *result = profile_add_type(profile, type);
    text_free(&text);
    return result;
}

static const ProfileType *read_chain(Profile *profile, const char *assembly, const char **next, const char *ends) {
    const ProfileType *type = read_link(profile, next, ends, (ProfileType){.assembly = assembly});
    while (type && skip_prefix(next, "/"))
        type = read_link(profile, next, ends, (ProfileType){.assembly = assembly, .parts = {&type, 1}});
    return type;
}

const ProfileType *mono_read_class(Profile *profile, const char *assembly, const char *text) {
    return read_chain(profile, assembly, &text, "/");
}

#define NAME_ENDS "/<>()[,*&"

/* A primitive, or the name of a generic parameter with _REF after it. NULL for anything else. */
static const ProfileType *read_keyword(Profile *profile, const char **next) {
    static const char shared[] = "_REF";
    const char *word = *next;
    size_t length = strcspn(word, "." NAME_ENDS);
    if (word[length] && strchr("./<", word[length]))
        return NULL;
    const ProfileType *type = NULL;
    if (length > strlen(shared) && starts_with(word + length - strlen(shared), shared))
        type = profile_shared_type(profile);
    for (const ProfilePrimitive *primitive = profile_primitives; primitive->name; primitive++)
        if (strlen(primitive->mono_name) == length && !strncmp(word, primitive->mono_name, length))
            type = profile_name_primitive(profile, primitive);
    *next += type ? length : 0;
    return type;
}

static const ProfileType *read_type(Profile *profile, const char **next, uint32_t depth);

static bool read_list(Profile *profile, const char **next, uint32_t depth, const char *end, ProfileTypeArray *out) {
    do {
        skip_prefix(next, " ");
        const ProfileType *type = read_type(profile, next, depth);
        if (!type || out->count == PROFILE_MAX_TYPE_SIZE)
            return false;
        ARRAY_PUSH(NULL, out, type);
    } while (skip_prefix(next, ","));
    return skip_prefix(next, end);
}

static const ProfileType *read_class(Profile *profile, const char **next, uint32_t depth) {
    const ProfileType *type = read_chain(profile, "", next, NAME_ENDS);
    if (!type || !*type->name)
        return NULL;
    if (!skip_prefix(next, "<"))
        return type;
    ProfileTypeArray parts = {0};
    ARRAY_PUSH(NULL, &parts, type);
    type = NULL;
    if (read_list(profile, next, depth + 1, ">", &parts))
        type =
            profile_add_type(profile, (ProfileType){.kind = PROFILE_TYPE_INSTANCE, .parts = profile_type_list(parts)});
    ARRAY_FREE(&parts);
    return type;
}

static const ProfileType *read_suffixes(Profile *profile, const char **next, const ProfileType *type) {
    while (type) {
        if (skip_prefix(next, "*")) {
            type = profile_wrap_type(profile, PROFILE_TYPE_POINTER, type, 0);
        } else if (skip_prefix(next, "&")) {
            type = profile_wrap_type(profile, PROFILE_TYPE_BYREF, type, 0);
        } else if (skip_prefix(next, "[]")) {
            type = profile_wrap_type(profile, PROFILE_TYPE_VECTOR, type, 0);
        } else if (skip_prefix(next, "[")) {
            size_t commas = strspn(*next, ",");
            *next += commas;
            type = skip_prefix(next, "]") ? profile_wrap_type(profile, PROFILE_TYPE_ARRAY, type, (uint32_t)commas + 1)
                                          : NULL;
        } else {
            break;
        }
    }
    return type;
}

static const ProfileType *read_type(Profile *profile, const char **next, uint32_t depth) {
    if (depth > PROFILE_MAX_TYPE_DEPTH)
        return NULL;
    const ProfileType *type = skip_prefix(next, "*()")
                                  ? profile_add_type(profile, (ProfileType){.kind = PROFILE_TYPE_FUNCTION_POINTER})
                                  : read_keyword(profile, next);
    return read_suffixes(profile, next, type ? type : read_class(profile, next, depth));
}

bool mono_read_signature(Profile *profile, const char *text, ProfileTypeArray *out) {
    const ProfileType *result = read_type(profile, &text, 0);
    ARRAY_PUSH(NULL, out, result);
    return result && skip_prefix(&text, "(") && (skip_prefix(&text, ")") || read_list(profile, &text, 0, ")", out)) &&
           !*text;
}

/* Writing. */

bool mono_argument_is_object(const ProfileType *type) {
    return type->kind == PROFILE_TYPE_SHARED || type->kind == PROFILE_TYPE_VECTOR || type->kind == PROFILE_TYPE_ARRAY;
}

/* `method` is NULL inside one of its arguments. */
static void write_type(Text *out, const ProfileType *type, const ProfileMethod *method, bool is_argument);

static void write_parameter(Text *out, const ProfileType *parameter, const ProfileMethod *method) {
    const ProfileType *argument = method ? profile_argument(method, parameter) : NULL;
    if (argument)
        write_type(out, argument, NULL, true);
    else
        text_append(out, "T_REF");
}

static void write_type(Text *out, const ProfileType *type, const ProfileMethod *method, bool is_argument) {
    if (is_argument && mono_argument_is_object(type)) {
        text_append(out, "object");
        return;
    }
    switch (type->kind) {
    case PROFILE_TYPE_NAMED:
        if (profile_as_primitive(type))
            text_append(out, profile_as_primitive(type)->mono_name);
        else
            profile_write_type_name(out, type);
        break;
    case PROFILE_TYPE_INSTANCE:
        for (uint32_t i = 0; i < type->parts.count; i++) {
            text_append(out, i > 1 ? ", " : i ? "<" : "");
            write_type(out, type->parts.items[i], method, i && !method);
        }
        text_append_char(out, '>');
        break;
    case PROFILE_TYPE_VECTOR:
    case PROFILE_TYPE_ARRAY:
        write_type(out, type->parts.items[0], method, false);
        text_append_char(out, '[');
        for (uint32_t i = 1; i < type->number; i++)
            text_append_char(out, ',');
        text_append_char(out, ']');
        break;
    case PROFILE_TYPE_POINTER:
    case PROFILE_TYPE_BYREF:
        write_type(out, type->parts.items[0], method, false);
        text_append_char(out, type->kind == PROFILE_TYPE_POINTER ? '*' : '&');
        break;
    case PROFILE_TYPE_FUNCTION_POINTER:
        text_append(out, "*()");
        break;
    default:
        write_parameter(out, type, method);
    }
}

void mono_write_signature(Text *out, const ProfileMethod *method) {
    for (uint32_t i = 0; i < method->signature.count; i++) {
        text_append(out, i > 1 ? "," : "");
        write_type(out, method->signature.items[i], method, false);
        text_append(out, i ? "" : "(");
    }
    text_append_char(out, ')');
}
