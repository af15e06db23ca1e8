/* Objects that the library makes through reflection, made directly when their type is known. The compiler then sees
 * what is allocated, and calls on the default comparers can be inlined. */
#include "ir/supplied/intrinsic.h"
#include "types/cast.h"
#include "types/sharing.h"

#define GENERIC_NAMESPACE "System.Collections.Generic"

/* The classes that CoreLib's ComparerHelpers chooses from, in the order in which it tries them. */
typedef struct ComparerFamily {
    const char *for_string; /* may be NULL */
    const char *interface;
    const char *for_implementer;
    const char *for_nullable;
    const char *for_enum;
    const char *for_others;
} ComparerFamily;

enum { ORDERING, EQUALITY };

static const ComparerFamily families[] = {
    [ORDERING] = {NULL, "IComparable`1", "GenericComparer`1", "NullableComparer`1", "EnumComparer`1",
                  "ObjectComparer`1"},
    [EQUALITY] = {"StringEqualityComparer", "IEquatable`1", "GenericEqualityComparer`1", "NullableEqualityComparer`1",
                  "EnumEqualityComparer`1", "ObjectEqualityComparer`1"},
};

/* Loaded, or NULL. A type that is not generic ignores the argument. */
static Type *core_instantiation(const char *name_space, const char *name, Type *argument) {
    Error error;
    Type *type = module_find_type(type_loader(argument)->corelib, name_space, name, &error);
    if (type && type->argument_count)
        type = type_instantiate(type, (TypeList){&argument, 1}, &error);
    return type && type_load(type, &error) ? type : NULL;
}

/* NULL when it depends on what placeholders stand for. */
static Type *default_comparer_class(const ComparerFamily *family, Type *type) {
    if (type->kind == TYPE_PLACEHOLDER || type_has(type, TRAIT_OPEN | TRAIT_SHARED | TRAIT_BYREF_LIKE))
        return NULL;
    if (family->for_string && type_is(type, KNOWN_STRING))
        return core_instantiation(GENERIC_NAMESPACE, family->for_string, type);
    Type *interface = core_instantiation("System", family->interface, type);
    Certainty implements = interface ? type_may_cast_to(type, interface) : UNCERTAIN;
    if (implements == UNCERTAIN)
        return NULL;
    if (implements == CERTAINLY)
        return core_instantiation(GENERIC_NAMESPACE, family->for_implementer, type);
    if (type_has(type, TRAIT_NULLABLE))
        return core_instantiation(GENERIC_NAMESPACE, family->for_nullable, type->arguments[0]);
    return core_instantiation(GENERIC_NAMESPACE, type_has(type, TRAIT_ENUM) ? family->for_enum : family->for_others,
                              type);
}

/* Shared code has to construct by reflection. A profile must list that, though it is recorded on exact code. */
static bool imitates_shared_code(const Expansion *expansion) {
    return expansion->is_recorded && method_context_kind(expansion->function->method) != CONTEXT_NONE;
}

static bool give_new_object(Expansion *expansion, Type *class) {
    Method *constructor = type_default_constructor(class);
    return constructor && !imitates_shared_code(expansion) &&
           intrinsic_give(expansion, stub_construct(expansion->builder, constructor, NULL));
}

static bool create_default_comparer(Expansion *expansion) {
    Type *compared = expansion->arguments[0].known_type;
    Type *class = compared ? default_comparer_class(&families[expansion->variant], compared) : NULL;
    return class && give_new_object(expansion, class);
}

/* Still a call, but one that goes away when the comparer's methods have been inlined. */
static bool default_comparer(Expansion *expansion) {
    Type *class = default_comparer_class(&families[expansion->variant], expansion->method->owner->arguments[0]);
    if (!class || expansion->is_own_body)
        return false;
    IrValue comparer = ir_call_direct(expansion->builder, expansion->method, NULL, 0);
    expansion->builder->block->last->flags |= IR_DISPENSABLE;
    IrValueInfo *info = ir_value(expansion->function, comparer);
    info->static_type = class;
    info->is_exact = info->is_not_null = true;
    return intrinsic_give(expansion, comparer);
}

/* The generic class of the first argument, instantiated over the others: the library's way to sort by IComparable<T>.
 */
static bool create_other_instantiation(Expansion *expansion) {
    enum { MOST_ARGUMENTS = 2 };
    Type *example = expansion->arguments[0].known_type, *arguments[MOST_ARGUMENTS];
    uint32_t count = expansion->signature->parameters.count - 1;
    if (!example || count > MOST_ARGUMENTS || count != example->argument_count || type_has(example, TRAIT_VALUE_TYPE))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = expansion->arguments[1 + i].known_type;
        if (!arguments[i])
            return false;
    }
    Error error;
    Type *class = type_instantiate(type_definition(example), (TypeList){arguments, count}, &error);
    return class && type_load(class, &error) && give_new_object(expansion, class);
}

/* What the constructor throws arrives inside a TargetInvocationException. */
static IrValue construct_as_reflection_does(Expansion *expansion, Method *constructor) {
    IrBuilder *builder = expansion->builder;
    IrFunction *function = expansion->function;
    IrRegion *region = ir_region_new(function, IR_REGION_CATCH, NULL);
    region->type = loader_known(expansion->loader, KNOWN_EXCEPTION);
    region->handler = ir_block_new(function, NULL, NULL);
    IrBlock *protected = ir_block_new(function, region, NULL), *after = ir_block_new(function, NULL, NULL);
    ir_jump(builder, protected);

    builder->block = region->handler;
    IrValue exception = ir_emit(builder, IR_REFERENCE, (IrInstruction){.operation = IR_CATCH}, NULL, 0);
    Method *wrap =
        stub_core_method(expansion->loader, "System.Reflection.TargetInvocationException", ".ctor", "Exception");
    ir_call_helper(builder, HELPER_THROW, IR_OPERANDS(stub_construct(builder, wrap, &exception)));

    builder->block = protected;
    IrValue value = stub_construct(builder, constructor, NULL);
    ir_jump(builder, after);
    builder->block = after;
    return value;
}

/* Whatever must fail is left to the library. */
static bool create_instance(Expansion *expansion) {
    Type *type = expansion->signature->result;
    if (expansion->method->argument_count != 1 || type->kind != TYPE_NAMED || type_has(type, TRAIT_ABSTRACT))
        return false;
    Method *constructor = type_default_constructor(type);
    if (!constructor)
        return type_has(type, TRAIT_VALUE_TYPE) && intrinsic_give(expansion, stub_zero(expansion->builder, type));
    return expansion->is_own_body && !imitates_shared_code(expansion) &&
           (constructor->attributes & MD_ACCESS_MASK) == MD_ACCESS_PUBLIC &&
           intrinsic_give(expansion, construct_as_reflection_does(expansion, constructor));
}

// clang-format off
const IntrinsicClass intrinsics_of_construction[] = {
    INTRINSIC_CLASS("System", "Activator", {"CreateInstance", create_instance, 0}),
    INTRINSIC_CLASS("System", "RuntimeTypeHandle",
        {"CreateInstanceForAnotherGenericParameter", create_other_instantiation, 0}),
    INTRINSIC_CLASS(GENERIC_NAMESPACE, "Comparer`1", {"get_Default", default_comparer, ORDERING}),
    INTRINSIC_CLASS(GENERIC_NAMESPACE, "EqualityComparer`1", {"get_Default", default_comparer, EQUALITY}),
    INTRINSIC_CLASS(GENERIC_NAMESPACE, "ComparerHelpers",
        {"CreateDefaultComparer", create_default_comparer, ORDERING},
        {"CreateDefaultEqualityComparer", create_default_comparer, EQUALITY}),
    {0},
};
// clang-format on
