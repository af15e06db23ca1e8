/* Every method of the installed framework imports, verifies, and survives being printed and parsed. */
#include "ir/every_method.h"
#include "ir/text.h"
#include "types/framework.h"
#include "types/name.h"

#include <string.h>

enum { ROUND_TRIP_INTERVAL = 16, MAX_REPORTS = 40 };

typedef struct Tally {
    uint32_t methods;
    uint32_t problems;
} Tally;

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

static void check_method(void *context, Method *method) {
    Tally *tally = context;
    Error error;
    IrFunction *function = ir_import(&test_environment, method);
    if (function->failure)
        report(tally, method, function->failure->message, function->failure->detail);
    else if (!ir_verify(function, &error))
        report(tally, method, "is invalid:", error.message);
    else if (tally->methods % ROUND_TRIP_INTERVAL == 0)
        check_round_trip(tally, function);
    tally->methods++;
    ir_function_free(function);
}

/* Returns how many methods it checked. */
static uint32_t check_framework(Type *argument) {
    Tally tally = {0};
    test_each_framework_method(argument, check_method, &tally);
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
