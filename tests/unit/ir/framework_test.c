/* Every method of the installed framework imports, verifies, and survives being printed and parsed. */
#include "corelib/corelib.h"
#include "ir/import.h"
#include "ir/text.h"
#include "metadata/tables.h"
#include "platform/file.h"
#include "types/cast.h"
#include "types/framework.h"
#include "types/name.h"

#include <string.h>

enum { ROUND_TRIP_INTERVAL = 16, MAX_REPORTS = 40 };

typedef struct Tally {
    uint32_t methods;
    uint32_t problems;
} Tally;

static const char *no_setting(UNUSED void *context, UNUSED const char *name) {
    return NULL;
}

static const IrEnvironment environment = {.find_native = corelib_find_native, .find_setting = no_setting};

static void report(Tally *tally, Method *method, const char *problem, const char *detail) {
    if (tally->problems++ < MAX_REPORTS)
        print_error("%s: %s %s\n", test_method_name(method), problem, detail);
}

static void check_round_trip(Tally *tally, const IrFunction *function) {
    Text first = {0}, second = {0};
    Error error;
    ir_print(&first, function);
    IrFunction *parsed = ir_parse(test_loader(), text_string(&first), &error);
    if (parsed)
        ir_print(&second, parsed);
    if (!parsed || !ir_verify(parsed, &error))
        report(tally, function->method, "does not parse:", error.message);
    else if (strcmp(text_string(&first), text_string(&second)) != 0)
        report(tally, function->method, "changes when it is parsed", "");
    ir_function_free(parsed);
    text_free(&first);
    text_free(&second);
}

static void check_method(Tally *tally, Method *method) {
    Error error;
    IrFunction *function = ir_import(&environment, method);
    if (function->failure)
        report(tally, method, function->failure->message, function->failure->detail);
    else if (!ir_verify(function, &error))
        report(tally, method, "is invalid:", error.message);
    else if (tally->methods % ROUND_TRIP_INTERVAL == 0)
        check_round_trip(tally, function);
    tally->methods++;
    ir_function_free(function);
}

/* `argument` for every parameter, or placeholders when that is NULL. */
static TypeList arguments_of(Type *argument, uint32_t first, uint32_t count) {
    TypeList list = {.items = loader_allocate(test_loader(), count * sizeof(Type *)), .count = count};
    for (uint32_t i = 0; i < count; i++)
        list.items[i] = argument ? argument : type_placeholder(test_loader(), first + i);
    return list;
}

/* With an `argument`, only the generic methods whose constraints it meets. */
static void check_type(Tally *tally, Module *module, MdToken token, Type *argument) {
    const MdImage *image = module_metadata(module);
    Error error;
    Type *type = type_from_definition(module, token, &error);
    if (type && type->argument_count)
        type = type_instantiate(type, arguments_of(argument, 0, type->argument_count), &error);
    bool is_loaded = type && type_load(type, &error);
    if (argument && (!is_loaded || !type_check_constraints(type, &error)))
        return;
    if (!is_loaded)
        fail_msg("%s", error.message);
    MD_EACH (row, md_methods(image, token)) {
        Method *method = method_from_definition(type, row, &error);
        if (method && method->argument_count)
            method = method_instantiate(method, arguments_of(argument, type->argument_count, method->argument_count),
                                        &error);
        if (!method)
            fail_msg("%s", error.message);
        bool is_generic = type->argument_count || method->argument_count;
        if (md_get(image, row, MD_METHOD_DEF_RVA) &&
            (!argument || (is_generic && method_check_constraints(method, &error))))
            check_method(tally, method);
    }
}

/* Returns how many methods it checked. */
static uint32_t check_framework(Type *argument) {
    Arena arena = {0};
    Tally tally = {0};
    Names files = file_list(&arena, fixture_framework_directory());
    ARRAY_EACH (file, &files) {
        const char *extension = strrchr(*file, '.');
        if (!extension || strcmp(extension, ".dll") != 0)
            continue;
        Module *module = test_module(arena_format(&arena, "%.*s", (int)(extension - *file), *file));
        MD_EACH (type, md_all_rows(module_metadata(module), MD_TABLE_TYPE_DEF))
            check_type(&tally, module, type, argument);
    }
    arena_free(&arena);
    assert_int_equal(tally.problems, 0);
    return tally.methods;
}

static void imports_every_method(UNUSED void **state) {
    assert_true(check_framework(NULL) > 100000);
}

static void imports_generic_methods_over_value_types(UNUSED void **state) {
    assert_true(check_framework(test_type(NULL, "System.Byte")) > 10000);
    assert_true(check_framework(test_type(NULL, "System.Nullable`1[System.Single]")) > 5000);
    assert_true(check_framework(test_type(NULL, "System.ValueTuple`3[System.String,System.Int16,System.Guid]")) > 5000);
    assert_true(check_framework(test_type(NULL, "System.ReadOnlySpan`1[System.Char]")) > 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(imports_every_method),
        cmocka_unit_test(imports_generic_methods_over_value_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
