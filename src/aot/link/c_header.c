/* Declares a library's exports, and the structs and enums that they use, for C11 and C++11. Names come from the
 * user's assembly, so each is first made into an identifier. */
#include "aot/link/exports.h"

#include "metadata/tables.h"
#include "support/map.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct Header {
    Arena arena;
    const char *prefix; /* of types and macros, so that the headers of two libraries do not collide */
    Map type_names;
    Map defined;
    ARRAY(Type *) structs;
    ARRAY(const char *) taken_names;
    Text declarations;
    Text definitions;
} Header;

static const char keywords[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t char8_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int"
    " long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq";
/* Macros of the compiler or of the usual headers. */
static const char macros[] = " NULL EOF errno linux unix stdin stdout stderr";

static bool is_among(const char *words, const char *name) {
    size_t length = strlen(name);
    for (const char *at = words; *at; at += 1 + strcspn(at + 1, " "))
        if (strcspn(at + 1, " ") == length && !strncmp(at + 1, name, length))
            return true;
    return false;
}

static bool is_word_character(char character) {
    return isascii(character) && (isalnum(character) || character == '_');
}

bool c_is_identifier(const char *name) {
    for (const char *at = name; *at; at++)
        if (!is_word_character(*at))
            return false;
    return *name && !isdigit(*name) && !is_among(keywords, name);
}

/* A property's field, <Name>k__BackingField, gives Name. */
static const char *identifier(Header *header, const char *name) {
    bool is_generated = name[0] == '<' && name[1] != '>';
    char *word =
        arena_substring(&header->arena, name + is_generated, is_generated ? strcspn(name + 1, ">") : strlen(name));
    for (char *at = word; *at; at++)
        if (!is_word_character(*at))
            *at = '_';
    if (!*word || isdigit(*word))
        return arena_format(&header->arena, "_%s", word);
    return is_among(keywords, word) || is_among(macros, word) ? arena_format(&header->arena, "%s_", word) : word;
}

static const char *distinct_name(Header *header, const char *const *taken, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(taken[i], name))
            return distinct_name(header, taken, count, arena_format(&header->arena, "%s_", name));
    return name;
}

static const char *global_name(Header *header, const char *prefix, const char *name) {
    name = distinct_name(header, header->taken_names.items, header->taken_names.count,
                         arena_format(&header->arena, "%s_%s", prefix, name));
    ARRAY_PUSH(&header->arena, &header->taken_names, name);
    return name;
}

static const char *primitive_name(const Type *type) {
    static const char *const names[] = {
        [MD_ELEMENT_VOID] = "void",   [MD_ELEMENT_BOOLEAN] = "bool", [MD_ELEMENT_CHAR] = "uint16_t",
        [MD_ELEMENT_I1] = "int8_t",   [MD_ELEMENT_U1] = "uint8_t",   [MD_ELEMENT_I2] = "int16_t",
        [MD_ELEMENT_U2] = "uint16_t", [MD_ELEMENT_I4] = "int32_t",   [MD_ELEMENT_U4] = "uint32_t",
        [MD_ELEMENT_I8] = "int64_t",  [MD_ELEMENT_U8] = "uint64_t",  [MD_ELEMENT_R4] = "float",
        [MD_ELEMENT_R8] = "double",   [MD_ELEMENT_I] = "intptr_t",   [MD_ELEMENT_U] = "uintptr_t",
    };
    return type->element_type < COUNT_OF(names) ? names[type->element_type] : NULL;
}

static const char *short_name(Header *header, const Type *type) {
    if (type->kind != TYPE_NAMED)
        return "Pointer";
    const char *name = md_type_name(module_metadata(type->module), type->token).name;
    name = identifier(header, arena_substring(&header->arena, name, strcspn(name, "`")));
    for (uint32_t i = 0; i < type->argument_count; i++)
        name = arena_format(&header->arena, "%s_%s", name, short_name(header, type->arguments[i]));
    return name;
}

/* Macros, since an enum of C has neither a chosen width nor values beyond an int's. */
static void declare_enum(Header *header, Type *type, const char *name) {
    const char *base = primitive_name(type);
    text_format(&header->declarations, "\ntypedef %s %s;\n", base, name);
    const MdImage *image = module_metadata(type->module);
    MD_EACH (field, md_fields(image, type->token)) {
        uint64_t bits;
        if (!md_constant_bits(image, field, type->value_size, &bits))
            continue;
        const char *member = identifier(header, md_get_string(image, field, MD_FIELD_NAME));
        text_format(&header->declarations,
                    bits <= INT8_MAX ? "#define %s ((%s)%" PRIu64 ")\n" : "#define %s ((%s)0x%" PRIX64 ")\n",
                    global_name(header, name, member), name, bits);
    }
    text_append_char(&header->declarations, '\n');
}

static const char *named_type(Header *header, Type *type) {
    const char *name = map_get(&header->type_names, POINTER_KEY(type));
    if (name)
        return name;
    name = global_name(header, header->prefix, short_name(header, type));
    map_put(&header->type_names, POINTER_KEY(type), (void *)name);
    if (type_has(type, TRAIT_ENUM)) {
        declare_enum(header, type, name);
    } else {
        text_format(&header->declarations, "typedef struct %s %s;\n", name, name);
        ARRAY_PUSH(&header->arena, &header->structs, type);
    }
    return name;
}

/* What a pointer may point to, and C has no word for. A struct's pointers can lead to ever deeper instantiations. */
static bool is_opaque(Type *type) {
    enum { DEEPEST_INSTANTIATION = 6 };
    Error ignored;
    if (type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION_POINTER)
        return false;
    return type->kind != TYPE_NAMED || type->depth > DEEPEST_INSTANTIATION || !type_load(type, &ignored) ||
           type_holds_references(type) || type_holds_byrefs(type);
}

static const char *declare(Header *header, Type *type, const char *declarator);

/* `names` may be NULL. */
static const char *declare_function(Header *header, Type *result, TypeList parameters, const char *const *names,
                                    const char *declarator) {
    const char *list = parameters.count ? "" : "void";
    for (uint32_t i = 0; i < parameters.count; i++)
        list = arena_format(&header->arena, "%s%s%s", list, i ? ", " : "",
                            declare(header, parameters.items[i], names ? names[i] : ""));
    return declare(header, result, arena_format(&header->arena, "%s(%s)", declarator, list));
}

static bool is_callable_from_c(const Type *function_pointer) {
    for (uint32_t i = 0; i < function_pointer->argument_count; i++)
        if (is_opaque(function_pointer->arguments[i]))
            return false;
    return function_pointer->number;
}

/* C builds a declaration from the inside out. */
static const char *declare(Header *header, Type *type, const char *declarator) {
    Arena *arena = &header->arena;
    if (type->kind == TYPE_POINTER && !is_opaque(type_element(type)))
        return declare(header, type_element(type), arena_format(arena, "*%s", declarator));
    if (type->kind == TYPE_FUNCTION_POINTER && is_callable_from_c(type))
        return declare_function(header, type->arguments[0], (TypeList){type->arguments + 1, type->argument_count - 1U},
                                NULL, arena_format(arena, "(*%s)", declarator));
    if (type->kind != TYPE_NAMED)
        return arena_format(arena, "void *%s", declarator);
    const char *name = type_has(type, TRAIT_ENUM) ? NULL : primitive_name(type);
    return arena_format(arena, "%s%s%s", name ? name : named_type(header, type), *declarator ? " " : "", declarator);
}

typedef struct Member {
    const char *declaration;
    uint32_t offset;
    uint32_t size;
    uint32_t alignment;
} Member;

typedef ARRAY(Member) Members;

static void define_struct(Header *header, Type *type);

static Members list_members(Header *header, Type *type) {
    ARRAY(Field *) own = {0};
    FieldList fields = type_fields(type);
    Error ignored;
    for (uint32_t i = 0; i < fields.count; i++)
        if (fields.items[i].storage == FIELD_INSTANCE && field_type(&fields.items[i], &ignored))
            ARRAY_PUSH(&header->arena, &own, &fields.items[i]);
    const char **names = ARENA_ARRAY(&header->arena, const char *, own.count);
    Members members = {0};
    ARRAY_EACH (field, &own) {
        Type *held = (*field)->type;
        const char *name = distinct_name(header, names, members.count, identifier(header, field_name(*field)));
        names[members.count] = name;
        /* An inline array has room for more of its one field, and so has the struct that stands for a fixed buffer. */
        uint32_t size = own.count == 1 && !(*field)->offset ? type->value_size : held->value_size;
        Field *element = type_is_struct(held) ? type_find_field(held, "FixedElementField") : NULL;
        if (element && field_type(element, &ignored))
            held = element->type;
        uint32_t length = size / held->value_size;
        if (length > 1)
            name = arena_format(&header->arena, "%s[%u]", name, length);
        if (type_is_struct(held))
            define_struct(header, held);
        ARRAY_PUSH(&header->arena, &members,
                   (Member){declare(header, held, name), (*field)->offset, length * held->value_size, held->alignment});
    }
    return members;
}

/* Padding is written only where C would not add it, since it can change the registers that a struct travels in. */
static void write_sequence(Text *text, const Members *members, const Type *type) {
    uint32_t end = 0;
    ARRAY_EACH (member, members) {
        if (member->offset != align_up(end, MIN(member->alignment, type->alignment)))
            text_format(text, "    uint8_t padding_at_%u[%u];\n", end, member->offset - end);
        text_format(text, "    %s;\n", member->declaration);
        end = member->offset + member->size;
    }
    if (align_up(end, type->alignment) < type->value_size)
        text_format(text, "    uint8_t padding_at_%u[%u];\n", end, type->value_size - end);
}

static void write_union(Text *text, const Members *members, const Type *type) {
    uint32_t end = 0;
    text_append(text, "    union {\n");
    ARRAY_EACH (member, members) {
        if (member->offset)
            text_format(text, "        struct { uint8_t padding_%td[%u]; %s; };\n", member - members->items,
                        member->offset, member->declaration);
        else
            text_format(text, "        %s;\n", member->declaration);
        end = MAX(end, member->offset + member->size);
    }
    if (align_up(end, type->alignment) < type->value_size)
        text_format(text, "        uint8_t padding_to_size[%u];\n", type->value_size);
    text_append(text, "    };\n");
}

/* After the structs that it holds. */
static void define_struct(Header *header, Type *type) {
    if (!map_mark(&header->defined, type))
        return;
    Members members = list_members(header, type);
    bool is_sequence = true;
    uint32_t end = 0, packing = UINT32_MAX;
    ARRAY_EACH (member, &members) {
        is_sequence &= member->offset >= end;
        end = member->offset + member->size;
        if (member->offset % MIN(member->alignment, type->alignment) || type->value_size % type->alignment)
            packing = 1;
        else if (member->alignment > type->alignment)
            packing = MIN(packing, type->alignment);
    }
    Type packed = *type;
    packed.alignment = (uint8_t)MIN(packing, type->alignment);
    const char *name = named_type(header, type);
    Text *text = &header->definitions;
    text_append_char(text, '\n');
    if (packing != UINT32_MAX)
        text_format(text, "#pragma pack(push, %u)\n", packing);
    text_format(text, "struct %s {\n", name);
    (is_sequence ? write_sequence : write_union)(text, &members, &packed);
    text_format(text, "};\n%s", packing != UINT32_MAX ? "#pragma pack(pop)\n" : "");
    text_format(text, "static_assert(sizeof(%s) == %u, \"the size that the library expects\");\n", name,
                type->value_size);
}

static const char *declare_export(Header *header, const Export *export) {
    Error ignored;
    const Signature *signature = method_signature(export->method, &ignored);
    const MdImage *image = module_metadata(method_module(export->method));
    const char **names = ARENA_ARRAY(&header->arena, const char *, signature->parameters.count);
    for (uint32_t i = 0; i < signature->parameters.count; i++)
        names[i] =
            distinct_name(header, names, i, identifier(header, md_parameter_name(image, export->method->token, i)));
    return declare_function(header, signature->result, signature->parameters, names, export->name);
}

void c_header_write(Text *text, const Exports *exports, const Module *module) {
    Header header = {0};
    header.prefix = identifier(&header, module->name);
    ARRAY_EACH (export, exports)
        ARRAY_PUSH(&header.arena, &header.taken_names, export->name);
    Text functions = {0};
    ARRAY_EACH (export, exports)
        text_format(&functions, "%s;\n", declare_export(&header, export));
    for (uint32_t i = 0; i < header.structs.count; i++)
        define_struct(&header, header.structs.items[i]);

    text_format(text, C_HEADER_MARK " from the assembly %s. Each build replaces it. */\n", header.prefix);
    text_format(text, "#ifndef KILN_EXPORTS_OF_%s\n#define KILN_EXPORTS_OF_%s\n\n", header.prefix, header.prefix);
    text_append(text, "#include <assert.h>\n#include <stdbool.h>\n#include <stdint.h>\n\n"
                      "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    text_format(text, "%s%s%s%s", text_string(&header.declarations), text_string(&header.definitions),
                header.definitions.size ? "\n" : "", text_string(&functions));
    text_append(text, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    text_free(&functions);
    text_free(&header.declarations);
    text_free(&header.definitions);
    map_free(&header.type_names);
    map_free(&header.defined);
    arena_free(&header.arena);
}
