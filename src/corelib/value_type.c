/* How ValueType.Equals and GetHashCode treat a struct that overrides neither. */
#include "corelib/corelib.h"
#include "metadata/attribute.h"
#include "runtime/exceptions/exception.h"
#include "runtime/runtime.h"
#include "types/dispatch.h"

/* Bits of TypeAuxiliary.flags that CoreLib reads. */
enum { BITS_CHECKED = 2, BITS_COMPARE = 4 };

typedef enum HashStrategy {
    HASH_NOTHING,
    HASH_REFERENCE,
    HASH_DOUBLE,
    HASH_SINGLE,
    HASH_BYTES,
    HASH_OVERRIDE
} HashStrategy;

static Type *type_of(Field *field) {
    return OR_THROW(field_type, field);
}

static bool overrides(Type *type, const char *name, const char *parameters) {
    Method *method = OR_THROW(type_dispatch, type, type_find_method(runtime_known(KNOWN_OBJECT), name, parameters));
    return method->owner != runtime_known(KNOWN_VALUE_TYPE);
}

int32_t corelib_can_compare_bits(Type *type);

/* Floats are out because of NaN and negative zero, and padding because it holds anything. */
static bool fields_are_plain_bits(Type *type) {
    uint64_t size = 0;
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field != fields.items + fields.count; field++) {
        if (field->storage != FIELD_INSTANCE)
            continue;
        Type *member = type_of(field);
        if (scalar_is_float(member->scalar) || (type_is_struct(member) && !corelib_can_compare_bits(member)))
            return false;
        size += member->value_size;
    }
    return size == type->value_size;
}

int32_t corelib_can_compare_bits(Type *type) {
    uint32_t flags = LOAD_ACQUIRE(type->auxiliary.flags);
    if (flags & BITS_CHECKED)
        return (flags & BITS_COMPARE) != 0;
    bool has_override = overrides(type, "Equals", "Object") || overrides(type, "GetHashCode", "");
    if (md_find_attribute(module_metadata(type->module), type->token, "System.Runtime.CompilerServices",
                          "InlineArrayAttribute"))
        runtime_throw_resource("System.NotSupportedException", "NotSupported_InlineArrayEqualsGetHashCode", NULL);
    bool can_compare = !has_override && !type_holds_references(type) && fields_are_plain_bits(type);
    __atomic_fetch_or(&type->auxiliary.flags, BITS_CHECKED | (can_compare ? BITS_COMPARE : 0), __ATOMIC_RELEASE);
    return can_compare;
}

static Field *first_field_not_null(Type *type, const uint8_t *value) {
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field != fields.items + fields.count; field++)
        if (field->storage == FIELD_INSTANCE &&
            (type_of(field)->scalar != SCALAR_REFERENCE || *(Object *const *)(value + field->offset)))
            return field;
    return NULL;
}

/* One field stands for the whole struct. */
HashStrategy corelib_hash_strategy(Type *type, Object **box, uint32_t *offset, uint32_t *size, Type **hashed_type) {
    *offset = *size = 0;
    *hashed_type = NULL;
    for (Field *field; (field = first_field_not_null(type, (uint8_t *)object_data(*box) + *offset));) {
        type = type_of(field);
        *offset += field->offset;
        *size = type->value_size;
        *hashed_type = type;
        if (type->scalar == SCALAR_REFERENCE)
            return HASH_REFERENCE;
        if (scalar_is_float(type->scalar))
            return type->scalar == SCALAR_FLOAT32 ? HASH_SINGLE : HASH_DOUBLE;
        if (!type_is_struct(type) || corelib_can_compare_bits(type))
            return HASH_BYTES;
        if (overrides(type, "GetHashCode", ""))
            return HASH_OVERRIDE;
    }
    return HASH_NOTHING;
}

// clang-format off
ENTRY_POINT_AREA(value_type,
    QCALL("MethodTable_CanCompareBitsOrUseFastGetHashCode", corelib_can_compare_bits),
    QCALL("ValueType_GetHashCodeStrategy", corelib_hash_strategy));
// clang-format on
