#include "profile/formats/mibc.h"

#include "ir/il/opcodes.h"
#include "metadata/builder.h"
#include "metadata/save.h"
#include "metadata/writer.h"
#include "profile/instrumentation.h"
#include "profile/metadata_names.h"
#include "support/unicode.h"

#include <string.h>

/* As many as Microsoft's JIT samples at a site. */
enum { SLOTS = 32, UNKNOWN_TARGET = 1 };
enum { PUBLIC_METHOD = 0x6, SHA1 = 0x8004 };

typedef struct Writer {
    MdImage *image;
    Map tokens; /* by the address of a name */
    uint32_t group_count;
    Text dictionary;
    Text group;      /* the IL of the group that is being written */
    Text assemblies; /* that it needs */
} Writer;

/* Names. */

static MdToken known_token(const Writer *writer, const void *name) {
    return (MdToken)(uintptr_t)map_get(&writer->tokens, POINTER_KEY(name));
}

static MdToken remember(Writer *writer, const void *name, MdToken token) {
    map_put(&writer->tokens, POINTER_KEY(name), (void *)(uintptr_t)token);
    return token;
}

/* Frees `blob`. */
static uint32_t add_blob(Writer *writer, Text *blob) {
    uint32_t index = md_add_blob(writer->image, text_bytes(blob));
    text_free(blob);
    return index;
}

static MdToken type_token(Writer *writer, const ProfileType *type);

static MdToken add_type_reference(Writer *writer, const ProfileType *type) {
    MdImage *image = writer->image;
    MdToken scope = type->parts.count
                        ? type_token(writer, type->parts.items[0])
                        : md_add_unique_row(image, MD_TABLE_ASSEMBLY_REF,
                                            MD_ROW([MD_ASSEMBLY_REF_NAME] = md_add_string(image, type->assembly)));
    return md_add_row(image, MD_TABLE_TYPE_REF,
                      MD_ROW([MD_TYPE_REF_SCOPE] = scope, [MD_TYPE_REF_NAME] = md_add_string(image, type->name),
                             [MD_TYPE_REF_NAMESPACE] = md_add_string(image, type->name_space)));
}

static void write_type(Writer *writer, Text *blob, const ProfileType *type);

static void write_types(Writer *writer, Text *blob, ProfileTypeList types) {
    for (uint32_t i = 0; i < types.count; i++)
        write_type(writer, blob, types.items[i]);
}

static void write_type(Writer *writer, Text *blob, const ProfileType *type) {
    static const char elements[PROFILE_TYPE_KIND_COUNT] = {
        [PROFILE_TYPE_INSTANCE] = MD_ELEMENT_GENERICINST, [PROFILE_TYPE_VECTOR] = MD_ELEMENT_SZARRAY,
        [PROFILE_TYPE_ARRAY] = MD_ELEMENT_ARRAY,          [PROFILE_TYPE_POINTER] = MD_ELEMENT_PTR,
        [PROFILE_TYPE_BYREF] = MD_ELEMENT_BYREF,          [PROFILE_TYPE_FUNCTION_POINTER] = MD_ELEMENT_FNPTR,
        [PROFILE_TYPE_PARAMETER] = MD_ELEMENT_VAR,        [PROFILE_TYPE_METHOD_PARAMETER] = MD_ELEMENT_MVAR};
    if (profile_as_primitive(type)) {
        text_append_char(blob, (char)profile_as_primitive(type)->element);
        return;
    }
    if (!elements[type->kind]) {
        text_append_char(blob, type->is_value_type ? MD_ELEMENT_VALUETYPE : MD_ELEMENT_CLASS);
        md_write_type_token(blob, type_token(writer, type));
        return;
    }
    text_append_char(blob, elements[type->kind]);
    switch (type->kind) {
    case PROFILE_TYPE_INSTANCE:
        write_type(writer, blob, profile_definition(type));
        md_write_compressed(blob, type->parts.count - 1);
        write_types(writer, blob, profile_type_arguments(type));
        break;
    case PROFILE_TYPE_ARRAY:
        write_types(writer, blob, type->parts);
        md_write_compressed(blob, type->number);
        text_extend(blob, 2); /* no sizes and no bounds */
        break;
    case PROFILE_TYPE_FUNCTION_POINTER:
        text_append_char(blob, type->number ? MD_SIGNATURE_UNMANAGED : MD_SIGNATURE_DEFAULT);
        md_write_compressed(blob, MAX(type->parts.count, 1) - 1);
        write_types(writer, blob, type->parts);
        if (!type->parts.count)
            text_append_char(blob, MD_ELEMENT_VOID);
        break;
    case PROFILE_TYPE_PARAMETER:
    case PROFILE_TYPE_METHOD_PARAMETER:
        md_write_compressed(blob, type->number);
        break;
    default:
        write_types(writer, blob, type->parts);
    }
}

static MdToken type_token(Writer *writer, const ProfileType *type) {
    static const ProfileType canon = {.assembly = "System.Private.Canon", .name_space = "System", .name = "__Canon"};
    if (known_token(writer, type))
        return known_token(writer, type);
    if (type->kind == PROFILE_TYPE_NAMED || type->kind == PROFILE_TYPE_SHARED)
        return remember(writer, type, add_type_reference(writer, type->kind == PROFILE_TYPE_NAMED ? type : &canon));
    Text blob = {0};
    write_type(writer, &blob, type);
    uint32_t signature = add_blob(writer, &blob);
    return remember(writer, type,
                    md_add_row(writer->image, MD_TABLE_TYPE_SPEC, MD_ROW([MD_TYPE_SPEC_SIGNATURE] = signature)));
}

static MdToken add_member_reference(Writer *writer, const ProfileMethod *method) {
    Text blob = {0};
    text_append_char(&blob, (char)((method->is_static ? 0 : MD_SIGNATURE_HAS_THIS) |
                                   (method->arguments.count ? MD_SIGNATURE_GENERIC : 0)));
    if (method->arguments.count)
        md_write_compressed(&blob, method->arguments.count);
    md_write_compressed(&blob, method->signature.count - 1);
    write_types(writer, &blob, method->signature);
    uint32_t signature = add_blob(writer, &blob);
    MdToken owner = type_token(writer, method->owner);
    return md_add_unique_row(writer->image, MD_TABLE_MEMBER_REF,
                             MD_ROW([MD_MEMBER_REF_CLASS] = owner, [MD_MEMBER_REF_SIGNATURE] = signature,
                                    [MD_MEMBER_REF_NAME] = md_add_string(writer->image, method->name)));
}

static bool can_name(const ProfileMethod *method) {
    return method->kind == METHOD_DECLARED && method->signature.count;
}

static MdToken method_token(Writer *writer, const ProfileMethod *method) {
    if (known_token(writer, method))
        return known_token(writer, method);
    MdToken token = add_member_reference(writer, method);
    if (method->arguments.count) {
        Text blob = {0};
        text_append_char(&blob, MD_SIGNATURE_INSTANTIATION);
        md_write_compressed(&blob, method->arguments.count);
        write_types(writer, &blob, method->arguments);
        uint32_t arguments = add_blob(writer, &blob);
        token = md_add_row(writer->image, MD_TABLE_METHOD_SPEC,
                           MD_ROW([MD_METHOD_SPEC_METHOD] = token, [MD_METHOD_SPEC_INSTANTIATION] = arguments));
    }
    return remember(writer, method, token);
}

/* Instructions. */

static void emit(Text *il, uint8_t opcode, uint64_t operand) {
    text_append_char(il, (char)opcode);
    md_write_u32(il, (uint32_t)operand);
    if (opcode == OPCODE_LDC_I8 || opcode == OPCODE_LDC_R8)
        md_write_u32(il, (uint32_t)(operand >> 32));
}

static void emit_string(Writer *writer, Text *il, const char *string) {
    uint16_t *utf16 = memory_allocate(sizeof *utf16 * (strlen(string) + 1));
    size_t length = utf8_to_utf16(string, strlen(string), utf16);
    emit(il, OPCODE_LDSTR, md_add_user_string(writer->image, (Bytes){(const uint8_t *)utf16, sizeof *utf16 * length}));
    free(utf16);
}

static void emit_record(Text *il, uint32_t offset, uint32_t kind, uint32_t count, uint32_t other) {
    const uint32_t fields[] = {RECORD_WHOLE_MASK, offset, kind, count, other};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        emit(il, OPCODE_LDC_I4, fields[i]);
}

static void emit_count(Text *il, uint32_t offset, RecordMeaning meaning, uint32_t other, uint64_t count) {
    emit_record(il, offset, meaning | FORM_INT64, 1, other);
    emit(il, OPCODE_LDC_I8, MIN(count, INT64_MAX));
}

/* Counts. */

static void emit_target(Writer *writer, const ProfileTarget *target, RecordForm form) {
    if (form == FORM_TYPE && target->type)
        emit(&writer->group, OPCODE_LDTOKEN, type_token(writer, target->type));
    else if (form == FORM_METHOD && target->method && can_name(target->method))
        emit(&writer->group, OPCODE_LDTOKEN, method_token(writer, target->method));
    else
        emit(&writer->group, OPCODE_LDC_I4, UNKNOWN_TARGET);
}

/* Each target fills its share of the slots. */
static void emit_site(Writer *writer, const ProfileTarget *first, const ProfileTarget *end) {
    uint64_t calls = 0;
    RecordForm form = FORM_METHOD;
    for (const ProfileTarget *target = first; target < end; target++) {
        calls = profile_sum(calls, target->count);
        form = target->type ? FORM_TYPE : form;
    }
    if (!calls)
        return;
    uint32_t slots = (uint32_t)MIN(calls, SLOTS), filled = 0;
    emit_count(&writer->group, first->offset, MEANING_CALLS, 0, calls);
    emit_record(&writer->group, first->offset, MEANING_TARGETS | form, slots, 0);
    for (uint64_t sum = 0; first < end; first++) {
        sum = profile_sum(sum, first->count);
        for (; filled < (uint32_t)((double)sum / (double)calls * slots + 0.5); filled++)
            emit_target(writer, first, form);
    }
}

/* Microsoft's JIT wants just the edges that lie outside its own spanning tree. So kiln's, which are all that ran, are
 * left out, and its blocks serve. */
static void emit_records(Writer *writer, const ProfileEntry *entry) {
    Text *il = &writer->group;
    emit_string(writer, il, MIBC_RECORDS);
    ARRAY_EACH (block, &entry->blocks)
        emit_count(il, block->offset, MEANING_BLOCK, 0, block->count);
    for (uint32_t i = 0; entry->edges_are_sparse && i < entry->edges.count; i++)
        emit_count(il, entry->edges.items[i].from, MEANING_EDGE, entry->edges.items[i].to, entry->edges.items[i].count);
    const ProfileTarget *targets = entry->targets.items;
    for (uint32_t first = 0, end = 0; first < entry->targets.count; first = end) {
        while (end < entry->targets.count && targets[end].offset == targets[first].offset)
            end++;
        emit_site(writer, targets + first, targets + end);
    }
    emit_string(writer, il, MIBC_RECORDS_END);
}

static void emit_callees(Writer *writer, const ProfileEntry *entry) {
    uint32_t count = 0;
    ARRAY_EACH (callee, &entry->callees)
        count += can_name(callee->method);
    if (!count)
        return;
    emit_string(writer, &writer->group, MIBC_CALLEES);
    emit(&writer->group, OPCODE_LDC_I4, count);
    ARRAY_EACH (callee, &entry->callees) {
        if (!can_name(callee->method))
            continue;
        emit(&writer->group, OPCODE_LDTOKEN, method_token(writer, callee->method));
        emit(&writer->group, OPCODE_LDC_I4, MIN(callee->samples, INT32_MAX));
    }
}

static void emit_entry(Writer *writer, const ProfileEntry *entry) {
    emit(&writer->group, OPCODE_LDTOKEN, method_token(writer, entry->method));
    if (entry->samples) {
        uint64_t bits;
        memcpy(&bits, &(double){(double)entry->samples}, sizeof bits);
        emit_string(writer, &writer->group, MIBC_SAMPLES);
        emit(&writer->group, OPCODE_LDC_R8, bits);
    }
    emit_callees(writer, entry);
    if (entry->blocks.count || entry->targets.count || (entry->edges_are_sparse && entry->edges.count))
        emit_records(writer, entry);
    text_append_char(&writer->group, OPCODE_POP);
}

/* Groups. */

/* Empties `il`. */
static MdToken add_global_method(Writer *writer, const char *name, Text *il) {
    static const uint8_t signature[] = {MD_SIGNATURE_DEFAULT, 0, MD_ELEMENT_VOID};
    MdImage *image = writer->image;
    uint32_t body = md_add_body(image, &(MdBody){.il = text_bytes(il), .max_stack = 8});
    text_free(il);
    return md_add_member(image, MD_GLOBAL_TYPE, MD_TABLE_METHOD_DEF,
                         MD_ROW([MD_METHOD_DEF_RVA] = body, [MD_METHOD_DEF_FLAGS] = PUBLIC_METHOD | MD_METHOD_STATIC,
                                [MD_METHOD_DEF_NAME] = md_add_string(image, name),
                                [MD_METHOD_DEF_SIGNATURE] = md_add_blob(image, (Bytes){signature, sizeof signature})));
}

static void end_group(Writer *writer) {
    if (!writer->group.size)
        return;
    Text name = {0};
    text_format(&name, "Assemblies_%u", ++writer->group_count);
    emit_string(writer, &writer->dictionary, text_string(&writer->assemblies));
    emit(&writer->dictionary, OPCODE_LDTOKEN, add_global_method(writer, text_string(&name), &writer->group));
    text_append_char(&writer->dictionary, OPCODE_POP);
    text_free(&name);
}

static void list_assemblies(Text *list, ProfileTypeList types) {
    for (uint32_t i = 0; i < types.count; i++) {
        const char *assembly = types.items[i]->assembly, *next = text_string(list);
        size_t length = strlen(assembly);
        while (*next && (strncmp(next, assembly, length) != 0 || next[length] != ';'))
            next = strchr(next, ';') + 1;
        if (length && !*next)
            text_format(list, "%s;", assembly);
        list_assemblies(list, types.items[i]->parts);
    }
}

/* A group is a run of entries that need the same assemblies, so that their order survives. */
static void choose_group(Writer *writer, const ProfileMethod *method) {
    Text assemblies = {0};
    const ProfileType *owner = method->owner;
    list_assemblies(&assemblies, (ProfileTypeList){&owner, 1});
    list_assemblies(&assemblies, method->arguments);
    if (strcmp(text_string(&assemblies), text_string(&writer->assemblies)) != 0)
        end_group(writer);
    text_free(&writer->assemblies);
    writer->assemblies = assemblies;
}

static void add_configuration(Writer *writer) {
    Text il = {0};
    emit_string(writer, &il, MIBC_VERSION);
    emit_string(writer, &il, "1.0");
    text_append_bytes(&il, (const uint8_t[]){OPCODE_POP, OPCODE_POP, OPCODE_RET}, 3);
    add_global_method(writer, MIBC_CONFIGURATION, &il);
}

uint32_t profile_write_mibc(Profile *profile, const char *name, Text *out) {
    profile_normalize(profile);
    Writer writer = {.image = md_create(&(MdAssemblyName){.name = name, .culture = ""}, SHA1, name, (MdGuid){0})};
    add_configuration(&writer);
    uint32_t left_out = 0;
    ARRAY_EACH (entry, &profile->entries) {
        if (can_name((*entry)->method)) {
            choose_group(&writer, (*entry)->method);
            emit_entry(&writer, *entry);
        } else {
            left_out++;
        }
    }
    end_group(&writer);
    if (!writer.dictionary.size) /* A body cannot be empty. */
        text_append_char(&writer.dictionary, OPCODE_RET);
    add_global_method(&writer, MIBC_DICTIONARY, &writer.dictionary);
    md_save(writer.image, out);
    md_close(writer.image);
    map_free(&writer.tokens);
    text_free(&writer.assemblies);
    return left_out;
}
