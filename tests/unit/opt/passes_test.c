/* Each pass, on hand-written IR: what it must do, and what it must leave alone. */
#include "opt/expect.h"

static const char *quick(const char *text) {
    return optimised_text(text, OPT_QUICK);
}

static void folds_constants_through_branches(UNUSED void **state) {
    assert_string_equal(quick("function (i32)(i32) %1:i32\n"
                              "block 0\n %2:i32 = move (3)\n %3:i32 = multiply (%2, 4)\n branch gt (%3, 10) -> 1, 2\n"
                              "block 1\n %2 = add (%3, 1)\n jump -> 3\n"
                              "block 2\n %2 = move (%1)\n jump -> 3\n"
                              "block 3\n return (%2)\n"),
                        "function (i32)(i32) %1:i32\nblock 0\n    return (13)\n");
}

static void leaves_a_loop_counter_in_one_register(UNUSED void **state) {
    const char *text = quick("function (i32)(i32) %1:i32\n"
                             "block 0\n %2:i32 = move (0)\n %4:i32 = move (0)\n jump -> 1\n"
                             "block 1\n %3:i32 = move (%2)\n %5:i32 = add (%3, 1)\n %2 = move (%5)\n"
                             " %4 = subtract (%4, 1)\n branch lt (%2, %1) -> 1, 2\n"
                             "block 2\n return (%2)\n");
    expect_count(text, "move", 1);
    expect_count(text, "subtract", 0);
}

static void keeps_the_old_value_of_a_variable_that_changes(UNUSED void **state) {
    const char *text = quick("function (i32)(i32) %1:i32\n"
                             "block 0\n %2:i32 = move (0)\n jump -> 1\n"
                             "block 1\n %3:i32 = move (%2)\n %2 = add (%2, 1)\n branch lt (%2, %1) -> 1, 2\n"
                             "block 2\n return (%3)\n");
    expect_count(text, "%4:i32 = move (%3)", 1);
    expect_count(text, "return (%4)", 1);
}

static void shows_a_handler_the_values_at_the_throw(UNUSED void **state) {
    const char *text = quick("function (ref, ref)(i32) %1:ref, %2:ref\n"
                             "region 0 catch handler=2 type=System.Exception\n"
                             "block 0\n %3:i32 = move (10)\n jump -> 1\n"
                             "block 1 region=0\n %3 = move (11)\n check eq NULL_REFERENCE (%1, ref(0))\n"
                             " %3 = move (12)\n check eq NULL_REFERENCE (%2, ref(0))\n %3 = move (13)\n return (%3)\n"
                             "block 2\n %4:ref = catch\n check eq NULL_REFERENCE (%1, ref(0))\n return (%3)\n");
    expect_count(text, "move (10)", 0);
    expect_count(text, "move (11)", 1);
    expect_count(text, "move (12)", 1);
    expect_count(text, "return (13)", 1);
    expect_count(text, "check", 3);
}

static void shows_a_handler_what_its_filter_assigned(UNUSED void **state) {
    const char *text = quick("function (ref)(i32) %1:ref\n"
                             "region 0 filter filter=2 handler=3\n"
                             "block 0\n %2:i32 = move (10)\n jump -> 1\n"
                             "block 1 region=0\n check eq NULL_REFERENCE (%1, ref(0))\n return (0)\n"
                             "block 2 filter=0\n %3:ref = catch\n %2 = move (11)\n end.filter (1)\n"
                             "block 3\n %4:ref = catch\n return (%2)\n");
    expect_count(text, "move (11)", 1);
    expect_count(text, "return (10)", 0);
}

static void drops_regions_that_have_nothing_to_do(UNUSED void **state) {
    expect_count(quick("function (ref)() %1:ref\n"
                       "region 0 fault handler=2\n"
                       "block 0\n jump -> 1\n"
                       "block 1 region=0\n check eq NULL_REFERENCE (%1, ref(0))\n return\n"
                       "block 2\n %2:ref, %3:i64 = catch\n call.helper RESUME (%2, %3)\n unreachable\n"),
                 "region", 0);
}

static void removes_only_dominated_checks(UNUSED void **state) {
    const char *text = quick("function (ref, i32, i32)() %1:ref, %2:i32, %3:i32\n"
                             "block 0\n branch lt.un (%2, %3) -> 1, 2\n"
                             "block 1\n check ge.un INDEX_OUT_OF_RANGE (%2, %3)\n check ge OVERFLOW (%2, %3)\n"
                             " check eq NULL_REFERENCE (%1, ref(0))\n check eq NULL_REFERENCE (%1, ref(0))\n"
                             " initialize (type(System.Guid)) type=System.Guid\n"
                             " initialize (type(System.Guid)) type=System.Guid\n jump -> 2\n"
                             "block 2\n check eq NULL_REFERENCE (%1, ref(0))\n return\n");
    expect_count(text, "INDEX_OUT_OF_RANGE", 0);
    expect_count(text, "OVERFLOW", 1);
    expect_count(text, "NULL_REFERENCE", 2);
    expect_count(text, "initialize", 1);
}

static void negates_a_float_comparison_with_nan_in_mind(UNUSED void **state) {
    expect_count(quick("function (f64, f64)(i32) %1:f64, %2:f64\n"
                       "block 0\n %3:i32 = compare lt (%1, %2)\n %4:i32 = compare eq (%3, 0)\n return (%4)\n"),
                 "compare ge.un (%1, %2)", 1);
}

static void threads_constant_results(UNUSED void **state) {
    const char *text = quick("function (i32)(i32) %1:i32\n"
                             "block 0\n branch lt (%1, 5) -> 1, 2\n"
                             "block 1\n %2:i32 = move (1)\n jump -> 3\n"
                             "block 2\n %2 = move (0)\n jump -> 3\n"
                             "block 3\n branch ne (%2, 0) -> 4, 5\n"
                             "block 4\n return (7)\n"
                             "block 5\n return (8)\n");
    expect_count(text, "branch", 1);
    expect_count(text, "move", 0);
}

static void splits_a_slot_that_is_read_in_other_sizes(UNUSED void **state) {
    assert_string_equal(quick("function ()(i64)\nslot %1 size=8 alignment=8\n"
                              "block 0\n store i64 any (%1, i64(-1))\n store u8 any (%1, 258) offset=1\n"
                              " store f32 any (%1, f32(0)) offset=4\n %2:i64 = load i64 any (%1)\n return (%2)\n"),
                        "function ()(i64)\nblock 0\n    return (i64(4294902527))\n");
}

static void keeps_slots_that_escape_or_pin(UNUSED void **state) {
    const char *text = quick("function (byref, ref)(i32) %1:byref, %2:ref\n"
                             "slot %3 size=8 alignment=8\nslot %4 size=8 alignment=8 pinned\n"
                             "block 0\n store ref any (%4, %2)\n store i32 any (%3, 1)\n"
                             " %5:byref = offset (%3, i64(4))\n store byref any (%1, %5)\n"
                             " %6:i32 = load i32 any (%3)\n return (%6)\n");
    expect_count(text, "store", 3);
    expect_count(text, "load", 1);
}

static void keeps_an_object_that_outlives_its_iteration(UNUSED void **state) {
    expect_count(quick("function (i32)(i32) %1:i32\n"
                       "block 0\n %2:ref = new (type(System.Int32)) type=System.Int32\n jump -> 1\n"
                       "block 1\n %3:ref = new (type(System.Int32)) type=System.Int32\n"
                       " %4:i32 = load i32 any (%2) offset=8\n %5:i32 = add (%4, 1)\n"
                       " store i32 any (%3, %5) offset=8\n %2 = move (%3)\n branch lt (%5, %1) -> 1, 2\n"
                       "block 2\n return (%4)\n"),
                 "= new", 2);
}

static void reads_literals(UNUSED void **state) {
    expect_count(quick("function ()(i32)\n"
                       "block 0\n %1:i32 = load i32 header (\"abc\") offset=8\n"
                       " %2:i32 = load u16 any (\"abc\") offset=14\n %3:i32 = add (%1, %2)\n return (%3)\n"),
                 "return (101)", 1);
}

static void leaves_arithmetic_that_throws(UNUSED void **state) {
    expect_count(quick("function ()()\nblock 0\n %1:i32 = add.checked (2147483647, 1)\n"
                       " %2:i32 = add.checked.un (2147483647, 1)\n return\n"),
                 "add.checked", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_constants_through_branches),
        cmocka_unit_test(leaves_a_loop_counter_in_one_register),
        cmocka_unit_test(keeps_the_old_value_of_a_variable_that_changes),
        cmocka_unit_test(shows_a_handler_the_values_at_the_throw),
        cmocka_unit_test(shows_a_handler_what_its_filter_assigned),
        cmocka_unit_test(drops_regions_that_have_nothing_to_do),
        cmocka_unit_test(removes_only_dominated_checks),
        cmocka_unit_test(negates_a_float_comparison_with_nan_in_mind),
        cmocka_unit_test(threads_constant_results),
        cmocka_unit_test(splits_a_slot_that_is_read_in_other_sizes),
        cmocka_unit_test(keeps_slots_that_escape_or_pin),
        cmocka_unit_test(keeps_an_object_that_outlives_its_iteration),
        cmocka_unit_test(reads_literals),
        cmocka_unit_test(leaves_arithmetic_that_throws),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
