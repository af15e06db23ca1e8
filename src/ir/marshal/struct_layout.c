/* Where the fields of a struct or a class lie in native memory. A blittable type's lie where they do in an object. */
#include "ir/marshal/plan.h"
#include "metadata/attribute.h"

enum { DEFAULT_PACKING = 64, DEEPEST_NESTING = 128 };

static uint32_t type_attributes(const Type *type) {
    return md_get(module_metadata(type->module), type->token, MD_TYPE_DEF_FLAGS);
}

bool marshal_has_layout(const Type *type) {
    return type->kind == TYPE_NAMED && (type_attributes(type) & MD_TYPE_LAYOUT_MASK) != MD_TYPE_AUTO_LAYOUT;
}

const StructLayout *marshal_inner_layout(const Marshalling *marshalling) {
    return marshalling->element ? marshalling->element->layout : marshalling->layout;
}

/* CoreCLR leaves out the enclosing types here. */
#define SHORT_NAME_FORMAT "%s%s%s"
#define SHORT_NAME(type) (type).namespace_name, *(type).namespace_name ? "." : "", (type).name

static MdTypeName name_of(const Type *type) {
    return md_type_name(module_metadata(type->module), type->token);
}

bool marshal_check_layout(const StructLayout *layout, Error *error) {
    const FieldLayout *refused = layout->refused;
    if (!refused)
        return true;
    MdTypeName owner = name_of(refused->field->owner);
    return error_set(error, ERROR_TYPE_LOAD, "Cannot marshal field '%s' of type '" SHORT_NAME_FORMAT "': %s",
                     field_name(refused->field), SHORT_NAME(owner), refused->marshalling.refusal);
}

static bool fail_to_measure(const Type *type, const char *reason, Error *error) {
    MdTypeName name = name_of(type);
    return error_set(error, ERROR_TYPE_LOAD,
                     "Type '" SHORT_NAME_FORMAT "' cannot be marshaled as an unmanaged structure; its native layout %s "
                     "so no meaningful size can be computed.",
                     SHORT_NAME(name), reason);
}

static uint32_t repeat_of(const Type *type, const Type *member) {
    bool is_inline_array = type_has(type, TRAIT_VALUE_TYPE) &&
                           md_find_attribute(module_metadata(type->module), type->token,
                                             "System.Runtime.CompilerServices", "InlineArrayAttribute");
    return is_inline_array ? type->value_size / member->value_size : 1;
}

static bool add_own_fields(Planner *planner, StructLayout *layout, Error *error) {
    Type *type = layout->type;
    uint32_t format = type_attributes(type) & MD_TYPE_STRING_FORMAT_MASK;
    bool is_unicode =
        format == MD_TYPE_UNICODE_CLASS || (format == MD_TYPE_AUTO_CLASS && marshal_is_for_windows(type_loader(type)));
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field != fields.items + fields.count; field++) {
        if (field->storage != FIELD_INSTANCE)
            continue;
        MarshalRequest request = {POSITION_FIELD, is_unicode, type->module, field->token};
        FieldLayout added = {.field = field};
        Type *member = field_type(field, error);
        if (!member || !marshal_choose(planner, &request, member, &added.marshalling, error))
            return false;
        added.repeat = repeat_of(type, member);
        layout->is_blittable &= added.marshalling.kind == MARSHAL_BLITTABLE;
        ARRAY_PUSH(planner->arena, &layout->fields, added);
    }
    return true;
}

static void place_as_managed(StructLayout *layout) {
    bool is_value_type = type_has(layout->type, TRAIT_VALUE_TYPE);
    layout->size = MAX(is_value_type ? layout->type->value_size : layout->type->data_size, 1);
    if (is_value_type)
        layout->alignment = layout->type->alignment;
    ARRAY_EACH (field, &layout->fields)
        field->offset = field->field->offset;
}

/* Places the fields from `first` on, after `start` bytes of the parent's. Returns the size. */
static uint64_t place_fields(StructLayout *layout, uint32_t first, uint32_t start) {
    const MdImage *image = module_metadata(layout->type->module);
    MdToken declared = md_class_layout(image, layout->type->token);
    uint32_t packing = md_get(image, declared, MD_CLASS_LAYOUT_PACKING_SIZE);
    packing = packing ? packing : DEFAULT_PACKING;
    bool is_explicit = type_attributes(layout->type) & MD_TYPE_EXPLICIT_LAYOUT;
    layout->alignment = MIN(layout->alignment, packing);
    uint64_t end = start;
    for (uint32_t i = first; i < layout->fields.count; i++) {
        FieldLayout *field = &layout->fields.items[i];
        uint32_t alignment = MIN(field->marshalling.alignment, packing);
        uint64_t offset = align_up(end, alignment);
        if (is_explicit)
            offset = start + md_get(image, md_field_layout(image, field->field->token), MD_FIELD_LAYOUT_OFFSET);
        field->offset = (uint32_t)offset;
        end = MAX(end, offset + (uint64_t)field->marshalling.size * field->repeat);
        layout->alignment = MAX(layout->alignment, alignment);
    }
    uint64_t declared_size = md_get(image, declared, MD_CLASS_LAYOUT_CLASS_SIZE);
    return declared_size ? MAX(end, start + declared_size) : align_up(end, layout->alignment);
}

static const FieldLayout *first_refused(const StructLayout *layout) {
    ARRAY_EACH (field, &layout->fields) {
        const StructLayout *inner = marshal_inner_layout(&field->marshalling);
        if (field->marshalling.kind == MARSHAL_REFUSED)
            return field;
        if (inner && inner->refused)
            return inner->refused;
    }
    return NULL;
}

static bool fill_layout(Planner *planner, StructLayout *layout, Error *error) {
    Type *type = layout->type;
    uint32_t start = 0;
    if (!type_has(type, TRAIT_VALUE_TYPE) && type->parent && marshal_has_layout(type->parent)) {
        const StructLayout *parent = marshal_layout(planner, type->parent, error);
        if (!parent)
            return false;
        ARRAY_EACH (field, &parent->fields)
            ARRAY_PUSH(planner->arena, &layout->fields, *field);
        layout->is_blittable = parent->is_blittable;
        layout->alignment = parent->alignment;
        start = type->parent->data_size ? parent->size : 0;
    }
    uint32_t inherited_count = layout->fields.count;
    if (!add_own_fields(planner, layout, error))
        return false;
    uint64_t size = place_fields(layout, inherited_count, start);
    if (size > INT32_MAX)
        return fail_to_measure(type, "is too large", error);
    layout->size = MAX(size, 1);
    if (layout->is_blittable)
        place_as_managed(layout);
    layout->refused = first_refused(layout);
    layout->is_complete = true;
    return true;
}

const StructLayout *marshal_layout(Planner *planner, Type *type, Error *error) {
    StructLayout *layout = NULL;
    ARRAY_EACH (known, &planner->layouts)
        if ((*known)->type == type)
            layout = *known;
    if (layout && layout->is_complete)
        return layout;
    if (layout || planner->depth == DEEPEST_NESTING) {
        fail_to_measure(type, "contains a recursive definition", error);
        return NULL;
    }
    layout = ARENA_NEW(planner->arena, StructLayout);
    *layout = (StructLayout){.type = type, .alignment = 1, .is_blittable = true};
    ARRAY_PUSH(planner->arena, &planner->layouts, layout);
    planner->depth++;
    bool is_filled = fill_layout(planner, layout, error);
    planner->depth--;
    return is_filled ? layout : NULL;
}
