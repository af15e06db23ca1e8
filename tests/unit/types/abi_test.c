#include "types/abi.h"

#include "support/text.h"
#include "types/dispatch.h"
#include "types/framework.h"
#include "types/sharing.h"

static const char *const scalar_names[] = {"", "i8", "u8", "i16", "u16", "i32", "i64", "f32", "f64", "ref", "byref"};

static void structs_travel_as_fields_words_or_copies(void **state UNUSED) {
    static const char *const rows[][2] = {
        {"System.Void", ""},
        {"Tiny", "u8@0 "},
        {"Floats", "f32@0 f32@4 "},
        {"Wrapped", "f32@0 f32@4 "},
        {"TwoDoubles", "f64@0 f64@8 "},
        {"Pair`2[System.Byte,System.String]", "ref@0 u8@8 "},
        {"System.Span`1[System.Byte]", "byref@0 i32@8 "},
        {"System.Nullable`1[System.Double]", "u8@0 f64@8 "},
        {"Empty", "i64@0 "},
        {"Three", "i64@0 "},
        {"Union", "i64@0 "},
        {"Gap", "i64@0 "},
        {"Sized", "i64@0 i64@8 "},
        {"System.Memory`1[System.Byte]", "ref@0 i64@8 "},
        {"Padded", "copy"},
    };
    Module *module = test_program("types/layouts.cs");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AbiValue value = abi_classify(test_type(module, rows[i][0]));
        Text text = {0};
        text_append(&text, value.by_pointer ? "copy" : "");
        for (uint32_t k = 0; k < value.part_count; k++)
            text_format(&text, "%s@%u ", scalar_names[value.parts[k].scalar], value.parts[k].offset);
        assert_string_equal(text_string(&text), rows[i][1]);
        text_free(&text);
    }
}

static void assert_shape(const Shape *shape, const char *expected) {
    Text text = {0};
    for (uint32_t i = 0; i < shape->parameter_count; i++) {
        ShapeParameter parameter = shape->parameters[i];
        text_format(&text, parameter.copy_size ? "%s[%u] " : "%s ", scalar_names[parameter.scalar],
                    parameter.copy_size);
    }
    text_append(&text, "->");
    for (uint32_t i = 0; i < shape->result_count; i++)
        text_format(&text, " %s", scalar_names[shape->results[i]]);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

static void the_buffer_and_the_context_come_last(void **state UNUSED) {
    Error error;
    Type *pair =
        test_type(test_program("types/layouts.cs"), "System.Collections.Generic.KeyValuePair`2[System.String,Padded]");
    Method *getter = test_method(pair, "get_Value", NULL);
    assert_shape(abi_method_shape(getter, &error), "byref byref i64 ->");
    assert_shape(abi_entry_shape(getter, &error), "byref byref ->");
    assert_shape(abi_method_shape(method_for_object(getter), &error), "ref byref ->");
    assert_shape(abi_method_shape(test_method(pair, ".ctor", NULL), &error), "byref ref byref[24] i64 ->");
    assert_shape(
        abi_method_shape(test_method(test_type(NULL, "System.MemoryExtensions"), "AsSpan", "String,Int32"), &error),
        "ref i32 -> byref i32");
    assert_ptr_equal(abi_method_shape(method_with_placeholders(method_canonical(getter)), &error),
                     abi_method_shape(getter, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_travel_as_fields_words_or_copies),
        cmocka_unit_test(the_buffer_and_the_context_come_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
