/* Sizes, offsets, flags, slots, interface maps and failures are those of `dotnet`, type by type. */
#include "metadata/tables.h"
#include "platform/process.h"
#include "support/array.h"
#include "types/dispatch.h"
#include "types/framework.h"

#include <stdlib.h>
#include <string.h>

static const uint32_t COMPARED_FLAGS = 0xB11F1030;

static void describe_storage(Text *text, Type *type) {
    text_format(text, " flags %x base %u", type->flags & COMPARED_FLAGS, type->base_size);
    if (type_has(type, TRAIT_VALUE_TYPE) && !type_is(type, KNOWN_VOID))
        text_format(text, " size %u", type->value_size);
    FieldList fields = type_fields(type);
    ARRAY_EACH (field, &fields)
        if (field->storage == FIELD_INSTANCE)
            text_format(text, " +%u", field->offset);
}

static void describe_targets(Text *text, Type *type, Type *interface) {
    Error error;
    MD_EACH (token, md_methods(module_metadata(interface->module), interface->token)) {
        Method *method = method_from_definition(interface, token, &error);
        if (method_is_virtual(method) && !(method->attributes & MD_METHOD_FINAL)) {
            const Method *target = type_dispatch(type, method, &error);
            text_format(text, " %x", target ? target->token : 0);
        }
    }
}

static void describe(Text *text, Module *module, MdToken token) {
    Error error;
    text_format(text, "%s %x: ", module->name, token);
    Type *type = resolve_type(module, token, (GenericContext){0}, &error);
    if (!type) {
        for (char *newline; (newline = strchr(error.message, '\n'));)
            *newline = ' ';
        text_format(text, "%s %s", error_exception_name(error.kind), error.message);
        return;
    }
    text_format(text, "%s slots %u", test_type_name(type), type->slot_count);
    if (!type->argument_count && !type_has(type, TRAIT_INTERFACE))
        describe_storage(text, type);
    TypeList interfaces = type_interfaces(type);
    ARRAY_EACH (interface, &interfaces) {
        text_format(text, " %s", test_type_name(*interface));
        if (!type_has(type, TRAIT_ABSTRACT) && !type->argument_count)
            describe_targets(text, type, *interface);
    }
}

static void assert_agreement(Module *module) {
    const char *host = getenv("KILN_TEST_HOST"); /* of the patch under test, when that is not the installed one */
    const char *command[] = {
        "env",
        "DOTNET_MaxVectorTBitWidth=128",
        host ? host : "dotnet",
        fixture_program("types/describe.cs"),
        module->path,
        NULL,
    };
    Text output = {0};
    Error error;
    int status;
    assert_true(process_run(command, &output, &status, &error));
    assert_int_equal(status, 0);
    char *lines = output.data;
    uint32_t differences = 0;
    for (uint32_t row = 2; row <= md_row_count(module_metadata(module), MD_TABLE_TYPE_DEF); row++) {
        const char *expected = strsep(&lines, "\n");
        assert_non_null(expected);
        Text actual = {0};
        describe(&actual, module, md_token(MD_TABLE_TYPE_DEF, row));
        if (strcmp(expected, text_string(&actual)) != 0 && differences++ < 40)
            print_error("dotnet: %s\nkiln:   %s\n", expected, text_string(&actual));
        text_free(&actual);
    }
    text_free(&output);
    assert_int_equal(differences, 0);
}

static void framework_agrees(void **state UNUSED) {
    static const char *const names[] = {"System.Private.CoreLib", "System.Collections.Immutable"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_agreement(test_module(names[i]));
}

static void layouts_agree(void **state UNUSED) {
    assert_agreement(test_program("types/layouts.cs"));
}

static void failures_agree(void **state UNUSED) {
    assert_agreement(test_program("types/broken.il"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(framework_agrees),
        cmocka_unit_test(layouts_agree),
        cmocka_unit_test(failures_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
