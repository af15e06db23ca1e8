/* From references and signatures to the definitions that they name. */
#include "ir/supplied/type_name.h"
#include "metadata/signature.h"
#include "trim/internal.h"
#include "types/rows.h"

/* Steps into a TypeSpec as far as its generic definition. */
static MdToken head_token(const MdImage *image, MdToken type) {
    if (md_token_table(type) != MD_TABLE_TYPE_SPEC)
        return type;
    MdReader reader = md_reader(md_get_blob(image, type, MD_TYPE_SPEC_SIGNATURE));
    uint8_t element = md_read_u8(&reader);
    if (element == MD_ELEMENT_GENERICINST)
        element = md_read_u8(&reader);
    return element == MD_ELEMENT_CLASS || element == MD_ELEMENT_VALUETYPE ? md_read_type_token(&reader) : 0;
}

Item definition_of_type(Item type) {
    Item found = {0};
    if (type.module)
        found.module = resolve_type_row(type.module, head_token(item_image(type), type.token), &found.token);
    return found;
}

/* A MemberRef's parent may also be a module, an array or a primitive type. */
static Item owner_named_by(Item parent) {
    if (md_token_table(parent.token) == MD_TABLE_MODULE_REF)
        return item_beside(parent, MD_GLOBAL_TYPE);
    if (head_token(item_image(parent), parent.token))
        return definition_of_type(parent);
    Error ignored;
    const Type *type = resolve_type(parent.module, parent.token, (GenericContext){0}, &ignored);
    return item_of_type(type && type_is_array(type) ? type->parent : type);
}

Item definition_of_member(Item member) {
    const MdImage *image = item_image(member);
    if (md_token_table(member.token) == MD_TABLE_METHOD_SPEC)
        member.token = md_get(image, member.token, MD_METHOD_SPEC_METHOD);
    if (md_token_table(member.token) != MD_TABLE_MEMBER_REF)
        return md_is_valid(image, member.token) ? member : (Item){0};
    MdToken parent = md_get(image, member.token, MD_MEMBER_REF_CLASS);
    if (md_token_table(parent) == MD_TABLE_METHOD_DEF)
        return item_beside(member, parent);
    Item owner = owner_named_by(item_beside(member, parent)), found = {0};
    if (owner.module)
        found.module = resolve_member_row(member.module, member.token, owner.module, owner.token, &found.token);
    return found;
}

Type *loaded_type(Item definition) {
    Error ignored;
    Type *type = definition.module ? type_from_definition(definition.module, definition.token, &ignored) : NULL;
    return type && type_load(type, &ignored) ? type : NULL;
}

/* Through the loader, which refuses a type that inherits from itself. */
Item base_of(Item type) {
    const Type *loaded = loaded_type(type);
    return item_of_type(loaded ? loaded->parent : NULL);
}

Method *loaded_method(Item definition) {
    Error ignored;
    Type *owner = loaded_type(item_beside(definition, md_owner(item_image(definition), definition.token)));
    return owner ? method_from_definition(owner, definition.token, &ignored) : NULL;
}

Item parameter_of(Item method, uint32_t sequence) {
    MD_EACH (parameter, md_params(item_image(method), method.token))
        if (md_get(item_image(method), parameter, MD_PARAM_SEQUENCE) == sequence)
            return item_beside(method, parameter);
    return item_beside(method, 0);
}

GenericContext open_context(Item method) {
    const Method *loaded = loaded_method(method);
    return loaded ? method_context(loaded) : (GenericContext){0};
}

Type *type_named(Module *module, Bytes name) {
    Error ignored;
    return name.size ? type_from_attribute_name(module, (GenericContext){0}, name, &ignored) : NULL;
}

static void mark_named_module(void *trimmer, Module *module) {
    mark_module(trimmer, module);
}

void mark_assemblies_in(Trimmer *trimmer, Bytes type_name) {
    project_for_assemblies_in(trimmer->loader, type_name, mark_named_module, trimmer);
}

Type *mark_type_named(Trimmer *trimmer, Module *module, GenericContext context, Bytes name) {
    Error ignored;
    Type *type = name.size ? type_from_attribute_name(module, context, name, &ignored) : NULL;
    mark_type(trimmer, type, NEED_STATICS);
    if (type)
        mark_assemblies_in(trimmer, name);
    return type;
}

typedef struct Walk {
    Trimmer *trimmer;
    Module *module;
    MdReader reader;
    uint32_t depth;
} Walk;

static Item walk_type(Walk *walk, uint8_t needs);

static void walk_method(Walk *walk) {
    MdMethodHeader header;
    if (md_read_method_header(&walk->reader, &header))
        for (uint32_t i = 0; i <= header.parameter_count; i++)
            walk_type(walk, NEED_ROW);
}

uint32_t demand_of_parameter(Item parameter) {
    bool constructs =
        md_get(item_image(parameter), parameter.token, MD_GENERIC_PARAM_FLAGS) & MD_GENERIC_DEFAULT_CONSTRUCTOR;
    return annotation_of(parameter) | (constructs ? MEMBERS_DEFAULT_CONSTRUCTOR : 0);
}

static void walk_arguments(Walk *walk, Item generic) {
    MdRange parameters = generic.module ? md_generic_params(item_image(generic), generic.token) : (MdRange){0};
    uint32_t count = md_read_compressed(&walk->reader);
    for (uint32_t i = 0; i < count && !walk->reader.failed; i++) {
        Item argument = walk_type(walk, NEED_STATICS);
        if (argument.module && i < parameters.count)
            mark_members(walk->trimmer, definition_of_type(argument),
                         demand_of_parameter(item_beside(generic, md_range_at(parameters, i))));
    }
}

static Item walk_token(Walk *walk, uint8_t needs) {
    Item type = {walk->module, md_read_type_token(&walk->reader)};
    mark(walk->trimmer, type, needs);
    return type;
}

static Item walk_primitive(Walk *walk, uint8_t needs, const uint8_t *start) {
    Error ignored;
    Bytes blob = {start, 1};
    SignatureScope scope = {.loader = walk->module->loader, .module = walk->module};
    Item type = needs & NEED_STATICS ? item_of_type(resolve_type_signature(scope, &blob, &ignored)) : (Item){0};
    mark(walk->trimmer, type, needs);
    return type;
}

static Item walk_element(Walk *walk, uint8_t needs) {
    const uint8_t *start = walk->reader.next;
    uint32_t rank;
    Item generic;
    switch (md_read_u8(&walk->reader)) {
    case MD_ELEMENT_CMOD_OPT:
    case MD_ELEMENT_CMOD_REQD:
        walk_token(walk, NEED_ROW);
        return walk_type(walk, needs);
    case MD_ELEMENT_SENTINEL:
    case MD_ELEMENT_PINNED:
    case MD_ELEMENT_PTR:
    case MD_ELEMENT_BYREF:
    case MD_ELEMENT_SZARRAY:
        walk_type(walk, needs);
        return (Item){0};
    case MD_ELEMENT_ARRAY:
        walk_type(walk, needs);
        md_read_array_shape(&walk->reader, &rank);
        return (Item){0};
    case MD_ELEMENT_CLASS:
    case MD_ELEMENT_VALUETYPE:
        return walk_token(walk, needs);
    case MD_ELEMENT_GENERICINST:
        generic = walk_type(walk, needs);
        walk_arguments(walk, definition_of_type(generic));
        return generic;
    case MD_ELEMENT_VAR:
    case MD_ELEMENT_MVAR:
        md_read_compressed(&walk->reader);
        return (Item){0};
    case MD_ELEMENT_FNPTR:
        walk_method(walk);
        return (Item){0};
    default:
        return walk->reader.failed ? (Item){0} : walk_primitive(walk, needs, start);
    }
}

/* Returns the TypeDef or TypeRef of a named type. */
static Item walk_type(Walk *walk, uint8_t needs) {
    if (++walk->depth > MD_MAX_SIGNATURE_DEPTH)
        md_reader_fail(&walk->reader);
    Item type = walk_element(walk, needs);
    walk->depth--;
    return type;
}

void mark_signature(Trimmer *trimmer, Module *module, Bytes signature) {
    Walk walk = {trimmer, module, md_reader(signature), 0};
    uint8_t kind = md_peek_u8(&walk.reader) & MD_SIGNATURE_KIND_MASK;
    if (kind != MD_SIGNATURE_FIELD && kind != MD_SIGNATURE_LOCALS) {
        walk_method(&walk);
        return;
    }
    md_read_u8(&walk.reader);
    for (uint32_t count = kind == MD_SIGNATURE_LOCALS ? md_read_compressed(&walk.reader) : 1;
         count && !walk.reader.failed; count--)
        walk_type(&walk, NEED_ROW);
}

void mark_type_specification(Trimmer *trimmer, Item specification, uint8_t needs) {
    Bytes blob = md_get_blob(item_image(specification), specification.token, MD_TYPE_SPEC_SIGNATURE);
    walk_type(&(Walk){trimmer, specification.module, md_reader(blob), 0}, needs);
}

void mark_method_specification(Trimmer *trimmer, Item specification) {
    Bytes blob = md_get_blob(item_image(specification), specification.token, MD_METHOD_SPEC_INSTANTIATION);
    Walk walk = {trimmer, specification.module, md_reader(blob), 0};
    md_read_u8(&walk.reader);
    walk_arguments(&walk, definition_of_member(specification));
}
