/* What reflection will probably call. A wrong guess costs build time and size, and a missed one is interpreted. */
#include "aot/search/reachability.h"

#include "aot/search/heat.h"
#include "metadata/attribute.h"
#include "metadata/tables.h"
#include "support/unicode.h"

#include <string.h>

enum { LONGEST_NAME = 256 };

/* Bits of DynamicallyAccessedMemberTypes; each but the first joins the public and the non-public members. */
enum {
    USES_DEFAULT_CONSTRUCTOR = 0x1,
    USES_CONSTRUCTORS = 0x6,
    USES_METHODS = 0x18,
    USES_PROPERTIES = 0x600,
};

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

/* Gives each parameter the argument that all reference types share. False when one must be a struct. */
static bool choose_shared_arguments(Module *module, MdToken generic, Type **arguments, uint32_t count) {
    const MdImage *metadata = module_metadata(module);
    MD_EACH (parameter, md_generic_params(metadata, generic))
        if (md_get(metadata, parameter, MD_GENERIC_PARAM_FLAGS) & MD_GENERIC_VALUE_TYPE)
            return false;
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = loader_known(module->loader, KNOWN_CANON);
    return true;
}

/* These two close a generic definition over reference types, or return NULL. Anything else is returned as it is. */
static Type *closed_type(Type *type) {
    if (!type->argument_count || type != type_definition(type))
        return type;
    Type *arguments[type->argument_count];
    if (!choose_shared_arguments(type->module, type->token, arguments, type->argument_count))
        return NULL;
    Error ignored;
    Type *closed = type_instantiate(type, (TypeList){arguments, type->argument_count}, &ignored);
    return closed && type_load(closed, &ignored) ? closed : NULL;
}

static Method *closed_method(Method *method) {
    if (!method->argument_count)
        return method;
    Type *arguments[method->argument_count];
    if (!choose_shared_arguments(method_module(method), method->token, arguments, method->argument_count))
        return NULL;
    Error ignored;
    return method_instantiate(method, (TypeList){arguments, method->argument_count}, &ignored);
}

/* Every overload of the type's own. */
static void reach_methods_named(Search *search, Type *type, const char *name) {
    const MdImage *metadata = module_metadata(type->module);
    MD_EACH (token, md_methods(metadata, type->token)) {
        if (strcmp(md_get_string(metadata, token, MD_METHOD_DEF_NAME), name) != 0)
            continue;
        Error ignored;
        Method *definition = method_from_definition(type->canonical, token, &ignored);
        Method *method = definition ? closed_method(definition) : NULL;
        if (method)
            guess_from_method_handle(search, method);
    }
}

static bool is_hidden_generic_class(const Type *type) {
    uint32_t visibility =
        md_get(module_metadata(type->module), type->token, MD_TYPE_DEF_FLAGS) & MD_TYPE_VISIBILITY_MASK;
    return type->argument_count && !type_has(type, TRAIT_VALUE_TYPE | TRAIT_INTERFACE) && visibility != MD_TYPE_PUBLIC;
}

/* ASP.NET Core is a framework too, but a container puts it together, as it does an application. */
static bool is_base_library(const Module *module) {
    return module->is_framework && !strstr(module->name, "Microsoft.AspNetCore") &&
           !strstr(module->name, "Microsoft.Extensions");
}

/* Serializers and containers call the constructors and accessors of the application's types. A library names a
 * generic class of its own, such as a converter, in order to instantiate and construct it. Middleware has no
 * interface, and is called by its method's name. */
void guess_from_typeof(Search *search, Type *type) {
    if (type->kind != TYPE_NAMED ||
        (is_base_library(type->module) && !is_attribute(type) && !is_hidden_generic_class(type)))
        return;
    type = closed_type(type);
    if (!type || type_has(type, TRAIT_OPEN | TRAIT_DELEGATE))
        return;
    reach_members(search, type, MD_METHOD_SPECIAL_NAME);
    reach_methods_named(search, type, "Invoke");
    reach_methods_named(search, type, "InvokeAsync");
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
static void guess_type_name(Search *search, char *name, Module *modules, uint32_t count) {
    name[strcspn(name, ",")] = '\0';
    char *dot = strchr(name, ' ') ? NULL : strrchr(name, '.');
    if (!dot)
        return;
    *dot = '\0';
    for (uint32_t i = 0; i < count; i++)
        reach_named_type(search, &modules[i], name, dot + 1);
}

static void guess_from_literal(Search *search, Bytes utf16, Type *latest_typeof, Module *modules, uint32_t count) {
    if (!utf16.size || utf16.size > LONGEST_NAME * sizeof(uint16_t))
        return;
    Text text = {0};
    text_append_utf16(&text, utf16.data, utf16.size / sizeof(uint16_t));
    Type *owner = latest_typeof && latest_typeof->kind == TYPE_NAMED ? closed_type(latest_typeof) : NULL;
    if (owner && !type_has(owner, TRAIT_OPEN | TRAIT_DELEGATE))
        reach_methods_named(search, owner, text.data);
    guess_type_name(search, text.data, modules, count);
    text_free(&text);
}

/* A string may name a type, or a method of the type before it, as in typeof(T).GetMethod("Name"). */
void guess_from_literals(Search *search, const IrFunction *function, Module *modules, uint32_t count) {
    if (is_base_library(method_module(function->method)))
        return;
    Type *latest_typeof = NULL;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->operation == IR_TYPE_OBJECT)
                latest_typeof = instruction->type;
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                const IrValueInfo *operand = ir_value(function, instruction->operands[i]);
                if (operand->kind == VALUE_HANDLE && operand->handle->kind == HANDLE_STRING)
                    guess_from_literal(search, operand->handle->text, latest_typeof, modules, count);
            }
        }
    }
}

/* Anonymous types are generic, and often only a serializer reads their properties. */
void guess_from_construction(Search *search, Type *type) {
    if (type->kind == TYPE_NAMED && type->argument_count && !type->module->is_framework &&
        strstr(md_get_string(module_metadata(type->module), type->token, MD_TYPE_DEF_NAME), "AnonymousType"))
        reach_members(search, type, MD_METHOD_SPECIAL_NAME);
}

/* What the parameter's constraint and annotation say that generic code does with its argument. */
static uint32_t uses_of_argument(const MdImage *metadata, MdToken generic_parameter) {
    uint32_t flags = md_get(metadata, generic_parameter, MD_GENERIC_PARAM_FLAGS);
    uint32_t uses = flags & MD_GENERIC_DEFAULT_CONSTRUCTOR ? USES_DEFAULT_CONSTRUCTOR : 0;
    MdToken annotation = md_find_attribute(metadata, generic_parameter, "System.Diagnostics.CodeAnalysis",
                                           "DynamicallyAccessedMembersAttribute");
    if (!annotation)
        return uses;
    MdReader arguments = md_attribute_arguments(metadata, annotation);
    return uses | md_read_u32(&arguments);
}

void guess_from_argument(Search *search, const MdImage *metadata, MdToken generic_parameter, Type *argument) {
    uint32_t uses = uses_of_argument(metadata, generic_parameter);
    if (uses & USES_METHODS) {
        reach_members(search, argument, 0);
    } else if ((uses & (USES_CONSTRUCTORS | USES_PROPERTIES)) || is_attribute(argument)) {
        reach_members(search, argument, MD_METHOD_SPECIAL_NAME);
    } else if (uses && type_default_constructor(argument)) {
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
