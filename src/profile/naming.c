#include "profile/naming.h"

#include "ir/il/decode.h"
#include "metadata/body.h"
#include "metadata/tables.h"
#include "metadata/writer.h"
#include "profile/metadata_names.h"
#include "support/hash.h"

#include <string.h>

/* A type is a graph, which can be exponentially larger when it is written out, so the walk has a budget. */
typedef struct Walk {
    Profile *profile;
    uint32_t size;
} Walk;

static const ProfileType *name_type(Walk *walk, const Type *type);

static bool name_types(Walk *walk, Type *const *types, uint32_t count, ProfileTypeArray *out) {
    for (uint32_t i = 0; i < count; i++) {
        const ProfileType *name = name_type(walk, types[i]);
        if (!name)
            return false;
        ARRAY_PUSH(NULL, out, name);
    }
    return true;
}

static const ProfileType *name_type(Walk *walk, const Type *type) {
    static const ProfileTypeKind kinds[] = {
        [TYPE_NAMED] = PROFILE_TYPE_INSTANCE, [TYPE_VECTOR] = PROFILE_TYPE_VECTOR,
        [TYPE_ARRAY] = PROFILE_TYPE_ARRAY,    [TYPE_POINTER] = PROFILE_TYPE_POINTER,
        [TYPE_BYREF] = PROFILE_TYPE_BYREF,    [TYPE_FUNCTION_POINTER] = PROFILE_TYPE_FUNCTION_POINTER,
    };
    if (type_has(type, TRAIT_OPEN) || type->module->is_dynamic || type->depth > PROFILE_MAX_TYPE_DEPTH ||
        ++walk->size > PROFILE_MAX_TYPE_SIZE)
        return NULL;
    if (type->kind == TYPE_PLACEHOLDER)
        return profile_shared_type(walk->profile);
    ProfileTypeArray parts = {0};
    if (type->kind == TYPE_NAMED) {
        const ProfileType *definition = profile_name_type_token(walk->profile, module_metadata(type->module),
                                                                type->token, type_has(type, TRAIT_VALUE_TYPE));
        if (!type->argument_count)
            return definition;
        ARRAY_PUSH(NULL, &parts, definition);
    }
    const ProfileType *name = NULL;
    bool has_number = type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION_POINTER;
    if (name_types(walk, type->arguments, type->argument_count, &parts))
        name = profile_add_type(walk->profile, (ProfileType){.kind = kinds[type->kind],
                                                             .number = has_number ? type->number : 0,
                                                             .parts = profile_type_list(parts)});
    ARRAY_FREE(&parts);
    return name;
}

const ProfileType *profile_name_type(Profile *profile, const Type *type) {
    return name_type(&(Walk){.profile = profile}, type);
}

static bool name_signature(Profile *profile, const Method *method, ProfileTypeArray *out) {
    const MdImage *image = module_metadata(method_module(method));
    if (md_token_table(method->token) == MD_TABLE_METHOD_DEF)
        return profile_name_signature(profile, image, md_get_blob(image, method->token, MD_METHOD_DEF_SIGNATURE), out);
    /* Of the methods that have no row, only an array's constructors need telling apart. */
    for (uint32_t i = 0; method->kind == METHOD_ARRAY_CONSTRUCTOR && i <= method->token; i++)
        ARRAY_PUSH(NULL, out, profile_name_primitive(profile, profile_primitive(i ? MD_ELEMENT_I4 : MD_ELEMENT_VOID)));
    return true;
}

const ProfileMethod *profile_name_method(Profile *profile, const Method *method) {
    Walk walk = {.profile = profile};
    const ProfileType *owner = method->kind == METHOD_DYNAMIC ? NULL : name_type(&walk, method->owner);
    ProfileTypeArray signature = {0}, arguments = {0};
    const ProfileMethod *name = NULL;
    if (owner && name_types(&walk, method->arguments, method->argument_count, &arguments) &&
        name_signature(profile, method, &signature))
        name = profile_add_method(profile, (ProfileMethod){.owner = owner,
                                                           .name = method_name(method),
                                                           .kind = method->kind,
                                                           .signature = profile_type_list(signature),
                                                           .arguments = profile_type_list(arguments),
                                                           .is_static = method_is_static(method)});
    ARRAY_FREE(&signature);
    ARRAY_FREE(&arguments);
    return name;
}

/* Stored profiles hold the hash, so what goes into it never changes; docs/profile-format.md says what does. */

static const char *simple_name(const MdImage *image, MdToken token) {
    if (md_token_table(token) == MD_TABLE_METHOD_SPEC)
        token = md_get(image, token, MD_METHOD_SPEC_METHOD);
    switch (md_token_table(token)) {
    case MD_TABLE_METHOD_DEF:
        return md_get_string(image, token, MD_METHOD_DEF_NAME);
    case MD_TABLE_FIELD:
        return md_get_string(image, token, MD_FIELD_NAME);
    case MD_TABLE_MEMBER_REF:
        return md_get_string(image, token, MD_MEMBER_REF_NAME);
    default:
        return md_type_name(image, token).name;
    }
}

/* Compilers number the names that they make up, so an edit elsewhere changes those. */
static void append_meaning(Text *text, const MdImage *image, MdToken token) {
    const char *name = simple_name(image, token);
    if (md_token_table(token) == MD_TABLE_USER_STRING)
        md_write_bytes(text, md_user_string(image, token));
    else if (!strpbrk(name, "<@"))
        text_append(text, name);
    text_append_char(text, 0);
}

/* `text` starts with a copy of the IL. */
static void replace_token(Text *text, const MdImage *image, size_t offset) {
    MdToken token;
    memcpy(&token, text->data + offset, sizeof token);
    memset(text->data + offset, 0, sizeof token);
    append_meaning(text, image, token);
}

static void replace_tokens(Text *text, const MdImage *image, Bytes il) {
    static const uint8_t constrained[] = {0xFE, 0x16};
    IlInstruction instruction;
    Error invalid;
    for (uint32_t at = 0; at < il.size && il_decode(il, at, &instruction, &invalid); at = instruction.next) {
        if (instruction.prefixes & IL_CONSTRAINED) {
            const uint8_t *prefix = memmem(il.data + at, instruction.next - at, constrained, sizeof constrained);
            replace_token(text, image, (size_t)(prefix - il.data) + sizeof constrained);
        }
        if (instruction.opcode->operand == IL_OPERAND_UINT32 && instruction.action != IL_FLOAT32)
            replace_token(text, image, instruction.next - sizeof(MdToken));
    }
}

uint64_t profile_hash_il(const Method *method) {
    const MdImage *image = module_metadata(method_module(method));
    MdBody body;
    Error missing;
    if (method->kind != METHOD_DECLARED || !md_method_body(image, method->token, &body, &missing))
        return 0;
    Text text = {0};
    md_write_bytes(&text, body.il);
    replace_tokens(&text, image, body.il);
    for (uint32_t i = 0; i < body.clause_count; i++) {
        MdClause clause = md_body_clause(&body, i);
        const uint32_t fields[] = {clause.kind, clause.try_offset, clause.try_length, clause.handler_offset,
                                   clause.handler_length};
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            md_write_u32(&text, fields[field]);
    }
    uint64_t hash = hash_bytes(text_string(&text), text.size);
    text_free(&text);
    return hash ? hash : 1;
}
