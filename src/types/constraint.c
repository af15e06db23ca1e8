/* The constraints of generic parameters (ECMA-335 II.10.1.7). */
#include "types/cast.h"
#include "types/internal.h"
#include "types/name.h"

/* Parameters may constrain each other in circles. */
enum { MAX_CONSTRAINT_STEPS = 256 };

static uint32_t parameter_flags(const Type *parameter) {
    return md_get(module_metadata(parameter->module), parameter->token, MD_GENERIC_PARAM_FLAGS);
}

/* That of the generic definition which declares the parameter. */
static bool find_own_context(const Type *parameter, GenericContext *context, Error *error) {
    Module *module = parameter->module;
    MdToken owner = md_get(module_metadata(module), parameter->token, MD_GENERIC_PARAM_OWNER);
    if (md_token_table(owner) == MD_TABLE_METHOD_DEF) {
        const Method *method = resolve_method(module, owner, (GenericContext){0}, error);
        if (method)
            *context = method_context(method);
        return method != NULL;
    }
    const Type *type = type_from_definition(module, owner, error);
    if (type)
        *context = type_context(type);
    return type != NULL;
}

static Type *load_constraint(Module *module, MdToken row, GenericContext context, Error *error) {
    IN_ATTEMPTS(module->loader, load_constraint(module, row, context, error));
    MdToken token = md_get(module_metadata(module), row, MD_GENERIC_PARAM_CONSTRAINT_CONSTRAINT);
    Type *type = identify_type_token((SignatureScope){module->loader, module, context, false}, token, error);
    return type && type_load(type, error) ? type : NULL;
}

Type *parameter_next_constraint(Type *parameter, uint32_t *position) {
    MdRange rows = md_generic_constraints(module_metadata(parameter->module), parameter->token);
    Error ignored;
    GenericContext context;
    Type *constraint = NULL;
    while (!constraint && *position < rows.count && find_own_context(parameter, &context, &ignored))
        constraint = load_constraint(parameter->module, md_range_at(rows, (*position)++), context, &ignored);
    return constraint;
}

/* A `class` constraint on another parameter is not enough, since that one may be an interface. */
static bool has_class_constraint(Type *parameter, uint32_t *steps) {
    Type *constraint;
    for (uint32_t position = 0;
         ++*steps < MAX_CONSTRAINT_STEPS && (constraint = parameter_next_constraint(parameter, &position));) {
        if (constraint->kind == TYPE_PARAMETER
                ? has_class_constraint(constraint, steps)
                : type_is_reference(constraint) && !type_has(constraint, TRAIT_INTERFACE) &&
                      !type_is(constraint, KNOWN_OBJECT) && !type_is(constraint, KNOWN_VALUE_TYPE) &&
                      !type_is(constraint, KNOWN_ENUM))
            return true;
    }
    return false;
}

bool parameter_is_reference(Type *parameter) {
    return parameter_flags(parameter) & MD_GENERIC_REFERENCE_TYPE || has_class_constraint(parameter, &(uint32_t){0});
}

/* The MD_GENERIC_... requirements that the argument meets. Being byref-like is counted as needing permission. */
static uint32_t special_properties(Type *argument, uint32_t asked) {
    if (argument->kind == TYPE_PARAMETER) {
        uint32_t flags = parameter_flags(argument);
        flags |= flags & MD_GENERIC_VALUE_TYPE ? MD_GENERIC_DEFAULT_CONSTRUCTOR : 0;
        return flags | (parameter_is_reference(argument) ? MD_GENERIC_REFERENCE_TYPE : 0);
    }
    bool is_value = type_has(argument, TRAIT_VALUE_TYPE);
    uint32_t flags = is_value ? 0 : MD_GENERIC_REFERENCE_TYPE;
    flags |= is_value && !type_has(argument, TRAIT_NULLABLE) ? MD_GENERIC_VALUE_TYPE : 0;
    flags |= type_has(argument, TRAIT_BYREF_LIKE) ? MD_GENERIC_ALLOW_BYREF_LIKE : 0;
    if (asked & MD_GENERIC_DEFAULT_CONSTRUCTOR && !type_has(argument, TRAIT_ABSTRACT)) {
        const Method *constructor = type_default_constructor(argument);
        if (constructor ? (constructor->attributes & MD_ACCESS_MASK) == MD_ACCESS_PUBLIC : is_value)
            flags |= MD_GENERIC_DEFAULT_CONSTRUCTOR;
    }
    return flags;
}

/* Fails only when a constraint cannot be loaded. */
static bool test_argument(Module *module, MdToken parameter, Type *argument, GenericContext context, bool *satisfies,
                          Error *error) {
    const MdImage *image = module_metadata(module);
    uint32_t flags = md_get(image, parameter, MD_GENERIC_PARAM_FLAGS);
    uint32_t required = flags & (MD_GENERIC_REFERENCE_TYPE | MD_GENERIC_VALUE_TYPE | MD_GENERIC_DEFAULT_CONSTRUCTOR);
    uint32_t properties = special_properties(argument, required);
    *satisfies = !(required & ~properties) && !(properties & ~flags & MD_GENERIC_ALLOW_BYREF_LIKE);
    MD_EACH (row, md_generic_constraints(image, parameter)) {
        Type *constraint = load_constraint(module, row, context, error);
        if (!constraint)
            return false;
        *satisfies = *satisfies && type_casts_to(argument, constraint);
    }
    return true;
}

/* `method` is NULL when the arguments are the type's. */
static COLD bool fail_constraint(Type *type, const Method *method, uint32_t index, const char *parameter,
                                 Error *error) {
    Text owner = {0};
    Text argument = {0};
    type_write_name(&owner, method ? type : type_definition(type), NAME_NAMESPACE);
    type_write_name(&argument, (method ? method->arguments : type->arguments)[index], NAME_NAMESPACE);
    if (method)
        error_set(error, ERROR_VERIFICATION,
                  "Method %s.%s: type argument '%s' violates the constraint of type parameter '%s'.",
                  text_string(&owner), method_name(method), text_string(&argument), parameter);
    else
        error_set(error, ERROR_TYPE_LOAD,
                  "GenericArguments[%u], '%s', on '%s' violates the constraint of type parameter '%s'.", index,
                  text_string(&argument), text_string(&owner), parameter);
    text_free(&owner);
    text_free(&argument);
    return false;
}

static bool check_arguments(Type *type, const Method *method, Error *error) {
    const MdImage *image = module_metadata(type->module);
    GenericContext context = method ? method_context(method) : type_context(type);
    TypeList arguments = method ? context.method_arguments : context.type_arguments;
    MdRange parameters = md_generic_params(image, method ? method->token : type->token);
    for (uint32_t i = 0; i < arguments.count; i++) {
        MdToken parameter = md_range_at(parameters, i);
        bool satisfies;
        if (!test_argument(type->module, parameter, arguments.items[i], context, &satisfies, error))
            return false;
        if (!satisfies)
            return fail_constraint(type, method, i, md_get_string(image, parameter, MD_GENERIC_PARAM_NAME), error);
    }
    return true;
}

bool type_check_constraints(Type *instantiation, Error *error) {
    if (instantiation->kind != TYPE_NAMED || !instantiation->argument_count)
        return true;
    for (uint32_t i = 0; i < instantiation->argument_count; i++)
        if (!type_load(instantiation->arguments[i], error))
            return false;
    return check_arguments(instantiation, NULL, error);
}

bool method_check_constraints(Method *instantiation, Error *error) {
    return !instantiation->argument_count || check_arguments(instantiation->owner, instantiation, error);
}

bool type_satisfies_parameter(Type *argument, Type *parameter, GenericContext context) {
    Error ignored;
    bool satisfies;
    return test_argument(parameter->module, parameter->token, argument, context, &satisfies, &ignored) && satisfies;
}
