#include "common/fixtures.h"
#include "metadata/builder.h"
#include "metadata/reader.h"
#include "metadata/tables.h"
#include "metadata/writer.h"

#include <stdio.h>

static const uint8_t key[300] = {1, 2, 3};
static const MdAssemblyName made = {"Made", "fr", {1, 2, 3, 4}, MD_ASSEMBLY_HAS_PUBLIC_KEY, {key, sizeof key}};

static MdImage *create(void) {
    return md_create(&made, 0x8004, "Part", (MdGuid){{9, 8, 7}});
}

static void starts_as_an_assembly(UNUSED void **state) {
    MdImage *image = create();
    MdAssemblyName name = md_assembly_name(image);
    assert_string_equal(name.name, "Made");
    assert_string_equal(name.culture, "fr");
    assert_memory_equal(name.version, made.version, sizeof name.version);
    assert_int_equal(name.public_key.size, sizeof key);
    assert_int_equal(md_get(image, md_token(MD_TABLE_ASSEMBLY, 1), MD_ASSEMBLY_HASH_ALGORITHM), 0x8004);
    assert_string_equal(md_get_string(image, md_token(MD_TABLE_MODULE, 1), MD_MODULE_NAME), "Part");
    assert_int_equal(md_mvid(image).bytes[1], 8);
    assert_string_equal(md_type_name(image, md_token(MD_TABLE_TYPE_DEF, 1)).name, "<Module>");
    assert_int_equal(md_assembly_ref_name(image, md_add_assembly_ref(image, &made)).public_key.size,
                     MD_PUBLIC_KEY_TOKEN_SIZE);
    assert_null(md_rva_bytes(image, 1).data);
    md_close(image);
}

static void groups_rows_that_are_added_in_turn(UNUSED void **state) {
    MdImage *image = create();
    MdToken types[] = {md_add_row(image, MD_TABLE_TYPE_DEF, MD_ROW(0)),
                       md_add_row(image, MD_TABLE_TYPE_DEF, MD_ROW(0))};
    for (uint32_t i = 0; i < 10; i++) {
        MdToken property = md_add_member(image, types[i % 2], MD_TABLE_PROPERTY, MD_ROW(0));
        assert_int_equal(md_owner(image, property), types[i % 2]);
        md_add_row(image, MD_TABLE_CUSTOM_ATTRIBUTE, MD_ROW([MD_CUSTOM_ATTRIBUTE_PARENT] = types[1 - i % 2]));
        md_put_row(image, MD_TABLE_CLASS_LAYOUT,
                   MD_ROW([MD_CLASS_LAYOUT_PARENT] = types[0], [MD_CLASS_LAYOUT_CLASS_SIZE] = i));
    }
    assert_int_equal(md_properties(image, types[1]).count, 5);
    assert_int_equal(md_range_at(md_properties(image, types[1]), 2), md_token(MD_TABLE_PROPERTY, 6));
    assert_int_equal(md_range_at(md_custom_attributes(image, types[1]), 2), md_token(MD_TABLE_CUSTOM_ATTRIBUTE, 5));
    assert_int_equal(md_events(image, types[1]).count, 0);
    assert_int_equal(md_row_count(image, MD_TABLE_CLASS_LAYOUT), 1);
    assert_int_equal(md_get(image, md_class_layout(image, types[0]), MD_CLASS_LAYOUT_CLASS_SIZE), 9);
    md_close(image);
}

static void keeps_what_was_read_while_it_grows(UNUSED void **state) {
    MdImage *image = create();
    MdToken type = md_token(MD_TABLE_TYPE_DEF, 1);
    MdToken first = md_add_member(image, type, MD_TABLE_FIELD, MD_ROW([MD_FIELD_NAME] = md_add_string(image, "first")));
    const char *name = md_get_string(image, first, MD_FIELD_NAME);
    MdRange fields = md_fields(image, type);
    for (uint32_t i = 0; i < 70000; i++) {
        char text[16];
        snprintf(text, sizeof text, "f%u", i);
        md_add_member(image, type, MD_TABLE_FIELD, MD_ROW([MD_FIELD_NAME] = md_add_string(image, text)));
    }
    assert_string_equal(name, "first");
    assert_int_equal(fields.count, 1);
    assert_int_equal(md_range_at(fields, 0), first);
    assert_string_equal(md_get_string(image, md_range_at(md_fields(image, type), 70000), MD_FIELD_NAME), "f69999");
    md_close(image);
}

static void holds_equal_entries_once(UNUSED void **state) {
    MdImage *image = create();
    MdToken tokens[3];
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        tokens[i] = md_add_unique_row(image, MD_TABLE_TYPE_SPEC,
                                      MD_ROW([MD_TYPE_SPEC_SIGNATURE] = md_add_blob(image, (Bytes){key, 2 + i % 2})));
    assert_int_not_equal(tokens[0], tokens[1]);
    assert_int_equal(tokens[0], tokens[2]);
    Bytes empty = md_user_string(image, md_add_user_string(image, (Bytes){0}));
    assert_non_null(empty.data);
    assert_int_equal(empty.size, 0);
    md_close(image);
}

static void writes_numbers_as_they_are_read(UNUSED void **state) {
    const uint32_t numbers[] = {0, 0x7F, 0x80, 0x3FFF, 0x4000, 0x1FFFFFFF};
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        md_write_compressed(&text, numbers[i]);
    assert_int_equal(text.size, 14);
    MdReader reader = md_reader(text_bytes(&text));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assert_int_equal(md_read_compressed(&reader), numbers[i]);
    text_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_as_an_assembly),
        cmocka_unit_test(groups_rows_that_are_added_in_turn),
        cmocka_unit_test(keeps_what_was_read_while_it_grows),
        cmocka_unit_test(holds_equal_entries_once),
        cmocka_unit_test(writes_numbers_as_they_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
