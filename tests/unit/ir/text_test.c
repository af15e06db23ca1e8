/* The parser, the printer and the verifier, on hand-written IR. */
#include "ir/text.h"
#include "types/framework.h"

#include <string.h>

static const char sample[] = "function (ref, byref 24)(i32) %1:ref{System.String}, %2:byref! keep.frame\n"
                             "slot %3 size=16 alignment=8 pinned\n"
                             "register %9:f32\n"
                             "region 0 catch handler=2 type=System.Exception unwraps\n"
                             "block 0\n"
                             "    store f64 any (%3, f64(0.5)) offset=8 volatile\n"
                             "    %6:f32 = add (%9, f32(#0x7fc00001))\n"
                             "    %7:i64 = lookup (type(System.Collections.Generic.List`1/Enumerator<$0>[2]))\n"
                             "    keep.alive (\"caf\\00e9 \\0022\")\n"
                             "    keep.alive (type([System.Linq]System.Linq.Enumerable*))\n"
                             "    jump -> 1\n"
                             "block 1 region=0\n"
                             "    check eq NULL_REFERENCE (%1, ref(0)) il=0x1a\n"
                             "    %4:i32 = load i32 header (%1) offset=8\n"
                             "    return (%4)\n"
                             "block 2\n"
                             "    %5:ref!{=System.Exception} = catch\n"
                             "    return (-1)\n";

static void prints_what_it_parsed(UNUSED void **state) {
    Error error;
    IrFunction *function = ir_parse(test_loader(), sample, &error);
    if (!function || !ir_verify(function, &error))
        fail_msg("%s", error.message);
    Text text = {0};
    ir_print(&text, function);
    assert_string_equal(text_string(&text), sample);
    text_free(&text);
    ir_function_free(function);
}

static void names_the_line_of_a_mistake(UNUSED void **state) {
    Error error;
    assert_null(ir_parse(test_loader(), "function ()()\n; a comment\nblock 0\n  retreat\n", &error));
    assert_string_equal(error.message, "line 4: expected an operation before `retreat`");
}

static void survives_every_truncation(UNUSED void **state) {
    char prefix[sizeof sample] = "";
    for (size_t length = 0; length < strlen(sample) - strlen(")\n"); length++) {
        Error error;
        prefix[length] = sample[length];
        IrFunction *function = ir_parse(test_loader(), prefix, &error);
        assert_true(!function || !ir_verify(function, &error));
        ir_function_free(function);
    }
}

static void finds_broken_rules(UNUSED void **state) {
    static const char *const cases[][2] = {
        {"%2:i32 = add (%1, i64(1))\n return (%2)", "an operand has the wrong type"},
        {"%2:i64 = add (%1, 1)\n return (%1)", "the result has the wrong type"},
        {"%1 = move (1)\n return (%1)", "a parameter is assigned"},
        {"%2:ref! = move (\"a\")\n %2 = move (ref(0))\n return (%1)", "more than once has facts"},
        {"%2:i32 = move (%1)", "its only terminator"},
        {"return", "differ from the function's shape"},
        {"jump -> 0", "jumps to the entry"},
        {"branch eq (%1, 0) -> 1\n block 1\n return (0)", "wrong number of successors"},
        {"%2:ref = catch\n return (0)", "is nowhere else"},
        {"keep.alive (type($0))\n return (0)", "is looked up"},
        {"call.helper THROW (ref(0))\n return (0)", "never returns"},
        {"%2:i32 = call.indirect (i64(8)) tail shape=()(i32)\n return (0)", "does not return at once"},
        {"end.filter (1)", "not in a filter"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        Text text = {0};
        text_format(&text, "function (i32)(i32) %%1:i32\n%s", cases[i][0]);
        IrFunction *function = ir_parse(test_loader(), text_string(&text), &error);
        if (!function)
            fail_msg("%s", error.message);
        assert_false(ir_verify(function, &error));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("expected \"%s\" but got \"%s\"", cases[i][1], error.message);
        ir_function_free(function);
        text_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_what_it_parsed),
        cmocka_unit_test(names_the_line_of_a_mistake),
        cmocka_unit_test(survives_every_truncation),
        cmocka_unit_test(finds_broken_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
