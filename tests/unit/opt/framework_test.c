/* Every method of the installed framework stays valid when it is optimised, whatever was optimised before it. */
#include "ir/every_method.h"
#include "ir/text.h"
#include "opt/opt.h"

#include <string.h>

enum { FRESH_OPTIMISER_INTERVAL = 128 };

typedef struct Run {
    Optimiser *optimiser;
    OptLevel level;
    uint32_t interval; /* between the methods that are tried */
    uint32_t seen;
} Run;

static void check_independence(const IrFunction *function, OptLevel level) {
    Optimiser *fresh = optimiser_new(&test_environment);
    IrFunction *again = optimise_method(fresh, function->method, level);
    Text first = {0}, second = {0};
    ir_print(&first, function);
    ir_print(&second, again);
    assert_string_equal(text_string(&first), text_string(&second));
    text_free(&first);
    text_free(&second);
    ir_function_free(again);
    optimiser_free(fresh);
}

static void check_method(void *context, Method *method) {
    Run *run = context;
    if (++run->seen % run->interval)
        return;
    IrFunction *function = optimise_method(run->optimiser, method, run->level);
    Error error;
    if (!ir_verify(function, &error))
        fail_msg("%s: %s", test_method_name(method), error.message);
    if (run->seen % FRESH_OPTIMISER_INTERVAL == 0)
        check_independence(function, run->level);
    ir_function_free(function);
}

static void check_level(OptLevel level, Type *argument, uint32_t interval) {
    Run run = {.optimiser = optimiser_new(&test_environment), .level = level, .interval = interval};
    test_each_framework_method(argument, check_method, &run);
    optimiser_free(run.optimiser);
    assert_true(run.seen > (argument ? 5000 : 100000));
}

static void optimises_every_method_for_speed(UNUSED void **state) {
    check_level(OPT_HOT, NULL, 1);
}

static void optimises_a_sample_for_size(UNUSED void **state) {
    check_level(OPT_COLD, NULL, 8);
}

static void optimises_generic_methods_over_structs(UNUSED void **state) {
    check_level(OPT_HOT, test_type(NULL, "System.Nullable`1[System.Single]"), 2);
    check_level(OPT_HOT, test_type(NULL, "System.ValueTuple`3[System.String,System.Int16,System.Guid]"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(optimises_every_method_for_speed),
                                       cmocka_unit_test(optimises_a_sample_for_size),
                                       cmocka_unit_test(optimises_generic_methods_over_structs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
