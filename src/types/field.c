/* Fields, and the layout of static ones. */
#include "metadata/attribute.h"
#include "types/internal.h"

#include <string.h>

/* Blocks of statics are aligned no further than this. */
enum { MAX_STATIC_ALIGNMENT = 16 };

static FieldStorage storage_kind(const MdImage *image, MdToken field, uint32_t attributes) {
    if (!(attributes & MD_FIELD_STATIC))
        return FIELD_INSTANCE;
    if (attributes & MD_FIELD_LITERAL)
        return FIELD_LITERAL;
    if (attributes & MD_FIELD_HAS_RVA)
        return attributes & MD_FIELD_INIT_ONLY ? FIELD_DATA : FIELD_STATIC;
    return md_find_attribute(image, field, "System", "ThreadStaticAttribute") ? FIELD_THREAD_STATIC : FIELD_STATIC;
}

FieldList type_fields(Type *type) {
    if (type->kind != TYPE_NAMED)
        return (FieldList){0};
    HOLD_LOADER(type_loader(type));
    TypeDetails *details = type_details(type);
    if (details->fields)
        return (FieldList){details->fields, details->field_count};
    const MdImage *image = module_metadata(type->module);
    MdRange rows = md_fields(image, type->token);
    Field *fields = ARENA_ARRAY(type_arena(type), Field, rows.count);
    for (uint32_t i = 0; i < rows.count; i++) {
        MdToken token = md_range_at(rows, i);
        uint32_t attributes = md_get(image, token, MD_FIELD_FLAGS);
        FieldStorage storage = storage_kind(image, token, attributes);
        uint32_t offset = storage == FIELD_INSTANCE ? loaded_type_layout(type)->field_offsets[i] : 0;
        fields[i] = (Field){type, NULL, token, offset, attributes, storage};
    }
    details->fields = fields;
    details->field_count = rows.count;
    return (FieldList){fields, rows.count};
}

Field *type_field(Type *type, MdToken token) {
    FieldList fields = type_fields(type);
    uint32_t guess = fields.count ? token - fields.items[0].token : 0;
    if (guess < fields.count && fields.items[guess].token == token)
        return &fields.items[guess];
    ARRAY_EACH (field, &fields)
        if (field->token == token)
            return field;
    return NULL;
}

Field *type_find_field(Type *type, const char *name) {
    FieldList fields = type_fields(type);
    ARRAY_EACH (field, &fields) {
        if (strcmp(field_name(field), name) != 0)
            continue;
        Error error;
        return field->storage == FIELD_INSTANCE || type_statics_layout(type, &error) ? field : NULL;
    }
    return NULL;
}

const char *field_name(const Field *field) {
    return md_get_string(module_metadata(field->owner->module), field->token, MD_FIELD_NAME);
}

Type *field_type(Field *field, Error *error) {
    Type *type = LOAD_ACQUIRE(field->type);
    if (type)
        return type;
    Module *module = field->owner->module;
    MdReader reader = field_signature_reader(module_metadata(module), field->token);
    Bytes blob = md_reader_rest(&reader);
    type = resolve_type_signature((SignatureScope){module->loader, module, type_context(field->owner), false}, &blob,
                                  error);
    if (type)
        STORE_RELEASE(field->type, type);
    return type;
}

bool field_data(Field *field, Bytes *data, Error *error) {
    Module *module = field->owner->module;
    IN_ATTEMPTS(module->loader, field_data(field, data, error));
    Storage storage;
    if (!field_storage(field->owner, field->token, &storage, error))
        return false;
    *data = md_field_data(module_metadata(module), field->token, storage.size);
    if (!data->data || storage.scalar == SCALAR_REFERENCE || (storage.layout && storage.layout->references.count))
        return fail_bad_image(error, "a field's initial data is missing, or would hold references");
    if ((uintptr_t)data->data % MIN(storage.alignment, MAX_STATIC_ALIGNMENT) == 0)
        return true;
    void *copy = map_get(&module->details->members, field->token);
    if (!copy) {
        copy = arena_copy(module_arena(module), data->data, data->size);
        map_put(&module->details->members, field->token, copy);
    }
    data->data = copy;
    return true;
}

static bool place_static(Field *field, StaticsLayout *layout, Error *error) {
    Storage storage;
    if (!field_storage(field->owner, field->token, &storage, error))
        return false;
    if (storage.is_byref_like)
        return fail_definition(error, definition_of(field->owner), MESSAGE_BYREF_STATIC, NULL);
    uint32_t *size = field->storage == FIELD_STATIC ? &layout->size : &layout->thread_size;
    field->offset = align_up(*size, MIN(storage.alignment, MAX_STATIC_ALIGNMENT));
    if ((uint64_t)field->offset + storage.size > INT32_MAX)
        return fail_definition(error, definition_of(field->owner), MESSAGE_TOO_LARGE, NULL);
    *size = field->offset + storage.size;
    if (field->storage == FIELD_STATIC)
        layout->holds_references |=
            storage.scalar == SCALAR_REFERENCE || (storage.layout && storage.layout->references.count);
    return true;
}

static bool is_initialized_static(const Field *field) {
    return field->storage == FIELD_STATIC && field->attributes & MD_FIELD_HAS_RVA;
}

static bool place_initialized_statics(FieldList fields, StaticsLayout *layout, Arena *arena, Error *error) {
    ARRAY_EACH (field, &fields)
        if (is_initialized_static(field) && !place_static(field, layout, error))
            return false;
    if (!layout->size)
        return true;
    uint8_t *initial = arena_allocate(arena, layout->size);
    ARRAY_EACH (field, &fields) {
        Bytes data;
        if (!is_initialized_static(field))
            continue;
        if (!field_data(field, &data, error))
            return false;
        memcpy(initial + field->offset, data.data, data.size);
    }
    layout->initial = (Bytes){initial, layout->size};
    return true;
}

const StaticsLayout *type_statics_layout(Type *type, Error *error) {
    Loader *loader = type_loader(type);
    IN_ATTEMPTS(loader, type_statics_layout(type, error));
    TypeDetails *details = type_details(type);
    if (details->statics)
        return details->statics;
    FieldList fields = type_fields(type);
    StaticsLayout layout = {0};
    if (!place_initialized_statics(fields, &layout, type_arena(type), error))
        return NULL;
    ARRAY_EACH (field, &fields) {
        bool needs_place =
            field->storage == FIELD_THREAD_STATIC || (field->storage == FIELD_STATIC && !is_initialized_static(field));
        if (needs_place && !place_static(field, &layout, error))
            return NULL;
    }
    layout.size = align_up(layout.size, TARGET_POINTER_SIZE);
    layout.thread_size = align_up(layout.thread_size, TARGET_POINTER_SIZE);
    return details->statics = arena_copy(type_arena(type), &layout, sizeof layout);
}
