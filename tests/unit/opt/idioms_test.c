/* The passes together, on compiled C#. */
#include "opt/expect.h"

#include <string.h>

static const char *optimised(const char *name, OptLevel level) {
    static Module *module;
    if (!module)
        module = test_program("opt/idioms.cs");
    return optimised_method(test_method(test_type(module, "Idioms"), name, NULL), level);
}

/* `throwers` is the number of calls that remain to methods that only throw. */
static void expect_nothing_but_registers(const char *name, int throwers) {
    const char *text = optimised(name, OPT_HOT);
    expect_count(text, " call", throwers);
    expect_count(text, "method=System.ThrowHelper", throwers);
    expect_count(text, "= new", 0);
    expect_count(text, "slot", 0);
    expect_count(text, "region", 0);
}

static void dissolves_enumerators(UNUSED void **state) {
    expect_nothing_but_registers("SumOfList", 1);
    expect_nothing_but_registers("SumOfSlice", 1);
}

static void inlines_default_comparers(UNUSED void **state) {
    expect_nothing_but_registers("DefaultComparers", 0);
}

static void removes_boxes_closures_and_structs(UNUSED void **state) {
    expect_nothing_but_registers("HasFlag", 0);
    expect_nothing_but_registers("ThroughBox", 0);
    expect_nothing_but_registers("Closure", 0);
    expect_nothing_but_registers("NullableTuple", 0);
}

static void compares_headers_instead_of_type_objects(UNUSED void **state) {
    expect_count(optimised("IsExactly", OPT_QUICK), "type.object", 0);
}

static void makes_sort_helpers_without_reflection(UNUSED void **state) {
    static const char *const owners[] = {"System.Collections.Generic.ArraySortHelper`1[System.Int32]",
                                         "System.Collections.Generic.ArraySortHelper`2[$0,System.Int32]"};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        Method *method = test_method(test_type(NULL, owners[i]), "CreateArraySortHelper", NULL);
        expect_count(optimised_method(method, OPT_QUICK), "CreateInstance", 0);
    }
}

static const char *only_dynamic_code_is_off(UNUSED void *context, const char *name) {
    return strcmp(name, "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported") ? NULL : "False";
}

static void folds_feature_switches_that_are_set(UNUSED void **state) {
    Type *features = test_type(NULL, "System.Runtime.CompilerServices.RuntimeFeature");
    Method *getter = test_method(features, "get_IsDynamicCodeSupported", NULL);
    expect_count(optimised_method(getter, OPT_QUICK), "load", 1);

    IrFunction *function = ir_import(&(IrEnvironment){.find_setting = only_dynamic_code_is_off}, getter);
    const IrInstruction *first = function->blocks.items[0]->first;
    assert_int_equal(first->operation, IR_RETURN);
    assert_int_equal(ir_value(function, first->operands[0])->bits, false);
    ir_function_free(function);
}

static void keeps_what_a_program_could_notice(UNUSED void **state) {
    expect_count(optimised("Overridable", OPT_HOT), "find.virtual", 1);
    expect_count(optimised("CallsOpaque", OPT_HOT), "Opaque", 1);
    expect_count(optimised("Finalizable", OPT_HOT), "= new", 1);
}

static void stops_inlining_recursion(UNUSED void **state) {
    expect_count(optimised("IsEven", OPT_HOT), " call", 1);
    assert_in_range(strlen(optimised("StartsExpanding", OPT_HOT)), 1, 200000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dissolves_enumerators),
        cmocka_unit_test(inlines_default_comparers),
        cmocka_unit_test(removes_boxes_closures_and_structs),
        cmocka_unit_test(compares_headers_instead_of_type_objects),
        cmocka_unit_test(makes_sort_helpers_without_reflection),
        cmocka_unit_test(folds_feature_switches_that_are_set),
        cmocka_unit_test(keeps_what_a_program_could_notice),
        cmocka_unit_test(stops_inlining_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
