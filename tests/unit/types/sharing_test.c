/* Canonical and placeholder forms, and what can be known of casts and calls in them. */
#include "types/sharing.h"

#include "types/cast.h"
#include "types/dispatch.h"
#include "types/framework.h"

#define GENERIC "System.Collections.Generic."

static Type *type(const char *name) {
    return test_type(NULL, name);
}

static Method *instantiate(Method *method, const char *argument) {
    Error error;
    return method_instantiate(method, (TypeList){(Type *[]){type(argument)}, 1}, &error);
}

static void a_type_has_three_forms(void **state UNUSED) {
    Type *exact = type(GENERIC "Dictionary`2[System.Int32[]," GENERIC "KeyValuePair`2[System.Object,System.Int32]]");
    assert_ptr_equal(exact->canonical, type(GENERIC "Dictionary`2[System.__Canon," GENERIC
                                                    "KeyValuePair`2[System.__Canon,System.Int32]]"));
    Type *numbered = type_with_placeholders(exact->canonical);
    assert_ptr_equal(numbered, type(GENERIC "Dictionary`2[$0," GENERIC "KeyValuePair`2[$1,System.Int32]]"));
    assert_ptr_equal(numbered->canonical, exact->canonical);
    Type *bindings[2] = {0};
    assert_int_equal(type_bindings(exact, bindings, 1), 2);
    assert_null(bindings[1]);
    type_bindings(exact, bindings, 2);
    assert_ptr_equal(bindings[0], type("System.Int32[]"));
    assert_ptr_equal(bindings[1], type("System.Object"));
    assert_ptr_equal(type(GENERIC "List`1[System.Int32]")->canonical, type(GENERIC "List`1[System.Int32]"));
}

static void the_owner_is_numbered_before_the_method(void **state UNUSED) {
    Method *exact =
        instantiate(test_method(type(GENERIC "List`1[System.String]"), "ConvertAll", NULL), "System.Version");
    assert_string_equal(test_method_name(method_with_placeholders(method_canonical(exact))),
                        GENERIC "List`1[$0].ConvertAll[$1]");
    Type *bindings[2];
    assert_int_equal(method_bindings(exact, bindings, 2), 2);
    assert_ptr_equal(bindings[1], type("System.Version"));
}

static void each_kind_of_method_finds_its_context(void **state UNUSED) {
    Type *list = type(GENERIC "List`1[System.String]");
    Method *of_struct = test_method(type(GENERIC "KeyValuePair`2[System.String,System.Int32]"), "ToString", NULL);
    Method *generic = instantiate(test_method(type("System.Array"), "Empty", NULL), "System.String");
    assert_int_equal(method_context_kind(test_method(type(GENERIC "List`1[System.Int32]"), "Add", NULL)), CONTEXT_NONE);
    assert_int_equal(method_context_kind(test_method(list, "Add", NULL)), CONTEXT_THIS);
    assert_int_equal(method_context_kind(type_class_constructor(list)), CONTEXT_TYPE);
    assert_int_equal(method_context_kind(of_struct), CONTEXT_TYPE);
    assert_int_equal(method_context_kind(method_for_object(of_struct)), CONTEXT_THIS);
    assert_int_equal(method_context_kind(generic), CONTEXT_METHOD);

    Method *entry = method_entry_body(generic);
    assert_int_equal(entry->kind, METHOD_INSTANTIATING);
    assert_int_equal(method_context_kind(entry), CONTEXT_NONE);
    assert_ptr_equal(method_canonical(entry), entry);
    assert_ptr_equal(method_variant(entry, METHOD_DECLARED), generic);
    assert_ptr_equal(method_entry_body(test_method(list, "Add", NULL))->owner, list->canonical);
}

static void placeholders_make_some_casts_uncertain(void **state UNUSED) {
    static const struct {
        const char *from;
        const char *to;
        Certainty casts;
        Certainty equals;
    } rows[] = {
        {"$0", "$0", CERTAINLY, CERTAINLY},
        {"$0", "$1", UNCERTAIN, UNCERTAIN},
        {"$0", "System.Object", CERTAINLY, UNCERTAIN},
        {"$0", "System.Int32", CERTAINLY_NOT, CERTAINLY_NOT},
        {"System.Int32", "$0", UNCERTAIN, CERTAINLY_NOT},
        {"$0[]", "System.Object[]", CERTAINLY, UNCERTAIN},
        {"System.Int32[]", "$0[]", CERTAINLY_NOT, CERTAINLY_NOT},
        {"$0[]", GENERIC "IList`1[System.String]", UNCERTAIN, CERTAINLY_NOT},
        {GENERIC "List`1[$0]", GENERIC "IEnumerable`1[System.Object]", CERTAINLY, CERTAINLY_NOT},
        {GENERIC "List`1[$0]", GENERIC "IList`1[System.Object]", UNCERTAIN, CERTAINLY_NOT},
        {GENERIC "List`1[$0]", GENERIC "IList`1[System.Int32]", CERTAINLY_NOT, CERTAINLY_NOT},
        {GENERIC "List`1[$0]", GENERIC "List`1[System.String]", UNCERTAIN, UNCERTAIN},
        {GENERIC "List`1[$0]", "System.IDisposable", CERTAINLY_NOT, CERTAINLY_NOT},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Type *from = type(rows[i].from);
        Type *to = type(rows[i].to);
        if (type_may_cast_to(from, to) != rows[i].casts || type_may_equal(from, to) != rows[i].equals)
            fail_msg("%s to %s", rows[i].from, rows[i].to);
    }
}

static void dispatch_is_certain_only_with_one_choice(void **state UNUSED) {
    Method *count = test_method(type(GENERIC "ICollection`1[$0]"), "get_Count", NULL);
    assert_string_equal(test_method_name(type_dispatch_certain(type(GENERIC "List`1[$0]"), count)),
                        GENERIC "List`1[$0].get_Count");
    assert_string_equal(test_method_name(type_dispatch_certain(type("$0[]"), count)),
                        "System.SZArrayHelper.get_Count[System.Object]");
    assert_null(type_dispatch_certain(type(GENERIC "List`1[$1]"), count));
    assert_null(type_dispatch_certain(type("$1"), count));
    assert_null(type_dispatch_certain(type("$0"), test_method(type("System.Object"), "ToString", NULL)));
}

static void final_types_admit_no_other(void **state UNUSED) {
    static const char *const final[] = {"System.String", "System.Int32", "System.String[][]", "System.Guid[]"};
    static const char *const open[] = {"System.Object", "System.Int32[]",  "System.Func`1[System.Object]", "$0",
                                       "$0[]",          "System.String[*]"};
    for (size_t i = 0; i < COUNT_OF(final); i++)
        assert_true(type_is_final(type(final[i])));
    for (size_t i = 0; i < COUNT_OF(open); i++)
        assert_false(type_is_final(type(open[i])));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_type_has_three_forms),
        cmocka_unit_test(the_owner_is_numbered_before_the_method),
        cmocka_unit_test(each_kind_of_method_finds_its_context),
        cmocka_unit_test(placeholders_make_some_casts_uncertain),
        cmocka_unit_test(dispatch_is_certain_only_with_one_choice),
        cmocka_unit_test(final_types_admit_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
