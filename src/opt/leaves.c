#include "opt/leaves.h"

#include "metadata/tables.h"

static bool add_leaf(Leaves *leaves, uint32_t limit, Scalar scalar, uint32_t offset) {
    if (leaves->count == limit)
        return false;
    leaves->items[leaves->count++] = (AbiPart){scalar, (uint8_t)offset};
    return true;
}

static bool is_reference_at(const Type *type, uint32_t offset) {
    for (uint32_t i = 0; i < type->reference_count; i++) {
        if (type->reference_offsets[i] == offset)
            return true;
    }
    return false;
}

static bool add_words(Leaves *leaves, uint32_t limit, Type *type, uint32_t start) {
    static const Scalar widest_first[] = {SCALAR_INT64, SCALAR_INT32, SCALAR_UINT16, SCALAR_UINT8};
    if (type_holds_byrefs(type))
        return false;
    uint32_t offset = 0;
    for (size_t i = 0; i < COUNT_OF(widest_first); i++) {
        for (uint32_t size = scalar_size(widest_first[i]); offset + size <= type->value_size; offset += size) {
            if (!add_leaf(leaves, limit, is_reference_at(type, offset) ? SCALAR_REFERENCE : widest_first[i],
                          start + offset))
                return false;
        }
    }
    return true;
}

/* In a union, a struct of a stated size or an inline array, the fields do not account for all of the data. */
static bool fields_are_all_the_data(Type *type, FieldList fields) {
    const MdImage *image = module_metadata(type->module);
    if ((md_get(image, type->token, MD_TYPE_DEF_FLAGS) & MD_TYPE_LAYOUT_MASK) == MD_TYPE_EXPLICIT_LAYOUT)
        return false;
    uint32_t total = 0, end = 0;
    for (uint32_t i = 0; i < fields.count; i++) {
        if (fields.items[i].storage != FIELD_INSTANCE)
            continue;
        Error error;
        Type *member = field_type(&fields.items[i], &error);
        if (!member)
            return false;
        total += member->value_size;
        end = MAX(end, fields.items[i].offset + member->value_size);
    }
    return total == type->value_size ||
           (align_up(end, type->alignment) == type->value_size && !md_class_layout(image, type->token));
}

static bool add_type(Leaves *leaves, uint32_t limit, Type *type, uint32_t start) {
    if (type->scalar != SCALAR_NONE)
        return add_leaf(leaves, limit, type->scalar, start);
    if (type_has(type, TRAIT_MACHINE_VECTOR)) /* it is best kept whole */
        return false;
    FieldList fields = type_fields(type);
    if (!fields_are_all_the_data(type, fields))
        return add_words(leaves, limit, type, start);
    for (uint32_t i = 0; i < fields.count; i++) {
        const Field *field = &fields.items[i];
        if (field->storage == FIELD_INSTANCE && !add_type(leaves, limit, field->type, start + field->offset))
            return false;
    }
    return true;
}

bool leaves_of_type(Type *type, uint32_t limit, Leaves *leaves) {
    leaves->count = 0;
    return type->value_size <= limit * TARGET_POINTER_SIZE && add_type(leaves, limit, type, 0);
}
