/* Intrinsics that ask about types. Generic code tests its type arguments and then does what is only valid for some of
 * them, so these must fold while IL is translated. A placeholder is only known to be a reference type. */
#include "ir/supplied/intrinsic.h"
#include "metadata/tables.h"
#include "types/cast.h"

#include <string.h>

static bool give_type_object(Expansion *expansion, IrValue type_value, Type *known) {
    IrValue object = ir_emit(expansion->builder, IR_REFERENCE,
                             (IrInstruction){.operation = IR_TYPE_OBJECT, .type = known}, IR_OPERANDS(type_value));
    IrValueInfo *info = ir_value(expansion->function, object);
    info->static_type = loader_known(expansion->loader, KNOWN_RUNTIME_TYPE);
    info->is_exact = info->is_not_null = true;
    expansion->result.known_type = known;
    return intrinsic_give(expansion, object);
}

static bool give_type(Expansion *expansion, Type *type) {
    return give_type_object(expansion, ir_type_value(expansion->builder, type), type);
}

/* Types with unbound parameters are left to reflection. */
static Type *closed_type(const Expansion *expansion, uint32_t index) {
    Type *type = expansion->arguments[index].known_type;
    return type && !type_has(type, TRAIT_OPEN | TRAIT_SHARED) ? type : NULL;
}

static bool has_method_table(const Type *type) {
    return type->kind == TYPE_NAMED || type->kind == TYPE_PLACEHOLDER || type_is_array(type);
}

static bool type_from_handle_value(Expansion *expansion) {
    Type *type = expansion->arguments[0].known_type;
    return type && give_type(expansion, type);
}

static bool handle_of_type(Expansion *expansion) {
    Type *type = expansion->arguments[0].known_type;
    if (!type)
        return false;
    IrValue slot = ir_slot_for(expansion->function, expansion->signature->result);
    ir_store(expansion->builder, SCALAR_REFERENCE, slot, 0, intrinsic_argument(expansion, 0), ALIAS_ANY);
    expansion->result.known_type = type;
    return intrinsic_give(expansion, slot);
}

static bool address_of_type(Expansion *expansion) {
    Type *type = closed_type(expansion, 0);
    return type && has_method_table(type) && intrinsic_give(expansion, ir_type_value(expansion->builder, type));
}

static bool method_table_of_object(Expansion *expansion) {
    ir_check_null(expansion->builder, intrinsic_argument(expansion, 0));
    return intrinsic_give(expansion, stub_type_of(expansion->builder, intrinsic_argument(expansion, 0)));
}

static bool type_of_object(Expansion *expansion) {
    IrValueInfo info = *ir_value(expansion->function, intrinsic_argument(expansion, 0));
    if (info.kind == VALUE_REGISTER && info.is_exact && info.is_not_null)
        return give_type(expansion, info.static_type);
    return method_table_of_object(expansion) && give_type_object(expansion, expansion->result.value, NULL);
}

static bool is_runtime_type_or_null(const Expansion *expansion, uint32_t index) {
    const IrValueInfo *info = ir_value(expansion->function, intrinsic_argument(expansion, index));
    return expansion->arguments[index].known_type || info->kind == VALUE_CONSTANT ||
           (info->kind == VALUE_REGISTER && info->static_type && type_is(info->static_type, KNOWN_RUNTIME_TYPE));
}

/* A RuntimeType equals only itself. The optimiser turns a comparison of two IR_TYPE_OBJECTs into one of Types. */
static bool compare_types(Expansion *expansion) {
    Type *a = expansion->arguments[0].known_type, *b = expansion->arguments[1].known_type;
    Certainty equal = a && b ? type_may_equal(a, b) : UNCERTAIN;
    if (equal != UNCERTAIN)
        return intrinsic_give_int32(expansion, (equal == CERTAINLY) == (expansion->variant == IR_EQUAL));
    if (!is_runtime_type_or_null(expansion, 0) && !is_runtime_type_or_null(expansion, 1))
        return false;
    return intrinsic_give(expansion, ir_compare(expansion->builder, expansion->variant,
                                                intrinsic_argument(expansion, 0), intrinsic_argument(expansion, 1)));
}

/* The variant is a TypeTrait that no reference type has. */
static bool has_trait(Expansion *expansion) {
    Type *type = closed_type(expansion, 0);
    return type && !type_is(type, KNOWN_VOID) &&
           intrinsic_give_int32(expansion, type->kind == TYPE_NAMED && type_has(type, expansion->variant));
}

static bool is_generic_type(Expansion *expansion) {
    Type *type = closed_type(expansion, 0);
    return type && type->kind != TYPE_PLACEHOLDER &&
           intrinsic_give_int32(expansion, type->kind == TYPE_NAMED && type->argument_count > 0);
}

static bool generic_type_definition(Expansion *expansion) {
    Type *type = closed_type(expansion, 0);
    Error error;
    return type && type->kind == TYPE_NAMED && type->argument_count > 0 && type_load(type_definition(type), &error) &&
           give_type(expansion, type_definition(type));
}

static bool enum_underlying_type(Expansion *expansion) {
    Type *type = closed_type(expansion, 0);
    return type && type_has(type, TRAIT_ENUM) && give_type(expansion, type_enum_underlying(type));
}

static bool type_code(Expansion *expansion) {
    /* In the order of System.TypeCode. */
    static const char *const names[] = {"",       "Object",  "DBNull",   "Boolean", "Char",  "SByte",  "Byte",
                                        "Int16",  "UInt16",  "Int32",    "UInt32",  "Int64", "UInt64", "Single",
                                        "Double", "Decimal", "DateTime", "",        "String"};
    enum { CODE_OF_OBJECT = 1 };
    Type *type = closed_type(expansion, 0);
    if (!type || type->kind == TYPE_PLACEHOLDER)
        return false;
    for (size_t code = 0; code < COUNT_OF(names); code++) {
        if (type_is_core(type_enum_underlying(type), "System", names[code]))
            return intrinsic_give_int32(expansion, (int32_t)code);
    }
    return intrinsic_give_int32(expansion, CODE_OF_OBJECT);
}

/* The variant is the index of the argument that is assigned to. Reflection has its own rules for Nullable. */
static bool is_assignable(Expansion *expansion) {
    Type *to = closed_type(expansion, expansion->variant), *from = closed_type(expansion, !expansion->variant);
    if (!to || !from || !has_method_table(to) || !has_method_table(from) || type_has(to, TRAIT_NULLABLE))
        return false;
    Certainty casts = type_may_cast_to(from, to);
    return casts != UNCERTAIN && intrinsic_give_int32(expansion, casts == CERTAINLY);
}

static bool holds_references(Expansion *expansion) {
    Type *type = expansion->method->arguments[0];
    return intrinsic_give_int32(expansion, type_holds_references(type) || type_holds_byrefs(type));
}

/* Saying no is always safe: the library then calls Equals. */
static bool is_bitwise_equatable(Expansion *expansion) {
    Type *type = expansion->method->arguments[0];
    return intrinsic_give_int32(expansion,
                                scalar_is_integer(type->scalar) || type_is_core(type, "System.Text", "Rune"));
}

// clang-format off
const IntrinsicClass intrinsics_of_types[] = {
    INTRINSIC_CLASS("System", "Type",
        {"GetTypeFromHandle", type_from_handle_value, 0},
        {"op_Equality", compare_types, IR_EQUAL},
        {"op_Inequality", compare_types, IR_NOT_EQUAL},
        {"get_IsValueType", has_trait, TRAIT_VALUE_TYPE},
        {"get_IsEnum", has_trait, TRAIT_ENUM},
        {"get_IsPrimitive", has_trait, TRAIT_PRIMITIVE},
        {"get_IsByRefLike", has_trait, TRAIT_BYREF_LIKE},
        {"get_IsGenericType", is_generic_type, 0},
        {"get_TypeHandle", handle_of_type, 0},
        {"GetGenericTypeDefinition", generic_type_definition, 0},
        {"GetEnumUnderlyingType", enum_underlying_type, 0},
        {"GetTypeCode", type_code, 0},
        {"IsAssignableFrom", is_assignable, 0},
        {"IsAssignableTo", is_assignable, 1}),
    INTRINSIC_CLASS("System", "RuntimeType", {"get_IsActualEnum", has_trait, TRAIT_ENUM}),
    INTRINSIC_CLASS("System", "RuntimeTypeHandle", {"ToIntPtr", address_of_type, 0}),
    INTRINSIC_CLASS("System", "Object", {"GetType", type_of_object, 0}),
    INTRINSIC_CLASS("System.Runtime.CompilerServices", "RuntimeHelpers",
        {"GetMethodTable", method_table_of_object, 0},
        {"IsReferenceOrContainsReferences", holds_references, 0},
        {"IsBitwiseEquatable", is_bitwise_equatable, 0},
        {"IsKnownConstant", intrinsic_constant, false}),
    {0},
};
// clang-format on
