/* What reflection will probably call. A wrong guess costs build time and size, and a missed one is interpreted. */
#include "aot/reachability.h"

#include "aot/heat.h"
#include "metadata/attribute.h"
#include "metadata/tables.h"

/* Reaches those of the type's own methods that have any of the `attributes`, or all of them for 0. */
static void reach_members(Search *search, Type *type, uint16_t attributes) {
    if (type->kind != TYPE_NAMED || type_has(type, TRAIT_OPEN | TRAIT_DELEGATE))
        return;
    reach_objects_of(search, type);
    MD_EACH (token, md_methods(module_metadata(type->module), type->token)) {
        Error ignored;
        Method *method = method_from_definition(type->canonical, token, &ignored);
        if (method && (!attributes || (method->attributes & attributes)))
            reach_method(search, method, HEAT_COLD);
    }
}

static bool is_attribute(const Type *type) {
    Error ignored;
    const Type *attribute = loader_core_type(type_loader(type), "System.Attribute", &ignored);
    while (type && type != attribute)
        type = type->parent;
    return type != NULL;
}

/* The code that all reference types would share, or NULL when a parameter must be a struct. */
static Type *shared_instantiation(Type *definition) {
    const MdImage *metadata = module_metadata(definition->module);
    MD_EACH (parameter, md_generic_params(metadata, definition->token))
        if (md_get(metadata, parameter, MD_GENERIC_PARAM_FLAGS) & MD_GENERIC_VALUE_TYPE)
            return NULL;
    Type *arguments[definition->argument_count];
    for (uint32_t i = 0; i < definition->argument_count; i++)
        arguments[i] = loader_known(type_loader(definition), KNOWN_CANON);
    Error ignored;
    Type *type = type_instantiate(definition, (TypeList){arguments, definition->argument_count}, &ignored);
    return type && type_load(type, &ignored) ? type : NULL;
}

static bool is_hidden_generic_class(const Type *type) {
    uint32_t visibility =
        md_get(module_metadata(type->module), type->token, MD_TYPE_DEF_FLAGS) & MD_TYPE_VISIBILITY_MASK;
    return type->argument_count && !type_has(type, TRAIT_VALUE_TYPE | TRAIT_INTERFACE) && visibility != MD_TYPE_PUBLIC;
}

/* Serializers and containers call the constructors and accessors of the application's types. A library names a
 * generic class of its own, such as a converter, in order to instantiate and construct it. */
void guess_from_typeof(Search *search, Type *type) {
    if (type->kind != TYPE_NAMED ||
        (type->module->is_framework && !is_attribute(type) && !is_hidden_generic_class(type)))
        return;
    if (type->argument_count && type == type_definition(type))
        type = shared_instantiation(type);
    if (type)
        reach_members(search, type, MD_METHOD_SPECIAL_NAME);
}

static bool may_construct(const MdImage *metadata, MdToken generic_parameter) {
    return (md_get(metadata, generic_parameter, MD_GENERIC_PARAM_FLAGS) & MD_GENERIC_DEFAULT_CONSTRUCTOR) ||
           md_find_attribute(metadata, generic_parameter, "System.Diagnostics.CodeAnalysis",
                             "DynamicallyAccessedMembersAttribute");
}

void guess_from_argument(Search *search, const MdImage *metadata, MdToken generic_parameter, Type *argument) {
    if (is_attribute(argument))
        reach_members(search, argument, MD_METHOD_SPECIAL_NAME);
    if (may_construct(metadata, generic_parameter) && type_default_constructor(argument)) {
        reach_objects_of(search, argument);
        reach_method(search, type_default_constructor(argument), HEAT_COLD);
    }
}

/* A method there that nothing calls is for reflection: a test, a controller, a handler. */
void guess_from_main_assembly(Search *search, Module *module) {
    MD_EACH (token, md_all_rows(module_metadata(module), MD_TABLE_TYPE_DEF)) {
        Error ignored;
        Type *type = type_from_definition(module, token, &ignored);
        if (type && type_load(type, &ignored))
            reach_members(search, type, 0);
    }
}
