/* Everything in the framework loads, both trusted and under the checks that other assemblies get. */
#include "metadata/tables.h"
#include "platform/file.h"
#include "types/abi.h"
#include "types/dispatch.h"
#include "types/framework.h"

#include <string.h>

typedef struct Tally {
    uint32_t types;
    uint32_t methods;
    uint32_t calls;
    uint32_t references;
    uint32_t failures;
} Tally;

static bool note(Tally *tally, bool succeeded, const Module *module, MdToken token, const Error *error) {
    if (!succeeded && tally->failures++ < 20)
        print_error("%s %08x: %s %s\n", module->name, token, error->message, error->detail);
    return succeeded;
}

static void dispatch_interface(Tally *tally, Type *type, Type *interface) {
    Error error;
    MD_EACH (token, md_methods(module_metadata(interface->module), interface->token)) {
        Method *method = method_from_definition(interface, token, &error);
        if (method_is_virtual(method) && !(method->attributes & MD_METHOD_FINAL)) {
            note(tally, type_dispatch(type, method, &error), type->module, type->token, &error);
            tally->calls++;
        }
    }
}

static void load_members(Tally *tally, Type *type) {
    Error error;
    Module *module = type->module;
    MD_EACH (token, md_methods(module_metadata(module), type->token)) {
        Method *method = method_from_definition(type, token, &error);
        note(tally, method && abi_method_shape(method, &error), module, token, &error);
        tally->methods++;
    }
    FieldList fields = type_fields(type);
    ARRAY_EACH (field, &fields)
        note(tally, field_type(field, &error), module, field->token, &error);
    note(tally, type_statics_layout(type, &error), module, type->token, &error);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; !type_has(type, TRAIT_ABSTRACT) && i < interfaces.count; i++)
        dispatch_interface(tally, type, interfaces.items[i]);
}

static void load_module(Tally *tally, Module *module) {
    Error error;
    const MdImage *image = module_metadata(module);
    MD_EACH (token, md_all_rows(image, MD_TABLE_TYPE_DEF)) {
        Type *type = resolve_type(module, token, (GenericContext){0}, &error);
        if (note(tally, type, module, token, &error))
            load_members(tally, type);
        tally->types++;
    }
    Type *arguments[32];
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = type_placeholder(module->loader, i);
    GenericContext context = {{arguments, COUNT_OF(arguments)}, {arguments, COUNT_OF(arguments)}};
    MD_EACH (token, md_all_rows(image, MD_TABLE_MEMBER_REF)) {
        bool found = token_is_field(module, token) ? resolve_field(module, token, context, &error) != NULL
                                                   : resolve_method(module, token, context, &error) != NULL;
        note(tally, found, module, token, &error);
        tally->references++;
    }
}

static void load_framework(bool is_trusted) {
    Arena arena = {0};
    Loader *loader = test_new_loader((LoaderHost){0});
    Names files = file_list(&arena, fixture_framework_directory());
    ARRAY(Module *) modules = {0};
    ARRAY_EACH (file, &files) {
        Error error;
        if (!path_has_extension(*file, ".dll"))
            continue;
        Module *module = loader_find_module(loader, path_stem(&arena, *file), NULL, &error);
        assert_non_null(module);
        module->is_framework = is_trusted || module == loader->corelib;
        ARRAY_PUSH(&arena, &modules, module);
    }
    Tally tally = {0};
    ARRAY_EACH (module, &modules)
        load_module(&tally, *module);
    assert_int_equal(tally.failures, 0);
    assert_true(tally.types > 10000 && tally.methods > 100000 && tally.calls > 10000 && tally.references > 10000);
    loader_free(loader);
    arena_free(&arena);
}

static void loads_when_trusted(void **state UNUSED) {
    load_framework(true);
}

static void passes_validation(void **state UNUSED) {
    load_framework(false);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(loads_when_trusted), cmocka_unit_test(passes_validation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
