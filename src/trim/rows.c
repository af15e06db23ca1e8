/* What each kind of row needs besides itself.
 *
 * A kept type keeps its instance fields, so that its layout stays. Its other members, and the interfaces that it
 * lists, stay only if something else names them. */
#include "ir/marshal/descriptor.h"
#include "ir/supplied.h"
#include "metadata/signature.h"
#include "support/hash.h"
#include "trim/internal.h"

#include <string.h>

static void mark_column(Trimmer *trimmer, Item row, MdColumn column, uint8_t needs) {
    mark(trimmer, item_beside(row, md_get(item_image(row), row.token, column)), needs);
}

static void mark_rows(Trimmer *trimmer, Item owner, MdRange rows, uint8_t needs) {
    MD_EACH (row, rows)
        mark(trimmer, item_beside(owner, row), needs);
}

static void mark_blob(Trimmer *trimmer, Item row, MdColumn column) {
    mark_signature(trimmer, row.module, md_get_blob(item_image(row), row.token, column));
}

static Item owner_of(Item member) {
    return item_beside(member, md_owner(item_image(member), member.token));
}

static void mark_class_constructor(Trimmer *trimmer, Item type) {
    Type *loaded = loaded_type(type);
    const Method *constructor = loaded ? type_class_constructor(loaded) : NULL;
    if (constructor)
        mark(trimmer, item_beside(type, constructor->token), NEED_BODY);
}

/* A row stays once its interface does, or one that this extends. */
static void defer_interfaces(Trimmer *trimmer, Item type) {
    MD_EACH (row, md_interface_impls(item_image(type), type.token)) {
        Item interface =
            definition_of_type(item_beside(type, md_get(item_image(type), row, MD_INTERFACE_IMPL_INTERFACE)));
        const Type *loaded = loaded_type(interface);
        if (!loaded) {
            mark(trimmer, item_beside(type, row), NEED_ROW); /* so that it goes on failing */
            continue;
        }
        mark_after(trimmer, interface, item_beside(type, row));
        TypeList bases = type_interfaces(loaded);
        for (uint32_t i = 0; i < bases.count; i++)
            mark_after(trimmer, item_of_type(bases.items[i]), item_beside(type, row));
    }
}

/* An annotation on a type holds for all that derive from it. EventSource has one that only events need. */
static uint32_t inherited_annotations(Trimmer *trimmer, const Type *type) {
    const char *events =
        project_setting(trimmer->loader->project, "System.Diagnostics.Tracing.EventSource.IsSupported");
    uint32_t members = 0;
    for (const Type *class = type; class; class = class->parent)
        if (!events || strcmp(events, "false") != 0 ||
            strcmp(md_type_name(module_metadata(class->module), class->token).name, "EventSource") != 0)
            members |= annotation_of(item_of_type(class));
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        members |= annotation_of(item_of_type(interfaces.items[i]));
    return members;
}

static void follow_type_row(Trimmer *trimmer, Item type) {
    const MdImage *image = item_image(type);
    const Type *loaded = loaded_type(type);
    MdTypeName name = md_type_name(image, type.token);
    map_put(&trimmer->type_names, hash_combine(hash_string(name.namespace_name), hash_string(name.name)), trimmer);
    mark_column(trimmer, type, MD_TYPE_DEF_EXTENDS, NEED_ROW);
    mark(trimmer, item_beside(type, md_enclosing_type(image, type.token)), NEED_ROW);
    mark_rows(trimmer, type, md_generic_params(image, type.token), NEED_ROW);
    MD_EACH (field, md_fields(image, type.token))
        if (!loaded || type_has(loaded, TRAIT_ENUM) || !(md_get(image, field, MD_FIELD_FLAGS) & MD_FIELD_STATIC))
            mark(trimmer, item_beside(type, field), NEED_ROW);
    defer_interfaces(trimmer, type);
    if (!loaded || type_has(loaded, TRAIT_DELEGATE))
        mark_rows(trimmer, type, md_methods(image, type.token), NEED_BODY);
    if (!loaded)
        return;
    if (type_has(loaded, TRAIT_VALUE_TYPE))
        mark(trimmer, type, NEED_INSTANCES);
    mark_members(trimmer, type, inherited_annotations(trimmer, loaded));
}

static void follow_type(Trimmer *trimmer, Work work) {
    if (work.needs & NEED_ROW)
        follow_type_row(trimmer, work.item);
    if (work.needs & NEED_STATICS && md_token_row(work.item.token) == 1)
        mark_class_constructor(trimmer, work.item);
    note_receiver(trimmer, work.item, work.needs & NEED_ROW);
}

/* A custom marshaler's descriptor ends in the name of its type, and its cookie. */
static void follow_marshalling(Trimmer *trimmer, Item field_or_parameter) {
    const MdImage *image = item_image(field_or_parameter);
    MdToken row = md_field_marshal(image, field_or_parameter.token);
    MdReader reader = md_reader(md_get_blob(image, row, MD_FIELD_MARSHAL_NATIVE_TYPE));
    if (md_read_u8(&reader) != UNMANAGED_CUSTOM)
        return;
    md_read_blob(&reader);
    md_read_blob(&reader);
    const Type *marshaler =
        mark_type_named(trimmer, field_or_parameter.module, (GenericContext){0}, md_read_blob(&reader));
    mark_members(trimmer, item_of_type(marshaler), MEMBERS_ALL);
}

static void follow_field(Trimmer *trimmer, Item field) {
    uint32_t flags = md_get(item_image(field), field.token, MD_FIELD_FLAGS);
    mark(trimmer, owner_of(field), NEED_ROW);
    mark_blob(trimmer, field, MD_FIELD_SIGNATURE);
    if (flags & MD_FIELD_STATIC && !(flags & MD_FIELD_LITERAL))
        mark_class_constructor(trimmer, owner_of(field));
    follow_marshalling(trimmer, field);
}

static void mark_marshalled(Trimmer *trimmer, Type *type) {
    while (type->kind == TYPE_BYREF || type_is_array(type))
        type = type_element(type);
    const Method *constructor = type_has(type, TRAIT_VALUE_TYPE) ? NULL : type_default_constructor(type);
    if (constructor)
        mark(trimmer, item_beside(item_of_type(type), constructor->token), NEED_BODY);
}

/* Marshalling makes the handles and classes that come back. */
static void follow_import(Trimmer *trimmer, Item method, MdToken import) {
    mark_column(trimmer, item_beside(method, import), MD_IMPL_MAP_IMPORT_SCOPE, NEED_ROW);
    Error ignored;
    Method *loaded = loaded_method(method);
    const Signature *signature = loaded ? method_signature(loaded, &ignored) : NULL;
    for (uint32_t i = 0; signature && i <= signature->parameters.count; i++)
        mark_marshalled(trimmer, i ? signature->parameters.items[i - 1] : signature->result);
}

static void follow_method_row(Trimmer *trimmer, Item method) {
    const MdImage *image = item_image(method);
    mark(trimmer, owner_of(method), NEED_ROW);
    mark_blob(trimmer, method, MD_METHOD_DEF_SIGNATURE);
    mark_rows(trimmer, method, md_params(image, method.token), NEED_ROW);
    mark_rows(trimmer, method, md_generic_params(image, method.token), NEED_ROW);
    if (md_get(image, method.token, MD_METHOD_DEF_FLAGS) & MD_METHOD_VIRTUAL)
        note_virtual_method(trimmer, method);
    if (md_impl_map(image, method.token))
        follow_import(trimmer, method, md_impl_map(image, method.token));
}

static void follow_method_code(Trimmer *trimmer, Item method) {
    Item owner = owner_of(method);
    if (!(md_get(item_image(owner), owner.token, MD_TYPE_DEF_FLAGS) & MD_TYPE_BEFORE_FIELD_INIT))
        mark_class_constructor(trimmer, owner);
    Method *loaded = loaded_method(method);
    if (loaded && method_is_constructor(loaded)) {
        mark(trimmer, owner, NEED_INSTANCES);
        const Method *factory = ir_string_factory(loaded);
        mark(trimmer, item_beside(method, factory ? factory->token : 0), NEED_BODY);
    }
    follow_body(trimmer, method);
}

/* For one that reflection asks for. */
static void follow_property_or_event(Trimmer *trimmer, Item item) {
    MD_EACH (row, md_method_semantics(item_image(item), item.token))
        mark_column(trimmer, item_beside(item, row), MD_METHOD_SEMANTICS_METHOD, NEED_BODY);
}

static void follow_generic_parameter(Trimmer *trimmer, Item parameter) {
    MD_EACH (row, md_generic_constraints(item_image(parameter), parameter.token))
        mark_column(trimmer, item_beside(parameter, row), MD_GENERIC_PARAM_CONSTRAINT_CONSTRAINT, NEED_ROW);
}

static void follow_assembly_reference(Trimmer *trimmer, Item reference) {
    Error ignored;
    Module *module = module_resolve_reference(reference.module, reference.token, &ignored);
    if (module)
        mark_module(trimmer, module);
}

static void follow_forwarder(Trimmer *trimmer, Item forwarder) {
    Error ignored;
    MdTypeName name = md_type_name(item_image(forwarder), forwarder.token);
    mark_column(trimmer, forwarder, MD_EXPORTED_TYPE_IMPLEMENTATION, NEED_ROW);
    mark(trimmer, item_of_type(module_find_type(forwarder.module, name.namespace_name, name.name, &ignored)), NEED_ROW);
}

/* For the rows that pass their needs on. */
static void follow_reference(Trimmer *trimmer, Work work) {
    Item item = work.item;
    switch (md_token_table(item.token)) {
    case MD_TABLE_TYPE_REF:
        mark_column(trimmer, item, MD_TYPE_REF_SCOPE, NEED_ROW);
        mark(trimmer, definition_of_type(item), work.needs);
        break;
    case MD_TABLE_TYPE_SPEC:
        mark_type_specification(trimmer, item, work.needs);
        break;
    case MD_TABLE_MEMBER_REF:
        mark_column(trimmer, item, MD_MEMBER_REF_CLASS, NEED_ROW);
        mark_blob(trimmer, item, MD_MEMBER_REF_SIGNATURE);
        mark(trimmer, definition_of_member(item), work.needs);
        break;
    case MD_TABLE_METHOD_SPEC:
        mark_column(trimmer, item, MD_METHOD_SPEC_METHOD, work.needs);
        mark_method_specification(trimmer, item);
        break;
    default:
        break;
    }
}

static void follow_new_row(Trimmer *trimmer, Item item) {
    switch (md_token_table(item.token)) {
    case MD_TABLE_FIELD:
        follow_field(trimmer, item);
        break;
    case MD_TABLE_METHOD_DEF:
        follow_method_row(trimmer, item);
        break;
    case MD_TABLE_PARAM:
        follow_marshalling(trimmer, item);
        break;
    case MD_TABLE_PROPERTY:
        mark_blob(trimmer, item, MD_PROPERTY_SIGNATURE);
        break;
    case MD_TABLE_EVENT:
        mark_column(trimmer, item, MD_EVENT_TYPE, NEED_ROW);
        break;
    case MD_TABLE_STAND_ALONE_SIG:
        mark_blob(trimmer, item, MD_STAND_ALONE_SIG_SIGNATURE);
        break;
    case MD_TABLE_INTERFACE_IMPL:
        mark_column(trimmer, item, MD_INTERFACE_IMPL_INTERFACE, NEED_ROW);
        break;
    case MD_TABLE_METHOD_IMPL:
        mark_column(trimmer, item, MD_METHOD_IMPL_BODY, NEED_ROW);
        mark_column(trimmer, item, MD_METHOD_IMPL_DECLARATION, NEED_ROW);
        break;
    case MD_TABLE_GENERIC_PARAM:
        follow_generic_parameter(trimmer, item);
        break;
    case MD_TABLE_CUSTOM_ATTRIBUTE:
        follow_attribute(trimmer, item);
        break;
    case MD_TABLE_ASSEMBLY_REF:
        follow_assembly_reference(trimmer, item);
        break;
    case MD_TABLE_EXPORTED_TYPE:
        follow_forwarder(trimmer, item);
        break;
    default:
        break;
    }
    follow_attributes(trimmer, item);
}

void follow_row(Trimmer *trimmer, Work work) {
    MdTable table = md_token_table(work.item.token);
    if (work.needs & NEED_ROW)
        follow_new_row(trimmer, work.item);
    if (table == MD_TABLE_TYPE_DEF)
        follow_type(trimmer, work);
    else if (table == MD_TABLE_METHOD_DEF && work.needs & NEED_BODY)
        follow_method_code(trimmer, work.item);
    else if ((table == MD_TABLE_PROPERTY || table == MD_TABLE_EVENT) && work.needs & NEED_BODY)
        follow_property_or_event(trimmer, work.item);
    else
        follow_reference(trimmer, work);
}
