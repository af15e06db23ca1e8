/* Custom attributes: which stay, what their arguments name, and those that are addressed to the trimmer. */
#include "metadata/signature.h"
#include "trim/internal.h"

#include <string.h>

#define COMPILER_SERVICES "System.Runtime.CompilerServices"

enum { MOST_ARGUMENTS = 4 };

/* The leading arguments of an attribute's constructor. */
typedef struct Arguments {
    Bytes texts[MOST_ARGUMENTS]; /* strings, and the names of types */
    uint32_t numbers[MOST_ARGUMENTS];
    uint32_t count;
} Arguments;

typedef struct ArgumentReader {
    Trimmer *trimmer;
    Module *module;
    MdReader reader;
    uint32_t demand; /* on the types that the current argument names */
    Arguments arguments;
} ArgumentReader;

uint32_t annotation_of(Item item) {
    if (!item.module)
        return 0;
    MdToken attribute =
        md_find_attribute(item_image(item), item.token, CODE_ANALYSIS, "DynamicallyAccessedMembersAttribute");
    MdReader reader = md_attribute_arguments(item_image(item), attribute);
    return md_read_u32(&reader) & MEMBERS_ALL;
}

static bool is_public(const MdImage *image, MdToken member) {
    switch (md_token_table(member)) {
    case MD_TABLE_METHOD_DEF:
        return (md_get(image, member, MD_METHOD_DEF_FLAGS) & MD_ACCESS_MASK) == MD_ACCESS_PUBLIC;
    case MD_TABLE_FIELD:
        return (md_get(image, member, MD_FIELD_FLAGS) & MD_ACCESS_MASK) == MD_ACCESS_PUBLIC;
    case MD_TABLE_TYPE_DEF:
        return (md_get(image, member, MD_TYPE_DEF_FLAGS) & MD_TYPE_VISIBILITY_MASK) == MD_TYPE_NESTED_PUBLIC;
    default:
        MD_EACH (row, md_method_semantics(image, member))
            if (is_public(image, md_get(image, row, MD_METHOD_SEMANTICS_METHOD)))
                return true;
        return false;
    }
}

/* In Members, the bit for the others of a kind follows that for the public ones. */
static bool is_asked_for(const MdImage *image, MdToken member, uint32_t members, Members public_kind) {
    return members & (is_public(image, member) ? public_kind : public_kind << 1);
}

static bool is_method_asked_for(const MdImage *image, MdToken method, uint32_t members) {
    if (!(md_get(image, method, MD_METHOD_DEF_FLAGS) & MD_METHOD_RT_SPECIAL_NAME))
        return is_asked_for(image, method, members, MEMBERS_PUBLIC_METHODS);
    MdReader reader = md_reader(md_get_blob(image, method, MD_METHOD_DEF_SIGNATURE));
    MdMethodHeader header;
    bool is_default =
        md_read_method_header(&reader, &header) && !header.parameter_count && header.convention & MD_SIGNATURE_HAS_THIS;
    return (is_default && members & MEMBERS_DEFAULT_CONSTRUCTOR) ||
           is_asked_for(image, method, members, MEMBERS_PUBLIC_CONSTRUCTORS);
}

static void mark_own_members(Trimmer *trimmer, Item type, uint32_t members) {
    const MdImage *image = item_image(type);
    const struct {
        MdRange rows;
        Members kind;
    } kinds[] = {{md_fields(image, type.token), MEMBERS_PUBLIC_FIELDS},
                 {md_properties(image, type.token), MEMBERS_PUBLIC_PROPERTIES},
                 {md_events(image, type.token), MEMBERS_PUBLIC_EVENTS}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        MD_EACH (member, kinds[i].rows)
            if (is_asked_for(image, member, members, kinds[i].kind))
                mark(trimmer, item_beside(type, member), NEED_BODY);
    MD_EACH (method, md_methods(image, type.token))
        if (is_method_asked_for(image, method, members))
            mark(trimmer, item_beside(type, method), NEED_BODY);
    if (members & (MEMBERS_PUBLIC_NESTED_TYPES | MEMBERS_PUBLIC_NESTED_TYPES << 1))
        for (MdToken nested = 0; (nested = md_next_nested_type(image, type.token, nested));)
            if (is_asked_for(image, nested, members, MEMBERS_PUBLIC_NESTED_TYPES))
                mark_members(trimmer, item_beside(type, nested), MEMBERS_ALL);
    if (members & MEMBERS_INTERFACES) {
        MD_EACH (row, md_interface_impls(image, type.token)) {
            mark(trimmer, item_beside(type, row), NEED_ROW);
            mark_members(trimmer,
                         definition_of_type(item_beside(type, md_get(image, row, MD_INTERFACE_IMPL_INTERFACE))),
                         members);
        }
    }
}

void mark_members(Trimmer *trimmer, Item type, uint32_t members) {
    enum {
        INHERITED_PUBLICLY = MEMBERS_PUBLIC_METHODS | MEMBERS_PUBLIC_FIELDS | MEMBERS_PUBLIC_PROPERTIES |
                             MEMBERS_PUBLIC_EVENTS | MEMBERS_INTERFACES
    };
    Mark *found = mark_of(trimmer, type);
    if (!found || !(members & ~found->members))
        return;
    found->members |= members;
    Cause cause = trimmer->cause;
    trimmer->cause.relation = cause.item.module ? "may be found by reflection in" : cause.relation;
    mark(trimmer, type, members & MEMBERS_CONSTRUCTORS ? NEED_INSTANCES : NEED_ROW);
    mark_own_members(trimmer, type, members);
    mark_members(trimmer, base_of(type), members & MEMBERS_INHERITED ? members : members & INHERITED_PUBLICLY);
    trimmer->cause = cause;
}

static void read_name(ArgumentReader *reader, bool is_type) {
    Bytes text = md_read_attribute_string(&reader->reader);
    if (reader->arguments.count < MOST_ARGUMENTS)
        reader->arguments.texts[reader->arguments.count] = text;
    const Type *type =
        is_type || reader->demand ? mark_type_named(reader->trimmer, reader->module, (GenericContext){0}, text) : NULL;
    mark_members(reader->trimmer, item_of_type(type), reader->demand);
}

/* As the blob spells a type, with an enum as its underlying type. */
typedef struct ValueKind {
    uint8_t element;
    bool is_array;
} ValueKind;

static ValueKind read_kind(ArgumentReader *reader) {
    ValueKind kind = {md_read_u8(&reader->reader), false};
    if (kind.element == MD_ELEMENT_SZARRAY)
        kind = (ValueKind){md_read_u8(&reader->reader), true};
    if (kind.element == MD_ELEMENT_ENUM) {
        const Type *type = mark_type_named(reader->trimmer, reader->module, (GenericContext){0},
                                           md_read_attribute_string(&reader->reader));
        kind.element = type ? type->element_type : MD_ELEMENT_END;
    }
    return kind;
}

static ValueKind kind_of_type(const Type *type) {
    bool is_array = type->kind == TYPE_VECTOR;
    type = is_array ? type_element(type) : type;
    return (ValueKind){type_is(type, KNOWN_STRING)   ? MD_ELEMENT_STRING
                       : type_is(type, KNOWN_TYPE)   ? MD_ELEMENT_SYSTEM_TYPE
                       : type_is(type, KNOWN_OBJECT) ? MD_ELEMENT_BOXED
                                                     : type->element_type,
                       is_array};
}

static void read_value(ArgumentReader *reader, ValueKind kind, uint32_t depth) {
    uint32_t count = kind.is_array ? md_read_u32(&reader->reader) : 1;
    for (; count && count != UINT32_MAX && !reader->reader.failed; count--) {
        if (kind.element == MD_ELEMENT_STRING || kind.element == MD_ELEMENT_SYSTEM_TYPE)
            read_name(reader, kind.element == MD_ELEMENT_SYSTEM_TYPE);
        else if (kind.element == MD_ELEMENT_BOXED && depth < MD_MAX_SIGNATURE_DEPTH)
            read_value(reader, read_kind(reader), depth + 1);
        else if (md_primitive_size(kind.element) == sizeof(uint32_t) && reader->arguments.count < MOST_ARGUMENTS)
            reader->arguments.numbers[reader->arguments.count] = md_read_u32(&reader->reader);
        else if (md_primitive_size(kind.element))
            md_read_bytes(&reader->reader, md_primitive_size(kind.element));
        else
            md_reader_fail(&reader->reader);
    }
}

static const char *terminated(Trimmer *trimmer, Bytes text) {
    return arena_substring(&trimmer->arena, text.data, text.size);
}

static void read_named_arguments(ArgumentReader *reader, Item attribute_type) {
    reader->arguments.count = MOST_ARGUMENTS;
    for (uint16_t count = md_read_u16(&reader->reader); count && !reader->reader.failed; count--) {
        md_read_u8(&reader->reader);
        ValueKind kind = read_kind(reader);
        const char *name = terminated(reader->trimmer, md_read_attribute_string(&reader->reader));
        reader->demand = 0;
        for (Item type = attribute_type; type.module; type = base_of(type)) {
            mark_members_named(reader->trimmer, type, name);
            MD_EACH (property, md_properties(item_image(type), type.token))
                if (!strcmp(md_get_string(item_image(type), property, MD_PROPERTY_NAME), name))
                    reader->demand |= annotation_of(item_beside(type, property));
        }
        read_value(reader, kind, 0);
    }
}

/* Marks the types that they name. */
static ArgumentReader read_fixed_arguments(Trimmer *trimmer, Item attribute) {
    const MdImage *image = item_image(attribute);
    ArgumentReader reader = {
        trimmer, attribute.module, md_attribute_arguments(image, attribute.token), 0, {.count = 0}};
    Error ignored;
    Method *constructor =
        resolve_method(attribute.module, md_get(image, attribute.token, MD_CUSTOM_ATTRIBUTE_CONSTRUCTOR),
                       (GenericContext){0}, &ignored);
    const Signature *signature = constructor ? method_signature(constructor, &ignored) : NULL;
    if (!signature)
        md_reader_fail(&reader.reader);
    for (uint32_t i = 0; signature && i < signature->parameters.count; i++) {
        reader.demand = annotation_of(parameter_of((Item){method_module(constructor), constructor->token}, i + 1));
        read_value(&reader, kind_of_type(signature->parameters.items[i]), 0);
        reader.arguments.count = MIN(i + 1, MOST_ARGUMENTS);
    }
    return reader;
}

void follow_attribute(Trimmer *trimmer, Item attribute) {
    const MdImage *image = item_image(attribute);
    mark(trimmer, item_beside(attribute, md_get(image, attribute.token, MD_CUSTOM_ATTRIBUTE_CONSTRUCTOR)), NEED_BODY);
    ArgumentReader reader = read_fixed_arguments(trimmer, attribute);
    read_named_arguments(&reader,
                         definition_of_type(item_beside(attribute, md_attribute_type(image, attribute.token))));
}

/* Rewrites a member's signature as documentation comments have it, "Nested.Name``1(System.Int32)", to its name. */
static bool mark_documented_member(Trimmer *trimmer, Item type, Bytes signature) {
    char *name = (char *)terminated(trimmer, signature);
    name[strcspn(name, "(")] = '\0';
    for (char *dot; type.module && (dot = strchr(name, '.')); name = dot + 1) {
        *dot = '\0';
        MdToken nested = 0;
        while ((nested = md_next_nested_type(item_image(type), type.token, nested)) &&
               strcmp(md_type_name(item_image(type), nested).name, name) != 0)
            continue;
        type = nested ? item_beside(type, nested) : (Item){0};
    }
    name[strcspn(name, "`")] = '\0';
    for (char *mark = name; (mark = strchr(mark, '#'));)
        *mark = '.';
    return mark_members_named(trimmer, type, name);
}

/* Its arguments are a signature or Members, and then nothing, a type, or the names of a type and its assembly. */
static void follow_dynamic_dependency(Trimmer *trimmer, Item parent, Item attribute) {
    Arguments arguments = read_fixed_arguments(trimmer, attribute).arguments;
    Item type = item_beside(parent, md_owner(item_image(parent), parent.token));
    if (arguments.count > 1) {
        const char *name = terminated(trimmer, arguments.texts[1]);
        if (arguments.count > 2)
            name = arena_format(&trimmer->arena, "%s, %s", name, terminated(trimmer, arguments.texts[2]));
        type = item_of_type(type_named(parent.module, string_bytes(name)));
        if (!type.module)
            warn_of(trimmer, parent, NO_IL_OFFSET, "DynamicDependency names the type '%s', which was not found.", name);
    }
    Cause cause = trimmer->cause;
    trimmer->cause.relation = "is a DynamicDependency of";
    if (!arguments.texts[0].size)
        mark_members(trimmer, type, arguments.numbers[0] & MEMBERS_ALL);
    else if (!mark_documented_member(trimmer, type, arguments.texts[0]) && type.module)
        warn_of(trimmer, parent, NO_IL_OFFSET, "DynamicDependency names the member '%s', which was not found.",
                terminated(trimmer, arguments.texts[0]));
    trimmer->cause = cause;
}

static const Type *accessed_type(Trimmer *trimmer, Item accessor, const Signature *signature, uint32_t sequence) {
    const MdImage *image = item_image(accessor);
    MdToken named = md_find_attribute(image, parameter_of(accessor, sequence).token, COMPILER_SERVICES,
                                      "UnsafeAccessorTypeAttribute");
    MdReader reader = md_attribute_arguments(image, named);
    const Type *type =
        named ? mark_type_named(trimmer, accessor.module, open_context(accessor), md_read_attribute_string(&reader))
        : sequence ? signature->parameters.items[sequence - 1]
                   : signature->result;
    return type && type->kind == TYPE_BYREF ? type_element(type) : type;
}

static void follow_accessor(Trimmer *trimmer, Item accessor, Item attribute) {
    enum { KIND_CONSTRUCTOR = 0 };
    Error ignored;
    Method *method = loaded_method(accessor);
    const Signature *signature = method ? method_signature(method, &ignored) : NULL;
    if (!signature)
        return;
    ArgumentReader reader = read_fixed_arguments(trimmer, attribute);
    MdNamedArgument named;
    bool constructs = reader.arguments.numbers[0] == KIND_CONSTRUCTOR;
    const char *name = constructs ? ".ctor"
                       : md_find_named_argument(reader.reader, "Name", &named)
                           ? terminated(trimmer, md_read_attribute_string(&named.value))
                           : method_name(method);
    for (uint32_t sequence = 0; sequence <= signature->parameters.count; sequence++) {
        const Type *type = accessed_type(trimmer, accessor, signature, sequence);
        if (sequence == (constructs ? 0 : 1))
            mark_members_named(trimmer, item_of_type(type), name);
    }
}

static void follow_type_map_target(Trimmer *trimmer, Item attribute) {
    const char *name = arena_format(&trimmer->arena, ",%s",
                                    terminated(trimmer, read_fixed_arguments(trimmer, attribute).arguments.texts[0]));
    mark_assemblies_in(trimmer, string_bytes(name));
}

/* These count though no managed code names them. */
static bool is_read_by_runtime(MdTypeName type) {
    static const char *const names[] = {
        "DisableRuntimeMarshallingAttribute",
        "DynamicallyAccessedMembersAttribute",
        "FeatureSwitchDefinitionAttribute",
        "IgnoresAccessChecksToAttribute",
        "InlineArrayAttribute",
        "InternalsVisibleToAttribute",
        "IsByRefLikeAttribute",
        "PreserveBaseOverridesAttribute",
        "RequiresDynamicCodeAttribute",
        "RuntimeCompatibilityAttribute",
        "ThreadStaticAttribute",
        "UnsafeAccessorAttribute",
        "UnsafeAccessorTypeAttribute",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(type.name, names[i]))
            return true;
    return !strcmp(type.namespace_name, "System.Runtime.InteropServices") &&
           strcmp(type.name, "LibraryImportAttribute") != 0;
}

/* The framework's own stay only if their class does, or a base of it, since a reader must name one of those. */
static void keep_or_defer(Trimmer *trimmer, Item attribute) {
    MdToken token = md_attribute_type(item_image(attribute), attribute.token);
    if (!attribute.module->is_framework || trim_module(trimmer, attribute.module)->is_whole ||
        is_read_by_runtime(md_type_name(item_image(attribute), token))) {
        mark(trimmer, attribute, NEED_ROW);
        return;
    }
    const Type *type = loaded_type(definition_of_type(item_beside(attribute, token)));
    for (; type && type->parent && type->parent->parent; type = type->parent)
        mark_after(trimmer, item_of_type(type), attribute);
}

void follow_attributes(Trimmer *trimmer, Item parent) {
    const MdImage *image = item_image(parent);
    const Substitution *substitution = substitution_of(trimmer, parent);
    bool is_removed = substitution && substitution->is_removed;
    MD_EACH (row, md_custom_attributes(image, parent.token)) {
        Item attribute = item_beside(parent, row);
        if (is_removed && md_attribute_is(image, row, COMPILER_SERVICES, "UnsafeAccessorAttribute"))
            continue;
        keep_or_defer(trimmer, attribute);
        if (md_attribute_is(image, row, CODE_ANALYSIS, "DynamicDependencyAttribute"))
            follow_dynamic_dependency(trimmer, parent, attribute);
        else if (md_token_table(parent.token) == MD_TABLE_METHOD_DEF &&
                 md_attribute_is(image, row, COMPILER_SERVICES, "UnsafeAccessorAttribute"))
            follow_accessor(trimmer, parent, attribute);
        else if (md_attribute_is(image, row, "System.Runtime.InteropServices", "TypeMapAssemblyTargetAttribute`1"))
            follow_type_map_target(trimmer, attribute);
    }
}
