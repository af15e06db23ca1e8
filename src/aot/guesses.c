/* What reflection will probably call. A wrong guess costs build time and size, and a missed one is interpreted. */
#include "aot/reachability.h"

#include "aot/heat.h"
#include "metadata/attribute.h"
#include "metadata/tables.h"
#include "support/unicode.h"

#include <string.h>

enum { LONGEST_TYPE_NAME = 256 };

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

/* An expression tree holds its methods as handles, and calls them once it is compiled. */
void guess_from_method_handle(Search *search, Method *method) {
    if (method->traits & TRAIT_OPEN)
        return;
    if (method_is_virtual(method)) {
        reach_virtual_method(search, method, HEAT_COLD);
        return;
    }
    if (!strcmp(method_name(method), ".ctor"))
        reach_objects_of(search, method->owner);
    reach_method(search, method, HEAT_COLD);
}

static void reach_named_type(Search *search, Module *module, const char *name_space, const char *name) {
    Error ignored;
    Type *type = module->is_framework || module->culture ? NULL : module_find_type(module, name_space, name, &ignored);
    if (type && type->module == module && type_load(type, &ignored))
        reach_members(search, type, 0);
}

/* "Namespace.Type", with or without ", Assembly", is how a library finds a provider that it does not refer to. */
void guess_from_literal(Search *search, Bytes utf16, Module *modules, uint32_t count) {
    if (!utf16.size || utf16.size > LONGEST_TYPE_NAME * sizeof(uint16_t))
        return;
    Text text = {0};
    text_append_utf16(&text, utf16.data, utf16.size / sizeof(uint16_t));
    text.data[strcspn(text.data, ",")] = '\0';
    char *dot = strchr(text.data, ' ') ? NULL : strrchr(text.data, '.');
    if (dot) {
        *dot = '\0';
        for (uint32_t i = 0; i < count; i++)
            reach_named_type(search, &modules[i], text.data, dot + 1);
    }
    text_free(&text);
}

/* Anonymous types are generic, and often only a serializer reads their properties. */
void guess_from_construction(Search *search, Type *type) {
    if (type->kind == TYPE_NAMED && type->argument_count && !type->module->is_framework &&
        strstr(md_get_string(module_metadata(type->module), type->token, MD_TYPE_DEF_NAME), "AnonymousType"))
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
