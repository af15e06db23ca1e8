#include "corelib/mirrors.h"

#include "metadata/flags.h"
#include "types/member.h"

#include <string.h>

typedef struct MirroredField {
    const char *name;
    size_t offset;
} MirroredField;

typedef struct Mirror {
    const char *type;
    const MirroredField *fields; /* the last has no name */
} Mirror;

static const MirroredField method_table[] = {
    {"ComponentSize", offsetof(Type, flags)},
    {"Flags", offsetof(Type, flags)},
    {"BaseSize", offsetof(Type, base_size)},
    {"InterfaceCount", offsetof(Type, interface_count)},
    {"ParentMethodTable", offsetof(Type, parent)},
    {"AuxiliaryData", offsetof(Type, auxiliary_pointer)},
    {"ElementType", offsetof(Type, element_handle)},
    {"PerInstInfo", offsetof(Type, per_instantiation)},
    {"InterfaceMap", offsetof(Type, interfaces)},
    {"NullableValueAddrOffset", offsetof(Type, nullable.value_offset)},
    {"NullableValueSize", offsetof(Type, nullable.value_size)},
    {NULL, 0},
};

static const MirroredField auxiliary_data[] = {
    {"Flags", offsetof(TypeAuxiliary, flags)},
    {"LoaderModule", offsetof(TypeAuxiliary, module)},
    {"ExposedClassObjectRaw", offsetof(TypeAuxiliary, type_object)},
    {NULL, 0},
};

static const MirroredField type_description[] = {
    {"_typeAndFlags", 0},
    {"_exposedClassObject", offsetof(TypeAuxiliary, type_object) - offsetof(TypeAuxiliary, module)},
    {NULL, 0},
};

static const Mirror mirrors[] = {
    {"System.Runtime.CompilerServices.MethodTable", method_table},
    {"System.Runtime.CompilerServices.MethodTableAuxiliaryData", auxiliary_data},
    {"System.Runtime.CompilerServices.TypeDesc", type_description},
};

static bool check_field(const Mirror *mirror, const Field *field, Error *error) {
    const MirroredField *known = mirror->fields;
    while (known->name && strcmp(known->name, field_name(field)) != 0)
        known++;
    if (known->name && known->offset == field->offset)
        return true;
    return error_set(error, ERROR_NOT_SUPPORTED,
                     "this System.Private.CoreLib has %s.%s at offset %u, where kiln's runtime does not put it; use a "
                     ".NET 10 framework",
                     mirror->type, field_name(field), field->offset);
}

static bool check_mirror(Loader *loader, const Mirror *mirror, Error *error) {
    Type *type = loader_core_type(loader, mirror->type, error);
    if (!type)
        return false;
    FieldList fields = type_fields(type);
    for (const Field *field = fields.items; field != fields.items + fields.count; field++)
        if (!(field->attributes & MD_FIELD_STATIC) && !check_field(mirror, field, error))
            return false;
    return true;
}

bool corelib_check_mirrors(Loader *loader, Error *error) {
    for (size_t i = 0; i < COUNT_OF(mirrors); i++)
        if (!check_mirror(loader, &mirrors[i], error))
            return false;
    return true;
}
