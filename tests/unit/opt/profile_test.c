/* What runs and hints make the passes do, on hand-written IR. */
#include "opt/expect.h"

#define HASH_CODE_CALL(runs, seen)                                             \
    "function (ref)(i32) %1:ref!\n"                                            \
    "block 0 runs=" runs "\n"                                                  \
    " %2:i64 = find.virtual (%1) offset=3 method=System.Object::GetHashCode\n" \
    " %3:i32 = call.indirect (%1, %2) shape=(ref)(i32) seen=(" seen ")\n return (%3)\n"

#define DELEGATE_CALL(target)                                                                                   \
    "function (ref, i32)(i32) %1:ref!, %2:i32\n"                                                                \
    "block 0 runs=5000\n"                                                                                       \
    " %3:ref = load ref field (%1) offset=8\n %4:i64 = load i64 field (%1) offset=24\n"                         \
    " %5:i32 = call.indirect (%3, %2, %4) type=System.Func`2<System.Int32, System.Int32> shape=(ref, i32)(i32)" \
    " seen=(99 method=" target ", 1)\n return (%5)\n"

#define CALL_IN_SECOND_BLOCK(runs)                                                         \
    "function (ref, i32)(i32) %1:ref!, %2:i32\n"                                           \
    "block 0 runs=5000\n branch eq (%2, 0) -> 1, 2\n"                                      \
    "block 1 runs=" runs "\n"                                                              \
    " %3:i32 = call (%1) method=System.Version::GetHashCode shape=(ref)(i32)\n"            \
    " %4:i32 = call (%2) method=System.Collections.HashHelpers::IsPrime shape=(i32)(u8)\n" \
    " %5:i32 = add (%3, %4)\n return (%5)\n"                                               \
    "block 2 runs=1\n return (0)\n"

static const char *hot(const char *text) {
    return optimised_text(text, OPT_HOT);
}

static void keeps_a_hint_with_its_branch(UNUSED void **state) {
    const char *text = "function (i32)(i32) %1:i32\n"
                       "block 0 runs=8\n    branch lt (%1, 0) seen=(1, 64) -> 1, 2\n"
                       "block 1\n    return (1)\n"
                       "block 2 runs=8\n    return (2)\n";
    assert_string_equal(hot(text), text);
}

static void tests_for_the_usual_receiver_and_inlines_it(UNUSED void **state) {
    const char *text = hot(HASH_CODE_CALL("4096", "96 type=System.Version, 32"));
    expect_count(text, "type(System.Version)) seen=(96, 32)", 1);
    expect_count(text, "System.Version::GetHashCode", 0);
    expect_count(text, "call.indirect", 1);
    expect_count(text, "runs=3072", 1);
    expect_count(text, "runs=1024", 1);
}

static void tests_for_several_receivers_but_not_for_rare_ones(UNUSED void **state) {
    const char *text =
        hot(HASH_CODE_CALL("4096", "60 type=System.Version, 38 type=System.Int32, 1 type=System.Int64, 1"));
    expect_count(text, "type(System.Version)", 1);
    expect_count(text, "type(System.Int32)", 1);
    expect_count(text, "type(System.Int64)", 0);
}

static void leaves_cold_and_scattered_calls_alone(UNUSED void **state) {
    expect_count(hot(HASH_CODE_CALL("10", "9 type=System.Version, 1")), "branch", 0);
    expect_count(hot(HASH_CODE_CALL("4096", "10 type=System.Version, 90")), "branch", 0);
    expect_count(optimised_text(HASH_CODE_CALL("4096", "9 type=System.Version, 1"), OPT_COLD), "branch", 0);
}

#define COMPARER_CALL(argument, receiver)                                                             \
    "function (ref, ref, i64)(i32) %1:ref!, %2:ref, %3:i64\n"                                         \
    "block 0 runs=4096\n"                                                                             \
    " %4:i64 = find.dynamic (%1, %3) method=System.Collections.Generic.IEqualityComparer`1<" argument \
    ">::GetHashCode\n"                                                                                \
    " %5:i32 = call.indirect (%1, %2, %4) shape=(ref, ref)(i32) seen=(9 type=" receiver ", 1)\n return (%5)\n"

static void ignores_a_receiver_that_does_not_suit_the_call(UNUSED void **state) {
    expect_count(hot(COMPARER_CALL("System.String", "System.Version")), "branch", 0);
    expect_count(hot(COMPARER_CALL("$0", "System.Version")), "branch", 0);
}

static void tests_for_an_exact_receiver_in_shared_code(UNUSED void **state) {
    expect_count(hot(COMPARER_CALL("$0", "System.OrdinalCaseSensitiveComparer")),
                 "type(System.OrdinalCaseSensitiveComparer))", 1);
}

static void tests_for_the_static_method_of_a_delegate(UNUSED void **state) {
    const char *text = hot(DELEGATE_CALL("System.Numerics.BitOperations::ResetLowestSetBit"));
    expect_count(text, "load i64 field (%1) offset=32", 1);
    expect_count(text, "entry(System.Numerics.BitOperations::ResetLowestSetBit", 1);
    expect_count(text, "call", 1);
}

static void ignores_a_target_that_does_not_suit_the_delegate(UNUSED void **state) {
    expect_count(hot(DELEGATE_CALL("System.Version::GetHashCode")), "branch", 0);
}

static void inlines_by_how_often_a_call_ran(UNUSED void **state) {
    const char *text = hot(CALL_IN_SECOND_BLOCK("0"));
    expect_count(text, "GetHashCode", 1);
    expect_count(text, "IsPrime", 1);
    text = hot(CALL_IN_SECOND_BLOCK("100"));
    expect_count(text, "GetHashCode", 0);
    expect_count(text, "IsPrime", 1);
    expect_count(hot(CALL_IN_SECOND_BLOCK("4999")), "call", 0);
}

static void inlines_little_outside_loops_when_only_those_matter(UNUSED void **state) {
    const char *text =
        optimised_text("function (ref, ref)(i32) %1:ref!, %2:ref!\n"
                       "block 0\n %3:i32 = call (%1) method=System.Version::GetHashCode shape=(ref)(i32)\n"
                       " jump -> 1\n"
                       "block 1\n %4:i32 = call (%2) method=System.Version::GetHashCode shape=(ref)(i32)\n"
                       " branch eq (%3, %4) -> 1, 2\n"
                       "block 2\n return (%4)\n",
                       OPT_LOOPS);
    expect_count(text, "call (%1)", 1);
    expect_count(text, "call (%2)", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_a_hint_with_its_branch),
        cmocka_unit_test(tests_for_the_usual_receiver_and_inlines_it),
        cmocka_unit_test(tests_for_several_receivers_but_not_for_rare_ones),
        cmocka_unit_test(leaves_cold_and_scattered_calls_alone),
        cmocka_unit_test(ignores_a_receiver_that_does_not_suit_the_call),
        cmocka_unit_test(tests_for_an_exact_receiver_in_shared_code),
        cmocka_unit_test(tests_for_the_static_method_of_a_delegate),
        cmocka_unit_test(ignores_a_target_that_does_not_suit_the_delegate),
        cmocka_unit_test(inlines_by_how_often_a_call_ran),
        cmocka_unit_test(inlines_little_outside_loops_when_only_those_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
