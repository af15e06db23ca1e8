/* Instance and static fields, and when class constructors and module initializers run (ECMA-335 I.8.9.5). */
#include "ir/import/importer.h"
#include "metadata/tables.h"

#include <string.h>

static void initialize(Importer *importer, Type *type) {
    import_settle_memory(importer);
    ir_on_type(&importer->builder, IR_INITIALIZE, IR_VOID, type);
}

/* An instance method of a class needs no check, as a constructor has come before it. */
static bool entry_implies_initialized(Method *method) {
    Type *owner = method->owner;
    if (method->kind != METHOD_DECLARED || !type_has(owner, TRAIT_CLASS_CONSTRUCTOR) ||
        type_has(owner, TRAIT_BEFORE_FIELD_INIT))
        return false;
    return method_is_static(method) || method_is_constructor(method) ||
           type_has(owner, TRAIT_VALUE_TYPE | TRAIT_INTERFACE);
}

void import_initialize_on_entry(Importer *importer) {
    if (entry_implies_initialized(importer->method) && !method_is_class_constructor(importer->method))
        initialize(importer, importer->method->owner);
}

void import_enter_module(Importer *importer, Type *type) {
    if (type->kind != TYPE_NAMED || type->module == importer->source->scope.module || type->module->is_framework)
        return;
    Type *initializer = module_initializer_type(type->module);
    if (initializer)
        initialize(importer, initializer);
}

static void initialize_statics(Importer *importer, Type *owner) {
    Method *method = importer->method;
    import_enter_module(importer, owner);
    if (type_has(owner, TRAIT_CLASS_CONSTRUCTOR) &&
        (owner != method->owner || (!entry_implies_initialized(method) && !method_is_class_constructor(method))))
        initialize(importer, owner);
}

static Place static_place(Importer *importer, Field *field) {
    IrBuilder *builder = &importer->builder;
    Type *owner = field->owner;
    initialize_statics(importer, owner);
    if (field->storage == FIELD_DATA)
        return (Place){.base = ir_materialize(builder, (IrHandle){.kind = HANDLE_FIELD_DATA, .field = field})};
    Place place = {.offset = (int32_t)field->offset, .alias = ALIAS_STATIC};
    if (field->storage == FIELD_THREAD_STATIC) {
        place.base = ir_on_type(builder, IR_THREAD_STATICS, IR_BYREF, owner);
        import_describe(importer, place.base, NULL, false, true);
    } else {
        place.base = ir_materialize(builder, (IrHandle){.kind = HANDLE_STATICS, .type = owner});
    }
    return place;
}

/* The statics of CoreLib that it marks as intrinsic. IR_NO_VALUE for any other. */
static IrValue constant_static(Importer *importer, Field *field) {
    Type *owner = field->owner;
    if (owner->module != importer->loader->corelib || !(field->attributes & MD_FIELD_INIT_ONLY))
        return IR_NO_VALUE;
    const char *name = field_name(field);
    if (type_is(owner, KNOWN_STRING) && strcmp(name, "Empty") == 0)
        return ir_handle(importer->function, (IrHandle){.kind = HANDLE_STRING, .text = {(const uint8_t *)"", 0}});
    if ((type_is(owner, KNOWN_NATIVE_INT) || type_is(owner, KNOWN_NATIVE_UINT)) && strcmp(name, "Zero") == 0)
        return ir_int64(importer->function, 0);
    if (strcmp(name, "IsLittleEndian") == 0 && type_is(field->type, KNOWN_BOOLEAN))
        return ir_int32(importer->function, 1);
    return IR_NO_VALUE;
}

static bool has_explicit_layout(const Type *type) {
    uint32_t flags = md_get(module_metadata(type->module), type->token, MD_TYPE_DEF_FLAGS);
    return (flags & MD_TYPE_LAYOUT_MASK) == MD_TYPE_EXPLICIT_LAYOUT;
}

/* CoreLib views any object through RawData and any array through RawArrayData. */
static bool is_view_of_other_objects(const Type *type) {
    return type_is_core(type, "System.Runtime.CompilerServices", "RawData") ||
           type_is_core(type, "System.Runtime.CompilerServices", "RawArrayData");
}

static IrAlias class_field_alias(const Field *field) {
    if (type_is(field->owner, KNOWN_STRING))
        return field->offset + OBJECT_DATA_OFFSET == OBJECT_LENGTH_OFFSET ? ALIAS_HEADER : ALIAS_ELEMENT;
    return has_explicit_layout(field->owner) || is_view_of_other_objects(field->owner) ? ALIAS_ANY : ALIAS_FIELD;
}

/* A field of a struct that lies in a known place has that place's class. */
static IrAlias struct_field_alias(const Field *field, IrAlias container) {
    if (container == ALIAS_ANY || has_explicit_layout(field->owner))
        return ALIAS_ANY;
    return container == ALIAS_ELEMENT && field->type->scalar == SCALAR_REFERENCE ? ALIAS_REFERENCE_ELEMENT : container;
}

/* Whether the entry is the value that has the field, and not its address. */
static bool is_instance_by_value(const Importer *importer, const Entry *entry) {
    if (entry->kind != ENTRY_SCALAR)
        return entry_is_struct(entry);
    IrType type = ir_type(importer->function, entry->place.base);
    return type == IR_INT32 || ir_type_is_float(type);
}

static Place instance_place(Importer *importer, Field *field, Entry *instance, bool only_reads) {
    Type *owner = field->owner;
    bool is_in_struct = type_has(owner, TRAIT_VALUE_TYPE);
    if (entry_is_struct(instance) && !only_reads)
        import_invalid(importer, "only `ldfld` can take a struct in place of its address");
    if (is_in_struct && is_instance_by_value(importer, instance) && instance->type != owner) {
        Place copy = {.base = ir_slot_for(importer->function, owner)};
        import_store(importer, owner, copy, instance);
        *instance = (Entry){.kind = ENTRY_ADDRESS, .place = copy, .type = owner};
    }
    Place place = instance->place;
    if (is_in_struct && instance->kind != ENTRY_SCALAR && instance->type == owner) {
        place.alias = struct_field_alias(field, place.alias);
    } else {
        import_push(importer, import_scalar(importer, instance));
        place = import_pop_place(importer);
        bool is_object = ir_type(importer->function, place.base) == IR_REFERENCE;
        place.alias = is_object && !is_in_struct ? class_field_alias(field) : ALIAS_ANY;
    }
    place.offset += (int32_t)field->offset + (is_in_struct ? 0 : OBJECT_DATA_OFFSET);
    return place;
}

static void push_field_address(Importer *importer, Field *field, Place place) {
    if (ir_type(importer->function, place.base) == IR_INT64)
        import_push(importer,
                    ir_binary(&importer->builder, IR_ADD, place.base, ir_int64(importer->function, place.offset)));
    else
        import_push_address(importer, field->type, place);
}

static void load_field(Importer *importer, Field *field, Place place, const Entry *instance) {
    Entry value = import_load(importer, field->type, place);
    if (value.kind == ENTRY_MEMORY_STRUCT && field->storage == FIELD_INSTANCE && entry_is_struct(instance))
        value.kind = instance->kind;
    import_push_entry(importer, value);
}

static bool check_storage(Importer *importer, const Field *field, bool has_instance) {
    if (field->storage == FIELD_LITERAL) {
        import_missing_member(importer, field->owner, field_name(field), NULL);
    } else if (field->storage == FIELD_INSTANCE && !has_instance) {
        import_invalid(importer, "the field is not static");
    }
    return !importer->has_failed;
}

/* The instance forms also accept a static field, and then ignore the instance. */
void import_field_access(Importer *importer) {
    IlAction action = importer->instruction.action;
    bool has_instance = action == IL_LOAD_FIELD || action == IL_STORE_FIELD || action == IL_FIELD_ADDRESS;
    bool loads = action == IL_LOAD_FIELD || action == IL_LOAD_STATIC;
    bool stores = action == IL_STORE_FIELD || action == IL_STORE_STATIC;
    Field *field = import_field(importer, (MdToken)importer->instruction.operand);
    if (!field || !check_storage(importer, field, has_instance))
        return;

    bool is_static = field->storage != FIELD_INSTANCE;
    IrValue constant = is_static && loads ? constant_static(importer, field) : IR_NO_VALUE;
    /* While the value is still on the stack, where it is safe from the class constructor. */
    Place place = is_static && constant == IR_NO_VALUE ? static_place(importer, field) : (Place){0};
    Entry value = stores ? import_pop_entry(importer) : (Entry){0};
    Entry instance = has_instance ? import_pop_entry(importer) : (Entry){0};
    if (!is_static)
        place = instance_place(importer, field, &instance, loads);
    place.flags = import_access_flags(importer);

    if (constant != IR_NO_VALUE) {
        import_push_value(importer, field->type, constant);
    } else if (loads) {
        load_field(importer, field, place, &instance);
    } else if (stores) {
        import_settle_memory(importer);
        import_store(importer, field->type, place, &value);
    } else {
        push_field_address(importer, field, place);
    }
}
