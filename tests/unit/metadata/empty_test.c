#include "common/fixtures.h"
#include "metadata/empty.h"
#include "metadata/tables.h"

static void reads_back_what_was_written(UNUSED void **state) {
    static const uint8_t key[300] = {1, 2, 3};
    MdEmptyAssembly assembly = {
        .name = {"Made", "fr", {1, 2, 3, 4}, MD_ASSEMBLY_HAS_PUBLIC_KEY, {key, sizeof key}},
        .hash_algorithm = 0x8004,
        .module_name = "Part",
        .mvid = {{9, 8, 7}},
    };
    Text file = {0};
    md_write_empty_assembly(&assembly, &file);
    Error error;
    MdImage *image = md_open((Bytes){(const uint8_t *)file.data, file.size}, &error);
    assert_non_null(image);

    MdAssemblyName name = md_assembly_name(image);
    assert_string_equal(name.name, "Made");
    assert_string_equal(name.culture, "fr");
    assert_memory_equal(name.version, assembly.name.version, sizeof name.version);
    assert_int_equal(name.public_key.size, sizeof key);
    assert_memory_equal(name.public_key.data, key, sizeof key);
    assert_int_equal(md_get(image, md_token(MD_TABLE_ASSEMBLY, 1), MD_ASSEMBLY_HASH_ALGORITHM), 0x8004);
    assert_string_equal(md_get_string(image, md_token(MD_TABLE_MODULE, 1), MD_MODULE_NAME), "Part");
    assert_int_equal(md_mvid(image).bytes[1], 8);
    assert_string_equal(md_type_name(image, md_token(MD_TABLE_TYPE_DEF, 1)).name, "<Module>");
    assert_int_equal(md_methods(image, md_token(MD_TABLE_TYPE_DEF, 1)).count, 0);
    md_close(image);
    text_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_back_what_was_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
